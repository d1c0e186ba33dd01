//! `tftriage reproduce` writes a failing acceptance test for a report.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use tftriage_source::Report;

use super::input;
use super::source::SourceArgs;

#[derive(clap::Args)]
pub struct Arguments {
    /// The report, with its error and its configuration; - is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    file: PathBuf,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    reading: input::InputArgs,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let (offline, path) = (arguments.reading.offline()?, &arguments.file);
    let analysed = input::analyze(&offline, path).with_context(|| input::display(path))?;
    let report = Report { analysis: &analysed.analysis, excerpt: &analysed.excerpt, issue: None };
    let test = arguments.source.with(|source| Ok(source.reproduce(report)?))?;
    io::stdout().write_all(test.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
