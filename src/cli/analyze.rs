//! `tftriage analyze` diagnoses files without a server.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use serde::Serialize;
use tftriage_engine::Analysis;
use tftriage_source::{Inspection, Report, Source};

use super::{input, render, source};

#[derive(clap::Args)]
pub struct Arguments {
    /// Each is one report: text, gzip, zstd, xz, bzip2, zip or tar, or encrypted; - is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// The provider's code, to find the line and the fix: a plain folder, a working tree or a bare clone
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,
    /// The revision that has the bug [default: the tag of the report's provider version, else what is checked out]
    #[arg(long = "ref", value_name = "REF", requires = "source")]
    revision: Option<String>,
    #[command(flatten)]
    reading: input::InputArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

/// An analysis with what the source adds, or with the reason why it adds nothing.
#[derive(Serialize)]
struct WithSource<'a> {
    #[serde(flatten)]
    analysis: &'a Analysis,
    source: Option<&'a Inspection>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_error: Option<&'a String>,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let offline = arguments.reading.offline()?;
    let opened =
        arguments.source.as_ref().map(|folder| (folder, Source::open(folder, arguments.revision.as_deref())));
    let mut out = io::stdout().lock();
    let mut exit_code = ExitCode::SUCCESS;
    for path in &arguments.files {
        let mut analysed = match input::analyze(&offline, path) {
            Ok(analysed) => analysed,
            Err(error) => {
                eprintln!("tftriage: {}: {error}", input::display(path));
                exit_code = ExitCode::FAILURE;
                continue;
            }
        };
        // A source that cannot be used takes nothing from the diagnosis.
        let outcome = opened.as_ref().map(|(folder, opened)| {
            let report = Report { analysis: &analysed.analysis, excerpt: &analysed.excerpt, issue: None };
            let explain = |error: &_| format!("{}: {error}", source::cannot_use(folder));
            opened.as_ref().map_err(explain)?.inspect(report).map_err(|error| explain(&error))
        });
        let (inspection, source_error) = match &outcome {
            Some(outcome) => (outcome.as_ref().ok(), outcome.as_ref().err()),
            None => (None, None),
        };
        if let Some(message) = source_error {
            eprintln!("tftriage: {}: {message}.", input::display(path));
        }
        if let Some(inspection) = inspection {
            inspection.apply_to(&mut analysed.analysis);
        }

        let heading = (arguments.files.len() > 1).then(|| input::display(path));
        let analysis = &analysed.analysis;
        let printed = match arguments.format {
            Format::Json if outcome.is_none() => serde_json::to_string(analysis)?,
            Format::Json => {
                serde_json::to_string(&WithSource { analysis, source: inspection, source_error })?
            }
            Format::Text => render::text::report(&analysed, inspection, heading.as_deref()),
            Format::Markdown => render::markdown::report(&analysed, inspection, heading.as_deref())?,
        };
        writeln!(out, "{}", printed.trim_end())?;
    }
    Ok(exit_code)
}
