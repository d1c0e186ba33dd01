//! Host names. One that is not a known vendor's is taken for the reporter's own.

use std::ops::Range;

use super::{Found, after, before, logins, past_escape, run_around};
use crate::redact::word_list::WordList;
use crate::redact::{SecretKind, ordinary};

static VENDORS: WordList = WordList::new(include_str!("vendors.txt"));

static PRIVATE_ENDINGS: WordList =
    WordList::new("internal local localdomain lan corp home intranet intra private svc");
/// With these, a dotted name is a host wherever it stands.
static COMMON_ENDINGS: WordList = WordList::new("com net org io edu gov");
/// These also end attribute paths and file names, so the label before them must be no ordinary word.
/// Endings that are mostly something else, such as `id`, `tf` and `sh`, count only in a URL or under a name.
static OTHER_ENDINGS: WordList = WordList::new(
    "dev app cloud tech ai co biz info xyz online site games digital systems solutions group works team \
     health finance energy media studio agency bank mil int eu de uk nl fr ch at be se no dk fi es it pt pl \
     cz sk hu ro gr ie ee lt lv ru ua tr il ae za in jp cn kr sg hk tw au nz ca us br mx ar cl me tv gg ly",
);
/// As in `co.uk` and `com.au`.
static SECOND_LEVELS: WordList = WordList::new("co com org net gov edu ac ne or go");
static FILE_ENDINGS: WordList = WordList::new(
    "tf tfvars tfstate tfplan tofu hcl json yaml yml toml xml txt log md go py js ts sh zip gz tgz exe pem crt \
     conf sock html tpl tftpl jar id name",
);
/// What Terraform's own dotted names start with: `var.internal` is no host.
static REFERENCE_ROOTS: WordList =
    WordList::new("module var local data each self provider output ephemeral terraform meta plugin");

pub const URL: &str = "://";
/// Go's words before a host that it could not reach or trust.
pub const LEADS: [&str; 4] = ["lookup ", "dial tcp ", "valid for ", "@tcp("];

/// Returns the endings of host names, each with its dot.
pub fn endings() -> impl Iterator<Item = String> {
    let endings = [&PRIVATE_ENDINGS, &COMMON_ENDINGS, &OTHER_ENDINGS].into_iter().flat_map(WordList::iter);
    endings.map(|ending| format!(".{ending}"))
}

pub fn is_host_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'_')
}

/// Looks at the dotted name around one of the [`endings`], and returns its end.
pub fn look_at_ending(text: &str, dot: usize, found: &mut Found) -> usize {
    let run = past_escape(text, run_around(text, dot, is_host_byte));
    let name = text[run.clone()].trim_end_matches(['.', '-']);
    let host = name.trim_start_matches(['.', '-']);
    let start = run.start + name.len() - host.len();
    let lead = before(text, run.start, 2);
    // A path goes on after an index or a call, and a wildcard starts a certificate's name.
    let continues_path = name.starts_with('.') && lead.ends_with([']', ')']);
    let is_code = host.contains(char::is_lowercase) && host.rsplit('.').next().is_some_and(has_capitals)
        || text[run.end..].starts_with(['(', '=']) && !host.ends_with(".com");
    if continues_path || is_code || !is_well_formed(host) {
        return run.end;
    }
    let lower = host.to_ascii_lowercase();
    let ending = lower.rsplit('.').next().unwrap_or_default();
    let is_host = PRIVATE_ENDINGS.has(ending)
        || COMMON_ENDINGS.has(ending)
        || OTHER_ENDINGS.has(ending)
            && owner(&lower).is_some_and(|owner| owner.len() >= 4 && !ordinary::is_ordinary(owner))
            && (!lead.ends_with('/') || lead == "//");
    if is_host {
        report(text, start..start + host.len(), found);
    }
    run.end
}

/// Looks at the login and the host that follow a URL's scheme.
pub fn look_at_url(text: &str, at: usize, found: &mut Found) {
    let authority =
        after(text, at, 300).split(['/', '"', '\'', ' ', '\n', '\\', '?']).next().unwrap_or_default();
    let host_at = authority.rfind('@').map_or(0, |sign| sign + 1);
    if let Some((login, _)) = authority[..host_at].split_once([':', '@']) {
        let is_alone = login.len() + 1 == host_at;
        if is_alone && ordinary::looks_chosen(login) {
            found.push((at..at + login.len(), SecretKind::Token));
        } else if logins::is_personal(login) {
            found.push((at..at + login.len(), SecretKind::UserName));
        }
    }
    let is_bucket = ["s3://", "gs://"].iter().any(|scheme| text[..at].ends_with(scheme));
    if !is_bucket {
        look_at_start(text, at + host_at, found);
    }
}

/// Looks at a place where a host is expected, so that any ending will do.
pub fn look_at_start(text: &str, at: usize, found: &mut Found) {
    let rest = after(text, at, 260);
    let name = rest.trim_start_matches(['*', '.']);
    let start = at + rest.len() - name.len();
    let length = name.bytes().take_while(|&byte| is_host_byte(byte)).count();
    let host = name[..length].trim_end_matches(['.', '-']);
    let is_file = host.rsplit('.').next().is_some_and(|ending| FILE_ENDINGS.has(ending));
    if is_well_formed(host) && !is_file && !name[length..].starts_with(['@', '[', '(']) {
        report(text, start..start + host.len(), found);
    }
}

fn has_capitals(label: &str) -> bool {
    label.bytes().any(|byte| byte.is_ascii_uppercase())
}

fn is_well_formed(host: &str) -> bool {
    let (Some((root, _)), Some((_, ending))) = (host.split_once('.'), host.rsplit_once('.')) else {
        return false;
    };
    // Only a service's label, as in `_acme-challenge`, has an underscore.
    let is_reference = REFERENCE_ROOTS.has(root) && host.matches('.').count() == 1
        || REFERENCE_ROOTS.has(root) && ordinary::is_ordinary(host)
        || matches!(root, "module" | "var" | "local" | "each")
        || host.split('.').any(|label| label.is_empty() || label.trim_start_matches('_').contains('_'));
    !is_reference && ending.len() >= 2 && ending.bytes().all(|byte| byte.is_ascii_alphabetic())
}

fn report(text: &str, range: Range<usize>, found: &mut Found) {
    let host = text[range.clone()].to_ascii_lowercase();
    // A Go module is named after a host: `go.example.org/zap@v1.2.0`.
    let path = after(text, range.end, 120).split([' ', '"', '\n']).next().unwrap_or_default();
    let is_module = path.contains("@v") && before(text, range.start, 8).ends_with("pkg/mod/");
    if !is_vendors(&host) && !is_module {
        found.push((range, SecretKind::Host));
    }
}

/// Returns the label that was registered: `acme` in `git.acme.co.uk`. Takes a host in lower case.
fn registered(host: &str) -> Option<(&str, &str)> {
    let mut labels = host.rsplit('.');
    let (ending, label) = (labels.next()?, labels.next()?);
    match labels.next() {
        Some(third) if ending.len() == 2 && SECOND_LEVELS.has(label) => Some((third, ending)),
        _ => Some((label, ending)),
    }
}

/// Whether a host in lower case belongs to a known vendor, or is reserved for examples.
pub fn is_vendors(host: &str) -> bool {
    static OWN_ENDINGS: WordList =
        WordList::new("example test invalid localhost aws google goog azure microsoft");
    let is_public = ["metadata.google.internal", "host.docker.internal"].contains(&host);
    is_public
        || registered(host).is_some_and(|(label, ending)| {
            let is_vendor = VENDORS.has(label) || label.starts_with("awsdns-");
            is_vendor && !PRIVATE_ENDINGS.has(ending)
                || OWN_ENDINGS.has(ending) && ordinary::is_ordinary(label)
        })
}

pub fn is_vendor(name: &str) -> bool {
    VENDORS.has(&name.to_ascii_lowercase())
}

/// Returns the name of the organisation that a host in lower case belongs to, unless that is a vendor.
pub fn owner(host: &str) -> Option<&str> {
    let (label, ending) = registered(host)?;
    // Before `.svc` stands a Kubernetes namespace.
    (!VENDORS.has(label) && ending != "svc" && ending.bytes().all(|byte| byte.is_ascii_alphabetic()))
        .then_some(label)
}
