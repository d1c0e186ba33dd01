//! Tells what may be mistyped in a search that was refused, or that found nothing.

use strum::{IntoEnumIterator, VariantNames};
use tftriage_engine::{Cause, ErrorKind, Owner};

use super::Facets;
use super::query::{Flag, short_name};
use crate::domain::groups::{GroupStatus, Tally};

const KEYS: [&str; 12] = [
    "provider",
    "type",
    "resource_type",
    "cause",
    "kind",
    "owner",
    "status",
    "is",
    "group",
    "day",
    "version",
    "terraform",
];
/// How alike two words must be for one to pass as a slip for the other.
const MIN_LIKENESS: f64 = 0.6;
const LISTED_VALUES: usize = 8;

pub struct Hint {
    pub text: String,
    /// The search with the likely slip corrected.
    pub corrected: Option<String>,
}

/// Returns a hint for the first term with an unknown key or value. `known` holds the values in use.
pub fn hint(search: &str, known: &Facets) -> Option<Hint> {
    let search = search.to_lowercase();
    let terms: Vec<_> = search.split_whitespace().collect();
    terms.iter().enumerate().find_map(|(place, term)| {
        let sign = if term.starts_with('-') { "-" } else { "" };
        let (key, values) =
            term.trim_start_matches('-').split_once(':').filter(|(_, values)| !values.is_empty())?;
        let (text, corrected) = check_term(key, values, known)?;
        let corrected = corrected.map(|term| {
            [&terms[..place], &[&*format!("{sign}{term}")], &terms[place + 1..]].concat().join(" ")
        });
        Some(Hint { text, corrected })
    })
}

/// Returns what is wrong with a term, and the term that was likely meant.
fn check_term(key: &str, values: &str, known: &Facets) -> Option<(String, Option<String>)> {
    if !KEYS.contains(&key) {
        let text = format!(
            "`{key}:` is no key, so it was searched for as a word. The keys are {}.",
            KEYS.join(", ")
        );
        return Some((text, nearest(key, KEYS).map(|key| format!("{key}:{values}"))));
    }
    let choices = choices(key, known)?;
    let is_known = |value: &&str| choices.iter().any(|choice| choice == short_name(value));
    let unknown = values.split(',').find(|value| !is_known(value))?;
    let meant = nearest(short_name(unknown), choices.iter().map(String::as_str));
    let corrected = meant.map(|meant| {
        let values: Vec<_> =
            values.split(',').map(|value| if value == unknown { meant } else { value }).collect();
        format!("{key}:{}", values.join(","))
    });
    let some = choices[..choices.len().min(LISTED_VALUES)].join(", ");
    let text = if some.is_empty() {
        format!("Nothing has a {key} yet.")
    } else {
        format!("`{key}:` takes values such as {some}.")
    };
    Some((text, corrected))
}

/// Lists the values that a key can have, unless it takes a number, a day or a version.
fn choices(key: &str, known: &Facets) -> Option<Vec<String>> {
    fn names(values: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
        values.into_iter().map(|value| value.to_string()).collect()
    }
    let in_use = |tallies: &[Tally]| names(tallies.iter().map(|tally| &tally.value));
    Some(match key {
        "provider" => in_use(&known.providers),
        "type" | "resource_type" => in_use(&known.resource_types),
        "cause" => names(Cause::iter()),
        "kind" => names(ErrorKind::iter()),
        "owner" => names(Owner::iter()),
        "status" => names(GroupStatus::iter()),
        "is" => names(Flag::VARIANTS),
        _ => return None,
    })
}

fn nearest<'c>(word: &str, choices: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    // A long word is no slip for any choice, and would take long to compare.
    let comparable = choices.into_iter().filter(|choice| word.len() <= 2 * choice.len());
    let scored = comparable.map(|choice| (strsim::normalized_damerau_levenshtein(word, choice), choice));
    scored
        .filter(|&(likeness, _)| likeness >= MIN_LIKENESS)
        .max_by(|one, other| one.0.total_cmp(&other.0))
        .map(|(_, choice)| choice)
}
