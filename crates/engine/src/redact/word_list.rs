//! A set of words that is written as plain text.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

pub struct WordList {
    text: &'static str,
    set: OnceLock<FxHashSet<&'static str>>,
}

impl WordList {
    /// Makes a list. White space separates the words, and a line that starts with `#` is a comment.
    pub const fn new(text: &'static str) -> Self {
        Self { text, set: OnceLock::new() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.text.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_ascii_whitespace)
    }

    pub fn has(&self, word: &str) -> bool {
        self.set.get_or_init(|| self.iter().collect()).contains(word)
    }
}
