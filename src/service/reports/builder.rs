//! Puts a report together from its sources: the parts to store, and what each audience may see.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use tftriage_engine::redact::{Counts, Redacted, RedactedBlock, Removed};
use tftriage_engine::{Analysis, PartFacts, PartReader, conclude};
use tftriage_intake::pipeline::{Author, Circle, Output, PartInfo, Pipeline, Surveyed};
use tftriage_intake::{IntakeError, MAX_FILES, Notice, Source, Spool};

use super::withheld::Withheld;
use crate::service::Service;
use crate::store::PartNumber;
use crate::store::reports::parts::{Audience, NewParts, Part};
use crate::store::reports::words::Words;
use crate::store::reports::{Outcome, View};

const SEARCHED_BYTES: usize = 64 << 10;
const WORDS_NOT_APPLIED: &str = "The words to hide were not applied to an encrypted file, since nothing in it \
    proves that the sender wrote it, and they would let anyone test guesses at its content. Only maintainers \
    can read that file. To have words hidden in it, send it through the form or `tftriage submit`.";

/// A paste or a file.
pub struct Input<'i> {
    pub source: &'i dyn Source,
    pub name: Option<&'i str>,
    pub is_paste: bool,
}

/// What a report is made of.
pub struct Materials<'m> {
    /// Its parts so far, with their text. New parts may give away secrets in them, so they are made anew too.
    pub stored: &'m [(Part, Spool)],
    pub inputs: &'m [Input<'m>],
    pub withheld: Withheld,
    pub receipt_hash: &'m [u8],
    pub notices: Vec<Notice>,
    /// What the inputs may unpack to.
    pub max_bytes: u64,
    pub when_too_large: TooLarge,
}

/// What becomes of an input that unpacks to more than the limit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TooLarge {
    /// The builder stops, to be tried again under a higher limit.
    Stops,
    IsLeftOut,
}

/// An input that could not be read.
pub struct Unread {
    pub error: IntakeError,
    /// Names the input and the cause.
    pub message: String,
}

pub struct ReportBuilder {
    title: Option<Redacted>,
    sealed_words: Option<Vec<u8>>,
    parts: Vec<(PartNumber, Audience, PartFacts)>,
    new_parts: NewParts,
    notices: Vec<Notice>,
    /// The start of the parts in clear, for searching.
    excerpts: Vec<Redacted>,
    /// What stood unredacted in the parts in clear.
    pub exposed: Counts,
    /// If none of the inputs could be read, the first of them.
    pub unread: Option<Unread>,
    /// The part that is being read.
    open: Option<(PartNumber, Audience, PartReader)>,
    /// The number and name of the next part, if that is stored already.
    stored: Option<(PartNumber, Option<Redacted>)>,
    /// How many ciphertexts the sources before this one held.
    earlier_ciphertexts: i32,
}

impl ReportBuilder {
    /// An input that cannot be read becomes a notice, and costs the others nothing.
    pub fn of(service: &Service, materials: Materials<'_>) -> Result<Self, IntakeError> {
        let Materials { stored, inputs, withheld, receipt_hash, notices, max_bytes, when_too_large } =
            materials;
        let mut builder = Self::new(service, notices);
        let keys = service.keys.keys().map_err(io::Error::other)?;
        let mut pipeline =
            Pipeline::new(&keys.keyring, &service.rules, Author::HolderOf(receipt_hash), max_bytes)
                .continuing(withheld.memory, stored.len().min(MAX_FILES));
        let stored = survey_stored(&mut pipeline, stored)?;
        let inputs = builder.survey(&mut pipeline, inputs, when_too_large)?;

        let mut redaction = pipeline.into_redaction();
        let title = withheld.title.map(|title| redaction.line(&title, Circle::Clear));
        builder.title = title.filter(|title| !title.as_str().is_empty());
        for (part, circle, surveyed) in stored {
            builder.stored = Some((part.number, part.name.as_ref().map(|name| redaction.line(name, circle))));
            redaction.run(surveyed, &mut builder)?;
        }
        for surveyed in inputs {
            if redaction.has_words() && surveyed.has_unproven_ciphertext() {
                builder.note_in_public(WORDS_NOT_APPLIED.to_owned());
            }
            builder.earlier_ciphertexts =
                builder.parts.iter().map(|(number, ..)| number.ciphertext()).max().unwrap_or(0);
            redaction.run(surveyed, &mut builder)?;
        }
        builder.sealed_words =
            Withheld { title: None, memory: redaction.into_memory() }.seal(&service.keys.sealing)?;
        Ok(builder)
    }

    fn new(service: &Service, notices: Vec<Notice>) -> Self {
        Self {
            title: None,
            sealed_words: None,
            parts: Vec::new(),
            new_parts: NewParts::new(service.keys.sealing.clone()),
            notices,
            excerpts: Vec::new(),
            exposed: Counts::new(),
            unread: None,
            open: None,
            stored: None,
            earlier_ciphertexts: 0,
        }
    }

    fn survey<'i>(
        &mut self,
        pipeline: &mut Pipeline<'_>,
        inputs: &[Input<'i>],
        when_too_large: TooLarge,
    ) -> Result<Vec<Surveyed<'i>>, IntakeError> {
        let mut readable = Vec::new();
        for input in inputs {
            match pipeline.survey(input.source, input.name) {
                Ok(mut surveyed) => {
                    surveyed.notices.drain(..).for_each(|notice| self.note(notice));
                    readable.push(surveyed);
                }
                Err(error @ IntakeError::Io(_)) => return Err(error),
                Err(IntakeError::TooLarge) if when_too_large == TooLarge::Stops => {
                    return Err(IntakeError::TooLarge);
                }
                Err(error) => {
                    if !matches!(error, IntakeError::Empty) {
                        self.note_in_public(format!("{} was left out. {error}", input.subject()));
                    }
                    let message = format!("{} could not be read. {error}", input.subject());
                    self.unread.get_or_insert(Unread { error, message });
                }
            }
        }
        self.unread.take_if(|_| !readable.is_empty());
        Ok(readable)
    }

    fn note_in_public(&mut self, text: String) {
        self.note(Notice { text, is_confidential: false });
    }

    fn note(&mut self, notice: Notice) {
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }

    pub fn finish(self) -> (Outcome, NewParts) {
        let has_ciphertext = self.parts.iter().any(|&(_, readers, _)| readers != Audience::Anyone);
        let [public_view, author_view] =
            [Audience::Anyone, Audience::Author].map(|readers| has_ciphertext.then(|| self.view(readers)));
        let analysis = self.analysis(Audience::Maintainers);
        (
            Outcome {
                words: Words::of(self.title.as_ref(), &analysis, &self.excerpts),
                title: self.title,
                sealed_words: self.sealed_words,
                analysis,
                public_view,
                author_view,
                notices: self.notices,
            },
            self.new_parts,
        )
    }

    fn analysis(&self, audience: Audience) -> Analysis {
        let readable = self.parts.iter().filter(move |&&(_, readers, _)| readers <= audience);
        let title = self.title.as_ref().map(PartFacts::of_title);
        conclude(title.iter().chain(readable.map(|(.., reading)| reading))).analysis
    }

    fn view(&self, audience: Audience) -> View {
        let (readable, withheld): (Vec<_>, Vec<_>) =
            self.parts.iter().partition(|&&(_, readers, _)| readers <= audience);
        let ciphertexts: BTreeSet<_> = withheld.iter().map(|(number, ..)| number.ciphertext()).collect();
        let verdict = |ciphertext: i32| {
            conclude(
                withheld
                    .iter()
                    .filter(|(number, ..)| number.ciphertext() == ciphertext)
                    .map(|(.., reading)| reading),
            )
            .verdict
        };
        View {
            analysis: (!readable.is_empty()).then(|| self.analysis(audience)),
            verdicts: ciphertexts.into_iter().map(verdict).collect(),
        }
    }
}

impl Output for ReportBuilder {
    fn begin(&mut self, part: PartInfo) -> io::Result<()> {
        let readers = match part.circle {
            Circle::Clear => Audience::Anyone,
            Circle::Proven => Audience::Author,
            Circle::Alone(_) => Audience::Maintainers,
        };
        let (number, name) = self.stored.take().unwrap_or_else(|| {
            let ciphertext = part
                .ciphertext
                .map_or(0, |index| self.earlier_ciphertexts + 1 + i32::try_from(index).unwrap_or_default());
            (PartNumber::next_of(ciphertext, self.parts.iter().map(|&(number, ..)| number)), part.name)
        });
        self.new_parts.begin(number, name.as_ref(), readers);
        self.open = Some((number, readers, PartReader::new(number.index())));
        Ok(())
    }

    fn block(&mut self, block: &RedactedBlock) -> io::Result<()> {
        let Some((_, readers, reader)) = &mut self.open else { return Ok(()) };
        reader.read(block);
        // The index is not sealed, so it gets nothing of an encrypted part's text.
        let room = SEARCHED_BYTES - self.excerpts.iter().map(|excerpt| excerpt.as_str().len()).sum::<usize>();
        if *readers == Audience::Anyone && room >= 4 {
            self.excerpts.push(block.original.head(room));
        }
        self.new_parts.push(block)
    }

    fn end(&mut self, removed: Removed) -> io::Result<()> {
        let Some((number, readers, reader)) = self.open.take() else { return Ok(()) };
        for (kind, count) in removed.now.into_iter().filter(|_| readers == Audience::Anyone) {
            *self.exposed.entry(kind).or_default() += count;
        }
        self.parts.push((number, readers, reader.finish(removed.ever)));
        Ok(())
    }
}

impl Input<'_> {
    fn subject(&self) -> String {
        match self.name {
            _ if self.is_paste => "The pasted text".to_owned(),
            Some(name) => format!("The file {name}"),
            None => "The file".to_owned(),
        }
    }
}

fn survey_stored<'s>(
    pipeline: &mut Pipeline<'_>,
    stored: &'s [(Part, Spool)],
) -> Result<Vec<(&'s Part, Circle, Surveyed<'s>)>, IntakeError> {
    let mut alone = BTreeMap::new();
    let survey = |(part, text): &'s (Part, Spool)| {
        let circle = match part.readers {
            Audience::Anyone => Circle::Clear,
            Audience::Author => Circle::Proven,
            Audience::Maintainers => {
                *alone.entry(part.number.ciphertext()).or_insert_with(|| pipeline.new_circle())
            }
        };
        Ok((part, circle, pipeline.survey_text(text, circle)?))
    };
    stored.iter().map(survey).collect()
}
