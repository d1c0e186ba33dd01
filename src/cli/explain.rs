//! `tftriage explain` prints the help for a cause.

use std::io::{self, Write};
use std::process::ExitCode;

use strum::IntoEnumIterator;
use tftriage_engine::Cause;

use super::render;

#[derive(clap::Args)]
pub struct Arguments {
    /// A cause, such as null_vs_empty
    #[arg(value_name = "NAME", value_parser = parse_cause)]
    cause: Option<Cause>,
}

fn parse_cause(name: &str) -> Result<Cause, &'static str> {
    name.replace('-', "_").parse().map_err(|_| "there is no such cause; `tftriage explain` lists them")
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let mut out = io::stdout().lock();
    match arguments.cause {
        Some(cause) => write!(out, "{}", render::text::help(cause.rule()))?,
        None => {
            for cause in Cause::iter() {
                writeln!(out, "{:26}{}", cause.to_string(), cause.rule().title)?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}
