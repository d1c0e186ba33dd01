//! The start of a report without its log records: what the reporter wrote, configured and saw on the console.

use crate::normalize::{Origin, line_ranges};
use crate::parse::configuration::Block;
use crate::pattern;
use crate::redact::{CustomRules, RedactedBlock, redact_blocks};
use crate::tokenize;

pub const MAX_BYTES: usize = 128 << 10;
const MAX_ERROR_BYTES: usize = 1500;
/// How much of an error's start is searched for.
const ERROR_START_BYTES: usize = 20;

pattern!(
    /// A line of a configuration, a plan, a stack or Terraform's progress.
    NOT_PROSE = r#"^\s*(?:[~+-]{1,3} +[\w"]+ +[={"]|[\w"./-]+\s*=|[\]})]|#  ?[a-z(]|goroutine |\[signal )|[{\[]\s*$|\.go:[0-9]|\(0x|\.\.\. \[id="#
);

pub(crate) fn is_prose(line: &str) -> bool {
    !NOT_PROSE.is_match(line)
}

/// Redacted text, with the damage of pasting undone.
#[derive(Debug, Clone, Default)]
pub struct Excerpt(String);

/// A `resource`, `data`, `variable` or `locals` block as the reporter wrote it.
pub struct ConfigurationBlock {
    /// Its address, such as `aws_vpc.main` or `var.region`. It is `local` for a block of locals.
    pub address: String,
    pub text: String,
    pub is_valid: bool,
}

impl Excerpt {
    /// Redacts and normalizes the start of a text.
    pub fn of(text: &str) -> Self {
        Self::default().with_text(&text[..text.floor_char_boundary(4 * MAX_BYTES)])
    }

    /// Redacts and normalizes a further text, and adds as much of it as there is room for.
    pub fn with_text(mut self, text: &str) -> Self {
        // A text with too many secrets adds nothing.
        let _ = redact_blocks(text, &CustomRules::default(), |block| self.add(&block));
        self
    }

    /// Removes the first line and returns it, for a text that starts with its title.
    pub fn take_first_line(&mut self) -> String {
        let end = self.0.find('\n').map_or(self.0.len(), |end| end + 1);
        self.0.drain(..end).as_str().trim().to_owned()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() >= MAX_BYTES
    }

    pub fn add(&mut self, block: &RedactedBlock) {
        let text = block.normalized.as_str();
        for (range, line) in line_ranges(text).zip(&block.lines) {
            let room = MAX_BYTES.saturating_sub(self.0.len());
            if room == 0 {
                return;
            } else if line.origin != Origin::Log {
                let line = text[range].trim_end();
                self.0.extend([&line[..line.floor_char_boundary(room)], "\n"]);
            }
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Returns the lines that are sentences, the reporter's or an error's.
    pub fn prose(&self) -> String {
        self.0.lines().filter(|line| is_prose(line)).collect::<Vec<_>>().join("\n")
    }

    /// Returns the whole text of the error that a quote is the start of, without its snippet of configuration.
    pub fn error_starting(&self, quote: &str) -> Option<String> {
        let start = self.0.find(&quote[..quote.floor_char_boundary(ERROR_START_BYTES)])?;
        let rest = &self.0[start..self.0.floor_char_boundary(start + 2 * MAX_ERROR_BYTES)];
        let mut lines = rest.lines();
        let first = lines.next();
        let further =
            lines.take_while(|line| !["Error: ", "Warning: ", "#"].iter().any(|next| line.starts_with(next)));
        let own = first
            .into_iter()
            .chain(further.filter(|line| !NOT_PROSE.is_match(line) && !line.starts_with("  with ")));
        Some(tokenize::excerpt(&own.collect::<Vec<_>>().join(" "), MAX_ERROR_BYTES))
    }

    pub fn configuration_blocks(&self) -> Vec<ConfigurationBlock> {
        let to_owned = |block: Block<'_>| ConfigurationBlock {
            is_valid: block.parse().is_some(),
            text: block
                .source()
                .or_else(|| block.text.split("\n\n").next())
                .unwrap_or_default()
                .trim_end()
                .to_owned(),
            address: block.address,
        };
        Block::all_in(&self.0).into_iter().map(to_owned).collect()
    }
}

impl ConfigurationBlock {
    /// Returns whether a reference such as `local.name` or `aws_vpc.main` is to this block.
    pub fn defines(&self, reference: &str) -> bool {
        match reference.strip_prefix("local.") {
            Some(name) => {
                self.address == "local"
                    && self.text.lines().any(|line| line.split('=').next().map(str::trim) == Some(name))
            }
            None => self.address == reference,
        }
    }
}
