//! Puts a report together from its sources: the parts to store, and what each audience may see.

use std::collections::BTreeSet;
use std::io;

use super::Service;
use super::pipeline::{Output, PartInfo, Pipeline};
use crate::analysis::{Analysis, Reader, Reading, conclude};
use crate::intake::{IntakeError, Keyring, MAX_FILES, MAX_UNPACKED_BYTES, Notice, Source, Spool};
use crate::redact::{Counts, CustomRules, Redacted, RedactedBlock, Removed};
use crate::store::PartNumber;
use crate::store::parts::{NewParts, Part, Readers};
use crate::store::reports::{Outcome, View};
use crate::store::words::Words;

const SEARCHED_BYTES: usize = 64 << 10;

/// A paste or a file.
pub struct Input<'i> {
    pub source: &'i dyn Source,
    pub name: Option<&'i str>,
    /// The operator's patterns and the words that came with it.
    pub clear_rules: &'i CustomRules,
}

#[derive(Clone, Copy)]
struct Stored {
    number: PartNumber,
    readers: Readers,
    is_renewed: bool,
}

pub struct Assembly {
    title: Option<Redacted>,
    receipt_hash: Vec<u8>,
    parts: Vec<(PartNumber, Readers, Reading)>,
    new_parts: NewParts,
    notices: Vec<Notice>,
    /// The start of the parts in clear, for searching.
    excerpts: Vec<Redacted>,
    /// What stood unredacted in the parts in clear.
    pub exposed: Counts,
    /// The part that is being read.
    open: Option<(PartNumber, Readers, Reader)>,
    /// While a part is read that is stored already.
    stored: Option<Stored>,
    /// How many ciphertexts the sources before this one held.
    earlier_ciphertexts: i32,
}

impl Assembly {
    pub fn new(
        service: &Service,
        title: Option<&Redacted>,
        receipt_hash: &[u8],
        notices: Vec<Notice>,
    ) -> Self {
        Self {
            title: title.cloned(),
            receipt_hash: receipt_hash.to_vec(),
            parts: Vec::new(),
            new_parts: NewParts::new(service.keys.sealing.clone()),
            notices,
            excerpts: Vec::new(),
            exposed: Counts::new(),
            open: None,
            stored: None,
            earlier_ciphertexts: 0,
        }
    }

    /// Reads a stored part's text again, so that new parts are weighed together with it.
    pub fn recall(&mut self, part: &Part, text: &Spool) -> Result<(), IntakeError> {
        self.read_stored(
            Stored { number: part.number, readers: part.readers, is_renewed: false },
            text,
            &CustomRules::default(),
        )
    }

    /// The same, and makes the part anew from what the redactor leaves of it now.
    pub fn renew(&mut self, part: &Part, text: &Spool, rules: &CustomRules) -> Result<(), IntakeError> {
        self.new_parts.begin(
            part.number,
            part.name.as_ref().map(|name| Redacted::line(name, rules)).as_ref(),
            part.readers,
        );
        self.read_stored(Stored { number: part.number, readers: part.readers, is_renewed: true }, text, rules)
    }

    fn read_stored(&mut self, stored: Stored, text: &Spool, rules: &CustomRules) -> Result<(), IntakeError> {
        self.stored = Some(stored);
        // Placeholders may be longer than what they replaced.
        let outcome = Pipeline::new(&Keyring::default(), rules, 4 * MAX_UNPACKED_BYTES).run_text(text, self);
        self.stored = None;
        outcome
    }

    /// On failure, also says which input it was.
    pub fn read(
        &mut self,
        service: &Service,
        inputs: &[Input<'_>],
        max_bytes: u64,
    ) -> Result<(), (usize, IntakeError)> {
        self.read_each(service, inputs, max_bytes, |_, _, error| Err(error))
    }

    /// An input that cannot be read becomes a notice.
    pub fn read_what_can_be(&mut self, service: &Service, inputs: &[Input<'_>]) -> Result<(), IntakeError> {
        let outcome = self.read_each(service, inputs, MAX_UNPACKED_BYTES, |assembly, input, error| {
            match error {
                IntakeError::Io(_) => return Err(error),
                IntakeError::Empty => {}
                _ => assembly
                    .note_in_public(format!("The {} was left out. {error}", input.name.unwrap_or("text"))),
            }
            Ok(())
        });
        outcome.map_err(|(_, error)| error)
    }

    fn read_each(
        &mut self,
        service: &Service,
        inputs: &[Input<'_>],
        max_bytes: u64,
        on_error: impl Fn(&mut Self, &Input<'_>, IntakeError) -> Result<(), IntakeError>,
    ) -> Result<(), (usize, IntakeError)> {
        let keys = service.keys.keys().map_err(|error| (0, io::Error::other(error).into()))?;
        let pipeline = Pipeline::new(&keys.keyring, &service.rules, max_bytes)
            .after_files(self.parts.len().min(MAX_FILES));
        for (index, input) in inputs.iter().enumerate() {
            self.earlier_ciphertexts =
                self.parts.iter().map(|(number, ..)| number.ciphertext()).max().unwrap_or(0);
            match pipeline.run(input.source, input.name, input.clear_rules, self) {
                Ok(notices) => notices.into_iter().for_each(|notice| self.note(notice)),
                Err(error) => on_error(self, input, error).map_err(|error| (index, error))?,
            }
        }
        Ok(())
    }

    pub fn note_in_public(&mut self, text: String) {
        self.note(Notice { text, is_confidential: false });
    }

    fn note(&mut self, notice: Notice) {
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }

    pub fn finish(self) -> (Outcome, NewParts) {
        let has_ciphertext = self.parts.iter().any(|&(_, readers, _)| readers != Readers::Anyone);
        let [public_view, author_view] =
            [Readers::Anyone, Readers::Author].map(|readers| has_ciphertext.then(|| self.view(readers)));
        let analysis = self.analysis(Readers::Maintainers);
        (
            Outcome {
                words: Words::of(self.title.as_ref(), &analysis, &self.excerpts),
                title: self.title,
                analysis,
                public_view,
                author_view,
                notices: self.notices,
            },
            self.new_parts,
        )
    }

    fn analysis(&self, audience: Readers) -> Analysis {
        let readable = self.parts.iter().filter(move |&&(_, readers, _)| readers <= audience);
        let title = self.title.as_ref().map(Reading::of_title);
        conclude(title.iter().chain(readable.map(|(.., reading)| reading))).analysis
    }

    fn view(&self, audience: Readers) -> View {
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

impl Output for Assembly {
    fn title(&mut self) -> Option<&mut Redacted> {
        self.title.as_mut().filter(|_| self.stored.is_none_or(|stored| stored.readers == Readers::Anyone))
    }

    fn begin(&mut self, part: PartInfo) -> io::Result<()> {
        let (number, readers) =
            self.stored.map(|stored| (stored.number, stored.readers)).unwrap_or_else(|| {
                let (ciphertext, readers) = part.encryption.map_or((0, Readers::Anyone), |encryption| {
                    let is_proven =
                        encryption.receipt.is_some_and(|receipt| receipt.0[..] == self.receipt_hash);
                    let index = i32::try_from(encryption.index).unwrap_or_default();
                    (
                        self.earlier_ciphertexts + 1 + index,
                        if is_proven { Readers::Author } else { Readers::Maintainers },
                    )
                });
                let number = PartNumber::next_of(ciphertext, self.parts.iter().map(|&(number, ..)| number));
                self.new_parts.begin(number, part.name.as_ref(), readers);
                (number, readers)
            });
        self.open = Some((number, readers, Reader::new(number.index())));
        Ok(())
    }

    fn block(&mut self, block: &RedactedBlock) -> io::Result<()> {
        let Some((_, readers, reader)) = &mut self.open else { return Ok(()) };
        reader.read(block);
        // The index is not sealed, so it gets nothing of an encrypted part's text.
        let room = SEARCHED_BYTES - self.excerpts.iter().map(|excerpt| excerpt.as_str().len()).sum::<usize>();
        if *readers == Readers::Anyone && room >= 4 {
            self.excerpts.push(block.original.head(room));
        }
        if self.stored.is_none_or(|stored| stored.is_renewed) { self.new_parts.push(block) } else { Ok(()) }
    }

    fn end(&mut self, removed: Removed) -> io::Result<()> {
        let Some((number, readers, reader)) = self.open.take() else { return Ok(()) };
        for (kind, count) in removed.now.into_iter().filter(|_| readers == Readers::Anyone) {
            *self.exposed.entry(kind).or_default() += count;
        }
        self.parts.push((number, readers, reader.finish(removed.ever)));
        Ok(())
    }
}

/// Names the input that an error is about, where there is a choice.
pub fn blame(error: &IntakeError, name: Option<&str>, is_paste: bool) -> String {
    match name {
        _ if is_paste => format!("The pasted text could not be read. {error}"),
        Some(name) => format!("The file {name} could not be read. {error}"),
        None => format!("The file could not be read. {error}"),
    }
}
