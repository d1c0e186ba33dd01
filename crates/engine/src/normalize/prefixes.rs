//! Strips what a CI system or wrapper puts before every line, recognised by its repetition.

use std::ops::Range;

use super::layer::{Layer, line_ranges};
use super::{Line, frames, log_head};

const MAX_WORDS: usize = 12;
const MAX_WORD_BYTES: usize = 200;
/// Wrappers nest, and an inner one may cover only some of the outer one's lines.
const ROUNDS: usize = 3;
/// Words that vary from line to line within one prefix.
const STREAMS: [&str; 10] =
    ["stdout", "stderr", "trace", "debug", "info", "warn", "warning", "error", "build", "simple"];

pub fn strip(text: &str, lines: &[Line]) -> Option<Layer> {
    let ranges: Vec<_> = line_ranges(text).collect();
    let mut bodies = ranges.clone();
    let rounds = (0..ROUNDS).take_while(|_| strip_once(text, &mut bodies)).count();
    if rounds == 0 {
        return None;
    }
    let mut layer = Layer::for_text(text);
    for ((range, body), &line) in ranges.into_iter().zip(bodies).zip(lines) {
        layer.set_aside(text, range.start..body.start);
        layer.kept.keep(text, body);
        layer.end_line(text, range.end, line);
    }
    Some(layer)
}

fn strip_once(text: &str, bodies: &mut [Range<usize>]) -> bool {
    let mut stripped = false;
    let mut start = 0;
    while start < bodies.len() {
        let first = &text[bodies[start].clone()];
        if first_word(first).is_none_or(|word| word == "|" || is_content(word, first)) {
            start += 1;
            continue;
        }
        let followers = bodies[start + 1..]
            .iter()
            .map(|body| &text[body.clone()])
            .take_while(|line| line.is_empty() || same_first_word(first, line))
            .count();
        let run = &mut bodies[start..=start + followers];
        let words = prefix_words(text, run);
        if words > 0 {
            for body in run {
                body.start = body.end - skip_words(&text[body.clone()], words).len();
            }
            stripped = true;
        }
        start += followers + 1;
    }
    stripped
}

/// Returns how many leading words of these lines are a prefix.
fn prefix_words(text: &str, run: &[Range<usize>]) -> usize {
    let mut rests: Vec<&str> =
        run.iter().filter(|body| !body.is_empty()).map(|body| &text[body.clone()]).collect();
    let count = rests.len();
    let mut prefix = 0;
    for position in 1..=MAX_WORDS {
        let words: Vec<_> = rests.iter().filter_map(|rest| Some((first_word(rest)?, *rest))).collect();
        let Some(&(word, _)) = words.first() else { break };
        let repeats = words.len() >= 2 && words.iter().all(|(other, _)| same_shape(word, other));
        // As in `Step #3 - "apply":`. Content does not repeat to the letter.
        let is_inner_word = count >= 3
            && (word == "-" || word.ends_with("\":"))
            && words.iter().all(|(other, _)| word == *other);
        // A log's head may itself be a wrapper's; the next stage tells.
        if !repeats || !is_inner_word && words.iter().all(|(other, rest)| is_content(other, rest)) {
            break;
        }
        for rest in &mut rests {
            *rest = skip_words(rest, 1);
        }
        let on_blank_line = count >= 3 && rests.iter().any(|rest| rest.trim().is_empty());
        let before_box = rests.iter().any(|rest| frames::starts_with_box(rest.trim_start()));
        let is_plan_key = rests.iter().all(|rest| rest.trim_start().starts_with(['"', '<']));
        if is_stamp(word, count) && !is_plan_key || on_blank_line || before_box {
            prefix = position;
        }
    }
    prefix
}

fn is_stamp(word: &str, lines: usize) -> bool {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    let is_time = digits >= 4 && word.contains(':');
    // A diagnostic's own snippet numbers its few lines.
    let is_number = digits > 0 && digits + 1 >= word.len();
    let is_label = word.ends_with([':', '|', ']', '>', ')']) || is_stream(word);
    is_time || if is_number { lines >= 6 } else { is_label && lines >= 3 }
}

/// Whether Terraform itself starts consecutive lines this way.
fn is_content(word: &str, line: &str) -> bool {
    let bytes = word.as_bytes();
    let starts_record =
        matches!(bytes[0], b'0'..=b'9' | b'[') && log_head::parse(line.trim_start()).is_some();
    starts_record
        || matches!(word, "+" | "-" | "~" | "!" | "#" | "*" | "=" | "-/+" | "+/-" | "Error:" | "Warning:")
        || matches!(bytes[0], b'"' | b'{' | b'}' | b']' | b'.' | b'`')
        || frames::starts_with_box(word)
        || word.starts_with("cty.")
        || word.starts_with("---")
        || word.contains('_') && word.contains('.') && bytes[0].is_ascii_lowercase() && !word.contains(".go:")
}

fn is_stream(word: &str) -> bool {
    let name = word.trim_matches(['[', ']']);
    STREAMS.iter().any(|stream| name.eq_ignore_ascii_case(stream))
}

pub fn same_first_word(one: &str, other: &str) -> bool {
    first_word(one).zip(first_word(other)).is_some_and(|(one, other)| same_shape(one, other))
}

/// Whether two words are equal but for numbers and stream names.
fn same_shape(one: &str, other: &str) -> bool {
    fn shape(word: &str) -> impl Iterator<Item = u8> + '_ {
        let runs = word.as_bytes().chunk_by(|one, other| one.is_ascii_digit() && other.is_ascii_digit());
        runs.map(|run| if run[0].is_ascii_digit() { b'0' } else { run[0] })
    }
    one == other || shape(one).eq(shape(other)) || is_stream(one) && is_stream(other)
}

fn first_word(line: &str) -> Option<&str> {
    let line = line.trim_ascii_start();
    let length = line.bytes().take(MAX_WORD_BYTES).take_while(|byte| !byte.is_ascii_whitespace()).count();
    (1..MAX_WORD_BYTES).contains(&length).then(|| &line[..length])
}

/// Returns the line after `count` words and one separator, so that its own indentation stays.
fn skip_words(mut line: &str, count: usize) -> &str {
    for _ in 0..count {
        let Some(word) = first_word(line) else { break };
        line = &line.trim_ascii_start()[word.len()..];
    }
    line.strip_prefix([' ', '\t']).unwrap_or(line)
}
