//! Finds the resource types that a report's title, form sections and prose name.

use std::borrow::Cow;

use crate::pattern;

const SECTION_REACH: usize = 1500;
const MAX_MENTIONS: usize = 200;

pattern!(
    AFFECTED = r"(?im-u)^[#* \t]*(?:New or )?(?:Affected|Related|Impacted) (?:Resource|Data Source)s?\b(?:\(s\))?(?:(?: or |/| and )Data Source(?:s|\(s\))?)?"
);
pattern!(
    NEXT_SECTION = r"(?im-u)^#{1,4} |^[* ]*(?:Terraform Configuration|Expected|Actual|Debug Output|Steps to|Relevant Error|Affected Location)"
);
pattern!(COMMENT = r"(?s)<!--.*?-->");
pattern!(
    TYPE = r"(?-u)(?P<data>(?i:\bdata[ _-]?source\b[:/ ]*|\bdata[./ ]|\bd/))?(?P<marked>\b(?:resource|r)/)?[`\x22]?\b(?P<type>[a-z][a-z0-9]*(?:_[A-Za-z0-9]+)+)\b(?P<wild>_?\*)?(?P<after>`? \(?(?i:data source))?"
);
pattern!(
    /// A link to a resource's page in a registry.
    DOCS_LINK = r"(?-u)/providers?/[\w-]+/([a-z0-9]+)[\w-]*/[\w.-]+/docs/(resources|data-?sources)/([a-z0-9_]+)"
);
pattern!(
    /// A provider's name before a version, or before a word that ends the names of settings and variables.
    SETTING = r"^[a-z0-9]+_(?:v?[0-9][a-z0-9_]*|ids?|arn|url|name|version|addr|host|token|provider|enabled|config)$"
);
pattern!(
    TEMPLATE_TEXT = r"(?i-u)_(?:x{3,}|example(?:_thing|_resource)?|resource_name|foo|yyy+)$|^opc_(?:instance|storage_volume)$"
);

/// A word that may be a resource type.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mention {
    pub resource_type: String,
    /// Whether it is written as `resource/TYPE` or as a data source, and so is no attribute's name.
    pub is_marked: bool,
}

/// The mentions in a report, by where they stand.
#[derive(Debug, Clone, Default)]
pub struct Mentions {
    /// Those under a form's heading such as "Affected Resources".
    pub affected: Vec<Mention>,
    pub in_title: Vec<Mention>,
    pub in_prose: Vec<Mention>,
}

impl Mentions {
    /// Reads a passage. If it starts a part, its first line counts as a pasted issue's title.
    pub fn read(&mut self, text: &str, starts_part: bool) {
        let text = COMMENT.replace_all(text, "");
        if self.affected.is_empty()
            && let Some(heading) = AFFECTED.find(&text)
        {
            let section = &text[heading.end()..text.floor_char_boundary(heading.end() + SECTION_REACH)];
            self.affected =
                mentions(&section[..NEXT_SECTION.find(section).map_or(section.len(), |next| next.start())]);
        }
        if starts_part {
            self.in_title = mentions(
                text.lines()
                    .find(|line| !line.trim().is_empty())
                    .filter(|line| line.len() < 300)
                    .unwrap_or_default(),
            );
            self.in_prose = mentions(&text[..text.floor_char_boundary(64 << 10)]);
        }
    }

    /// Adds the mentions of another part of the report.
    pub fn merge(&mut self, other: &Self) {
        self.affected.extend_from_slice(&other.affected);
        self.in_title.extend_from_slice(&other.in_title);
        self.in_prose.extend_from_slice(&other.in_prose);
    }
}

fn mentions(text: &str) -> Vec<Mention> {
    let text = &*without_docs_links(text);
    let named = TYPE.captures_iter(text).filter(|found| {
        let name = &found["type"];
        let whole = found.get_match();
        let is_marked = found.name("marked").or(found.name("data")).is_some();
        let is_argument =
            ["var.", "local.", "$", "/", "-", "«"].iter().any(|mark| text[..whole.start()].ends_with(mark))
                || text[whole.end()..].trim_start_matches(' ').starts_with('=')
                || name != "random_id" && SETTING.is_match(name);
        found.name("wild").is_none()
            && (is_marked || !is_argument)
            && name.len() <= 100
            && !TEMPLATE_TEXT.is_match(name)
            && !name.contains(char::is_uppercase)
    });
    let mention = |found: regex::Captures<'_>| {
        let is_data = found.name("data").or(found.name("after")).is_some();
        Mention {
            resource_type: format!("{}{}", if is_data { "data." } else { "" }, &found["type"]),
            is_marked: is_data || found.name("marked").is_some(),
        }
    };
    named.take(MAX_MENTIONS).map(mention).collect()
}

/// Writes each link to a resource's documentation as `resource/TYPE` or `data.TYPE`.
fn without_docs_links(text: &str) -> Cow<'_, str> {
    if !text.contains("/docs/") {
        return Cow::Borrowed(text);
    }
    DOCS_LINK.replace_all(text, |link: &regex::Captures<'_>| {
        let mark = if &link[2] == "resources" { "resource/" } else { "data." };
        let prefix = format!("{}_", &link[1]);
        format!(" {mark}{prefix}{} ", link[3].trim_start_matches(&prefix))
    })
}
