//! The provider's source that the offline commands read.

use std::path::{Path, PathBuf};

use anyhow::Context;
use tftriage_source::{Source, SourceError};

use super::input;

#[derive(clap::Args)]
pub struct SourceArgs {
    /// The provider's code: a plain folder, a working tree or a bare clone
    #[arg(long = "source", value_name = "DIR")]
    pub folder: PathBuf,
    /// The revision to read [default: the tag of the report's provider version, else what is checked out]
    #[arg(long = "ref", value_name = "REF")]
    revision: Option<String>,
}

impl SourceArgs {
    /// Opens the source and works with it. An error says which folder it is about.
    pub fn with<T>(&self, work: impl FnOnce(Source) -> anyhow::Result<T>) -> anyhow::Result<T> {
        let source =
            Source::open(&self.folder, self.revision.as_deref()).with_context(|| cannot_use(&self.folder))?;
        work(source).map_err(|error| {
            if error.is::<SourceError>() { error.context(cannot_use(&self.folder)) } else { error }
        })
    }
}

pub fn cannot_use(folder: &Path) -> String {
    format!("cannot use the source in {}", input::display(folder))
}
