//! Parses the "Mismatch reason" that Terraform gives with the two diffs.

use std::ops::Range;

use crate::parse::CompactText;
use crate::pattern;

pattern!(
    REASON = r"^(?:(?P<keys>attributemismatch:|extraattributes:)|diff:?(?P<flag>requiresnew|destroy);?old:(?P<old>true|false)|(?:one|both)nil)"
);

/// Why Terraform's comparison of the two diffs stopped.
pub enum Reason {
    /// The key is only in the first diff.
    Missing(String),
    /// The keys are only in the second.
    Extra(Vec<String>),
    Replacement {
        was_planned: bool,
    },
    NoDiff,
}

/// Returns whether a compact text starts with a reason.
pub fn starts(text: &str) -> bool {
    REASON.is_match(text)
}

/// Parses the reason at the start of a range.
pub fn parse(compact: &CompactText<'_>, rest: Range<usize>) -> Option<Reason> {
    let reason = REASON.captures(&compact.text()[rest.clone()])?;
    let Some(words) = reason.name("keys") else {
        return Some(
            reason
                .name("old")
                .map_or(Reason::NoDiff, |old| Reason::Replacement { was_planned: old.as_str() == "true" }),
        );
    };
    let mut list = String::new();
    for line in compact.original(rest.start + words.end()..rest.end).lines().map(str::trim) {
        list.push_str(line.trim_end_matches('`'));
        if !line.ends_with(',') {
            break;
        }
    }
    Some(match words.as_str() {
        "attributemismatch:" => Reason::Missing(list),
        _ => Reason::Extra(
            list.split(',').map(str::trim).filter(|key| !key.is_empty()).map(str::to_owned).collect(),
        ),
    })
}
