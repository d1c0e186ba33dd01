//! The limits on what one report may unpack to.

use std::cell::Cell;
use std::io::{self, Read};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use crate::IntakeError;

pub const MAX_UNPACKED_BYTES: u64 = 2 << 30;
pub const MAX_FILES: usize = 100;
pub const MAX_LAYERS: usize = 3;
const DEPTHS: usize = 2 * MAX_LAYERS + 2;

/// What has been used so far, over all of a report's files.
pub struct Budget {
    max_bytes: u64,
    /// By depth, so that a tar file and its members do not both count against one limit.
    bytes: [AtomicU64; DEPTHS],
    /// What was read ahead to learn whether a file is whole, by depth too.
    checked_bytes: [AtomicU64; DEPTHS],
    files: AtomicUsize,
    /// For files that are skipped, which cost time all the same.
    entries: AtomicUsize,
}

impl Budget {
    pub fn new(max_bytes: u64) -> Self {
        Self {
            max_bytes,
            bytes: Default::default(),
            checked_bytes: Default::default(),
            files: AtomicUsize::new(0),
            entries: AtomicUsize::new(0),
        }
    }

    pub fn after_files(self, count: usize) -> Self {
        Self { files: AtomicUsize::new(count), ..self }
    }

    pub(crate) fn count_file(&self) -> Result<(), IntakeError> {
        (self.files.fetch_add(1, Relaxed) < MAX_FILES).then_some(()).ok_or(IntakeError::TooManyFiles)
    }

    pub(crate) fn count_entry(&self) -> Result<(), IntakeError> {
        (self.entries.fetch_add(1, Relaxed) < 10 * MAX_FILES).then_some(()).ok_or(IntakeError::TooManyFiles)
    }

    pub(crate) fn meter<R: Read>(&self, depth: usize, reader: R) -> Metered<'_, R> {
        let used = &self.bytes[depth.min(DEPTHS - 1)];
        Metered { reader, used, max_bytes: self.max_bytes, has_failed: false }
    }

    /// Reads a packed file to its end, where its checksum is, and keeps none of it.
    pub(crate) fn check_whole(&self, depth: usize, reader: impl Read) -> Result<(), IntakeError> {
        let used = &self.checked_bytes[depth.min(DEPTHS - 1)];
        let mut metered = Metered { reader, used, max_bytes: self.max_bytes, has_failed: false };
        io::copy(&mut metered, &mut io::sink()).map(drop).map_err(|_| self.explain_read_failure())
    }

    /// Decoders wrap or drop the error of a meter below them, so the meters are asked directly.
    pub(crate) fn explain_read_failure(&self) -> IntakeError {
        if self.bytes.iter().chain(&self.checked_bytes).any(|used| used.load(Relaxed) > self.max_bytes) {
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
    /// A decoder may report damage only once, and a damaged archive must not pass for a damaged member.
    has_failed: bool,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_failed {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let length = self
            .reader
            .read(buffer)
            .inspect_err(|error| self.has_failed = error.kind() != io::ErrorKind::Interrupted)?;
        let used = self.used.fetch_add(length as u64, Relaxed) + length as u64;
        if used > self.max_bytes { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(length) }
    }
}

/// Fails past a number of bytes that its owner can change while it is being read.
pub(crate) struct Rationed<'r> {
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
