//! A source's way through intake, unwrapping and redaction. It needs no database.

use std::io;

use super::ordered::Ordered;
use crate::intake::{
    Budget, IntakeError, Keyring, Notice, Part, ReceiptHash, Sink, Source, plain_text, unpack,
};
use crate::redact::{CustomRules, Redacted, RedactedBlock, Redactor, Removed, Searched, Survey};
use crate::unwrap::{Block, Blocks};

pub struct PartInfo {
    pub name: Option<Redacted>,
    pub encryption: Option<Encryption>,
}

#[derive(Clone, Copy)]
pub struct Encryption {
    /// Which of the source's ciphertexts the part came from.
    pub index: usize,
    pub receipt: Option<ReceiptHash>,
}

/// Takes the redacted parts of a source, one after another.
pub trait Output {
    fn begin(&mut self, part: PartInfo) -> io::Result<()>;
    fn block(&mut self, block: &RedactedBlock) -> io::Result<()>;
    fn end(&mut self, removed: Removed) -> io::Result<()>;

    /// The report's, which loses the secrets that its parts in clear give away.
    fn title(&mut self) -> Option<&mut Redacted> {
        None
    }
}

/// Reads the sources of one report, which share its limits.
pub struct Pipeline<'p> {
    keyring: &'p Keyring,
    /// For every part.
    rules: &'p CustomRules,
    /// One for each of the two readings.
    budgets: [Budget; 2],
}

impl<'p> Pipeline<'p> {
    pub fn new(keyring: &'p Keyring, rules: &'p CustomRules, max_bytes: u64) -> Self {
        Self { keyring, rules, budgets: [Budget::new(max_bytes), Budget::new(max_bytes)] }
    }

    /// For a report that has some files already.
    pub fn after_files(self, count: usize) -> Self {
        Self { budgets: self.budgets.map(|budget| budget.after_files(count)), ..self }
    }

    /// Nothing reaches the output unless the whole source can be read.
    pub fn run(
        &self,
        source: &dyn Source,
        name: Option<&str>,
        clear_rules: &CustomRules,
        output: &mut dyn Output,
    ) -> Result<Vec<Notice>, IntakeError> {
        self.read_twice(clear_rules, output, |budget, sink| unpack(source, name, self.keyring, budget, sink))
    }

    /// For a source that is known to be one plain text, whatever it starts with.
    pub fn run_text(&self, source: &dyn Source, output: &mut dyn Output) -> Result<(), IntakeError> {
        self.read_twice(self.rules, output, |_, sink| plain_text(source, sink))
    }

    fn read_twice<T>(
        &self,
        clear_rules: &CustomRules,
        output: &mut dyn Output,
        read: impl Fn(&Budget, &mut dyn Sink) -> Result<T, IntakeError>,
    ) -> Result<T, IntakeError> {
        let rules = Rules { everywhere: self.rules, in_clear: clear_rules };
        let mut first =
            InBlocks::new(FirstReading { rules, surveys: Vec::new(), name: None, is_in_clear: true });
        let outcome = read(&self.budgets[0], &mut first)?;
        let FirstReading { surveys, name, is_in_clear, .. } = first.reading;
        let only_block = match &surveys[..] {
            [survey] if is_in_clear => survey.only_block(),
            _ => None,
        };
        let mut second =
            InBlocks::new(SecondReading { rules, surveys: surveys.into_iter(), redactor: None, output });
        if only_block.is_none() {
            return read(&self.budgets[1], &mut second);
        }
        second.begin(&Part { name: name.as_deref(), envelope: None })?;
        second.end_with(only_block).map(|()| outcome)
    }
}

#[derive(Clone, Copy)]
struct Rules<'r> {
    everywhere: &'r CustomRules,
    /// On ciphertext, the submitter's words would be guesses at its content.
    in_clear: &'r CustomRules,
}

impl Rules<'_> {
    fn of(self, part: &Part<'_>) -> CustomRules {
        match part.envelope.map(|envelope| &envelope.header) {
            None => self.in_clear.clone(),
            Some(None) => self.everywhere.clone(),
            Some(Some(header)) => {
                self.everywhere.with_words(&header.hide).unwrap_or_else(|_| self.everywhere.clone())
            }
        }
    }
}

trait Reading {
    fn begin(&mut self, part: &Part<'_>) -> Result<(), IntakeError>;
    /// `None` outside a part.
    fn search(&mut self, block: Block) -> Option<Search>;
    fn take(&mut self, searched: Searched) -> Result<(), IntakeError>;
    fn end(&mut self) -> Result<(), IntakeError>;
}

type Search = Box<dyn FnOnce() -> Searched + Send>;

struct InBlocks<R> {
    blocks: Blocks,
    searches: Ordered<Searched>,
    reading: R,
}

impl<R: Reading> InBlocks<R> {
    fn new(reading: R) -> Self {
        Self { blocks: Blocks::default(), searches: Ordered::new(), reading }
    }

    fn end_with(&mut self, last: Option<Block>) -> Result<(), IntakeError> {
        // A paste is one block. It stays on this thread, and so never waits behind a trace.
        let last = last.and_then(|block| self.reading.search(block)).map(|search| search());
        std::iter::from_fn(|| self.searches.oldest())
            .chain(last)
            .try_for_each(|searched| self.reading.take(searched))?;
        self.reading.end()
    }
}

impl<R: Reading> Sink for InBlocks<R> {
    fn begin(&mut self, part: &Part<'_>) -> Result<(), IntakeError> {
        self.blocks = Blocks::default();
        self.reading.begin(part)
    }

    fn text(&mut self, lines: &str) -> Result<(), IntakeError> {
        self.blocks.push(lines);
        while let Some(block) = self.blocks.next_full() {
            let weight = block.weight();
            if let Some(search) = self.reading.search(block) {
                self.searches.start(weight, search);
            }
            while let Some(searched) = self.searches.overdue() {
                self.reading.take(searched)?;
            }
        }
        Ok(())
    }

    fn end(&mut self) -> Result<(), IntakeError> {
        let last = self.blocks.rest();
        self.end_with(last)
    }
}

struct FirstReading<'r> {
    rules: Rules<'r>,
    surveys: Vec<Survey>,
    /// Of the last part.
    name: Option<String>,
    is_in_clear: bool,
}

impl Reading for FirstReading<'_> {
    fn begin(&mut self, part: &Part<'_>) -> Result<(), IntakeError> {
        self.surveys.push(Survey::new(self.rules.of(part)));
        (self.name, self.is_in_clear) = (part.name.map(str::to_owned), part.envelope.is_none());
        Ok(())
    }

    fn search(&mut self, block: Block) -> Option<Search> {
        Some(Box::new(self.surveys.last()?.search(block)))
    }

    fn take(&mut self, searched: Searched) -> Result<(), IntakeError> {
        Ok(self.surveys.last_mut().map_or(Ok(()), |survey| survey.learn(searched))?)
    }

    fn end(&mut self) -> Result<(), IntakeError> {
        Ok(())
    }
}

struct SecondReading<'r> {
    rules: Rules<'r>,
    surveys: std::vec::IntoIter<Survey>,
    redactor: Option<Redactor>,
    output: &'r mut dyn Output,
}

impl Reading for SecondReading<'_> {
    fn begin(&mut self, part: &Part<'_>) -> Result<(), IntakeError> {
        let survey =
            self.surveys.next().ok_or_else(|| io::Error::other("the file changed while it was read"))?;
        let redactor = self.redactor.insert(survey.finish());
        // What a ciphertext takes out of the title would show the title's author what it holds.
        if let Some(title) = self.output.title().filter(|_| part.envelope.is_none()) {
            *title = redactor.spread_over(title);
        }
        Ok(self.output.begin(PartInfo {
            name: part.name.map(|name| redactor.spread_over(&Redacted::line(name, &self.rules.of(part)))),
            encryption: part.envelope.map(|envelope| Encryption {
                index: envelope.index,
                receipt: envelope.header.as_ref().map(|header| header.key.hash()),
            }),
        })?)
    }

    fn search(&mut self, block: Block) -> Option<Search> {
        Some(Box::new(self.redactor.as_mut()?.search(block)))
    }

    fn take(&mut self, searched: Searched) -> Result<(), IntakeError> {
        Ok(self.redactor.as_mut().map_or(Ok(()), |redactor| self.output.block(&redactor.redact(searched)))?)
    }

    fn end(&mut self) -> Result<(), IntakeError> {
        Ok(self.redactor.take().map_or(Ok(()), |redactor| self.output.end(redactor.into_removed()))?)
    }
}
