//! The detectors. Each reads plain text: escapes and encodings are undone for them, level by level.

mod formats;
mod literals;
mod marked;
mod named;
mod names;
mod network;
mod pem;
pub mod plan_json;
mod random;
mod siblings;

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
pub use random::{base64_texts, decode_base64};

use super::SecretKind;

pub type Found = Vec<(Range<usize>, SecretKind)>;

/// What to look at more closely where a trigger word stands.
#[derive(Clone, Copy)]
enum Trigger {
    Name,
    Format(usize),
    Pem,
    Mark,
    PrivateDomain,
}

/// One pass over the text finds the trigger words of all detectors.
static TRIGGERS: LazyLock<(AhoCorasick, Vec<Trigger>)> = LazyLock::new(|| {
    let names = names::STEMS.iter().map(|stem| (*stem, Trigger::Name));
    let formats = formats::triggers().map(|(word, index)| (word, Trigger::Format(index)));
    let marks = marked::MARKS.iter().map(|mark| (*mark, Trigger::Mark));
    let others = [(pem::BEGIN, Trigger::Pem), (pem::END, Trigger::Pem)];
    let domains = network::PRIVATE_DOMAINS.iter().map(|domain| (*domain, Trigger::PrivateDomain));
    let (words, triggers): (Vec<_>, Vec<_>) =
        names.chain(formats).chain(marks).chain(others).chain(domains).unzip();
    let automaton = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .kind(Some(AhoCorasickKind::DFA))
        .prefilter(false)
        .build(words)
        .expect("a few hundred short words");
    (automaton, triggers)
});

pub fn find(text: &str, found: &mut Found) {
    let (automaton, triggers) = &*TRIGGERS;
    let mut named = named::Detector::new(text);
    let mut formats = formats::Detector::new(text);
    let (mut pem_done, mut marks_done, mut hosts_done) = (0, 0, 0);
    for word in automaton.find_overlapping_iter(text) {
        let at = word.start();
        match triggers[word.pattern()] {
            Trigger::Name => named.look_at(at, found),
            Trigger::Format(index) => formats.look_at(index, at, found),
            Trigger::Pem if at >= pem_done => pem_done = pem::look_at(text, pem_done, at, found),
            Trigger::Mark => marks_done = marked::look_at(text, marks_done, at, found),
            Trigger::PrivateDomain if at >= hosts_done => hosts_done = network::private_host(text, at, found),
            Trigger::Pem | Trigger::PrivateDomain => {}
        }
    }
    network::find(text, found);
    random::find(text, found);
}

/// At most `reach` bytes of the text before `at`.
fn before(text: &str, at: usize, reach: usize) -> &str {
    &text[text.ceil_char_boundary(at.saturating_sub(reach))..at]
}

/// At most `reach` bytes of the text from `at` on.
fn after(text: &str, at: usize, reach: usize) -> &str {
    &text[at..text.floor_char_boundary(at + reach)]
}

/// The run of bytes around `at` that all pass the test.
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
