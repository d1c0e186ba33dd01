//! Keeps Postgres running for as long as this process does, and no longer.

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

const POLL: Duration = Duration::from_millis(200);
/// How long the first start is retried, while a killed run's Postgres lets go of the folder.
const PATIENCE: Duration = Duration::from_secs(15);
/// The signal for Postgres's "fast" shutdown.
const STOP: Signal = Signal::SIGINT;

/// The thread that restarts Postgres when it ends, and stops it when this is dropped.
pub struct Supervisor {
    stop: mpsc::Sender<()>,
    process_id: Arc<AtomicU32>,
    thread: Option<JoinHandle<()>>,
}

impl Supervisor {
    pub fn start(mut postgres: Command) -> Self {
        stop_with_this_thread(&mut postgres);
        let (stop, stopped) = mpsc::channel();
        let process_id = Arc::new(AtomicU32::new(0));
        let shared_id = Arc::clone(&process_id);
        let thread = thread::spawn(move || {
            let started = Instant::now();
            let mut has_run = false;
            while has_run || started.elapsed() < PATIENCE {
                let Ok(mut child) = postgres.spawn() else { return };
                shared_id.store(child.id(), Ordering::Relaxed);
                let spawned = Instant::now();
                while matches!(child.try_wait(), Ok(None)) {
                    if stopped.recv_timeout(POLL) != Err(RecvTimeoutError::Timeout) {
                        kill(Pid::from_raw(child.id().cast_signed()), STOP).ok();
                        child.wait().ok();
                        return;
                    }
                }
                has_run |= spawned.elapsed() > 5 * POLL;
            }
        });
        Self { stop, process_id, thread: Some(thread) }
    }

    pub fn process_id(&self) -> Option<u32> {
        Some(self.process_id.load(Ordering::Relaxed))
    }

    pub fn has_given_up(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.stop.send(()).ok();
        if let Some(thread) = self.thread.take() {
            thread.join().ok();
        }
    }
}

/// Has the kernel stop Postgres when the thread that started it ends, which `kill -9` brings about too.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "the standard library has no other way to set this in a child")]
fn stop_with_this_thread(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    // SAFETY: the closure makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(|| Ok(nix::sys::prctl::set_pdeathsig(STOP)?)) };
}

#[cfg(not(target_os = "linux"))]
fn stop_with_this_thread(_: &mut Command) {}
