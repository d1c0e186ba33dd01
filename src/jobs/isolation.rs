//! Runs a job in a process of its own.
//!
//! When the service dies, nothing tells whether a job killed it, which of its jobs did, or whether it was
//! stopped from outside. So a job that was cut off is tried again in a child process. If the child dies
//! and the service does not, the job is to blame, and nothing else has been harmed.

use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};

use anyhow::Context;
use nix::sys::signal::Signal;
use serde::{Deserialize, Serialize};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::domain::jobs::ClaimedJob;

/// The flag that is added to the service's own arguments to make a child run one job instead of serving.
pub const CHILD_FLAG: &str = "isolated-task";

/// What the service hands to a child process. The child records how its try went, as the service would.
#[derive(Serialize, Deserialize)]
pub struct ChildTask {
    pub claimed: ClaimedJob,
    /// The start of links to the service, which the child cannot work out since it listens nowhere.
    pub base_url: String,
}

/// How a child process ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    /// It made its try, and recorded the result.
    Finished,
    /// It could not start, or could not record the result.
    Failed,
    /// It was told to stop, as all of a service's processes are at shutdown.
    Stopped,
    Crashed,
}

impl From<ExitStatus> for Exit {
    fn from(status: ExitStatus) -> Self {
        let signal = status.signal().and_then(|number| Signal::try_from(number).ok());
        match (status.code(), signal) {
            (Some(0), _) => Self::Finished,
            (Some(1), _) => Self::Failed,
            (_, Some(Signal::SIGTERM | Signal::SIGINT | Signal::SIGHUP)) => Self::Stopped,
            _ => Self::Crashed,
        }
    }
}

impl ChildTask {
    /// Runs the task in a child process, which is killed if this future is dropped.
    pub(super) async fn run(&self) -> Exit {
        match self.spawn_and_wait().await {
            Ok(status) => {
                if !status.success() {
                    tracing::error!("the process for a single task ended with {status}");
                }
                status.into()
            }
            Err(error) => {
                tracing::error!("the process for a single task could not be run: {error:#}");
                Exit::Failed
            }
        }
    }

    async fn spawn_and_wait(&self) -> anyhow::Result<ExitStatus> {
        let mut child = Command::new(own_program()?)
            .args(std::env::args_os().skip(1))
            .arg(format!("--{CHILD_FLAG}"))
            .stdin(Stdio::piped())
            .kill_on_drop(true)
            .spawn()?;
        // The pipe stays open until the child has ended, since closing it tells the child to stop.
        let mut pipe = child.stdin.take().context("the child has no input")?;
        pipe.write_all(format!("{}\n", serde_json::to_string(self)?).as_bytes()).await?;
        Ok(child.wait().await?)
    }

    /// Reads the task in the child, and has the child end as soon as its parent does.
    pub fn receive() -> anyhow::Result<Self> {
        let mut line = String::new();
        std::io::stdin().read_line(&mut line)?;
        std::thread::spawn(|| {
            std::io::copy(&mut std::io::stdin(), &mut std::io::sink()).ok();
            std::process::exit(1);
        });
        serde_json::from_str(&line).context("the task could not be read")
    }
}

fn own_program() -> std::io::Result<PathBuf> {
    // This leads to the running program even after an upgrade has replaced its file.
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}
