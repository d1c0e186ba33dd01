//! The bodies of PEM and OpenPGP blocks, also where one end of the block is cut off.

use super::{Found, after, before};
use crate::redact::SecretKind;

pub const BEGIN: &str = "-----BEGIN";
pub const END: &str = "-----END";

/// Looks at the PEM marker at `at`, no further back than `done`. Returns where its block ends.
pub fn look_at(text: &str, done: usize, at: usize, found: &mut Found) -> usize {
    let Some(length) = after(text, at + 5, 80).find("-----") else { return at };
    let label = &text[at + 5..at + 5 + length];
    let label_end = at + 10 + length;
    let kind = if label.contains("CERTIFICATE") || label.contains("PUBLIC") {
        SecretKind::Certificate
    } else if label.contains("KEY") {
        SecretKind::PrivateKey
    } else {
        return label_end;
    };

    if label.starts_with("END") {
        let lines = before(text, at, (at - done).min(16 << 10)).trim_end().rsplit('\n');
        let length: usize = lines.take_while(|line| is_body(line)).map(|line| line.len() + 1).sum();
        found.push((text.ceil_char_boundary(at.saturating_sub(length).max(done))..at, kind));
        return label_end;
    }
    let rest = after(text, label_end, 64 << 10);
    let (length, is_closed) = match rest.find("-----") {
        Some(end) if rest[end..].starts_with(END) && !rest[..end].contains('"') => (end, true),
        _ => (rest.bytes().take_while(|&byte| is_body_byte(byte) || b"\n\\%".contains(&byte)).count(), false),
    };
    // Still escaped: the next level down finds it without the escapes around it.
    if !rest.starts_with(['\\', '%']) {
        let mut start = label_end;
        // A plan's markers stay, so that it still reads as a plan.
        let is_marked = rest[..length]
            .lines()
            .nth(1)
            .is_some_and(|line| matches!(line.trim_start().as_bytes(), [b'+' | b'-', b' ', ..]));
        for line in rest[..length].split_inclusive(|c| is_marked && c == '\n') {
            let marker = if is_marked {
                line.len() - line.trim_start().trim_start_matches(['+', '-']).len()
            } else {
                0
            };
            found.push((start + marker..start + line.len(), kind));
            start += line.len();
        }
    }
    label_end + length + usize::from(is_closed)
}

fn is_body(line: &str) -> bool {
    !line.trim().is_empty() && line.trim().bytes().all(is_body_byte)
}

/// Whether a byte may stand in a block's body. Some providers mask the middle of a key with asterisks and
/// leave the rest.
fn is_body_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=*".contains(&byte)
}
