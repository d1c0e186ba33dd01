//! Operators' patterns and reporters' words.

use regex::Regex;

use super::SecretKind;
use super::detect::Found;

pub(super) const MAX_WORDS: usize = 100;
const WORD_LENGTHS: std::ops::RangeInclusive<usize> = 3..=200;

#[derive(Debug, thiserror::Error)]
pub enum RuleError {
    #[error("the pattern on line {line} does not compile")]
    Pattern { line: usize, source: regex::Error },
    #[error("give at most 100 words to hide, each of 3 to 200 characters")]
    Words,
}

#[derive(Debug, Clone, Default)]
pub struct CustomRules {
    patterns: Vec<Regex>,
}

impl CustomRules {
    /// Reads one regular expression a line. Blank lines and those that start with `#` are skipped.
    pub fn from_patterns(file: &str) -> Result<Self, RuleError> {
        let lines = file.trim_start_matches('\u{FEFF}').lines().map(str::trim).zip(1..);
        let patterns = lines
            .filter(|(pattern, _)| !pattern.is_empty() && !pattern.starts_with('#'))
            .map(|(pattern, line)| Regex::new(pattern).map_err(|source| RuleError::Pattern { line, source }))
            .collect::<Result<_, _>>()?;
        Ok(Self { patterns })
    }

    /// Returns these rules and some literal words, matched in any case.
    pub fn with_words(&self, words: &[String]) -> Result<Self, RuleError> {
        if words.len() > MAX_WORDS || words.iter().any(|word| !WORD_LENGTHS.contains(&word.chars().count())) {
            return Err(RuleError::Words);
        }
        let mut rules = self.clone();
        if !words.is_empty() {
            let mut literals: Vec<_> =
                words.iter().map(|word| regex::escape(word).replace(' ', r"\s+")).collect();
            literals.sort_by_key(|literal| std::cmp::Reverse(literal.len()));
            let pattern = format!("(?i){}", literals.join("|"));
            rules.patterns.push(Regex::new(&pattern).map_err(|_| RuleError::Words)?);
        }
        Ok(rules)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// Finds the matches. A pattern with a group hides that group alone.
    pub(super) fn find(&self, text: &str, found: &mut Found) {
        for captures in self.patterns.iter().flat_map(|pattern| pattern.captures_iter(text)) {
            found.push((captures.get(1).unwrap_or(captures.get_match()).range(), SecretKind::Custom));
        }
    }
}
