//! Parses providers' changelogs, and matches their entries with findings.

use std::collections::BTreeSet;

use crate::model::analysis::Finding;
use crate::model::enums::ErrorKind;
use crate::model::version::{self, Version};
use crate::pattern;

const MAX_ENTRY_CHARACTERS: usize = 400;
/// Sections whose entries change no behaviour of an existing resource.
const OTHER_SECTIONS: [&str; 7] =
    ["doc", "dependenc", "chore", "test", "contributor", "new resource", "internal"];

const CRASH: &[&str] = &["panic", "panics", "panicking", "crash", "crashes", "crashing", "dereference"];
const INCONSISTENCY: &[&str] = &["inconsistent", "inconsistency"];
const DRIFT: &[&str] = &["diff", "diffs", "permadiff", "drift", "perpetual"];
/// Words that are attributes' names too, but seldom mean one in prose.
const ORDINARY_WORDS: &str = "id name names type types value values rule rules state status config configuration data key keys \
    resource resources default version policy action error settings options support import update";

pattern!(
    /// A name that is written as code: in backticks, with underscores or dots, or in camel case.
    CODE = r"`[^` ]+`|\b\w+_[\w.]+|\b[A-Z][a-z]+(?:[A-Z][a-z]+)+\b"
);
pattern!(FIXES = r"(?i)\bfix(?:e[sd])?\b");
pattern!(ABOUT_DOCS = r"(?i)\b(?:documentation|docs)\b");
pattern!(RELEASE = r"^#{1,3} *\[?(v?\.?[0-9]+\.[0-9]+[0-9A-Za-z.+-]*)");
pattern!(SECTION = r"^(?:#{2,4} +(.*)|\**([A-Za-z ]{3,40}):\**\s*$)");
pattern!(
    LINK =
        r"\s*[(\[]?\[[^\[\]]*\]\((https?://[^\s()]+)\)[)\]]?|(?:\s+[bB]y @\S+)?(?:\s+in)?\s+(https?://\S+)"
);
pattern!(
    /// A resource that is named without its provider's prefix.
    SCOPE = r"^\*\*([a-z0-9_]+):?\*\*"
);

/// One line of a changelog.
pub struct Entry {
    pub version: Version,
    pub is_bug_fix: bool,
    pub text: String,
    pub url: Option<String>,
    pub resource_types: Vec<String>,
    /// The words by which it is matched with findings.
    pub words: Vec<String>,
}

/// Returns the entries of released versions that name a resource type of this provider.
pub fn entries(provider: &str, changelog: &str) -> Vec<Entry> {
    let prefix = format!("{}_", provider.trim_end_matches("-beta"));
    let (mut version, mut section) = (None, String::new());
    let mut entries = Vec::new();
    let mut lines = changelog.lines().peekable();
    while let Some(line) = lines.next() {
        if line.starts_with('#') && line.to_lowercase().contains("unreleased") {
            version = None;
        } else if let Some(release) = RELEASE.captures(line) {
            (version, section) = (Version::parse(&release[1]), String::new());
        } else if let Some(name) = SECTION.captures(line).and_then(|found| found.get(1).or(found.get(2))) {
            section = name.as_str().to_lowercase();
        } else if let Some((version, first)) = version.as_ref().zip(bullet(line)) {
            let mut text = first.to_owned();
            while let Some(more) = lines.next_if(|line| line.starts_with("  ") && bullet(line).is_none()) {
                text.extend([" ", more.trim()]);
            }
            if !OTHER_SECTIONS.iter().any(|other| section.contains(other)) && !text.starts_with("**New ") {
                entries.extend(entry(&prefix, version, &section, &text));
            }
        }
    }
    // A release repeats the entries of its pre-releases, which stand below it.
    let mut seen = BTreeSet::new();
    entries.retain(|entry: &Entry| seen.insert(entry.text.clone()) || !entry.version.as_str().contains('-'));
    entries
}

fn bullet(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix(['*', '-'])?.strip_prefix(' ').map(str::trim)
}

fn entry(prefix: &str, version: &Version, section: &str, source: &str) -> Option<Entry> {
    let text = LINK.replace_all(source, "");
    let scope = SCOPE.captures(&text).map(|scope| format!("{prefix}{}", scope[1].trim_start_matches(prefix)));
    let resource_types: Vec<_> = names(&text).filter(|name| name.starts_with(prefix)).chain(scope).collect();
    if resource_types.is_empty() || ABOUT_DOCS.is_match(&text) {
        return None;
    }
    Some(Entry {
        version: version.clone(),
        is_bug_fix: section.contains("fix") || section.contains("bug") || FIXES.is_match(&text),
        text: text.replace("**", "").chars().filter(|c| !c.is_control()).take(MAX_ENTRY_CHARACTERS).collect(),
        url: LINK
            .captures(source)
            .and_then(|link| Some(link.get(1).or(link.get(2))?.as_str().replace('\0', ""))),
        resource_types,
        words: entry_words(prefix, &text),
    })
}

/// Returns the names that an entry writes as code or, if there are none, the unusual words of its prose.
fn entry_words(prefix: &str, text: &str) -> Vec<String> {
    let code = CODE.find_iter(text).filter_map(|code| names(code.as_str()).last());
    let mut words: BTreeSet<_> = code.filter(|name| !name.starts_with(prefix)).collect();
    let has_code = !words.is_empty();
    let is_name = |word: &String| {
        !has_code && !word.contains('_') && !ORDINARY_WORDS.split(' ').any(|ordinary| ordinary == word)
    };
    words.extend(
        names(text)
            .filter(|word| is_name(word) || [CRASH, INCONSISTENCY, DRIFT].concat().contains(&word.as_str())),
    );
    words.into_iter().collect()
}

fn names(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| (2..100).contains(&word.len())).map(str::to_ascii_lowercase)
}

/// What a changelog's entry must say to be about one finding.
pub struct FixQuery<'f> {
    pub resource_type: &'f str,
    /// An entry must have one of these words.
    pub words: Vec<String>,
    /// Entries with one of these words come first.
    symptoms: &'static [&'static str],
    /// The key of the provider's version in the report.
    reported_version: Option<i64>,
}

impl<'f> FixQuery<'f> {
    /// Returns `None` for a finding without a resource type, which no entry can be matched with.
    pub fn new(finding: &'f Finding) -> Option<Self> {
        Some(Self {
            resource_type: finding.resource_type.as_ref()?.trim_start_matches("data."),
            words: telling_words(finding),
            symptoms: symptom_words(finding.kind),
            reported_version: version::key_of(finding.provider_version.as_deref()),
        })
    }

    /// Returns the entries of later releases that may fix the finding, the likeliest first.
    ///
    /// Bug fixes come first, above all those of its symptom. Then comes the release that is nearest to the
    /// reported one, or the newest if the report names none.
    pub fn matches<'e>(&self, entries: impl IntoIterator<Item = &'e Entry>) -> Vec<&'e Entry> {
        let is_about_finding = |entry: &&Entry| {
            entry.resource_types.iter().any(|name| name == self.resource_type)
                && entry.words.iter().any(|word| self.words.contains(word))
                && entry.version.key() > self.reported_version.unwrap_or(0)
        };
        let mut matches: Vec<_> = entries.into_iter().filter(is_about_finding).collect();
        matches.sort_by_key(|entry| {
            let has_symptom = entry.words.iter().any(|word| self.symptoms.contains(&word.as_str()));
            let key = entry.version.key();
            let distance = if self.reported_version.is_some() { key } else { -key };
            (!entry.is_bug_fix, !has_symptom, distance)
        });
        matches
    }
}

fn telling_words(finding: &Finding) -> Vec<String> {
    let leaves = finding.differences.iter().filter_map(|difference| names(&difference.path).last());
    match finding.kind {
        ErrorKind::Panic => CRASH.iter().map(|&word| word.to_owned()).collect(),
        ErrorKind::ProviderError => {
            finding.error.iter().flat_map(|error| &error.code).flat_map(|code| names(code)).collect()
        }
        _ => finding.attributes.iter().flat_map(|name| names(name)).chain(leaves).collect(),
    }
}

fn symptom_words(kind: ErrorKind) -> &'static [&'static str] {
    match kind {
        ErrorKind::Panic | ErrorKind::ProviderError | ErrorKind::CoreError => &[],
        ErrorKind::UnexpectedDiff => DRIFT,
        ErrorKind::InconsistentFinalPlan
        | ErrorKind::DiffsDidntMatch
        | ErrorKind::InconsistentResult
        | ErrorKind::InvalidPlan
        | ErrorKind::InvalidResult
        | ErrorKind::ImpureFunction
        | ErrorKind::ShadowGraph
        | ErrorKind::ToleratedInconsistency => INCONSISTENCY,
    }
}
