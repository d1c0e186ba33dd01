//! The way of a report's sources through intake, normalizing and redaction. It needs no database.
//!
//! All sources are surveyed before any is redacted, since one may give away a secret that stands in another.

mod in_blocks;
pub mod ordered_pool;

use std::io;
use std::sync::Arc;

use tftriage_engine::normalize::Block;
use tftriage_engine::redact::{
    CustomRules, Hidden, Memory, Placeholders, Redacted, RedactedBlock, Redactor, Removed, Searched, Secrets,
    Survey,
};

use crate::{Budget, IntakeError, Keyring, Notice, Part, Sink, Source, plain_text, unpack};
use in_blocks::{InBlocks, Reading, Search};

pub struct PartInfo {
    pub name: Option<Redacted>,
    pub circle: Circle,
    /// Which of the source's ciphertexts the part came from.
    pub ciphertext: Option<usize>,
}

/// Takes the redacted parts of a source, one after another.
pub trait Output {
    fn begin(&mut self, part: PartInfo) -> io::Result<()>;
    fn block(&mut self, block: &RedactedBlock) -> io::Result<()>;
    fn end(&mut self, removed: Removed) -> io::Result<()>;
}

/// Parts that number their placeholders together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Circle {
    Clear,
    /// The submitter's own ciphertexts, which share their secrets with the parts in clear.
    Proven,
    /// A ciphertext that may be someone else's. It shares nothing, or its submitter could test guesses.
    Alone(usize),
}

impl Circle {
    fn secrets(self) -> usize {
        if let Self::Alone(index) = self { 1 + index } else { 0 }
    }

    fn placeholders(self) -> usize {
        match self {
            Self::Clear => 0,
            Self::Proven => 1,
            Self::Alone(index) => 2 + index,
        }
    }
}

/// Whose ciphertexts the sources hold.
#[derive(Clone, Copy)]
pub enum Author<'a> {
    /// Whoever has the private key at hand reads everything.
    Reader,
    /// Whoever sealed the key with this hash into them.
    HolderOf(&'a [u8]),
}

/// The first reading of a report's sources, which share its limits.
pub struct Pipeline<'p> {
    keyring: &'p Keyring,
    author: Author<'p>,
    /// One for each of the two readings.
    budgets: [Budget; 2],
    circles: Circles<'p>,
}

struct Circles<'p> {
    rules: &'p CustomRules,
    secrets: Vec<Secrets>,
    placeholders: Vec<Placeholders>,
}

impl Circles<'_> {
    fn add_alone(&mut self) -> Circle {
        self.secrets.push(Secrets::new(self.rules.clone()));
        self.placeholders.push(Placeholders::default());
        Circle::Alone(self.secrets.len() - 2)
    }
}

#[derive(Clone, Copy)]
enum Content<'s> {
    Anything {
        name: Option<&'s str>,
    },
    /// One plain text, whatever it starts with.
    Text(Circle),
}

/// A source that has been read once.
pub struct Surveyed<'s> {
    source: &'s dyn Source,
    content: Content<'s>,
    parts: Vec<(Circle, Survey)>,
    /// The name of its last part, and whether that was encrypted.
    last: (Option<String>, bool),
    pub notices: Vec<Notice>,
}

impl Surveyed<'_> {
    pub fn has_unproven_ciphertext(&self) -> bool {
        self.parts.iter().any(|(circle, _)| matches!(circle, Circle::Alone(_)))
    }
}

impl<'p> Pipeline<'p> {
    /// For sources that are read once and for all.
    pub fn new(keyring: &'p Keyring, rules: &'p CustomRules, author: Author<'p>, max_bytes: u64) -> Self {
        let circles = Circles {
            rules,
            secrets: vec![Secrets::new(rules.clone())],
            placeholders: vec![Placeholders::default(), Placeholders::default()],
        };
        Self { keyring, author, budgets: [Budget::new(max_bytes), Budget::new(max_bytes)], circles }
    }

    /// For a stored report, which may have had files before and may get more.
    pub fn continuing(mut self, memory: Memory, file_count: usize) -> Self {
        let (secrets, placeholders) = memory.recall(self.circles.rules.clone());
        (self.circles.secrets, self.circles.placeholders) = (vec![secrets], placeholders.into());
        Self { budgets: self.budgets.map(|budget| budget.after_files(file_count)), ..self }
    }

    /// For the stored parts of a ciphertext without a proven author.
    pub fn new_circle(&mut self) -> Circle {
        self.circles.add_alone()
    }

    pub fn survey<'s>(
        &mut self,
        source: &'s dyn Source,
        name: Option<&'s str>,
    ) -> Result<Surveyed<'s>, IntakeError> {
        self.survey_content(source, Content::Anything { name })
    }

    /// For a source that is known to be one plain text.
    pub fn survey_text<'s>(
        &mut self,
        source: &'s dyn Source,
        circle: Circle,
    ) -> Result<Surveyed<'s>, IntakeError> {
        self.survey_content(source, Content::Text(circle))
    }

    fn survey_content<'s>(
        &mut self,
        source: &'s dyn Source,
        content: Content<'s>,
    ) -> Result<Surveyed<'s>, IntakeError> {
        let mut sink = InBlocks::new(FirstReading {
            author: self.author,
            circles: &mut self.circles,
            alone: Vec::new(),
            surveyed: Surveyed {
                source,
                content,
                parts: Vec::new(),
                last: (None, false),
                notices: Vec::new(),
            },
        });
        let notices = read(source, content, self.keyring, &self.budgets[0], &mut sink)?;
        Ok(Surveyed { notices, ..sink.reading.surveyed })
    }

    pub fn into_redaction(self) -> Redaction<'p> {
        let [_, budget] = self.budgets;
        let Circles { rules, secrets, placeholders } = self.circles;
        let hidden = secrets.into_iter().map(Secrets::finish).collect();
        Redaction { keyring: self.keyring, rules, budget, hidden, placeholders }
    }
}

fn read(
    source: &dyn Source,
    content: Content<'_>,
    keyring: &Keyring,
    budget: &Budget,
    sink: &mut dyn Sink,
) -> Result<Vec<Notice>, IntakeError> {
    match content {
        Content::Anything { name } => unpack(source, name, keyring, budget, sink),
        Content::Text(_) => plain_text(source, sink).map(|()| Vec::new()),
    }
}

/// The second reading of a report's sources.
pub struct Redaction<'p> {
    keyring: &'p Keyring,
    rules: &'p CustomRules,
    budget: Budget,
    hidden: Vec<Arc<Hidden>>,
    placeholders: Vec<Placeholders>,
}

impl Redaction<'_> {
    /// Redacts a title or a file name that goes with a circle's parts.
    pub fn line(&self, text: &str, circle: Circle) -> Redacted {
        Redacted::line_among(text, self.rules, Arc::clone(&self.hidden[circle.secrets()]))
    }

    /// Whether the submitter has listed words to hide.
    pub fn has_words(&self) -> bool {
        self.hidden[Circle::Clear.secrets()].has_words()
    }

    pub fn run(&mut self, surveyed: Surveyed<'_>, output: &mut dyn Output) -> Result<(), IntakeError> {
        let Surveyed { source, content, parts, last: (name, is_encrypted), .. } = surveyed;
        let only_block = match &parts[..] {
            [(_, survey)] if !is_encrypted => survey.only_block(),
            _ => None,
        };
        let Self { keyring, rules, budget, hidden, placeholders } = self;
        let parts = parts.into_iter();
        let mut sink =
            InBlocks::new(SecondReading { rules, hidden, placeholders, parts, open: None, output });
        if only_block.is_none() {
            return read(source, content, keyring, budget, &mut sink).map(drop);
        }
        sink.begin(&Part { name: name.as_deref(), envelope: None })?;
        sink.end_with(only_block)
    }

    pub fn into_memory(self) -> Memory {
        let mut placeholders = self.placeholders.into_iter();
        let shared = [(); 2].map(|()| placeholders.next().unwrap_or_default());
        Memory::of(&self.hidden[Circle::Clear.secrets()], shared)
    }
}

struct FirstReading<'r, 'p, 's> {
    author: Author<'p>,
    circles: &'r mut Circles<'p>,
    /// The circle of each of the source's unproven ciphertexts.
    alone: Vec<(usize, Circle)>,
    surveyed: Surveyed<'s>,
}

impl FirstReading<'_, '_, '_> {
    fn circle_of(&mut self, part: &Part<'_>) -> Circle {
        let (envelope, receipt_hash) = match (self.surveyed.content, part.envelope, self.author) {
            (Content::Text(circle), ..) => return circle,
            (_, Some(envelope), Author::HolderOf(receipt_hash)) => (envelope, receipt_hash),
            _ => return Circle::Clear,
        };
        if envelope.header.as_ref().is_some_and(|header| header.key.hash().0[..] == *receipt_hash) {
            return Circle::Proven;
        }
        if let Some(&(_, circle)) = self.alone.iter().find(|(index, _)| *index == envelope.index) {
            return circle;
        }
        let circle = self.circles.add_alone();
        self.alone.push((envelope.index, circle));
        circle
    }
}

impl Reading for FirstReading<'_, '_, '_> {
    fn begin(&mut self, part: &Part<'_>) -> Result<(), IntakeError> {
        let circle = self.circle_of(part);
        if let Some(header) = part.envelope.and_then(|envelope| envelope.header.as_ref()) {
            self.circles.secrets[circle.secrets()].hide(&header.hide);
        }
        self.surveyed.parts.push((circle, Survey::default()));
        self.surveyed.last = (part.name.map(str::to_owned), part.envelope.is_some());
        Ok(())
    }

    fn search(&mut self, block: Block) -> Option<Search> {
        let (circle, _) = self.surveyed.parts.last()?;
        Some(Box::new(self.circles.secrets[circle.secrets()].search(block)))
    }

    fn take(&mut self, searched: Searched) -> Result<(), IntakeError> {
        let Some((circle, survey)) = self.surveyed.parts.last_mut() else { return Ok(()) };
        let Circles { secrets, placeholders, .. } = self.circles;
        Ok(survey.learn(
            searched,
            &mut secrets[circle.secrets()],
            &mut placeholders[circle.placeholders()],
        )?)
    }

    fn end(&mut self) -> Result<(), IntakeError> {
        let Some((circle, survey)) = self.surveyed.parts.last_mut() else { return Ok(()) };
        Ok(survey.end(&mut self.circles.secrets[circle.secrets()])?)
    }
}

struct SecondReading<'r> {
    rules: &'r CustomRules,
    hidden: &'r [Arc<Hidden>],
    placeholders: &'r mut [Placeholders],
    parts: std::vec::IntoIter<(Circle, Survey)>,
    open: Option<(Circle, Redactor)>,
    output: &'r mut dyn Output,
}

impl Reading for SecondReading<'_> {
    fn begin(&mut self, part: &Part<'_>) -> Result<(), IntakeError> {
        let (circle, survey) =
            self.parts.next().ok_or_else(|| io::Error::other("the file changed while it was read"))?;
        let hidden = &self.hidden[circle.secrets()];
        self.open = Some((circle, Redactor::new(survey, Arc::clone(hidden))));
        Ok(self.output.begin(PartInfo {
            name: part.name.map(|name| Redacted::line_among(name, self.rules, Arc::clone(hidden))),
            circle,
            ciphertext: part.envelope.map(|envelope| envelope.index),
        })?)
    }

    fn search(&mut self, block: Block) -> Option<Search> {
        Some(Box::new(self.open.as_mut()?.1.search(block)))
    }

    fn take(&mut self, searched: Searched) -> Result<(), IntakeError> {
        let Some((circle, redactor)) = &mut self.open else { return Ok(()) };
        Ok(self.output.block(&redactor.redact(searched, &mut self.placeholders[circle.placeholders()]))?)
    }

    fn end(&mut self) -> Result<(), IntakeError> {
        Ok(self.open.take().map_or(Ok(()), |(_, redactor)| self.output.end(redactor.into_removed()))?)
    }
}
