//! Cuts parts into blocks, searches those on all cores, and hands them on in order.

use tftriage_engine::normalize::{Block, Blocks};
use tftriage_engine::redact::Searched;

use super::ordered_pool::Ordered;
use crate::{IntakeError, Part, Sink};

pub trait Reading {
    fn begin(&mut self, part: &Part<'_>) -> Result<(), IntakeError>;
    /// `None` outside a part.
    fn search(&mut self, block: Block) -> Option<Search>;
    fn take(&mut self, searched: Searched) -> Result<(), IntakeError>;
    fn end(&mut self) -> Result<(), IntakeError>;
}

pub type Search = Box<dyn FnOnce() -> Searched + Send>;

pub struct InBlocks<R> {
    blocks: Blocks,
    searches: Ordered<Searched>,
    pub reading: R,
}

impl<R: Reading> InBlocks<R> {
    pub fn new(reading: R) -> Self {
        Self { blocks: Blocks::default(), searches: Ordered::new(), reading }
    }

    pub fn end_with(&mut self, last: Option<Block>) -> Result<(), IntakeError> {
        // A paste is one block. It stays on this thread, and so never waits behind a trace.
        let last = last.and_then(|block| self.reading.search(block)).map(|search| search());
        std::iter::from_fn(|| self.searches.oldest())
            .chain(last)
            .try_for_each(|searched| self.reading.take(searched))?;
        self.reading.end()
    }
}

impl<R: Reading> Sink for InBlocks<R> {
    fn begin(&mut self, part: &Part<'_>) -> Result<(), IntakeError> {
        self.blocks = Blocks::default();
        self.reading.begin(part)
    }

    fn text(&mut self, lines: &str) -> Result<(), IntakeError> {
        self.blocks.push(lines);
        while let Some(block) = self.blocks.next_full() {
            let weight = block.weight();
            if let Some(search) = self.reading.search(block) {
                self.searches.start(weight, search);
            }
            while let Some(searched) = self.searches.overdue() {
                self.reading.take(searched)?;
            }
        }
        Ok(())
    }

    fn end(&mut self) -> Result<(), IntakeError> {
        let last = self.blocks.rest();
        self.end_with(last)
    }
}
