//! Binary data in a log, such as a protobuf body. Its fields have no names to tell the secret ones by.

use std::ops::Range;

use super::Found;
use crate::redact::SecretKind;

/// How a control character starts when Go, JSON or a decoder that gave up has written it.
pub const SIGNS: [&str; 5] = ["\\x0", "\\x1", "\\u000", "\\u001", "\u{FFFD}"];
/// What a log puts before each line of a field that has several.
const CONTINUED: &str = "  | ";

/// Looks at the data around a sign, no further back than `done`. Returns where the data ends.
pub fn look_at(text: &str, done: usize, at: usize, found: &mut Found) -> usize {
    if !is_control(text, at) {
        return done;
    }
    let start = text[done..at].rfind('\n').map_or(done, |end| done + end + 1);
    let end = text[at..].find('\n').map_or(text.len(), |end| at + end);
    let data = if text[start..].starts_with(CONTINUED) {
        continued_lines(text, done, start)
    } else {
        quoted_around(text, start..end, at).unwrap_or(start..end)
    };
    let signs = text[data.clone()].match_indices(['\\', '\u{FFFD}']);
    let controls: Vec<_> =
        signs.filter(|(offset, _)| is_control(text, data.start + offset)).take(20).collect();
    // A text in a wrong encoding has a few replacement characters, and stays readable.
    let escapes = controls.iter().filter(|(_, sign)| *sign == "\\").count();
    if escapes >= 2 || controls.len() == 20 && is_mostly_unreadable(&text[data.clone()]) {
        found.push((data.clone(), SecretKind::Binary));
    }
    data.end
}

fn is_mostly_unreadable(data: &str) -> bool {
    data.matches('\u{FFFD}').count() * 5 >= data.chars().count()
}

/// Whether a control character stands at `at`. White space and the start of a colour do not count.
fn is_control(text: &str, at: usize) -> bool {
    let rest = &text[at..];
    let digits = rest.strip_prefix("\\x").or(rest.strip_prefix("\\u00")).and_then(|rest| rest.get(..2));
    let code = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
    rest.starts_with('\u{FFFD}')
        || code.is_some_and(|code| code < 0x20 && !b"\t\n\r\x1b".contains(&code)) && !is_escaped(text, at)
}

fn is_escaped(text: &str, at: usize) -> bool {
    text.as_bytes()[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}

fn continued_lines(text: &str, done: usize, line: usize) -> Range<usize> {
    let length = |lines: &mut dyn Iterator<Item = &str>| -> usize {
        lines.take_while(|line| line.starts_with(CONTINUED.trim_end())).map(str::len).sum()
    };
    let start = line - length(&mut text[done..line].split_inclusive('\n').rev());
    let end = line + length(&mut text[line..].split_inclusive('\n'));
    start + CONTINUED.len() - 1..end - usize::from(text[..end].ends_with('\n'))
}

fn quoted_around(text: &str, line: Range<usize>, at: usize) -> Option<Range<usize>> {
    let is_bare = |quote: &usize| !is_escaped(text, *quote);
    let open =
        text[line.start..at].rmatch_indices('"').map(|(offset, _)| line.start + offset).find(is_bare)?;
    let close = text[at..line.end].match_indices('"').map(|(offset, _)| at + offset).find(is_bare);
    Some(open + 1..close.unwrap_or(line.end))
}
