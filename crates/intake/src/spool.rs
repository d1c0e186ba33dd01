//! Input that can be read more than once without resting in clear.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;

use age::stream::StreamWriter;

use crate::SealingKey;

const IN_MEMORY_BYTES: usize = 1 << 20;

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

/// Bytes in memory or, if they are many, sealed in an unnamed temporary file.
pub struct Spool {
    content: Content<File>,
    key: SealingKey,
}

enum Content<F> {
    InMemory(Vec<u8>),
    Sealed(F),
}

pub trait ReadSeek: Read + Seek + Send {}
impl<T: Read + Seek + Send> ReadSeek for T {}

impl Spool {
    /// Copies all of the input.
    pub fn from_reader(input: &mut dyn Read) -> io::Result<Self> {
        let mut writer = SpoolWriter::new(SealingKey::ephemeral());
        io::copy(input, &mut writer)?;
        writer.finish()
    }

    /// Opens a file that holds what [`Self::sealed`] gave.
    pub fn from_sealed(file: File, key: SealingKey) -> Self {
        Self { content: Content::Sealed(file), key }
    }

    pub fn sealed(&self) -> io::Result<Box<dyn ReadSeek + '_>> {
        Ok(match &self.content {
            Content::InMemory(bytes) => Box::new(Cursor::new(self.key.seal(bytes)?)),
            Content::Sealed(file) => Box::new(BufReader::new(FileCursor { file, position: 0 })),
        })
    }

    pub(crate) fn reader(&self) -> io::Result<Box<dyn ReadSeek + '_>> {
        Ok(match &self.content {
            Content::InMemory(bytes) => Box::new(Cursor::new(bytes)),
            Content::Sealed(_) => Box::new(self.key.reader(self.sealed()?)?),
        })
    }
}

impl Source for Spool {
    fn open(&self) -> io::Result<Box<dyn Read + Send + '_>> {
        Ok(self.reader()?)
    }
}

pub struct SpoolWriter {
    content: Content<StreamWriter<File>>,
    key: SealingKey,
    length: u64,
}

impl SpoolWriter {
    pub fn new(key: SealingKey) -> Self {
        Self { content: Content::InMemory(Vec::new()), key, length: 0 }
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn move_to_disk(&mut self) -> io::Result<()> {
        if let Content::InMemory(kept) = &self.content {
            let mut writer = self.key.writer(tempfile::tempfile()?)?;
            writer.write_all(kept)?;
            self.content = Content::Sealed(writer);
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<Spool> {
        let content = match self.content {
            Content::InMemory(bytes) => Content::InMemory(bytes),
            Content::Sealed(writer) => Content::Sealed(writer.finish()?),
        };
        Ok(Spool { content, key: self.key })
    }
}

impl Write for SpoolWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.content {
            Content::InMemory(kept) if kept.len() + bytes.len() <= IN_MEMORY_BYTES => {
                kept.extend_from_slice(bytes)
            }
            Content::InMemory(_) => return self.move_to_disk().and_then(|()| self.write(bytes)),
            Content::Sealed(writer) => writer.write_all(bytes)?,
        }
        self.length += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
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
