//! tftriage turns Terraform and OpenTofu bug reports into diagnoses, without exposing the
//! reporter's secrets.
//!
//! The product is the `tftriage` binary. The library offers its two offline operations.
//!
//! ```
//! let error = b"Error: Provider produced inconsistent result after apply
//!
//! When applying changes to example_team.ops, provider \"example\" produced an
//! unexpected new value: .description: was null, but now cty.StringVal(\"\").";
//! let analysis = tftriage::analyze(error)?;
//! assert_eq!(analysis["findings"][0]["cause"], "null_vs_empty");
//! # Ok::<(), tftriage::Error>(())
//! ```

#![deny(missing_docs)]

mod bot;
mod cli;
mod domain;
mod forge;
mod jobs;
mod markdown;
mod service;
mod store;
mod web;

pub use cli::run;

/// Why an input could not be read. Its message names the cause and the way out.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(tftriage_intake::IntakeError);

/// Returns what `tftriage analyze --format json` prints for a file with this content.
pub fn analyze(file: &[u8]) -> Result<serde_json::Value, Error> {
    let analysed = tftriage_intake::offline::Offline::default().analyze(&file).map_err(Error)?;
    serde_json::to_value(analysed.analysis).map_err(|error| Error(std::io::Error::from(error).into()))
}

/// Returns what `tftriage redact` prints for a file with this content.
pub fn redact(file: &[u8]) -> Result<String, Error> {
    let mut text = Vec::new();
    tftriage_intake::offline::Offline::default().redact(&file, &mut text).map_err(Error)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}
