//! Shortens a `show -json` plan that is too long for one line.
//!
//! A plan lists its changes after all planned values, so a plain cut would lose just what matters.
//! Each change that is kept brings its own marks of sensitivity.

use std::sync::LazyLock;

use regex::bytes::Regex;
use tftriage_engine::normalize::ResourceChanges;

use super::text::MAX_LINE_BYTES;

/// The opening of a plan, as in `{"format_version":"1.2","terraform_version":"1.9.0",`.
static VERSIONS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^\{"format_version": ?"[^"]*", ?(?:"terraform_version": ?"[^"]*",)?"#)
        .expect("a valid pattern")
});

pub struct LongPlan {
    shortened: Vec<u8>,
    has_changes: bool,
    changes: ResourceChanges,
    /// What follows the last comma so far.
    unread: Vec<u8>,
}

impl LongPlan {
    /// Reads the start of a line, if it is the start of a plan.
    pub fn starting_with(start: &[u8]) -> Option<Self> {
        let mut plan = Self {
            shortened: [VERSIONS.find(start)?.as_bytes(), b"\"resource_changes\":["].concat(),
            has_changes: false,
            changes: ResourceChanges::default(),
            unread: Vec::new(),
        };
        plan.read(start);
        Some(plan)
    }

    /// Reads the next piece of the line.
    pub fn read(&mut self, piece: &[u8]) {
        let (whole, rest) = piece.split_at(memchr::memrchr(b',', piece).unwrap_or(piece.len()));
        self.unread.extend_from_slice(whole);
        self.keep_changes();
        self.unread = rest.to_vec();
    }

    /// Returns the plan with only its updates and replacements, or `None` if it has none.
    pub fn into_changes(mut self) -> Option<Vec<u8>> {
        self.keep_changes();
        self.shortened.extend_from_slice(b"]}");
        self.has_changes.then_some(self.shortened)
    }

    fn keep_changes(&mut self) {
        self.changes.read(&self.unread, |_, change| {
            if self.shortened.len() + change.len() < MAX_LINE_BYTES {
                if self.has_changes {
                    self.shortened.push(b',');
                }
                self.shortened.extend_from_slice(change);
                self.has_changes = true;
            }
        });
    }
}
