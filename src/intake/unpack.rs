//! Walks through a source's layers to the texts inside.

use std::cell::Cell;
use std::io::{BufReader, Cursor, Read, Write};

use super::armor::ArmorFinder;
use super::envelope::read_header;
use super::format::{Format, SNIFFED_BYTES, Scheme, sniff};
use super::limits::{MAX_LAYERS, Rationed};
use super::text::{Lines, is_binary};
use super::{Budget, Envelope, IntakeError, Keyring, SealingKey, Source, Spool, SpoolWriter, decrypt};

/// A 128 MiB window, which is what `zstd --long` and `--ultra` use by default.
const MAX_ZSTD_WINDOW_LOG: u32 = 27;

const MAX_TAR_HEADER_BYTES: u64 = 256 << 10;

pub struct Part<'p> {
    /// Report text like any other.
    pub name: Option<&'p str>,
    pub envelope: Option<&'p Envelope>,
}

/// Takes the texts of a source, one after another.
pub trait Sink {
    fn begin(&mut self, part: &Part<'_>) -> Result<(), IntakeError>;
    /// Whole lines.
    fn text(&mut self, lines: &str) -> Result<(), IntakeError>;
    fn end(&mut self) -> Result<(), IntakeError>;
}

/// Something that was left out, while the rest could be read.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Notice {
    pub text: String,
    /// It tells of what is inside a ciphertext.
    pub is_confidential: bool,
}

pub fn unpack(
    source: &dyn Source,
    name: Option<&str>,
    keyring: &Keyring,
    budget: &Budget,
    sink: &mut dyn Sink,
) -> Result<Vec<Notice>, IntakeError> {
    let mut walk = Walk { keyring, budget, sink, notices: Vec::new(), envelopes: 0, parts: 0 };
    walk.any(
        &mut source.open()?,
        Place { name, envelope: None, layers: 0, depth: 0, is_decompressed: false },
    )?;
    match walk.parts {
        0 if walk.notices.is_empty() => Err(IntakeError::Empty),
        0 => Err(IntakeError::Binary),
        _ => Ok(walk.notices),
    }
}

/// Hands a text over as one part, with no look at what it holds.
pub fn plain_text(source: &dyn Source, sink: &mut dyn Sink) -> Result<(), IntakeError> {
    let mut lines = Lines::new(source.open()?);
    sink.begin(&Part { name: None, envelope: None })?;
    while let Some(chunk) = lines.next_chunk()? {
        sink.text(&chunk)?;
    }
    sink.end()
}

#[derive(Clone, Copy)]
struct Place<'p> {
    name: Option<&'p str>,
    envelope: Option<&'p Envelope>,
    layers: usize,
    depth: usize,
    is_decompressed: bool,
}

impl Place<'_> {
    /// A `.tar.gz` is one layer.
    fn inside(self, format: Format) -> Result<Self, IntakeError> {
        let layers = self.layers + usize::from(!(format == Format::Tar && self.is_decompressed));
        let is_decompressed = matches!(format, Format::Gzip | Format::Zstd);
        (layers <= MAX_LAYERS)
            .then_some(Self { layers, depth: self.depth + 1, is_decompressed, ..self })
            .ok_or(IntakeError::TooManyLayers)
    }
}

struct Walk<'w> {
    keyring: &'w Keyring,
    budget: &'w Budget,
    sink: &'w mut dyn Sink,
    notices: Vec<Notice>,
    envelopes: usize,
    parts: usize,
}

impl Walk<'_> {
    fn any(&mut self, input: &mut dyn Read, place: Place<'_>) -> Result<(), IntakeError> {
        let budget = self.budget;
        let broken = |_| budget.explain_read_failure();
        let mut metered = budget.meter(place.depth, input);
        let mut head = Vec::new();
        metered.by_ref().take(SNIFFED_BYTES).read_to_end(&mut head).map_err(broken)?;
        let format = sniff(&head);
        let mut input = Cursor::new(head).chain(metered);
        match format {
            Format::Text => self.text(&mut input, place),
            Format::Encrypted(scheme) => self.encrypted(scheme, &self.spool(&mut input)?, place),
            Format::Gzip => self.any(&mut flate2::read::MultiGzDecoder::new(input), place.inside(format)?),
            Format::Zstd => {
                let mut decoder = zstd::Decoder::new(input)?;
                decoder.window_log_max(MAX_ZSTD_WINDOW_LOG)?;
                self.any(&mut decoder, place.inside(format)?)
            }
            Format::Zip => self.zip(&self.spool(&mut input)?, place.inside(format)?),
            Format::Tar => {
                self.tar(&mut input, place.inside(format)?)?;
                // A compressed file's checksum comes after the archive's end.
                std::io::copy(&mut input, &mut std::io::sink()).map(drop).map_err(broken)
            }
        }
    }

    /// Tells a fault of the input from a fault of the disk, which `io::copy` would not.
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

    fn zip(&mut self, file: &Spool, place: Place<'_>) -> Result<(), IntakeError> {
        let mut archive = zip::ZipArchive::new(file.reader()?).map_err(|_| IntakeError::BrokenArchive)?;
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index).map_err(|error| match error {
                zip::result::ZipError::UnsupportedArchive(zip::result::ZipError::PASSWORD_REQUIRED) => {
                    IntakeError::Passphrase
                }
                _ => IntakeError::BrokenArchive,
            })?;
            let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            // A saved plan is a zip file, and holds the whole state.
            if name == "tfplan" && index == 0 {
                return Err(IntakeError::Binary);
            }
            let is_file = entry.is_file();
            self.member(is_file.then_some(&mut entry), &name, place)?;
        }
        Ok(())
    }

    fn tar(&mut self, input: &mut dyn Read, place: Place<'_>) -> Result<(), IntakeError> {
        let budget = self.budget;
        let broken = |_| budget.explain_read_failure();
        // The library keeps a member's long name in memory, however long that is.
        let allowed = Cell::new(MAX_TAR_HEADER_BYTES);
        for entry in tar::Archive::new(Rationed { input, allowed: &allowed }).entries().map_err(broken)? {
            let mut entry = entry.map_err(broken)?;
            allowed.set(u64::MAX);
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let is_file = entry.header().entry_type().is_file();
            self.member(is_file.then_some(&mut entry), &name, place)?;
            std::io::copy(&mut entry, &mut std::io::sink()).map_err(broken)?;
            allowed.set(MAX_TAR_HEADER_BYTES);
        }
        Ok(())
    }

    fn member(
        &mut self,
        file: Option<&mut impl Read>,
        name: &str,
        place: Place<'_>,
    ) -> Result<(), IntakeError> {
        self.budget.count_entry()?;
        let is_litter = name.starts_with("__MACOSX/")
            || name.rsplit('/').next().is_some_and(|file| file.starts_with("._") || file == ".DS_Store");
        let Some(file) = file.filter(|_| !is_litter) else { return Ok(()) };
        match self.any(file, Place { name: Some(name), ..place }) {
            Err(IntakeError::Binary) => {
                self.note("A file in the archive is not text, and was left out.".to_owned(), place);
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn text(&mut self, input: &mut dyn Read, place: Place<'_>) -> Result<(), IntakeError> {
        let mut lines = Lines::new(input);
        let mut armor = ArmorFinder::default();
        // A text is a part only once it holds more than fences and blank lines.
        let mut lead = Some(String::new());
        let mut is_first = true;
        while let Some(chunk) = lines.next_chunk().map_err(|_| self.budget.explain_read_failure())? {
            if std::mem::take(&mut is_first) && is_binary(&chunk) {
                return Err(IntakeError::Binary);
            }
            let text = armor.filter(&chunk)?;
            if let Some(blank) = &mut lead {
                let is_blank = text.bytes().all(|byte| byte.is_ascii_whitespace() || b"`>\0".contains(&byte));
                if is_blank && blank.len() < 64 << 20 {
                    blank.push_str(&text);
                    continue;
                }
                self.budget.count_file()?;
                self.parts += 1;
                self.sink.begin(&Part { name: place.name, envelope: place.envelope })?;
                self.sink.text(blank)?;
                lead = None;
            }
            self.sink.text(&text)?;
        }
        let has_prose = lead.is_none();
        if has_prose {
            self.sink.end()?;
        }
        for (scheme, block) in armor.finish()? {
            self.budget.count_entry()?;
            match self.encrypted(scheme, &block, place) {
                Err(error) if has_prose && error.leaves_the_rest_readable() => {
                    self.note(format!("An encrypted block was left out. {error}"), place)
                }
                outcome => outcome?,
            }
        }
        Ok(())
    }

    fn note(&mut self, text: String, place: Place<'_>) {
        let notice = Notice { text, is_confidential: place.envelope.is_some() };
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }
}
