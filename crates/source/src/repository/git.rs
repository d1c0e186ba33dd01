//! Runs the program `git`, in a way that fetches nothing and starts no other program.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use crate::SourceError;
use crate::words::one_line;

/// The size past which a file is generated data, and is skipped.
pub const MAX_FILE_BYTES: u64 = 8 << 20;
/// Settings that overrule those of the repository.
const SETTINGS: [&str; 4] =
    ["protocol.allow=never", "core.fsmonitor=false", "log.showSignature=false", "core.quotePath=false"];

/// A repository's history.
pub struct Git {
    directory: PathBuf,
    pub is_shallow: bool,
}

impl Git {
    pub fn open(directory: PathBuf) -> Result<Self, SourceError> {
        let git = Self { directory, is_shallow: false };
        let is_shallow = git.run(&["rev-parse", "--is-shallow-repository"])?.trim() == "true";
        Ok(Self { is_shallow, ..git })
    }

    fn command(&self) -> Command {
        let mut command = Command::new("git");
        command
            .arg("--git-dir")
            .arg(&self.directory)
            .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        command.envs([
            ("GIT_NO_LAZY_FETCH", "1"),
            ("GIT_ALLOW_PROTOCOL", ""),
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("LC_ALL", "C"),
        ]);
        command
    }

    /// Returns what a command prints.
    pub fn run(&self, arguments: &[&str]) -> Result<String, SourceError> {
        let output = self.command().args(arguments).stdin(Stdio::null()).output().map_err(not_started)?;
        if !output.status.success() {
            let message = String::from_utf8_lossy(&output.stderr);
            return Err(SourceError::Git(one_line(message.lines().last().unwrap_or_default())));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Returns the full hash of a tag, a branch or a commit.
    pub fn resolve(&self, revision: &str) -> Option<String> {
        let output = self.run(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ]);
        output
            .ok()
            .map(|hash| hash.trim().to_owned())
            .filter(|hash| hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
    }

    pub fn blobs(&self) -> Result<Blobs, SourceError> {
        let mut command = self.command();
        command
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut process = command.spawn().map_err(not_started)?;
        let pipes = process.stdin.take().zip(process.stdout.take());
        let (requests, answers) = pipes.ok_or_else(|| io::Error::from(io::ErrorKind::BrokenPipe))?;
        Ok(Blobs { process, requests, answers: BufReader::new(answers) })
    }
}

fn not_started(error: io::Error) -> SourceError {
    if error.kind() == io::ErrorKind::NotFound { SourceError::NoGit } else { error.into() }
}

/// A running `git` that hands out files.
pub struct Blobs {
    process: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Blobs {
    /// Returns a file by its hash, or as `REVISION:PATH`. It is `None` if the clone lacks it, or it is too large.
    pub fn read(&mut self, name: &str) -> io::Result<Option<String>> {
        if name.contains('\n') {
            return Ok(None);
        }
        self.requests.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let Some(size) = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok())
        else {
            return Ok(None);
        };
        let mut content = self.answers.by_ref().take(size + 1);
        if size > MAX_FILE_BYTES {
            return io::copy(&mut content, &mut io::sink()).map(|_| None);
        }
        let mut bytes = Vec::with_capacity(size as usize + 1);
        content.read_to_end(&mut bytes)?;
        bytes.pop();
        Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        // It only reads, so there is nothing to lose, and it may have ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
