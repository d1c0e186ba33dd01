//! E-mail addresses, IP addresses, private hosts and account numbers.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::ops::Range;

use super::{Found, before, names, past_escape, run_around};
use crate::redact::SecretKind;
use crate::unwrap::long_runs;

pub const PRIVATE_DOMAINS: [&str; 10] = [
    ".internal",
    ".local",
    ".localdomain",
    ".lan",
    ".corp",
    ".home",
    ".intranet",
    ".intra",
    ".private",
    ".svc",
];
/// What Terraform's own dotted names start with: `var.internal` is no host.
const REFERENCE_ROOTS: [&str; 12] = [
    "module",
    "var",
    "local",
    "data",
    "each",
    "self",
    "provider",
    "output",
    "ephemeral",
    "terraform",
    "meta",
    "plugin",
];

pub fn find(text: &str, found: &mut Found) {
    emails(text, found);
    // Few stretches of a text could hold a number of any of these kinds.
    for stretch in
        long_runs(text.as_bytes(), 7, |byte| byte.is_ascii_hexdigit() | (byte == b':') | (byte == b'.'))
    {
        ipv4(text, &stretch, found);
        ipv6(text, &stretch, found);
        account_numbers(text, &stretch, found);
    }
}

fn runs_in(
    text: &str,
    stretch: &Range<usize>,
    length: usize,
    test: impl Fn(u8) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let runs = long_runs(&text.as_bytes()[stretch.clone()], length, test);
    runs.map(|run| past_escape(text, stretch.start + run.start..stretch.start + run.end))
}

fn is_host_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'_')
}

fn emails(text: &str, found: &mut Found) {
    let bytes = text.as_bytes();
    for at in memchr::memchr_iter(b'@', bytes).filter(|&at| at > 0 && is_host_byte(bytes[at - 1])) {
        let domain = text[run_around(text, at + 1, is_host_byte)].trim_end_matches(['.', '_', '-']);
        let has_top_level = domain
            .rsplit_once('.')
            .is_some_and(|(_, top)| top.len() >= 2 && top.bytes().all(|byte| byte.is_ascii_alphabetic()));
        if !has_top_level {
            continue;
        }
        let user = past_escape(text, run_around(text, at, |byte| is_host_byte(byte) || byte == b'+'));
        // `scheme://user:password@host` has its own rule, and `git@` is nobody's address.
        let word = before(text, user.start, 300).rsplit([' ', '"', '\n']).next().unwrap_or_default();
        let is_login = word.rsplit_once("://").is_some_and(|(_, authority)| !authority.contains('/'));
        if !is_login && !user.is_empty() && &text[user.clone()] != "git" {
            found.push((user.start..at + 1 + domain.len(), SecretKind::Email));
        }
    }
}

fn ipv4(text: &str, stretch: &Range<usize>, found: &mut Found) {
    for run in runs_in(text, stretch, 7, |byte| byte.is_ascii_digit() | (byte == b'.')) {
        let candidate = text[run.clone()].trim_end_matches('.');
        let Ok(ip) = candidate.parse::<Ipv4Addr>() else { continue };
        let names_nobody = ip.is_loopback() || ip.is_link_local() || matches!(ip.octets()[0], 0 | 255);
        let is_version = before(text, run.start, 1).ends_with(['v', 'V'])
            || names::name_before(text, run.start)
                .is_some_and(|name| name.to_ascii_lowercase().ends_with("version"));
        if !names_nobody && !is_version {
            found.push((run.start..run.start + candidate.len(), SecretKind::IpAddress));
        }
    }
}

fn ipv6(text: &str, stretch: &Range<usize>, found: &mut Found) {
    let bytes = text.as_bytes();
    for run in runs_in(text, stretch, 9, |byte| byte.is_ascii_hexdigit() | (byte == b':')) {
        let mut candidate = &text[run.clone()];
        if candidate.len() > 48 || !candidate.contains("::") && candidate.len() < 15 {
            continue;
        }
        // The run may have taken the end of a label with it: `source:2001:db8::1`.
        if before(text, run.start, 1).ends_with(char::is_alphabetic) || candidate.starts_with(':') {
            candidate = candidate.split_once(':').map_or("", |(_, rest)| rest);
        }
        let start = run.end - candidate.len();
        if !candidate.ends_with("::") {
            candidate = candidate.trim_end_matches(':');
        }
        let ends_word = !bytes.get(run.end).is_some_and(u8::is_ascii_alphabetic);
        if ends_word && candidate.parse::<Ipv6Addr>().is_ok_and(|ip| ip.segments()[0] >= 0x2000) {
            found.push((start..start + candidate.len(), SecretKind::IpAddress));
        }
    }
}

/// Looks at the name around one of the private domains, and returns its end.
pub fn private_host(text: &str, domain: usize, found: &mut Found) -> usize {
    let run = past_escape(text, run_around(text, domain, is_host_byte));
    let host = text[run.clone()].trim_end_matches('.');
    let root = host.split('.').next().unwrap_or_default();
    let is_private = PRIVATE_DOMAINS.iter().any(|domain| host.ends_with(domain))
        || [".internal.", ".corp.", ".intranet.", ".intra."]
            .iter()
            .any(|label| host.contains(label) && host.matches('.').count() >= 3);
    let is_reference =
        root.is_empty() || REFERENCE_ROOTS.contains(&root) || host.trim_start_matches('_').contains('_');
    if is_private && !is_reference && !text[run.end..].starts_with('(') {
        found.push((run.start..run.start + host.len(), SecretKind::Host));
    }
    run.end
}

fn account_numbers(text: &str, stretch: &Range<usize>, found: &mut Found) {
    for run in runs_in(text, stretch, 12, |byte| byte.is_ascii_digit()) {
        let word = past_escape(text, run_around(text, run.start, |byte| byte.is_ascii_alphanumeric()));
        if run.len() != 12 || word != run {
            continue;
        }
        let lead = before(text, run.start, 24);
        let ends_uuid = lead.len() == 24 && super::named::is_uuid(&text[run.start - 24..run.end]);
        let is_amount = lead.ends_with("IntVal(")
            || lead.strip_suffix('.').is_some_and(|whole| whole.ends_with(|c: char| c.is_ascii_digit()))
            || names::name_before(text, run.start).is_some_and(names::is_quantity);
        if !ends_uuid
            && !is_amount
            && !lead.ends_with("project ")
            && text[run.clone()].bytes().any(|digit| digit != b'0')
        {
            found.push((run, SecretKind::AwsAccountId));
        }
    }
}
