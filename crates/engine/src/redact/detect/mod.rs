//! The detectors. Each reads plain text: escapes and encodings are undone for them, level by level.

pub mod base64;
mod binary;
mod bytes;
mod certificate;
mod columns;
mod formats;
pub mod hosts;
pub mod key_names;
pub mod key_value;
mod links;
mod literals;
pub mod logins;
mod marked;
pub mod marked_json;
mod network;
mod pem;
mod random;
mod schema;
mod siblings;
mod stores;

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::SecretKind;

pub type Found = Vec<(Range<usize>, SecretKind)>;

/// Data in an encoding, with the text that it decodes to.
pub struct Encoded {
    pub range: Range<usize>,
    pub text: String,
    pub fate: Fate,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// The data stays if nothing is found in its text.
    Stays,
    Goes,
}

impl Encoded {
    /// Marks decoded bytes for removal. Nobody reads them in a report, and it may well be a secret with no
    /// name beside it.
    fn of_bytes((range, bytes): (Range<usize>, Vec<u8>)) -> Self {
        let text = String::from_utf8_lossy(&bytes);
        let is_text = text.matches(['\u{FFFD}', '\0']).count() * 10 < bytes.len();
        Self { range, text: if is_text { text.into_owned() } else { String::new() }, fate: Fate::Goes }
    }
}

pub fn encoded(text: &str) -> impl Iterator<Item = Encoded> + '_ {
    let numbers = bytes::find(text).into_iter().filter(|data| !certificate::names_nobody(&data.text));
    base64::texts(text).chain(base64::archives(text)).chain(numbers)
}

/// What to look at more closely where a trigger word stands.
#[derive(Clone, Copy)]
enum Trigger {
    Name,
    Format(usize),
    Pem,
    Mark,
    HostEnding,
    HostLead,
    Url,
    Binary,
    Block,
    Message,
    Store(stores::Mark),
}

/// One pass over the text finds the trigger words of all detectors.
static TRIGGERS: LazyLock<(AhoCorasick, Vec<Trigger>)> = LazyLock::new(|| {
    let endings: Vec<_> = hosts::endings().collect();
    let endings: Vec<_> = endings.iter().map(String::as_str).collect();
    let groups: [(&[&str], Trigger); 9] = [
        (&key_names::stems(), Trigger::Name),
        (&marked::MARKS, Trigger::Mark),
        (&[pem::BEGIN, pem::END], Trigger::Pem),
        (&endings, Trigger::HostEnding),
        (&hosts::LEADS, Trigger::HostLead),
        (&[hosts::URL], Trigger::Url),
        (&binary::SIGNS, Trigger::Binary),
        (&schema::BLOCKS, Trigger::Block),
        (&schema::MESSAGES, Trigger::Message),
    ];
    let grouped = groups.iter().flat_map(|(words, trigger)| words.iter().map(|word| (*word, *trigger)));
    let formats = formats::triggers().map(|(word, index)| -> (&str, _) { (word, Trigger::Format(index)) });
    let stores = stores::MARKS.map(|(word, mark)| (word, Trigger::Store(mark)));
    let (words, triggers): (Vec<_>, Vec<_>) = grouped.chain(formats).chain(stores).unzip();
    let automaton = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .kind(Some(AhoCorasickKind::DFA))
        .prefilter(false)
        .build(words)
        .expect("a few hundred short words");
    (automaton, triggers)
});

/// For each detector, the offset up to which it has dealt with the text.
#[derive(Default)]
struct Done {
    pem: usize,
    marks: usize,
    hosts: usize,
    binary: usize,
    blocks: usize,
    messages: usize,
}

pub fn find(text: &str, found: &mut Found) {
    let (automaton, triggers) = &*TRIGGERS;
    let mut formats = formats::Detector::new(text);
    let mut stores = stores::Stores::default();
    let mut done = Done::default();
    // Names wait, since what marks a secret store's document may come after them.
    let mut names = Vec::new();
    for word in automaton.find_overlapping_iter(text) {
        let (at, end) = (word.start(), word.end());
        match triggers[word.pattern()] {
            Trigger::Name if ends_word(text, end) || word.len() >= 8 => names.push(at),
            Trigger::Format(index) => formats.look_at(index, at, found),
            Trigger::Pem if at >= done.pem => done.pem = pem::look_at(text, done.pem, at, found),
            Trigger::Mark => done.marks = marked::look_at(text, done.marks, at, found),
            Trigger::HostEnding if at >= done.hosts && ends_word(text, end) => {
                done.hosts = hosts::look_at_ending(text, at, found);
            }
            Trigger::HostLead => hosts::look_at_start(text, end, found),
            Trigger::Url => hosts::look_at_url(text, end, found),
            Trigger::Binary if at >= done.binary => {
                done.binary = binary::look_at(text, done.binary, at, found)
            }
            Trigger::Block if at >= done.blocks => done.blocks = schema::look_at_block(text, end, found),
            Trigger::Message if at >= done.messages => {
                done.messages = schema::look_at_message(text, end, found)
            }
            Trigger::Store(mark) => stores.look_at(text, at, mark, found),
            _ => {}
        }
    }
    let mut named = key_value::Detector::new(text, stores);
    names.into_iter().for_each(|at| named.look_at(at, found));
    network::find(text, found);
    random::find(text, found);
}

/// Whether a word ends at `end`, which rules out the `pat` in `path`. It lets plurals pass.
fn ends_word(text: &str, end: usize) -> bool {
    let is_lower = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_lowercase);
    !is_lower(end) || text.as_bytes()[end] == b's' && !is_lower(end + 1)
}

/// Returns at most `reach` bytes of the text before `at`.
fn before(text: &str, at: usize, reach: usize) -> &str {
    &text[text.ceil_char_boundary(at.saturating_sub(reach))..at]
}

/// Returns at most `reach` bytes of the text from `at` on.
fn after(text: &str, at: usize, reach: usize) -> &str {
    &text[at..text.floor_char_boundary(at + reach)]
}

/// Returns the run of bytes around `at` that all pass the test.
fn run_around(text: &str, at: usize, test: impl Fn(u8) -> bool) -> Range<usize> {
    let bytes = text.as_bytes();
    let start = at - bytes[..at].iter().rev().take_while(|&&byte| test(byte)).count();
    start..at + bytes[at..].iter().take_while(|&&byte| test(byte)).count()
}

/// Moves the start of a word past the rest of an escape, as in `\nword` or `%20word`.
fn past_escape(text: &str, range: Range<usize>) -> Range<usize> {
    let bytes = text.as_bytes();
    let skip = match (range.start.checked_sub(1).map(|at| bytes[at]), &bytes[range.clone()]) {
        (Some(b'\\'), [b'n' | b't' | b'r', ..]) => 1,
        (Some(b'\\'), [b'u', b'0', b'0', _, _, ..]) => 5,
        (Some(b'%'), [b'0'..=b'7', digit, ..]) if digit.is_ascii_hexdigit() => 2,
        _ => 0,
    };
    range.start + skip..range.end
}
