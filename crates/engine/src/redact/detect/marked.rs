//! Values that Terraform marks as sensitive and prints all the same.

use super::{Found, literals};
use crate::redact::SecretKind;

pub const MARKS: [&str; 4] = ["Sensitive:true", ").Mark(", ").WithMarks(", CALL];
const CALL: &str = "sensitive(";
const REACH: usize = 64 << 10;

/// Looks back from the mark at `at`, no further than `done`. Returns where to stop next time.
pub fn look_at(text: &str, done: usize, at: usize, found: &mut Found) -> usize {
    let from = text.ceil_char_boundary(done.max(at.saturating_sub(REACH)).min(at));
    let mark = super::after(text, at, 80).to_ascii_lowercase();
    let open = if let Some(argument) = mark.strip_prefix(CALL) {
        // A call of a call, such as `sensitive(file("x"))`, only says where the value is.
        let is_literal = argument.trim_ascii_start().starts_with(['"', '{', '[']);
        (is_literal && at >= done && !text[..at].ends_with(char::is_alphabetic))
            .then_some(at + CALL.len() - 1)
    } else if !mark.starts_with(')') {
        text[from..at].rfind("{Old:").map(|offset| from + offset)
    } else if mark.contains("sensitive") || mark.contains("ephemeral") {
        opening_bracket(text, from, at)
    } else {
        None
    };
    if let Some(open) = open {
        let mut values = Vec::new();
        let end = literals::nested(text, open, &mut values);
        let secrets = values.into_iter().filter(|value| !literals::is_harmless(&text[value.range.clone()]));
        found.extend(secrets.map(|value| (value.range, SecretKind::Secret)));
        return if open > at { end } else { at };
    }
    at
}

fn opening_bracket(text: &str, from: usize, close: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut depth = 0_usize;
    let mut in_string = false;
    (from..=close).rev().find(|&at| {
        match bytes[at] {
            b'"' => {
                let backslashes = bytes[from..at].iter().rev().take_while(|&&byte| byte == b'\\').count();
                in_string ^= backslashes % 2 == 0;
            }
            b')' if !in_string => depth += 1,
            b'(' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0
    })
}
