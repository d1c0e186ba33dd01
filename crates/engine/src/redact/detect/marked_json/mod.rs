//! Plans, states and outputs in JSON, which list sensitive values in clear and mark them elsewhere.
//!
//! Such a document may be larger than memory allows, cut at either end, or one line among others.
//! So it is read piece by piece, and each resource is forgotten as soon as its marks are applied.

mod marks;
mod tokens;

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::{Found, literals};
use crate::redact::SecretKind;
use marks::Node;
use tokens::{Token, tokens};

const MAX_DEPTH: usize = 100;
/// Past this many values without a mark, the document is treated as one that was cut.
const MAX_HELD: usize = 500_000;

/// Keys that only such documents have.
static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""(?:format_version|terraform_version|sensitive(?:_values|_attributes)?|(?:before|after)_sensitive|instances)" ?:"#)
        .expect("a valid pattern")
});

/// Values as the document spells them.
#[derive(Default)]
pub struct Marked {
    pub sensitive: Vec<Box<str>>,
    /// Their marks were cut off, so any of them may be sensitive.
    pub unverified: Vec<Box<str>>,
}

/// An object or a list that has not been closed yet.
#[derive(Default)]
struct Frame {
    is_list: bool,
    /// A list's keys are empty.
    fields: Vec<(Box<str>, Node)>,
    key: Box<str>,
    /// How many values were held before it opened.
    held_before: usize,
}

/// Reads the JSON documents in a part's blocks, which must come in order.
#[derive(Default)]
pub struct Reader {
    /// The first stands for the text itself, which may start in the middle of an object.
    open: Vec<Frame>,
    held: usize,
}

/// Whether a text shows signs of such a document. It can be asked on any thread.
pub fn has_signs(text: &str) -> bool {
    SIGNS.is_match(text)
}

impl Reader {
    /// Whether the text read so far ends inside a document.
    pub fn is_open(&self) -> bool {
        self.open.len() > 1
    }

    pub fn read(&mut self, text: &str, marked: &mut Marked) {
        for line in text.lines() {
            let start = line.trim_ascii_start();
            let is_json = start.is_empty()
                || start.starts_with(['"', '{', '}', '[', ']'])
                || self.is_open() && tokens::is_scalar(start);
            if !is_json || line.starts_with("{\"format_version\"") {
                self.finish(marked);
            }
            // A document may follow a prompt or a log's message.
            let json = if is_json {
                Some(0)
            } else if has_signs(line) {
                line.find('{')
            } else {
                None
            };
            for token in json.into_iter().flat_map(|start| tokens(line, start)) {
                self.take(token, line, marked);
            }
        }
    }

    fn take(&mut self, token: Token, line: &str, marked: &mut Marked) {
        if self.open.len() > MAX_DEPTH || self.held > MAX_HELD {
            self.finish(marked);
        }
        if self.open.is_empty() {
            self.open.push(Frame::default());
        }
        let node = match token {
            Token::Key(range) => {
                return self.open.last_mut().map_or((), |frame| frame.key = line[range].into());
            }
            Token::Open { is_list } => {
                return self.open.push(Frame { is_list, held_before: self.held, ..Frame::default() });
            }
            Token::Close if self.is_open() => self.close(marked),
            Token::Close => return self.finish(marked),
            Token::Text(range) => Node::Text(line[range].into()),
            Token::True => Node::True,
            Token::Other => Node::Other,
        };
        let is_outermost = !self.is_open();
        if let Some(frame) = self.open.last_mut() {
            let key = std::mem::take(&mut frame.key);
            let is_stray = is_outermost && key.is_empty();
            if !matches!(node, Node::Settled) && !is_stray {
                self.held += 1;
                frame.fields.push((key, node));
            } else if is_outermost && frame.fields.is_empty() {
                self.held = 0;
            }
        }
    }

    fn close(&mut self, marked: &mut Marked) -> Node {
        let Some(frame) = self.open.pop() else { return Node::Other };
        if frame.is_list {
            return Node::List(frame.fields.into_iter().map(|(_, item)| item).collect());
        }
        let type_name = || {
            let mut objects = std::iter::once(&frame).chain(self.open.iter().rev().take(2));
            objects.find_map(|object| marks::field(&object.fields, "type")?.text())
        };
        if marks::apply(&frame.fields, type_name, &mut marked.sensitive) {
            self.held = frame.held_before;
            return Node::Settled;
        }
        Node::Object(frame.fields)
    }

    /// Ends the document, if one is open.
    pub fn finish(&mut self, marked: &mut Marked) {
        let is_cut = self.is_open();
        let mut is_among_values = false;
        for frame in self.open.drain(..) {
            let is_settled = marks::apply(&frame.fields, || None, &mut marked.sensitive);
            for (key, node) in frame.fields.iter().filter(|_| is_cut && !is_settled) {
                if is_among_values || marks::holds_values(key) {
                    node.all_texts(&mut marked.unverified);
                }
            }
            is_among_values |= marks::holds_values(&frame.key);
        }
        self.held = 0;
    }
}

/// Finds the JSON strings that spell one of the values.
pub fn find_values(text: &str, values: &FxHashSet<Box<str>>, found: &mut Found) {
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let first =
            if line.trim_ascii_start().starts_with('"') { 0 } else { line.find(['{', '[']).unwrap_or(0) };
        for token in tokens(line, first) {
            if let Token::Text(range) = token
                && values.contains(&line[range.clone()])
                && !literals::is_harmless(&line[range.clone()])
            {
                found.push((start + range.start..start + range.end, SecretKind::Secret));
            }
        }
        start += line.len();
    }
}

/// Finds the marked values of a document that was escaped or encoded, and so is whole in this text.
/// Only signs at offsets that pass the test count.
pub fn find(text: &str, is_unread: impl Fn(usize) -> bool, found: &mut Found) {
    if SIGNS.find_iter(text).any(|sign| is_unread(sign.start())) {
        // The quote that opened the document as a string would turn its own quotes inside out.
        let text = &text.replace("\"{\"", " {\"");
        let (mut reader, mut marked) = (Reader::default(), Marked::default());
        reader.read(text, &mut marked);
        reader.finish(&mut marked);
        find_values(text, &marked.sensitive.into_iter().chain(marked.unverified).collect(), found);
    }
}
