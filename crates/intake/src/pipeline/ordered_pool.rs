//! Runs work on all cores, and gives its results back in order.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Receiver, sync_channel};

/// How much text may be under way, counted by `Block::weight` so that its lines count too.
const MAX_BYTES: usize = 5 << 20;

/// Lowers the priority of the threads that search large texts. It must come before their first use.
pub fn lower_pool_priority() -> anyhow::Result<()> {
    let lower = |_| {
        // Elsewhere, a priority belongs to the whole process.
        if cfg!(target_os = "linux") {
            rustix::process::nice(10).ok();
        }
    };
    Ok(rayon::ThreadPoolBuilder::new().start_handler(lower).build_global()?)
}

pub struct OrderedPool<T> {
    /// The work under way: the weight of each text, and where its result arrives.
    waiting: VecDeque<(usize, Receiver<std::thread::Result<T>>)>,
}

impl<T: Send + 'static> OrderedPool<T> {
    pub fn new() -> Self {
        Self { waiting: VecDeque::new() }
    }

    pub fn start(&mut self, bytes: usize, work: impl FnOnce() -> T + Send + 'static) {
        let (sender, receiver) = sync_channel(1);
        // A panic that reached the pool would end the process.
        rayon::spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(work)))));
        self.waiting.push_back((bytes, receiver));
    }

    /// Waits for the oldest result if too much work is under way.
    pub fn pop_if_full(&mut self) -> Option<T> {
        let bytes: usize = self.waiting.iter().map(|(bytes, _)| bytes).sum();
        if bytes > MAX_BYTES { self.pop() } else { None }
    }

    /// Waits for the oldest result, if there is any work left.
    pub fn pop(&mut self) -> Option<T> {
        let outcome = self.waiting.pop_front()?.1.recv().expect("the pool runs all that it is given");
        Some(outcome.unwrap_or_else(|panic| resume_unwind(panic)))
    }
}
