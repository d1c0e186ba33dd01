//! How a name is tied to its value, and where a value without quotes ends.

use std::ops::Range;

use super::{after, before, past_escape, run_around};

/// Commands that take a name and its value as two words.
const SETTERS: [&str; 5] = ["setx ", "setenv ", "ENV ", "configure set ", "config set "];

/// What stands between a name and its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    /// `name=value`
    Tight,
    /// `name = value`
    Spaced,
    /// `name: value`
    Colon,
    /// `--name value`
    Flag,
    /// `<name>value`
    Element,
    /// `name value`, in a table, a command or a sentence.
    Gap,
}

pub fn name_around(text: &str, stem: usize) -> Range<usize> {
    let is_name_byte = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    let mut name = run_around(text, stem, is_name_byte);
    // A path goes on after an index: `.secret[0].value`.
    while let Some(rest) = after(text, name.end, 8).strip_prefix('[')
        && let Some(digits) =
            rest.find(']').filter(|&end| rest[..end].bytes().all(|byte| byte.is_ascii_digit()))
    {
        name.end += digits + 2;
        name.end += text.as_bytes()[name.end..].iter().take_while(|&&byte| is_name_byte(byte)).count();
    }
    past_escape(text, name)
}

pub fn link(text: &str, name: &Range<usize>) -> Option<(Link, usize)> {
    let rest = after(text, name.end, 120);
    let at = |remaining: &str| name.end + rest.len() - remaining.len();
    if let Some(content) = rest.strip_prefix('>') {
        return before(text, name.start, 1).ends_with('<').then(|| (Link::Element, at(content)));
    }
    let closed = rest.strip_prefix(['"', '\'']).map_or(rest, |rest| rest.strip_prefix(']').unwrap_or(rest));
    let sign = closed.trim_ascii_start();
    let is_spaced = sign.len() < closed.len();
    match sign.as_bytes() {
        [b'=', b'=' | b'~', ..] | [b':', b':' | b'/', ..] => None,
        [b'=', b'>', ..] | [b':', b'=', ..] => Some((Link::Spaced, at(&sign[2..]))),
        [b'=', ..] => Some((if is_spaced { Link::Spaced } else { Link::Tight }, at(&sign[1..]))),
        [b':', ..] => Some((Link::Colon, at(&sign[1..]))),
        [b'i', b's', b' ', b'"', ..] if is_spaced => Some((Link::Spaced, at(&sign[3..]))),
        _ if !text[name.clone()].starts_with('-') => {
            let value = sign.trim_start_matches(['|', ' ']);
            let is_same_line = !closed[..closed.len() - sign.len()].contains('\n');
            let is_set = SETTERS.iter().any(|setter| text[..name.start].ends_with(setter));
            (is_spaced && is_same_line).then(|| (if is_set { Link::Flag } else { Link::Gap }, at(value)))
        }
        // A list of arguments, on one line or, as in a plan, on several.
        [b',', ..] => {
            let next = sign[1..].trim_start_matches([' ', '\t', '\n', '+', '-']);
            (next.starts_with('"') && !next.starts_with("\"-")).then(|| (Link::Flag, at(next)))
        }
        [next, ..] if is_spaced && *next != b'-' => Some((Link::Flag, at(sign))),
        _ => None,
    }
}

/// Finds where an unquoted value ends, if it is a value at all and not prose or an expression.
pub fn bare_value(text: &str, name: &Range<usize>, link: Link, line: Range<usize>) -> Option<Range<usize>> {
    let lead = before(text, name.start, 200).rsplit('\n').next().unwrap_or_default();
    let rest = text[line.clone()].trim_end();
    let ends: &[char] = match lead.chars().next_back() {
        Some('?' | '&') => &['&', ' ', '\'', '\\', ')', '#'],
        Some(';') => &[';', '\'', '\\'],
        Some(' ') if link == Link::Tight && lead.ends_with("; ") && rest.contains(';') => &[';', '\'', '\\'],
        // A number or a literal in JSON.
        Some('"') if text[name.end..].starts_with('"') => &[',', '}', ']', ' '],
        _ => &[' ', '\t', '\''],
    };
    let word = rest.split(ends).next().unwrap_or_default();
    let word =
        word.split("\\n").next().unwrap_or_default().trim_end_matches([',', ';', ')', ']', '}', '\\', '`']);
    let word = if link == Link::Tight { up_to_next_field(word) } else { word };
    // The first line of a text that another program quoted starts after the quote.
    // A CI log's time may stand before it.
    let starts_line = (lead.bytes().all(|byte| byte.is_ascii_digit() || b" \t-+><:.TZ".contains(&byte))
        || lead.ends_with(":\""))
        && !text[name.clone()].contains('.');
    let is_alone = word.len() + 1 >= rest.len() || rest[word.len()..].trim_ascii_start().starts_with("# ");
    let is_prose = word.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-.:'(/".contains(&byte))
        || word.ends_with(':');
    let is_header = ["cookie", "authorization"]
        .iter()
        .any(|header| text[name.clone()].to_ascii_lowercase().ends_with(header));
    let length = match link {
        _ if is_expression(word) || rest.starts_with("${") => return None,
        // A log's message or empty field, with the next field after it.
        Link::Tight | Link::Colon if text[..line.start].ends_with(' ') && is_field(word) && !starts_line => {
            return None;
        }
        Link::Colon if lead.rsplit([' ', '"', '=']).next().is_some_and(|word| word.contains("arn:")) => {
            return None;
        }
        // What follows the key id in a signed request is its date and region.
        Link::Tight if word.ends_with("/aws4_request") => word.find('/')?,
        Link::Colon if starts_line && is_header => rest.len(),
        Link::Colon | Link::Spaced if starts_line && is_alone => word.len(),
        // A passphrase, as opposed to a sentence about one.
        Link::Colon
            if starts_line
                && rest.split(' ').count() <= 4
                && !rest.contains([':', '#', '('])
                && rest.contains(|c: char| c.is_ascii_digit() || "!$%&*@".contains(c)) =>
        {
            rest.len()
        }
        Link::Colon
            if !text[..line.start].ends_with(' ') && lead.ends_with(['[', '{', ' ']) && word.len() >= 4 =>
        {
            word.len()
        }
        Link::Colon | Link::Spaced if is_prose || word.len() < 6 => return None,
        Link::Gap => word.trim_end_matches(['.', ':']).len(),
        Link::Flag if is_prose && word.len() < 6 => return None,
        _ => word.len(),
    };
    Some(line.start..line.start + length)
}

/// Cuts a word before the next field. The first field of a form or a connection string has no separator
/// before it to tell them by.
fn up_to_next_field(word: &str) -> &str {
    let starts_field = |&(at, _): &(usize, &str)| {
        let name = word[at + 1..]
            .bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(byte))
            .count();
        name >= 4 && word[at + 1 + name..].starts_with('=')
    };
    word.match_indices(['&', ';']).find(starts_field).map_or(word, |(at, _)| &word[..at])
}

fn is_field(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(name, _)| name.bytes().all(|byte| byte.is_ascii_lowercase() || b"_.@".contains(&byte)))
}

/// Whether a word is a reference, such as `var.password` or `random_password.db.result`.
fn is_expression(word: &str) -> bool {
    const ROOTS: [&str; 9] = ["var", "local", "module", "data", "each", "self", "ephemeral", "cty", "os"];
    word.split_once('.').is_some_and(|(root, rest)| {
        let is_type = root.contains('_')
            && root.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_');
        ROOTS.contains(&root) || is_type && rest.contains(['.', '['])
    })
}
