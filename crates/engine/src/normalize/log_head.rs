//! The head of a `TF_LOG` record: time, level and the plugin that wrote it.

use std::ops::Range;

const LONGEST_TIME: usize = 40;
const PLAIN_TIME: usize = "2026-03-02T10:00:00.000000+01:00 ".len();

pub struct LogHead {
    /// The length of what stands before the level.
    time: usize,
    pub level: &'static str,
    /// The logger's name, where it is a plugin's.
    pub plugin: Option<Range<usize>>,
    /// Where the message starts.
    pub end: usize,
}

impl LogHead {
    /// Whether what stands before the level is a time and nothing else, such as an address or an id.
    pub fn has_plain_time(&self, line: &str) -> bool {
        let (mut dots, mut digits, mut most_digits) = (0, 0, 0);
        for byte in &line.as_bytes()[..self.time] {
            dots += usize::from(*byte == b'.');
            digits = if byte.is_ascii_digit() { digits + 1 } else { 0 };
            most_digits = most_digits.max(digits);
        }
        self.time <= PLAIN_TIME && dots <= 1 && most_digits < 10
    }
}

/// Returns the time, which only a log record has, and the rest of the line.
pub fn split_time(line: &str) -> [&str; 2] {
    line.split_at(parse(line).map_or(0, |head| head.time)).into()
}

/// Reads the head at the start of `line`. The time may be damaged or missing.
pub fn parse(line: &str) -> Option<LogHead> {
    let bytes = line.as_bytes();
    let time = bytes
        .iter()
        .take(LONGEST_TIME)
        .take_while(|byte| {
            matches!(byte, b'0'..=b'9' | b'-' | b'/' | b':' | b'.' | b'T' | b'Z' | b'+' | b' ')
        })
        .count();
    if time > 0 && !bytes[0].is_ascii_digit() {
        return None;
    }
    let level = match bytes[time..] {
        [b'[', b'T', b'R', b'A', b'C', b'E', b']', ..] => "[TRACE]",
        [b'[', b'D', b'E', b'B', b'U', b'G', b']', ..] => "[DEBUG]",
        [b'[', ..] => *["[INFO]", "[WARN]", "[ERROR]", "[ERR]"]
            .iter()
            .find(|level| line[time..].starts_with(**level))?,
        _ => return None,
    };
    let mut end = time + level.len();
    end += bytes[end..].iter().take(2).take_while(|&&byte| byte == b' ').count();

    let message = &line[end..];
    let is_plugin = ["provider.terraform-", "plugin.terraform-", "plugin: terraform-"]
        .iter()
        .find(|start| message.starts_with('p') && message.starts_with(**start));
    let plugin = is_plugin.and_then(|start| {
        let name = &message.as_bytes()[start.len()..];
        let length = memchr::memchr2(b':', b' ', name)?;
        let is_name = name[..length].iter().fold(true, |is_name, &byte| {
            is_name & (byte.is_ascii_alphanumeric() | (byte == b'-') | (byte == b'_') | (byte == b'.'))
        });
        (is_name && name[length] == b':').then(|| end..end + start.len() + length)
    });
    if let Some(name) = &plugin {
        end = name.end + 1 + usize::from(bytes.get(name.end + 1) == Some(&b' '));
    }
    Some(LogHead { time, level, plugin, end })
}
