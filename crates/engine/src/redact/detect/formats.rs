//! Secrets known by their own format or by the command around them, as listed in `formats.tsv`.

use std::sync::{LazyLock, OnceLock};

use regex::Regex;

use super::{Found, literals, logins, past_escape, run_around};
use crate::redact::SecretKind;

struct Format {
    kind: SecretKind,
    triggers: &'static str,
    pattern: &'static str,
    /// Compiled at its first trigger, since most texts need few of them.
    compiled: OnceLock<Regex>,
}

impl Format {
    fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| Regex::new(self.pattern).expect("every listed pattern is tested"))
    }
}

static FORMATS: LazyLock<Vec<Format>> = LazyLock::new(|| {
    let rows = include_str!("formats.tsv").lines().filter(|row| !row.is_empty() && !row.starts_with('#'));
    rows.map(|row| {
        let [kind, triggers, pattern] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("every listed row is tested");
        };
        Format {
            kind: kind.parse().expect("every listed kind is tested"),
            triggers,
            pattern,
            compiled: OnceLock::new(),
        }
    })
    .collect()
});

/// Each trigger word with the index of its format.
pub fn triggers() -> impl Iterator<Item = (&'static str, usize)> {
    FORMATS
        .iter()
        .enumerate()
        .flat_map(|(index, format)| format.triggers.split('|').map(move |word| (word, index)))
}

pub struct Detector<'t> {
    text: &'t str,
    /// For each format, the end of the last line that it was run on.
    done: Vec<usize>,
}

impl<'t> Detector<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, done: vec![0; FORMATS.len()] }
    }

    pub fn look_at(&mut self, index: usize, at: usize, found: &mut Found) {
        if at < self.done[index] {
            return;
        }
        let (text, format) = (self.text, &FORMATS[index]);
        let bytes = text.as_bytes();
        let start = memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |end| end + 1);
        let end = memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |end| at + end);
        self.done[index] = end;
        // One more line, for a value that was wrapped away from its keyword.
        let reach = bytes
            .get(end + 1..)
            .map_or(end, |rest| end + 1 + memchr::memchr(b'\n', rest).unwrap_or(rest.len()));
        for captures in format.regex().captures_iter(&text[start..reach]) {
            let whole = captures.get_match();
            if start + whole.start() >= end {
                break;
            }
            let secret = captures.iter().skip(1).flatten().next().unwrap_or(whole);
            let is_name = captures.name("name").is_some();
            let names_nobody = format.kind == SecretKind::UserName && logins::is_shared(secret.as_str())
                || is_name && !logins::is_personal(secret.as_str());
            if !names_nobody
                && starts_word(text, start + whole.start())
                && !literals::is_harmless(secret.as_str())
            {
                found.push((start + secret.start()..start + secret.end(), format.kind));
            }
        }
    }
}

/// Whether a word starts at `at`. `\b` would not do, since a secret may directly follow `\n` or `%0A`.
fn starts_word(text: &str, at: usize) -> bool {
    let window = text.ceil_char_boundary(at.saturating_sub(8));
    let near = &text[window..text.floor_char_boundary(at + 8)];
    let word = past_escape(near, run_around(near, at - window, |byte| byte.is_ascii_alphanumeric()));
    word.start >= at - window || !text.as_bytes()[at].is_ascii_alphanumeric()
}
