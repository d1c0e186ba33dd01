//! Analysis and redaction on this machine alone.

use std::io::{self, Write};

use tftriage_engine::redact::{Counts, CustomRules, Redacted, RedactedBlock, Removed};
use tftriage_engine::{Analysis, PartFacts, PartReader, conclude};

use crate::pipeline::{Author, Output, PartInfo, Pipeline};
use crate::{IntakeError, Keyring, MAX_UNPACKED_BYTES, Notice, Source};

#[derive(Default)]
pub struct Offline {
    pub keyring: Keyring,
    pub rules: CustomRules,
}

pub struct Analysed {
    pub analysis: Analysis,
    /// By the number that evidence gives.
    pub part_names: Vec<Option<Redacted>>,
    pub notices: Vec<Notice>,
}

impl Offline {
    /// For several sources that are the parts of one report.
    pub fn pipeline(&self) -> Pipeline<'_> {
        Pipeline::new(&self.keyring, &self.rules, Author::Reader, MAX_UNPACKED_BYTES)
    }

    fn run(&self, source: &dyn Source, output: &mut dyn Output) -> Result<Vec<Notice>, IntakeError> {
        let mut pipeline = self.pipeline();
        let mut surveyed = pipeline.survey(source, None)?;
        let notices = std::mem::take(&mut surveyed.notices);
        pipeline.into_redaction().run(surveyed, output).map(|()| notices)
    }

    pub fn analyze(&self, source: &dyn Source) -> Result<Analysed, IntakeError> {
        let mut output = Readings::default();
        let notices = self.run(source, &mut output)?;
        Ok(Analysed { analysis: conclude(&output.readings).analysis, part_names: output.names, notices })
    }

    pub fn redact(
        &self,
        source: &dyn Source,
        out: &mut dyn Write,
    ) -> Result<(Counts, Vec<Notice>), IntakeError> {
        let mut output = Printer { out, counts: Counts::new(), needs_heading: false };
        let notices = self.run(source, &mut output)?;
        Ok((output.counts, notices))
    }
}

#[derive(Default)]
struct Readings {
    reader: Option<PartReader>,
    readings: Vec<PartFacts>,
    names: Vec<Option<Redacted>>,
}

impl Output for Readings {
    fn begin(&mut self, part: PartInfo) -> io::Result<()> {
        self.reader = Some(PartReader::new(self.names.len()));
        self.names.push(part.name);
        Ok(())
    }

    fn block(&mut self, block: &RedactedBlock) -> io::Result<()> {
        self.reader.iter_mut().for_each(|reader| reader.read(block));
        Ok(())
    }

    fn end(&mut self, removed: Removed) -> io::Result<()> {
        self.readings.extend(self.reader.take().map(|reader| reader.finish(removed.ever)));
        Ok(())
    }
}

/// Writes the redacted parts one after another.
pub struct Printer<'o> {
    out: &'o mut dyn Write,
    counts: Counts,
    /// Without a heading, the first part's lines keep their numbers.
    needs_heading: bool,
}

impl<'o> Printer<'o> {
    /// Puts every part under its name, the first too.
    pub fn with_headings(out: &'o mut dyn Write) -> Self {
        Self { out, counts: Counts::new(), needs_heading: true }
    }
}

impl Output for Printer<'_> {
    fn begin(&mut self, part: PartInfo) -> io::Result<()> {
        if std::mem::replace(&mut self.needs_heading, true) {
            write!(self.out, "{}", part_heading(part.name.as_ref().map(Redacted::as_str)))?;
        }
        Ok(())
    }

    fn block(&mut self, block: &RedactedBlock) -> io::Result<()> {
        self.out.write_all(block.original.as_str().as_bytes())
    }

    fn end(&mut self, removed: Removed) -> io::Result<()> {
        for (kind, count) in removed.ever {
            *self.counts.entry(kind).or_default() += count;
        }
        Ok(())
    }
}

/// What stands between two parts where they are given as one text.
pub fn part_heading(name: Option<&str>) -> String {
    format!("\n===== {} =====\n", name.unwrap_or("next part"))
}
