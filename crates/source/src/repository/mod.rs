//! Reads a plain folder, a working tree or a bare clone, at any revision and without a checkout.

mod files;
mod git;
mod history;
mod tags;

use std::path::{Path, PathBuf};

use tftriage_engine::pattern;

use crate::SourceError;
pub use files::Files;
pub use git::{Blobs, Git};
pub use history::{Commit, FileChange};
pub use tags::Tags;

pattern!(
    /// A remote's host and path. A user and a password stay out of it.
    REMOTE = r"^(?:(https?)://(?:[^/]*@)?([\w.:-]+)/|(?:ssh://)?[\w.-]+@([\w.-]+)(?::[0-9]+/|[:/]))([\w./-]+?)(?:\.git)?/?$"
);

/// A provider's code, with its history if it has any.
pub struct Repository {
    /// The folder with the checked-out files, unless it is a bare clone.
    pub folder: Option<PathBuf>,
    pub git: Option<Git>,
    /// Whether it is a working tree whose history is left unread, since git is not installed.
    pub lacks_git: bool,
}

impl Repository {
    pub fn open(path: &Path) -> Result<Self, SourceError> {
        if !path.is_dir() {
            return Err(SourceError::NotAFolder);
        }
        if path.join("HEAD").is_file() && path.join("objects").is_dir() {
            return Ok(Self { folder: None, git: Some(Git::open(path.to_owned())?), lacks_git: false });
        }
        let folder = Some(path.to_owned());
        match path.join(".git").exists().then(|| Git::open(path.join(".git"))).transpose() {
            Ok(git) => Ok(Self { folder, git, lacks_git: false }),
            Err(SourceError::NoGit) => Ok(Self { folder, git: None, lacks_git: true }),
            Err(error) => Err(error),
        }
    }

    /// Returns the address of the repository's pages, from its remote.
    pub fn web_url(&self) -> Option<String> {
        let remote = self.git.as_ref()?.run(&["config", "--get", "remote.origin.url"]).ok()?;
        let found = REMOTE.captures(remote.trim())?;
        let scheme = found.get(1).map_or("https", |scheme| scheme.as_str());
        Some(format!("{scheme}://{}/{}", found.get(2).or(found.get(3))?.as_str(), &found[4]))
    }
}
