//! Walks through a source's layers to the texts inside.

mod blank_lines;
mod compression;
pub mod format;
mod long_plan;
mod prose;
mod readable;
pub mod text;

use std::cell::Cell;
use std::io::{BufReader, Cursor, Read, Seek, Write};

use zip::result::ZipError;

use crate::encryption::decrypt;
use crate::encryption::envelope::read_header;
use crate::limits::{Budget, LimitedReader, MAX_LAYERS};
use crate::{Envelope, IntakeError, Keyring, SealingKey, Source, Spool, SpoolWriter};
use compression::decompress;
use format::{Compression, Format, SNIFFED_BYTES, Scheme, UnsupportedPacking, sniff};
use prose::Prose;
use readable::TextCheck;
use text::{Lines, Loss};

const MAX_TAR_HEADER_BYTES: u64 = 256 << 10;
const MAX_NAMED_FILES: usize = 20;

/// One text of a source: a plain file, a member of an archive, or the content of a ciphertext.
pub struct Part<'p> {
    /// The file's name, which is report text like any other.
    pub name: Option<&'p str>,
    pub envelope: Option<&'p Envelope>,
    /// The text, in chunks of whole lines. A fault ends it early, and [`unpack`] then reports that.
    pub text: &'p mut dyn Iterator<Item = String>,
}

/// The function that is given each part of a source in turn.
pub type OnPart<'f> = dyn FnMut(Part<'_>) -> Result<(), IntakeError> + 'f;

/// Something that was left out, while the rest could be read.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Notice {
    pub text: String,
    /// Whether it tells of what is inside a ciphertext.
    pub is_confidential: bool,
    #[serde(default)]
    pub kind: NoticeKind,
    /// The file that it is about, unless that lies inside a ciphertext. It must be redacted before it is shown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

/// What a notice is about.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoticeKind {
    /// Something about the input itself, which stays true.
    #[default]
    Input,
    /// The service failed on the input, and another try may succeed.
    ServiceFailure,
}

impl Notice {
    /// Returns a notice about the input that anyone may see.
    pub fn public(text: String) -> Self {
        Self { text, is_confidential: false, kind: NoticeKind::Input, file: None }
    }
}

/// Decrypts and unpacks a source, and calls `on_part` for each text in it.
pub fn unpack(
    source: &dyn Source,
    name: Option<&str>,
    keyring: &Keyring,
    budget: &Budget,
    on_part: &mut OnPart<'_>,
) -> Result<Vec<Notice>, IntakeError> {
    let mut walk =
        Walk { keyring, budget, on_part, notices: Vec::new(), first_error: None, envelopes: 0, parts: 0 };
    let place =
        Place { name, envelope: None, layers: 0, depth: 0, is_decompressed: false, has_siblings: false };
    walk.any(&mut source.open()?, place)?;
    if walk.parts == 0 {
        return Err(walk.first_error.unwrap_or(IntakeError::Empty));
    }
    Ok(walk.notices)
}

/// Hands a source over as one part, without looking for archives or ciphertext in it.
pub fn plain_text(source: &dyn Source, on_part: &mut OnPart<'_>) -> Result<(), IntakeError> {
    let mut lines = Lines::new(source.open()?);
    let mut outcome = Ok(());
    let mut text = std::iter::from_fn(|| {
        lines.next_chunk().unwrap_or_else(|error| {
            outcome = Err(error);
            None
        })
    })
    .fuse();
    on_part(Part { name: None, envelope: None, text: &mut text })?;
    Ok(outcome?)
}

/// Where a file lies among the layers of its source.
#[derive(Clone, Copy)]
struct Place<'p> {
    name: Option<&'p str>,
    envelope: Option<&'p Envelope>,
    layers: usize,
    depth: usize,
    is_decompressed: bool,
    /// The walk goes on to other files if this one cannot be read.
    has_siblings: bool,
}

impl Place<'_> {
    /// Returns the place one layer further in. A `.tar.gz` is one layer.
    fn inside(self, format: Format) -> Result<Self, IntakeError> {
        let layers = self.layers + usize::from(!(format == Format::Tar && self.is_decompressed));
        if layers > MAX_LAYERS {
            return Err(IntakeError::TooManyLayers);
        }
        let is_decompressed = matches!(format, Format::Compressed(_));
        Ok(Self { layers, depth: self.depth + 1, is_decompressed, ..self })
    }

    /// Names a member. The archive's own name stays in front, since it may say who sent the file.
    fn name_of_member(self, member: &str) -> String {
        self.name.map_or_else(|| member.to_owned(), |archive| format!("{archive}/{member}"))
    }
}

/// The state of one walk through a source.
struct Walk<'w, 'f> {
    keyring: &'w Keyring,
    budget: &'w Budget,
    on_part: &'w mut OnPart<'f>,
    notices: Vec<Notice>,
    /// Why the first file was left out, which is the answer if no other can be read.
    first_error: Option<IntakeError>,
    envelopes: usize,
    parts: usize,
}

impl Walk<'_, '_> {
    /// Reads a file of any format.
    fn any(&mut self, input: &mut dyn Read, place: Place<'_>) -> Result<(), IntakeError> {
        let budget = self.budget;
        let broken = |_| budget.explain_read_failure();
        let mut metered = budget.meter(place.depth, input);
        let mut head = Vec::new();
        metered.by_ref().take(SNIFFED_BYTES).read_to_end(&mut head).map_err(broken)?;
        let format = sniff(&head);
        let mut input = Cursor::new(&head).chain(metered);
        match format {
            Format::Text => self.text(&mut input, TextCheck::new(&head), place),
            Format::Encrypted(scheme) => self.encrypted(scheme, &self.spool(&mut input)?, place),
            Format::SignedPgp => Err(IntakeError::OnlySigned),
            Format::Unsupported(packing) => Err(IntakeError::UnsupportedPacking(packing)),
            Format::Compressed(compression) => {
                self.compressed(compression, &mut input, place.inside(format)?)
            }
            Format::Zip => self.zip(&self.spool(&mut input)?, place.inside(format)?),
            Format::Tar => {
                self.tar(&mut input, place.inside(format)?)?;
                // A compressed file's checksum comes after the archive's end.
                std::io::copy(&mut input, &mut std::io::sink()).map(drop).map_err(broken)
            }
        }
    }

    /// Copies the input into a spool. `io::copy` would not tell a fault of the input from one of the disk.
    fn spool(&self, input: &mut dyn Read) -> Result<Spool, IntakeError> {
        let mut writer = SpoolWriter::new(SealingKey::ephemeral());
        let mut buffer = vec![0; 64 << 10];
        loop {
            match input.read(&mut buffer).map_err(|_| self.budget.explain_read_failure())? {
                0 => return Ok(writer.finish()?),
                length => writer.write_all(&buffer[..length])?,
            }
        }
    }

    fn encrypted(&mut self, scheme: Scheme, ciphertext: &Spool, place: Place<'_>) -> Result<(), IntakeError> {
        let place = place.inside(Format::Encrypted(scheme))?;
        let plain = BufReader::new(decrypt::decrypt(scheme, ciphertext, self.keyring)?);
        let (header, mut plain) = read_header(plain)?;
        let envelope = Envelope { index: self.envelopes, header };
        self.envelopes += 1;
        let name = envelope.header.as_ref().and_then(|header| header.name.as_deref()).or(place.name);
        self.any(&mut plain, Place { name, envelope: Some(&envelope), ..place })
    }

    fn compressed(
        &mut self,
        compression: Compression,
        input: &mut dyn Read,
        place: Place<'_>,
    ) -> Result<(), IntakeError> {
        if !place.has_siblings {
            return self.any(&mut decompress(compression, input)?, place);
        }
        // Text cannot be taken back once it is handed over, and garbled text may hide its secrets from the redactor.
        let file = self.spool(input)?;
        self.budget.check_whole(place.depth, decompress(compression, &mut file.open()?)?)?;
        self.any(&mut decompress(compression, &mut file.open()?)?, place)
    }

    fn zip(&mut self, file: &Spool, place: Place<'_>) -> Result<(), IntakeError> {
        let mut archive = zip::ZipArchive::new(file.reader()?).map_err(|_| IntakeError::BrokenArchive)?;
        for index in 0..archive.len() {
            self.budget.count_entry()?;
            let entry = archive.by_index_raw(index).map_err(|_| IntakeError::BrokenArchive)?;
            let (name, is_file) = (String::from_utf8_lossy(entry.name_raw()).into_owned(), entry.is_file());
            drop(entry);
            // A saved plan is a zip file, and holds the whole state.
            if name == "tfplan" && index == 0 {
                return Err(IntakeError::Binary);
            }
            if is_file && !is_litter(&name) {
                let name = place.name_of_member(&name);
                let member = Place { name: Some(&name), has_siblings: true, ..place };
                let outcome = self.zip_member(&mut archive, index, member);
                self.tolerate(outcome, "A file in the archive", member)?;
            }
        }
        Ok(())
    }

    fn zip_member(
        &mut self,
        archive: &mut zip::ZipArchive<impl Read + Seek>,
        index: usize,
        place: Place<'_>,
    ) -> Result<(), IntakeError> {
        self.budget.check_whole(place.depth, archive.by_index(index).map_err(explain_zip_error)?)?;
        self.any(&mut archive.by_index(index).map_err(explain_zip_error)?, place)
    }

    fn tar(&mut self, input: &mut dyn Read, place: Place<'_>) -> Result<(), IntakeError> {
        let budget = self.budget;
        let broken = |_| budget.explain_read_failure();
        // The library keeps a member's long name in memory, however long that is.
        let allowed = Cell::new(MAX_TAR_HEADER_BYTES);
        for entry in
            tar::Archive::new(LimitedReader { input, allowed: &allowed }).entries().map_err(broken)?
        {
            let mut entry = entry.map_err(broken)?;
            budget.count_entry()?;
            allowed.set(u64::MAX);
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            if entry.header().entry_type().is_file() && !is_litter(&name) {
                let name = place.name_of_member(&name);
                let member = Place { name: Some(&name), has_siblings: true, ..place };
                let outcome = self.any(&mut entry, member);
                self.tolerate(outcome, "A file in the archive", member)?;
            }
            std::io::copy(&mut entry, &mut std::io::sink()).map_err(broken)?;
            allowed.set(MAX_TAR_HEADER_BYTES);
        }
        Ok(())
    }

    fn text(&mut self, input: &mut dyn Read, check: TextCheck, place: Place<'_>) -> Result<(), IntakeError> {
        let mut prose = Prose::new(input, check, self.budget);
        let has_prose = prose.has_content();
        if has_prose {
            self.budget.count_file()?;
            self.parts += 1;
            (self.on_part)(Part { name: place.name, envelope: place.envelope, text: &mut prose })?;
        }
        let (losses, armor) = prose.finish()?;
        if has_prose {
            for (loss, line) in losses {
                self.note(describe_loss(loss, line, place), place);
            }
        }
        if armor.has_seen_clear_signature() && place.envelope.is_none() {
            let text = "A PGP message is signed but not encrypted, so it was read as text in clear.";
            self.note(text.to_owned(), place);
        }
        let blocks = armor.finish()?;
        let has_siblings = place.has_siblings || has_prose || blocks.len() > 1;
        for (scheme, block) in blocks {
            self.budget.count_entry()?;
            let outcome = self.encrypted(scheme, &block, Place { has_siblings, ..place });
            if has_siblings {
                self.tolerate(outcome, "An armored block", place)?;
            } else {
                outcome?;
            }
        }
        Ok(())
    }

    /// Turns an error that concerns only one of several files into a notice.
    fn tolerate(
        &mut self,
        outcome: Result<(), IntakeError>,
        subject: &str,
        place: Place<'_>,
    ) -> Result<(), IntakeError> {
        match outcome {
            Err(error) if error.leaves_the_rest_readable() => {
                self.note(format!("{subject} could not be read. {error}"), place);
                self.first_error.get_or_insert(error);
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn note(&mut self, text: String, place: Place<'_>) {
        let is_confidential = place.envelope.is_some();
        // An archive may hold thousands of files that are no text. Past the first, one notice stands for all of a kind.
        let is_many = self.notices.iter().filter(|earlier| earlier.file.is_some()).count() >= MAX_NAMED_FILES;
        let file = place.name.filter(|_| !is_confidential && !is_many).map(str::to_owned);
        let notice = Notice { text, is_confidential, kind: NoticeKind::Input, file };
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }
}

/// Whether a member of an archive is one that macOS adds unasked.
fn is_litter(name: &str) -> bool {
    name.starts_with("__MACOSX/")
        || name.rsplit('/').next().is_some_and(|file| file.starts_with("._") || file == ".DS_Store")
}

fn explain_zip_error(error: ZipError) -> IntakeError {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => IntakeError::Passphrase,
        ZipError::CompressionMethodNotSupported(_) => {
            IntakeError::UnsupportedPacking(UnsupportedPacking::ZipMethod)
        }
        _ => IntakeError::BrokenArchive,
    }
}

/// Words the notice for a loss. It names no file, since a name is report text.
fn describe_loss(loss: Loss, line: u64, place: Place<'_>) -> String {
    let subject =
        if place.has_siblings { format!("Line {line} of one of the files") } else { format!("Line {line}") };
    let what_happened = match loss {
        Loss::UnreadableBytes => {
            "holds binary data or text in an unknown encoding, and later lines may too. Those bytes could \
             not be read, so values that differ only in them look equal. If it is text, save it as UTF-8."
        }
        Loss::CutLine => "is longer than 16 MiB and was cut there. The rest of that line was not read.",
        Loss::CutPlan => {
            "is a plan longer than 16 MiB and was cut down to the resources that it updates or replaces. \
             To keep all of it, send what `jq .` makes of it."
        }
    };
    format!("{subject} {what_happened}")
}
