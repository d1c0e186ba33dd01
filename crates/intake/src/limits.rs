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
    /// The bytes read at each depth, so that a tar file and its members do not both count against one limit.
    bytes: [AtomicU64; DEPTHS],
    /// What was read ahead to learn whether a file is whole, by depth too.
    checked_bytes: [AtomicU64; DEPTHS],
    files: AtomicUsize,
    /// The entries seen, since a file that is skipped costs time all the same.
    entries: AtomicUsize,
}

impl Budget {
    /// Makes the budget of a report that has `earlier_files` already.
    pub fn new(max_bytes: u64, earlier_files: usize) -> Self {
        Self {
            max_bytes,
            bytes: Default::default(),
            checked_bytes: Default::default(),
            files: AtomicUsize::new(earlier_files),
            entries: AtomicUsize::new(0),
        }
    }

    pub fn max_bytes(&self) -> u64 {
        self.max_bytes
    }

    /// Counts a file that becomes a part.
    pub(crate) fn count_file(&self) -> Result<(), IntakeError> {
        count_up_to(&self.files, MAX_FILES)
    }

    /// Counts an entry of an archive or an armored block, whether or not it becomes a part.
    pub(crate) fn count_entry(&self) -> Result<(), IntakeError> {
        count_up_to(&self.entries, 10 * MAX_FILES)
    }

    /// Wraps a reader, so that its bytes count against the limit.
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

    /// Says why a read has failed. Decoders wrap or drop the error of a meter below them, so the meters are
    /// asked directly.
    pub(crate) fn explain_read_failure(&self) -> IntakeError {
        if self.bytes.iter().chain(&self.checked_bytes).any(|used| used.load(Relaxed) > self.max_bytes) {
            IntakeError::TooLarge
        } else {
            IntakeError::BrokenArchive
        }
    }
}

fn count_up_to(counter: &AtomicUsize, limit: usize) -> Result<(), IntakeError> {
    if counter.fetch_add(1, Relaxed) >= limit {
        return Err(IntakeError::TooManyFiles);
    }
    Ok(())
}

/// A reader whose bytes count against a [`Budget`].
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
pub(crate) struct LimitedReader<'r> {
    pub input: &'r mut dyn Read,
    pub allowed: &'r Cell<u64>,
}

impl Read for LimitedReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        self.allowed.set(self.allowed.get().checked_sub(length as u64).ok_or(io::ErrorKind::InvalidData)?);
        Ok(length)
    }
}
