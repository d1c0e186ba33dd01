//! One armored block, from its first marker on, decoded to the binary ciphertext.

use std::io::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use crate::unpack::format::Scheme;
use crate::{SealingKey, Spool, SpoolWriter};

const PGP_HEADERS: [&str; 5] = ["Version:", "Comment:", "Charset:", "Hash:", "MessageID:"];
/// A run of base64 of this length is no word of prose. Armor has 64 characters to a line.
const LONG_RUN: usize = 30;
/// What may stand between the pieces of a body, apart from white space.
const SEPARATORS: [&str; 6] = [">", "`", "\"", "\\n", "\\r", "<br>"];

#[derive(Clone, Copy)]
pub struct Armor {
    pub scheme: Scheme,
    pub begin: &'static str,
    pub end: &'static str,
}

/// What a piece of text is to the open block.
pub enum Step<'t> {
    Continues,
    Ends { rest: &'t str },
    NotArmor,
}

pub struct OpenBlock {
    armor: Armor,
    /// The shape of what stood before the first marker, which a CI log repeats on every line.
    prefix: String,
    prefix_words: usize,
    /// `None` until there is a body. A marker alone is only a mention.
    body: Option<Body>,
}

impl OpenBlock {
    pub fn new(armor: Armor, lead: &str) -> Self {
        Self { armor, prefix: shape(lead), prefix_words: lead.split_whitespace().count(), body: None }
    }

    /// Whether a line starts with the like of what stood before the first marker.
    pub fn is_prefix_of(&self, line: &str) -> bool {
        !self.prefix.is_empty() && shape(line).starts_with(&self.prefix)
    }

    /// Reads a line that follows the first marker's.
    pub fn read_line<'t>(&mut self, line: &'t str) -> io::Result<Step<'t>> {
        self.read_body(self.without_prefix(line))
    }

    /// Reads text that is free of any prefix.
    pub fn read_body<'t>(&mut self, text: &'t str) -> io::Result<Step<'t>> {
        let text = skip_separators(text);
        if self.body.is_some() || !PGP_HEADERS.iter().any(|header| text.starts_with(header)) {
            return self.read_runs(text);
        }
        // PGP's headers say nothing that is needed, but the whole block may be joined to them.
        if text.contains(self.armor.end)
            && let ends @ Step::Ends { .. } = self.read_runs(from_first_long_run(text))?
        {
            return Ok(ends);
        }
        Ok(Step::Continues)
    }

    /// Reads runs of base64, up to the end of the text or of the block.
    fn read_runs<'t>(&mut self, text: &'t str) -> io::Result<Step<'t>> {
        let mut rest = text;
        let (mut words, mut has_long_run) = (0, false);
        while let Some((run, after)) = split_run(rest) {
            // PGP's checksum starts with `=`, and may share a line with the short end of the body.
            words += usize::from(!run.starts_with('='));
            has_long_run |= run.len() >= LONG_RUN;
            rest = skip_separators(after);
        }
        let runs = &text[..text.len() - rest.len()];
        let step = match rest.strip_prefix(self.armor.end) {
            Some(rest) => Step::Ends { rest },
            None if rest.is_empty() => Step::Continues,
            None => return Ok(Step::NotArmor),
        };
        if runs.is_empty() {
            return Ok(step);
        }
        let is_last_line = self.body.is_some() && words <= 1;
        if !has_long_run && !is_last_line {
            return Ok(Step::NotArmor);
        }
        self.body.get_or_insert_with(Body::new).push(runs)?;
        Ok(step)
    }

    /// Returns the ciphertext, unless the marker was only a mention.
    pub fn finish(self) -> io::Result<Option<(Scheme, Spool)>> {
        self.body.map(|body| Ok((self.armor.scheme, body.finish()?))).transpose()
    }

    fn without_prefix<'t>(&self, line: &'t str) -> &'t str {
        if self.prefix.is_empty() {
            return line;
        }
        let line = line.trim_end().trim_end_matches('"');
        let last_run = line.trim_end_matches(is_base64).len();
        let line_shape = shape(line);
        let is_blank = line_shape == self.prefix || last_run > 0 && self.prefix.starts_with(&line_shape);
        if is_blank {
            return "";
        }
        let header = || PGP_HEADERS.iter().filter_map(|header| line.find(header)).min();
        let (lead, content) = line.split_at(line.find(self.armor.end).or_else(header).unwrap_or(last_run));
        // A word of the prefix may vary, such as the name of the stream.
        let has_as_many_words =
            lead.split_whitespace().count() == self.prefix_words && from_first_long_run(lead).is_empty();
        let is_prefix = self.prefix.starts_with(&shape(lead)) || has_as_many_words;
        if is_prefix && !content.is_empty() { content } else { line }
    }
}

/// Decodes base64 that comes in pieces of any length.
struct Body {
    writer: SpoolWriter,
    undecoded: String,
    /// Only PGP's checksum follows the first `=`, and decryption checks more than that does.
    is_complete: bool,
}

impl Body {
    fn new() -> Self {
        Self {
            writer: SpoolWriter::new(SealingKey::ephemeral()),
            undecoded: String::new(),
            is_complete: false,
        }
    }

    /// Takes runs of base64 with separators between them.
    fn push(&mut self, mut runs: &str) -> io::Result<()> {
        while !self.is_complete
            && let Some((run, after)) = split_run(runs)
        {
            let padding = run.find('=');
            self.undecoded.push_str(&run[..padding.unwrap_or(run.len())]);
            self.is_complete = padding.is_some();
            runs = skip_separators(after);
        }
        self.decode(self.undecoded.len() / 4 * 4)
    }

    fn finish(mut self) -> io::Result<Spool> {
        self.decode(self.undecoded.len())?;
        self.writer.finish()
    }

    fn decode(&mut self, length: usize) -> io::Result<()> {
        // Only the end of a body that was cut short can be invalid, and decryption reports that.
        let bytes = STANDARD_NO_PAD.decode(&self.undecoded[..length]).unwrap_or_default();
        self.undecoded.drain(..length);
        self.writer.write_all(&bytes)
    }
}

fn is_base64(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '+' | '/' | '=')
}

/// Splits off the run of base64 that a text starts with.
fn split_run(text: &str) -> Option<(&str, &str)> {
    let after = text.trim_start_matches(is_base64);
    let run = &text[..text.len() - after.len()];
    (!run.is_empty()).then_some((run, after))
}

fn skip_separators(text: &str) -> &str {
    let mut rest = text.trim_start();
    while let Some(after) = SEPARATORS.iter().find_map(|separator| rest.strip_prefix(separator)) {
        rest = after.trim_start();
    }
    rest
}

/// Returns the text from its first long run of base64 on, which is empty if it has none.
fn from_first_long_run(text: &str) -> &str {
    let mut rest = skip_separators(text);
    while let Some(first) = rest.chars().next() {
        rest = match split_run(rest) {
            Some((run, _)) if run.len() >= LONG_RUN => break,
            Some((_, after)) => skip_separators(after),
            None => skip_separators(&rest[first.len_utf8()..]),
        };
    }
    rest
}

/// Returns a text without its white space and with `0` for each number, so that timestamps compare as equal.
fn shape(text: &str) -> String {
    let mut shape = String::new();
    for character in text.chars().filter(|character| !character.is_whitespace() && *character != '"') {
        if !character.is_ascii_digit() {
            shape.push(character);
        } else if !shape.ends_with('0') {
            shape.push('0');
        }
    }
    shape
}
