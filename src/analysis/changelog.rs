//! Providers' changelogs, and the words by which their entries are matched with findings.

use std::collections::BTreeSet;

use super::model::Finding;
use super::parse::pattern;
use super::version::Version;
use super::vocabulary::Kind;

const MAX_ENTRY_CHARACTERS: usize = 400;
/// Sections whose entries change no behaviour of an existing resource.
const OTHER_SECTIONS: [&str; 7] =
    ["doc", "dependenc", "chore", "test", "contributor", "new resource", "internal"];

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

pub struct Entry {
    pub version: Version,
    pub is_bug_fix: bool,
    pub text: String,
    pub url: Option<String>,
    pub resource_types: Vec<String>,
    pub words: Vec<String>,
}

/// The entries of released versions that name a resource type of this provider.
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
    entries
}

fn bullet(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix(['*', '-'])?.strip_prefix(' ').map(str::trim)
}

fn entry(prefix: &str, version: &Version, section: &str, source: &str) -> Option<Entry> {
    let text = LINK.replace_all(source, "");
    let mut words = names(&text);
    words.extend(
        SCOPE.captures(&text).map(|scope| format!("{prefix}{}", scope[1].trim_start_matches(prefix))),
    );
    let (resource_types, words): (Vec<_>, Vec<_>) =
        words.into_iter().partition(|word| word.starts_with(prefix));
    (!resource_types.is_empty()).then(|| Entry {
        version: version.clone(),
        is_bug_fix: section.contains("fix") || section.contains("bug"),
        text: text.replace("**", "").chars().filter(|c| !c.is_control()).take(MAX_ENTRY_CHARACTERS).collect(),
        url: LINK
            .captures(source)
            .and_then(|link| Some(link.get(1).or(link.get(2))?.as_str().replace('\0', ""))),
        resource_types,
        words,
    })
}

fn names(text: &str) -> BTreeSet<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| (2..100).contains(&word.len())).map(str::to_ascii_lowercase).collect()
}

/// An entry that names the finding's resource type is about it if it has one of these words too.
pub fn telling_words(finding: &Finding) -> Vec<String> {
    let words = match finding.kind {
        Kind::Panic => "panic panics crash crashes nil".to_owned(),
        Kind::ProviderError => {
            finding.error.as_ref().and_then(|error| error.code.clone()).unwrap_or_default()
        }
        _ => finding.attributes.join(" "),
    };
    names(&words).into_iter().collect()
}
