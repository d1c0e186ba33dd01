//! Compares names, messages and code by their words.

use tftriage_engine::tokenize;

/// Words of file and function names that say what kind of code it is, and not what it is about.
const STRUCTURAL: &str =
    "resource resources data source datasource model models schema gen go virtual environment";

/// A text as its words in lower case, with a space before and after each.
#[derive(Default, Clone)]
pub struct Words(String);

impl Words {
    pub fn of(text: &str) -> Self {
        Self(format!(" {} ", tokenize::words(text)))
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split_ascii_whitespace()
    }

    pub fn count(&self) -> usize {
        self.iter().count()
    }

    /// Returns whether the other's words stand in it, together and in order.
    pub fn holds(&self, other: &Self) -> bool {
        other.0.len() > 2 && self.0.contains(&other.0)
    }

    /// Returns whether a word in it starts with one of those in a list that `|` separates.
    pub fn has_start(&self, starts: &str) -> bool {
        starts.split('|').any(|start| self.0.contains(&format!(" {start}")))
    }
}

/// Returns the words of a type, a path or a function that say what it is about, without plural endings.
pub fn subject_words(name: &str, provider: &str) -> Vec<String> {
    let is_telling = |word: &&str| *word != provider && !STRUCTURAL.split(' ').any(|other| other == *word);
    let mut words: Vec<_> =
        Words::of(name).iter().filter(is_telling).map(|word| singular(word).to_owned()).collect();
    words.sort();
    words.dedup();
    words
}

pub fn singular(word: &str) -> &str {
    word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word)
}

/// Returns the share of the wanted words that are among the others.
pub fn share(wanted: &[String], others: &[String]) -> f64 {
    wanted.iter().filter(|word| others.contains(word)).count() as f64 / wanted.len().max(1) as f64
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Returns the start of a text from a repository as one line, which is safe to print.
pub fn one_line(text: &str) -> String {
    tokenize::excerpt(text, 200).replace(char::is_control, " ")
}
