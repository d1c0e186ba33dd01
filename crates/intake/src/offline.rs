//! Analyses and redacts a file without a service.

use std::io::{self, Write};

use tftriage_engine::redact::{Counts, CustomRules, Redacted};
use tftriage_engine::{Analysis, Excerpt, PartReader, conclude};

use crate::pipeline::{Author, RedactPass, RedactedPart, ScanPass};
use crate::{IntakeError, Keyring, MAX_UNPACKED_BYTES, Notice, Source};

/// The private keys and the redaction rules that a user has given.
#[derive(Default)]
pub struct Offline {
    pub keyring: Keyring,
    pub rules: CustomRules,
}

/// The analysis of a file, with what is needed to print it.
pub struct Analysed {
    pub analysis: Analysis,
    pub excerpt: Excerpt,
    /// The name of each part, at the index that evidence gives.
    pub part_names: Vec<Option<Redacted>>,
    pub notices: Vec<Notice>,
}

impl Offline {
    /// Starts the first pass, for several sources that are the parts of one report.
    pub fn scan_pass(&self) -> ScanPass<'_> {
        ScanPass::new(&self.keyring, &self.rules, Author::KeyOwner, MAX_UNPACKED_BYTES)
    }

    /// Diagnoses a source.
    pub fn analyze(&self, source: &dyn Source) -> Result<Analysed, IntakeError> {
        let mut excerpt = Excerpt::default();
        let (mut facts, mut part_names) = (Vec::new(), Vec::new());
        let notices = self.for_each_part(source, |mut part| {
            let mut reader = PartReader::new(part_names.len());
            part_names.push(part.name.take());
            for block in &mut part {
                reader.read(&block);
                excerpt.add(&block);
            }
            facts.push(reader.finish(part.into_removed().total));
            Ok(())
        })?;
        Ok(Analysed { analysis: conclude(&facts).analysis, excerpt, part_names, notices })
    }

    /// Writes the redacted parts of a source one after another, and counts what was removed.
    pub fn redact(
        &self,
        source: &dyn Source,
        out: &mut dyn Write,
    ) -> Result<(Counts, Vec<Notice>), IntakeError> {
        let mut counts = Counts::new();
        let mut is_first = true;
        let notices = self.for_each_part(source, |part| {
            // Without a heading, the first part's lines keep their numbers.
            if !is_first {
                write!(out, "{}", part_heading(part.name.as_ref().map(Redacted::as_str)))?;
            }
            is_first = false;
            for (kind, count) in part.write_to(out)?.total {
                *counts.entry(kind).or_default() += count;
            }
            Ok(())
        })?;
        Ok((counts, notices))
    }

    fn for_each_part(
        &self,
        source: &dyn Source,
        on_part: impl FnMut(RedactedPart<'_>) -> io::Result<()>,
    ) -> Result<Vec<Notice>, IntakeError> {
        let mut scan = self.scan_pass();
        let mut scanned = scan.scan(source, None)?;
        let notices = std::mem::take(&mut scanned.notices);
        RedactPass::after(scan).redact(scanned, on_part)?;
        Ok(notices)
    }
}

/// Returns the line that stands between two parts where they are given as one text.
pub fn part_heading(name: Option<&str>) -> String {
    format!("\n===== {} =====\n", name.unwrap_or("next part"))
}
