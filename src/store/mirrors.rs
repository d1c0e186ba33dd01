//! This process's bare clones of the connected repositories. They are a cache, so backups leave them out.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sha2::{Digest, Sha256};
use tokio::process::Command;
use tokio::sync::Mutex;

use crate::domain::sources::ConnectedSource;

const FETCH_TIMEOUT: Duration = Duration::from_mins(30);

/// The settings of every fetch. Whether it works without a token tells whether a repository is public, so it
/// must get no credentials from anywhere else.
const FETCH_SETTINGS: [(&str, &str); 5] = [
    ("credential.helper", ""),
    ("http.lowSpeedLimit", "100"),
    ("http.lowSpeedTime", "60"),
    ("gc.autoDetach", "false"),
    ("maintenance.autoDetach", "false"),
];

/// Why a repository could not be fetched, for an admin.
#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    #[error("the program `git` is not installed on the server")]
    NoGit,
    #[error("there is no such repository, or it is private and the bot's token may not read its contents")]
    NotFound,
    #[error("it took more than 30 minutes")]
    TooSlow,
    #[error("git said: {0}")]
    Git(String),
    #[error("{0}")]
    Io(#[from] io::Error),
}

/// The folder with the clones.
pub struct Mirrors {
    root: PathBuf,
    /// Held by whatever changes a clone. Reading needs no lock.
    writing: Mutex<()>,
}

impl Mirrors {
    pub fn in_folder(root: PathBuf) -> Self {
        Self { root, writing: Mutex::default() }
    }

    /// Returns a source's clone. A provider that is connected to another repository gets another one.
    pub fn path(&self, source: &ConnectedSource) -> PathBuf {
        let hash = hex::encode(Sha256::digest(source.location.to_string()));
        self.root.join(format!("{}-{}.git", source.provider, &hash[..12]))
    }

    /// Returns a hash of a clone's tags and its default branch, if there is a clone.
    pub async fn state(&self, source: &ConnectedSource) -> Option<String> {
        let references = run(git_in(&self.path(source)).arg("for-each-ref")).await.ok()?;
        Some(hex::encode(Sha256::digest(references)))
    }

    /// Fetches the default branch and the tags.
    pub async fn fetch(
        &self,
        source: &ConnectedSource,
        remote: &str,
        token: Option<&str>,
    ) -> Result<(), FetchError> {
        let _writing = self.writing.lock().await;
        let path = self.path(source);
        tokio::fs::create_dir_all(&path).await?;
        run(git_in(&path).args(["init", "--quiet", "--bare", "--template=", "--initial-branch=default"]))
            .await?;

        let mut settings = FETCH_SETTINGS.map(|(key, value)| (key, value.to_owned())).to_vec();
        if let Some(token) = token {
            let login = BASE64_STANDARD.encode(format!("x-access-token:{token}"));
            settings.push(("http.extraHeader", format!("Authorization: Basic {login}")));
            settings.push(("http.followRedirects", "false".to_owned()));
        }
        // Other users of the machine can read a process's arguments, but not its environment.
        let mut command = git_in(&path);
        command.env("GIT_CONFIG_COUNT", settings.len().to_string());
        for (index, (key, value)) in settings.iter().enumerate() {
            command
                .env(format!("GIT_CONFIG_KEY_{index}"), key)
                .env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        command.args(["fetch", "--quiet", "--prune", "--atomic", "--update-shallow", "--", remote]);
        command.args(["+HEAD:refs/heads/default", "+refs/tags/*:refs/tags/*"]);
        tokio::time::timeout(FETCH_TIMEOUT, run(&mut command)).await.map_err(|_| FetchError::TooSlow)??;
        Ok(())
    }

    /// Deletes the clones of the repositories that are no longer connected. It does nothing during a fetch.
    pub async fn keep_only(
        &self,
        sources: impl Future<Output = sqlx::Result<Vec<ConnectedSource>>>,
    ) -> anyhow::Result<()> {
        let Ok(_writing) = self.writing.try_lock() else { return Ok(()) };
        let Ok(mut entries) = tokio::fs::read_dir(&self.root).await else { return Ok(()) };
        let kept: Vec<_> = sources.await?.iter().map(|source| self.path(source)).collect();
        while let Some(entry) = entries.next_entry().await? {
            if !kept.contains(&entry.path()) {
                tokio::fs::remove_dir_all(entry.path()).await?;
            }
        }
        Ok(())
    }
}

/// Returns a `git` that asks nobody for a password, and reads neither the user's settings nor `.netrc`.
pub fn git() -> Command {
    let mut command = Command::new("git");
    command.env_remove("SSH_ASKPASS").env_remove("XDG_CONFIG_HOME").envs([
        ("HOME", "/nonexistent"),
        ("GIT_TERMINAL_PROMPT", "0"),
        ("GIT_ASKPASS", ""),
        ("GIT_ALLOW_PROTOCOL", "file:http:https"),
        ("LC_ALL", "C"),
    ]);
    command.stdin(Stdio::null()).kill_on_drop(true);
    command
}

fn git_in(clone: &Path) -> Command {
    let mut command = git();
    command.arg("--git-dir").arg(clone);
    command
}

/// Runs git, and returns what it prints.
pub async fn run(command: &mut Command) -> Result<Vec<u8>, FetchError> {
    let output = match command.output().await {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(FetchError::NoGit),
        output => output?,
    };
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let refusals = ["could not read Username", "Authentication failed", "not found", "error: 403"];
    if refusals.iter().any(|refusal| said.contains(refusal)) {
        return Err(FetchError::NotFound);
    }
    let line = said.lines().find_map(|line| line.strip_prefix("fatal: ")).unwrap_or("nothing");
    Err(FetchError::Git(line.chars().filter(|c| !c.is_control()).take(300).collect()))
}
