//! Puts a report together from its sources: the parts to store, and what each audience may see.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use tftriage_engine::redact::{Counts, Redacted};
use tftriage_engine::{Analysis, PartFacts, PartReader, conclude};
use tftriage_intake::pipeline::{Author, RedactPass, RedactedPart, ScanPass, ScannedSource, Scope};
use tftriage_intake::{IntakeError, MAX_FILES, Notice, Source, Spool};

use super::withheld::Withheld;
use crate::domain::reports::{Audience, Authorship, Part, View};
use crate::domain::{PartNumber, Sealed};
use crate::service::Service;
use crate::store::reports::Outcome;
use crate::store::reports::parts::NewParts;
use crate::store::reports::words::Words;

const SEARCHED_BYTES: usize = 64 << 10;
const WORDS_NOT_APPLIED: &str = "The words to hide were not applied to an encrypted file, since nothing in it \
    proves that the sender wrote it, and they would let anyone test guesses at its content. Only maintainers \
    can read that file. To have words hidden in it, send it through the form or `tftriage submit`.";

/// A paste or a file.
pub struct Input<'i> {
    pub source: &'i dyn Source,
    pub name: Option<&'i str>,
    pub is_paste: bool,
    pub authorship: Authorship,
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
pub struct UnreadableInput {
    pub error: IntakeError,
    /// Names the input and the cause.
    pub message: String,
}

/// The inputs after the first pass.
#[derive(Default)]
struct ScannedInputs<'i> {
    readable: Vec<(ScannedSource<'i>, Authorship)>,
    unreadable: Vec<(&'i Input<'i>, IntakeError)>,
}

/// A report whose parts have been redacted and read.
pub struct ReportBuilder {
    title: Option<Redacted>,
    sealed_words: Option<Sealed>,
    parts: Vec<(PartNumber, Audience, PartFacts)>,
    new_parts: NewParts,
    notices: Vec<Notice>,
    /// The start of the parts in clear, for searching.
    excerpts: Vec<Redacted>,
    /// What stood unredacted in the parts in clear.
    pub exposed: Counts,
    /// If none of the inputs could be read, the first of them.
    pub unreadable: Option<UnreadableInput>,
}

impl ReportBuilder {
    /// Redacts and reads all parts. An input that cannot be read becomes a notice, and costs the others nothing.
    pub fn build(service: &Service, materials: Materials<'_>) -> Result<Self, IntakeError> {
        let Materials { stored, inputs, withheld, receipt_hash, notices, max_bytes, when_too_large } =
            materials;
        let mut builder = Self::new(service, notices);
        let keys = service.keys.keys().map_err(io::Error::other)?;

        let mut scan =
            ScanPass::new(&keys.keyring, &service.rules, Author::HolderOf(receipt_hash), max_bytes)
                .continuing(withheld.memory, stored.len().min(MAX_FILES));
        let stored = scan_stored_parts(&mut scan, stored)?;
        let ScannedInputs { readable, unreadable } =
            builder.scan_inputs(&mut scan, inputs, when_too_large)?;

        let mut redaction = RedactPass::after(scan);
        let title = withheld.title.map(|title| redaction.redact_line(&title, Scope::Clear));
        builder.title = title.filter(|title| !title.as_str().is_empty());
        for file in builder.notices.iter_mut().filter_map(|notice| notice.file.as_mut()) {
            *file = redaction.redact_line(file, Scope::Clear).to_string();
        }
        for (stored_part, scope, scanned) in stored {
            let name = stored_part.name.as_ref().map(|name| redaction.redact_line(name, scope));
            redaction.redact(scanned, |mut part| {
                part.name.clone_from(&name);
                builder.add_part(stored_part.number, stored_part.authorship, part)
            })?;
        }
        for (input, error) in unreadable {
            builder.leave_out(input, error, &redaction);
        }
        if !readable.is_empty() {
            builder.unreadable = None;
        }
        for (scanned, authorship) in readable {
            builder.add_input(&mut redaction, scanned, authorship)?;
        }
        let withheld = Withheld { title: None, memory: redaction.into_memory() };
        builder.sealed_words = withheld.seal(&service.keys.sealing)?;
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
            unreadable: None,
        }
    }

    /// Scans the inputs, and sets aside those that cannot be read.
    fn scan_inputs<'i>(
        &mut self,
        scan: &mut ScanPass<'_>,
        inputs: &'i [Input<'i>],
        when_too_large: TooLarge,
    ) -> Result<ScannedInputs<'i>, IntakeError> {
        let mut sorted = ScannedInputs::default();
        for input in inputs {
            match scan.scan(input.source, input.name) {
                Ok(mut scanned) => {
                    scanned.notices.drain(..).for_each(|notice| self.note(notice));
                    sorted.readable.push((scanned, input.authorship));
                }
                Err(error @ IntakeError::Io(_)) => return Err(error),
                Err(IntakeError::TooLarge) if when_too_large == TooLarge::Stops => {
                    return Err(IntakeError::TooLarge);
                }
                Err(error) => sorted.unreadable.push((input, error)),
            }
        }
        Ok(sorted)
    }

    /// Notes that an input cannot be read. Its name may hold a secret that another part has given away.
    fn leave_out(&mut self, input: &Input<'_>, error: IntakeError, redaction: &RedactPass<'_>) {
        let subject = match input.name {
            _ if input.is_paste => "The pasted text".to_owned(),
            Some(name) => format!("The file {}", redaction.redact_line(name, Scope::Clear)),
            None => "The file".to_owned(),
        };
        // A form sends its empty fields too.
        if !matches!(error, IntakeError::Empty) || !input.is_paste && input.name.is_some() {
            self.note_in_public(format!("{subject} was left out. {error}"));
        }
        let message = format!("{subject} could not be read. {error}");
        self.unreadable.get_or_insert(UnreadableInput { error, message });
    }

    /// Redacts a new input, and numbers its parts after those that are there.
    fn add_input(
        &mut self,
        redaction: &mut RedactPass<'_>,
        scanned: ScannedSource<'_>,
        authorship: Authorship,
    ) -> Result<(), IntakeError> {
        if redaction.has_words_to_hide() && scanned.has_unproven_ciphertext() {
            self.note_in_public(WORDS_NOT_APPLIED.to_owned());
        }
        let earlier_ciphertexts =
            self.parts.iter().map(|(number, ..)| number.ciphertext()).max().unwrap_or(0);
        redaction.redact(scanned, |part| {
            let ciphertext = match part.ciphertext {
                Some(index) => earlier_ciphertexts + 1 + i32::try_from(index).unwrap_or_default(),
                None => 0,
            };
            let number = PartNumber::next_in(ciphertext, self.parts.iter().map(|&(number, ..)| number));
            self.add_part(number, authorship, part)
        })
    }

    /// Reads a redacted part for the diagnosis, and keeps its text for the database.
    fn add_part(
        &mut self,
        number: PartNumber,
        authorship: Authorship,
        mut part: RedactedPart<'_>,
    ) -> io::Result<()> {
        let audience = match part.scope {
            Scope::Clear => Audience::Anyone,
            Scope::Proven => Audience::Author,
            Scope::Unproven(_) => Audience::Maintainers,
        };
        let mut writer = self.new_parts.add(number, part.name.as_ref(), audience, authorship);
        let mut reader = PartReader::new(number.index());
        for block in &mut part {
            reader.read(&block);
            writer.push(&block)?;
            // The index is not sealed, so it gets nothing of an encrypted part's text. With less room than
            // the four bytes of a character, an excerpt could be empty.
            let room =
                SEARCHED_BYTES - self.excerpts.iter().map(|excerpt| excerpt.as_str().len()).sum::<usize>();
            if audience == Audience::Anyone && room >= 4 {
                self.excerpts.push(block.original.head(room));
            }
        }
        let removed = part.into_removed();
        if audience == Audience::Anyone {
            for (kind, count) in removed.new {
                *self.exposed.entry(kind).or_default() += count;
            }
        }
        self.parts.push((number, audience, reader.finish(removed.total)));
        Ok(())
    }

    fn note_in_public(&mut self, text: String) {
        self.note(Notice::public(text));
    }

    fn note(&mut self, notice: Notice) {
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }

    /// Diagnoses the report once for each audience.
    pub fn diagnose(self) -> (Outcome, NewParts) {
        let has_ciphertext = self.parts.iter().any(|&(_, readers, _)| readers != Audience::Anyone);
        let [public_view, author_view] =
            [Audience::Anyone, Audience::Author].map(|readers| has_ciphertext.then(|| self.view(readers)));
        let analysis = self.analysis(Audience::Maintainers);
        (
            Outcome {
                words: Words::collect(self.title.as_ref(), &analysis, &self.excerpts),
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
        let readable = self.parts.iter().filter(move |&&(_, readers, _)| audience.may_read(readers));
        let title = self.title.as_ref().map(PartFacts::from_title);
        conclude(title.iter().chain(readable.map(|(.., reading)| reading))).analysis
    }

    fn view(&self, audience: Audience) -> View {
        let (readable, hidden_parts): (Vec<_>, Vec<_>) =
            self.parts.iter().partition(|&&(_, readers, _)| audience.may_read(readers));
        let ciphertexts: BTreeSet<_> = hidden_parts.iter().map(|(number, ..)| number.ciphertext()).collect();
        let verdict = |ciphertext: i32| {
            conclude(
                hidden_parts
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

/// Scans each stored part in the scope that it had when it arrived.
fn scan_stored_parts<'s>(
    scan: &mut ScanPass<'_>,
    stored: &'s [(Part, Spool)],
) -> Result<Vec<(&'s Part, Scope, ScannedSource<'s>)>, IntakeError> {
    let mut unproven_scopes = BTreeMap::new();
    let mut scanned = Vec::new();
    for (part, text) in stored {
        let scope = match part.readers {
            Audience::Anyone => Scope::Clear,
            Audience::Author => Scope::Proven,
            Audience::Maintainers => {
                *unproven_scopes.entry(part.number.ciphertext()).or_insert_with(|| scan.add_unproven_scope())
            }
        };
        scanned.push((part, scope, scan.scan_text(text, scope)?));
    }
    Ok(scanned)
}
