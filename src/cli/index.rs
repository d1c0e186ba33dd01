//! `tftriage index` prints what was read of a provider's types, one JSON object a line.

use std::io::{self, Write};
use std::process::ExitCode;

use super::source::SourceArgs;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: SourceArgs,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let mut out = io::stdout().lock();
    arguments.source.with(|source| {
        source.for_each_type(|resource| Ok(writeln!(out, "{}", serde_json::to_string(&resource)?)?))
    })?;
    Ok(ExitCode::SUCCESS)
}
