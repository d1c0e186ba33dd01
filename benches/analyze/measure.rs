//! Times a command, and measures its memory.

use std::process::{Command, Stdio};
use std::time::Instant;

use nix::sys::resource::{UsageWho, getrusage};

/// Makes a benchmark run `tftriage` with the arguments that follow, and print its peak memory.
const MEMORY_FLAG: &str = "--memory-of";

/// Does that and exits, if this process was started with the flag.
pub fn answer_if_asked_for_memory() -> anyhow::Result<()> {
    if std::env::args().nth(1).is_some_and(|argument| argument == MEMORY_FLAG) {
        succeed(tftriage().args(std::env::args().skip(2)));
        println!("{}", getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() * 1024 / 1_000_000);
        std::process::exit(0);
    }
    Ok(())
}

/// Returns the peak memory of a run. The system tells only the largest of all children so far, so each run needs a
/// parent of its own.
pub fn peak_megabytes(arguments: &[&str]) -> anyhow::Result<u64> {
    let output = Command::new(std::env::current_exe()?).arg(MEMORY_FLAG).args(arguments).output()?;
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}

pub fn tftriage() -> Command {
    Command::new(env!("CARGO_BIN_EXE_tftriage"))
}

pub fn succeed(command: &mut Command) {
    assert!(
        command.stdout(Stdio::null()).status().is_ok_and(|status| status.success()),
        "{command:?} failed"
    );
}

/// Returns the median time of some runs, in seconds.
pub fn median(runs: usize, work: impl Fn()) -> f64 {
    let timed = |_| {
        let started = Instant::now();
        work();
        started.elapsed()
    };
    let mut times: Vec<_> = (0..runs).map(timed).collect();
    times.sort();
    times[runs / 2].as_secs_f64()
}
