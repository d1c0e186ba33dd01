//! Reads the entries of a changelog, in the forms that providers write.

use std::collections::{BTreeMap, BTreeSet};

use super::{ANY_INCONSISTENCY, CRASH, DRIFT, INCONSISTENCY, names, phrases, scope_name};
use crate::model::version::Version;
use crate::pattern;

const MAX_ENTRY_CHARACTERS: usize = 400;
/// Sections whose entries change no behaviour of an existing resource.
const OTHER_SECTIONS: [&str; 7] =
    ["doc", "dependenc", "chore", "test", "contributor", "new resource", "internal"];

/// Words before a colon that say what kind of change it is, and not where.
const NOT_SCOPES: [&str; 9] = ["fix", "feat", "chore", "ci", "build", "deps", "test", "refactor", "provider"];
/// Words that are attributes' names too, but seldom mean one in prose.
const ORDINARY_WORDS: &str = "id name names type types value values rule rules state status config configuration data key keys \
    resource resources default version policy action error settings options support import update";

pattern!(
    /// A name that is written as code: in backticks, with underscores or dots, or in camel case.
    CODE = r"`[^` ]+`|\b\w+_[\w.]+|\b[A-Z][a-z]+(?:[A-Z][a-z]+)+\b"
);
pattern!(FIXES = r"(?i)\bfix(?:e[sd])?\b");
pattern!(ABOUT_DOCS = r"(?i)\b(?:documentation|docs)\b");
pattern!(RELEASE = r"^#{1,3} *(?i:(?:release|version):? +)?\[?(v?\.?[0-9]+\.[0-9]+[0-9A-Za-z.+-]*)");
pattern!(SECTION = r"^(?:#{2,4} +(.*)|[^\x00-\x7F]* ?\**([A-Za-z ]{3,40}):\**\s*$)");
pattern!(
    LINK =
        r"\s*[(\[]?\[[^\[\]]*\]\((https?://[^\s()]+)\)[)\]]?|(?:\s+[bB]y @\S+)?(?:\s+in)?\s+(https?://\S+)"
);
pattern!(
    /// The part of the provider that an entry is about, as in `**vm:**`, `fix(vm):` or `#12 - @ann - vm:`.
    SCOPE = r"^(?:#[0-9]+ - @\S+ - )?(?:\*\*([a-z0-9_]+):?\*\*|(?:fix|feat)\(([a-z0-9_]+)\)!?:|([a-z0-9_]+): )"
);
pattern!(
    /// A type after its mode, with or without its provider's prefix.
    MARKED_TYPE = r"(?:^|[ `*(])(?:resources?|r|data[ _-]?sources?|data|d)/`?([a-z][a-z0-9_]+)"
);
pattern!(
    /// A type that an entry starts with.
    LEADING_TYPE = r"(?m)^ *[*-] +[`\[*]*(?:[a-z-]+/)?([a-z0-9]+)_[a-z0-9_]+[`\]*:]"
);
pattern!(REPOSITORY = r"/terraform-provider-([a-z0-9]+)");
pattern!(QUOTE = r#"`([^`]+)`|"([^"]+)"|“([^”]+)”"#);

/// Why a text cannot serve as a provider's changelog.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangelogError {
    OtherProvider,
    NoEntries,
}

impl ChangelogError {
    pub fn message(self) -> &'static str {
        match self {
            Self::OtherProvider => "This is the changelog of another provider. Check the provider's name.",
            Self::NoEntries => {
                "No entry names a resource of this provider. Check the provider's name, and that this is its CHANGELOG.md."
            }
        }
    }
}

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
pub fn entries(provider: &str, changelog: &str) -> Result<Vec<Entry>, ChangelogError> {
    let provider = provider.trim_end_matches("-beta");
    if is_of_other_provider(provider, changelog) {
        return Err(ChangelogError::OtherProvider);
    }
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
                entries.extend(entry(provider, version, &section, &text));
            }
        }
    }
    // A release repeats the entries of its pre-releases, which stand below it.
    let mut seen = BTreeSet::new();
    entries.retain(|entry: &Entry| seen.insert(entry.text.clone()) || !entry.version.as_str().contains('-'));
    if entries.is_empty() { Err(ChangelogError::NoEntries) } else { Ok(entries) }
}

/// Returns whether the links and the types mostly have another name. A scope alone would fit any provider.
fn is_of_other_provider(provider: &str, changelog: &str) -> bool {
    let mut counts = BTreeMap::<&str, usize>::new();
    let found = REPOSITORY.captures_iter(changelog).chain(LEADING_TYPE.captures_iter(changelog));
    for name in found.filter_map(|found| found.get(1)) {
        *counts.entry(name.as_str()).or_default() += 1;
    }
    let own = counts.remove(provider).unwrap_or(0) + changelog.matches(&format!("{provider}_")).count();
    counts.into_values().max().is_some_and(|other| other > 1 && other > 10 * own)
}

fn bullet(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix(['*', '-'])?.strip_prefix(' ').map(str::trim)
}

fn entry(provider: &str, version: &Version, section: &str, source: &str) -> Option<Entry> {
    let (text, prefix) = (LINK.replace_all(source, ""), &format!("{provider}_"));
    let marked = MARKED_TYPE
        .captures_iter(&text)
        .map(|found| format!("{prefix}{}", found[1].trim_start_matches(prefix)));
    let mut resource_types: Vec<_> =
        names(&text).filter(|name| name.starts_with(prefix)).chain(marked).collect();
    resource_types.dedup();
    let scope = SCOPE.captures(&text).and_then(|found| found.iter().skip(1).flatten().next());
    let scope = scope
        .map(|scope| scope.as_str())
        .filter(|scope| !scope.starts_with(prefix) && !NOT_SCOPES.contains(scope));
    resource_types.extend(scope.map(|scope| scope_name(provider, scope)));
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
/// An error that it quotes adds its phrases.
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
    let quotes = QUOTE.captures_iter(text).filter_map(|found| found.iter().skip(1).flatten().next());
    words.extend(
        quotes.filter(|quote| quote.as_str().contains(' ')).flat_map(|quote| phrases(quote.as_str())),
    );
    if !has_code && text.to_lowercase().contains("produced inconsistent") {
        words.insert(ANY_INCONSISTENCY.to_owned());
    }
    words.into_iter().collect()
}
