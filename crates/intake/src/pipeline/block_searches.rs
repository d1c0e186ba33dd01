//! Cuts a part's text into blocks, searches those on all cores, and gives them back in order.

use tftriage_engine::normalize::{Block, Blocks};
use tftriage_engine::redact::ScannedBlock;

use super::ordered_pool::OrderedPool;

pub struct BlockSearches<'t> {
    text: &'t mut dyn Iterator<Item = String>,
    blocks: Blocks,
    pool: OrderedPool<ScannedBlock>,
    last: Option<ScannedBlock>,
}

impl<'t> BlockSearches<'t> {
    pub fn new(text: &'t mut dyn Iterator<Item = String>) -> Self {
        Self { text, blocks: Blocks::default(), pool: OrderedPool::new(), last: None }
    }

    /// Returns the next searched block. `prepare` makes the search of each block that is read ahead.
    pub fn next<S>(&mut self, mut prepare: impl FnMut(Block) -> S) -> Option<ScannedBlock>
    where
        S: FnOnce() -> ScannedBlock + Send + 'static,
    {
        loop {
            if let Some(scanned) = self.pool.pop_if_full() {
                return Some(scanned);
            }
            if let Some(block) = self.blocks.next_full() {
                self.pool.start(block.weight(), prepare(block));
            } else if let Some(lines) = self.text.next() {
                self.blocks.push(&lines);
            } else {
                break;
            }
        }
        // A paste is one block. It stays on this thread, and so never waits behind a trace.
        if let Some(block) = self.blocks.rest() {
            self.last = Some(prepare(block)());
        }
        self.pool.pop().or_else(|| self.last.take())
    }
}
