//! `tftriage analyze` diagnoses files without a server.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use tftriage_intake::IntakeError;

use super::{input, render};

#[derive(clap::Args)]
pub struct Arguments {
    /// Each is one report: text, gzip, zstd, xz, bzip2, zip or tar, or encrypted; - is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    reading: input::InputArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let offline = arguments.reading.offline()?;
    let mut out = io::stdout().lock();
    let mut exit_code = ExitCode::SUCCESS;
    for path in &arguments.files {
        let analysed =
            match input::open(path).map_err(IntakeError::from).and_then(|source| offline.analyze(&*source)) {
                Ok(analysed) => analysed,
                Err(error) => {
                    eprintln!("tftriage: {}: {error}", input::display(path));
                    exit_code = ExitCode::FAILURE;
                    continue;
                }
            };
        input::print_notices(path, &analysed.notices);
        let heading = (arguments.files.len() > 1).then(|| input::display(path));
        let printed = match arguments.format {
            Format::Json => serde_json::to_string(&analysed.analysis)?,
            Format::Text => render::text::report(&analysed, heading.as_deref()),
            Format::Markdown => render::markdown::report(&analysed, heading.as_deref())?,
        };
        writeln!(out, "{}", printed.trim_end())?;
    }
    Ok(exit_code)
}
