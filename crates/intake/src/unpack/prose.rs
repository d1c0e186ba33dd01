//! Reads the text of one file in chunks, and sets its armored ciphertext aside.

use std::borrow::Cow;
use std::io::Read;

use super::blank_lines::BlankLines;
use super::readable::TextCheck;
use super::text::{Lines, Loss};
use crate::IntakeError;
use crate::encryption::armor::ArmorFinder;
use crate::limits::Budget;

/// An iterator over a file's lines, in which those of armored blocks are left empty.
pub struct Prose<'p> {
    lines: Lines<&'p mut dyn Read>,
    check: TextCheck,
    budget: &'p Budget,
    armor: ArmorFinder,
    blank_lines: BlankLines,
    /// The text that follows the blank lines.
    next_chunk: Option<String>,
    has_content: bool,
    /// How the reading ended, once it has.
    ending: Option<Result<(), IntakeError>>,
}

impl<'p> Prose<'p> {
    pub fn new(input: &'p mut dyn Read, check: TextCheck, budget: &'p Budget) -> Self {
        Self {
            lines: Lines::new(input),
            check,
            budget,
            armor: ArmorFinder::default(),
            blank_lines: BlankLines::default(),
            next_chunk: None,
            has_content: false,
            ending: None,
        }
    }

    /// Reads ahead to learn whether the file holds more than fences and blank lines.
    pub fn has_content(&mut self) -> bool {
        self.read_ahead();
        self.has_content
    }

    /// Returns what was lost in reading and the armored blocks, or the fault that ended the text.
    pub fn finish(self) -> Result<(Vec<(Loss, u64)>, ArmorFinder), IntakeError> {
        self.ending.transpose()?;
        Ok((self.lines.losses().to_vec(), self.armor))
    }

    fn read_ahead(&mut self) {
        if self.next_chunk.is_some() || self.ending.is_some() {
            return;
        }
        match self.read_past_blank_lines() {
            Ok(Some(chunk)) => {
                self.next_chunk = Some(chunk);
                self.has_content = true;
            }
            Ok(None) => self.ending = Some(Ok(())),
            Err(error) => self.ending = Some(Err(error)),
        }
    }

    fn read_past_blank_lines(&mut self) -> Result<Option<String>, IntakeError> {
        while let Some(mut chunk) = self.lines.next_chunk().map_err(|_| self.budget.explain_read_failure())? {
            self.check.check(&chunk)?;
            if let Cow::Owned(without_armor) = self.armor.filter(&chunk)? {
                chunk = without_armor;
            }
            let is_held = self.blank_lines.hold_if_empty(&chunk)
                || !self.has_content && self.blank_lines.hold_if_blank(&chunk);
            if !is_held {
                return Ok(Some(chunk));
            }
        }
        Ok(None)
    }
}

impl Iterator for Prose<'_> {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        self.read_ahead();
        if matches!(self.ending, Some(Err(_))) {
            return None;
        }
        self.blank_lines.release_chunk().or_else(|| self.next_chunk.take())
    }
}
