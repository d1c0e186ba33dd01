//! Parses providers' changelogs, and matches their entries with findings.

mod entries;
mod query;

pub use entries::{ChangelogError, Entry, entries};
pub use query::FixQuery;

use crate::tokenize;

const CRASH: &[&str] = &["panic", "panics", "panicking", "crash", "crashes", "crashing", "dereference"];
const INCONSISTENCY: &[&str] = &["inconsistent", "inconsistency"];
const DRIFT: &[&str] = &["diff", "diffs", "permadiff", "drift", "perpetual"];
/// The mark of an entry that quotes Terraform's error about an inconsistency, and names no attribute.
const ANY_INCONSISTENCY: &str = "any inconsistency";
/// How many words in a row make a quote of an error.
const PHRASE_WORDS: usize = 3;

fn names(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| (2..100).contains(&word.len())).map(str::to_ascii_lowercase)
}

fn phrases(text: &str) -> Vec<String> {
    let words = tokenize::words(&text[..text.floor_char_boundary(400)]);
    words.split(' ').collect::<Vec<_>>().windows(PHRASE_WORDS).map(|run| run.join(" ")).collect()
}

/// Returns the name under which a scope such as `vm` is kept. It stands for each type whose name ends so.
fn scope_name(provider: &str, scope: &str) -> String {
    format!("{provider}:{}", scope.trim_end_matches('s'))
}
