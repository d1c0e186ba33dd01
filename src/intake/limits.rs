//! The limits on what one report may unpack to.

use std::cell::Cell;
use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::IntakeError;

pub const MAX_UNPACKED_BYTES: u64 = 2 << 30;
pub const MAX_FILES: usize = 100;
pub const MAX_LAYERS: usize = 3;

/// What has been used so far, over all of a report's files.
pub struct Budget {
    max_bytes: u64,
    /// By depth, so that a tar file and its members do not both count against one limit.
    bytes: [AtomicU64; 2 * MAX_LAYERS + 2],
    files: AtomicUsize,
    /// For files that are skipped, which cost time all the same.
    entries: AtomicUsize,
}

impl Budget {
    pub fn new(max_bytes: u64) -> Self {
        Self {
            max_bytes,
            bytes: Default::default(),
            files: AtomicUsize::new(0),
            entries: AtomicUsize::new(0),
        }
    }

    pub fn after_files(self, count: usize) -> Self {
        Self { files: AtomicUsize::new(count), ..self }
    }

    pub(super) fn count_file(&self) -> Result<(), IntakeError> {
        (self.files.fetch_add(1, Relaxed) < MAX_FILES).then_some(()).ok_or(IntakeError::TooManyFiles)
    }

    pub(super) fn count_entry(&self) -> Result<(), IntakeError> {
        (self.entries.fetch_add(1, Relaxed) < 10 * MAX_FILES).then_some(()).ok_or(IntakeError::TooManyFiles)
    }

    pub(super) fn meter<R: Read>(&self, depth: usize, reader: R) -> Metered<'_, R> {
        Metered { reader, used: &self.bytes[depth.min(self.bytes.len() - 1)], max_bytes: self.max_bytes }
    }

    /// Decoders wrap or drop the error of a meter below them, so the meters are asked directly.
    pub(super) fn explain_read_failure(&self) -> IntakeError {
        if self.bytes.iter().any(|used| used.load(Relaxed) > self.max_bytes) {
            IntakeError::TooLarge
        } else {
            IntakeError::BrokenArchive
        }
    }
}

pub struct Metered<'b, R> {
    reader: R,
    used: &'b AtomicU64,
    max_bytes: u64,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        let used = self.used.fetch_add(length as u64, Relaxed) + length as u64;
        if used > self.max_bytes { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(length) }
    }
}

/// Fails past a number of bytes that its owner can change while it is being read.
pub(super) struct Rationed<'r> {
    pub input: &'r mut dyn Read,
    pub allowed: &'r Cell<u64>,
}

impl Read for Rationed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        self.allowed.set(self.allowed.get().checked_sub(length as u64).ok_or(io::ErrorKind::InvalidData)?);
        Ok(length)
    }
}
