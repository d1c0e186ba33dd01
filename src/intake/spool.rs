//! Input that can be read more than once without resting in clear.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;

use age::stream::{StreamReader, StreamWriter};
use tempfile::{SpooledData, SpooledTempFile};

use super::SealingKey;

const IN_MEMORY_BYTES: usize = 2 << 20;

/// Gives the same bytes each time that it is opened.
pub trait Source: Send + Sync {
    fn open(&self) -> io::Result<Box<dyn Read + Send + '_>>;
}

impl Source for &[u8] {
    fn open(&self) -> io::Result<Box<dyn Read + Send + '_>> {
        Ok(Box::new(*self))
    }
}

/// A regular file, up to the length that it had at first.
impl Source for (File, u64) {
    fn open(&self) -> io::Result<Box<dyn Read + Send + '_>> {
        Ok(Box::new(FileCursor { file: &self.0, position: 0 }.take(self.1)))
    }
}

/// Sealed bytes, in memory or in an unnamed temporary file.
pub struct Spool {
    sealed: SpooledData,
    key: SealingKey,
}

pub trait ReadSeek: Read + Seek + Send {}
impl<T: Read + Seek + Send> ReadSeek for T {}

impl Spool {
    pub fn of(input: &mut dyn Read) -> io::Result<Self> {
        let mut writer = SpoolWriter::new(SealingKey::ephemeral())?;
        io::copy(input, &mut writer)?;
        writer.finish()
    }

    /// Takes a file that holds what [`Self::sealed`] gave.
    pub fn from_sealed(file: File, key: SealingKey) -> Self {
        Self { sealed: SpooledData::OnDisk(file), key }
    }

    pub fn sealed(&self) -> Box<dyn ReadSeek + '_> {
        match &self.sealed {
            SpooledData::InMemory(bytes) => Box::new(Cursor::new(bytes.get_ref())),
            SpooledData::OnDisk(file) => Box::new(BufReader::new(FileCursor { file, position: 0 })),
        }
    }

    pub(super) fn reader(&self) -> io::Result<StreamReader<Box<dyn ReadSeek + '_>>> {
        self.key.reader(self.sealed())
    }
}

impl Source for Spool {
    fn open(&self) -> io::Result<Box<dyn Read + Send + '_>> {
        Ok(Box::new(self.reader()?))
    }
}

pub struct SpoolWriter {
    writer: StreamWriter<SpooledTempFile>,
    key: SealingKey,
    length: u64,
}

impl SpoolWriter {
    pub fn new(key: SealingKey) -> io::Result<Self> {
        Ok(Self { writer: key.writer(SpooledTempFile::new(IN_MEMORY_BYTES))?, key, length: 0 })
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn finish(self) -> io::Result<Spool> {
        Ok(Spool { sealed: self.writer.finish()?.into_inner(), key: self.key })
    }
}

impl Write for SpoolWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.writer.write(bytes)?;
        self.length += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// A position of its own in a shared file.
struct FileCursor<'f> {
    file: &'f File,
    position: u64,
}

impl Read for FileCursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read_at(buffer, self.position)?;
        self.position += length as u64;
        Ok(length)
    }
}

impl Seek for FileCursor<'_> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.file.metadata()?.len().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
