//! Why a provider's source cannot be used.

use std::io;

/// A reason, with the way out. It never holds a report's text.
#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error("it is no folder. Give a clone of the provider's repository, or a folder with its code")]
    NotAFolder,
    #[error("it is no git repository, so it has no revisions. Leave out --ref, or give a clone")]
    NotARepository,
    #[error("reading a repository needs the program `git`, which is not installed")]
    NoGit,
    #[error("it has no tag, branch or commit named `{0}`. `git fetch --tags` may bring it")]
    UnknownRevision(String),
    #[error(
        "no Go code in it registers a resource or a data source. Give the root of a provider's repository"
    )]
    NotAProvider,
    #[error("it holds the provider `{found}`, and the report is about another one")]
    OtherProvider { found: String },
    #[error("it holds the provider `{found}`. Give it under that name")]
    WrongProvider { found: String },
    #[error("it is a partial clone that lacks the Go files of this revision. Clone it without --filter")]
    PartialClone,
    #[error("it holds more than 300 MB of Go code")]
    TooLarge,
    #[error("the report names no resource type that it registers, so there is nothing to write a test for")]
    NoResource,
    #[error("git cannot read it: {0}")]
    Git(String),
    #[error("it cannot be read: {0}")]
    Io(#[from] io::Error),
}
