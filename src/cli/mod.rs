//! The subcommands, their settings, and the wiring between the modules.

mod access;
mod analyze;
mod audit;
mod explain;
mod first_link;
mod import;
mod index;
mod input;
mod keys;
mod lifecycle;
mod progress;
mod redact;
mod render;
mod reproduce;
mod serve;
mod settings;
mod source;
mod submit;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Turns Terraform and OpenTofu bug reports into diagnoses, without exposing the reporter's secrets.
#[derive(Parser)]
#[command(version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the site, the API and the workers
    Serve(Box<serve::Arguments>),
    /// Diagnose errors, plans and traces, offline
    Analyze(analyze::Arguments),
    /// Print an acceptance test, in the provider's style, that fails while a report's bug is there
    Reproduce(reproduce::Arguments),
    /// List the types in a provider's source, with their SDK, attributes and lines
    Index(index::Arguments),
    /// Print a file with its secrets replaced by placeholders, offline
    Redact(redact::Arguments),
    /// Triage a repository's issues, with no server and no writes
    Audit(audit::Arguments),
    /// Explain a cause, or list them all
    Explain(explain::Arguments),
    /// Redact files, encrypt them to a service and send them as one report
    Submit(submit::Arguments),
    /// List, rotate or import the service's keys
    Keys(keys::Arguments),
    #[command(flatten)]
    Access(access::Command),
    /// Read outside data into the service
    Import(import::Arguments),
    #[command(flatten)]
    Lifecycle(lifecycle::Command),
    /// List the service's routes, and who may use each
    Routes,
}

/// Runs the command line of this process.
pub fn run() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Serve(arguments) => serve::run(*arguments),
        Command::Submit(arguments) => submit::run(&arguments),
        Command::Audit(arguments) => audit::run(&arguments),
        Command::Keys(arguments) => keys::run(arguments),
        Command::Access(command) => access::run(command),
        Command::Import(arguments) => import::run(arguments),
        Command::Lifecycle(command) => lifecycle::run(command),
        Command::Routes => print_routes(),
        Command::Analyze(arguments) => analyze::run(&arguments),
        Command::Reproduce(arguments) => reproduce::run(&arguments),
        Command::Index(arguments) => index::run(&arguments),
        Command::Redact(arguments) => redact::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
    };
    outcome.unwrap_or_else(|error| {
        // The reader of a pipe, such as `head`, has seen enough.
        if is_broken_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        eprintln!("tftriage: {error:#}");
        ExitCode::FAILURE
    })
}

fn print_routes() -> anyhow::Result<ExitCode> {
    for route in crate::web::routes().list {
        writeln!(std::io::stdout(), "{route}")?;
    }
    Ok(ExitCode::SUCCESS)
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let inner = match error.downcast_ref() {
        Some(tftriage_intake::IntakeError::Io(inner)) => Some(inner),
        _ => error.downcast_ref::<std::io::Error>(),
    };
    inner.is_some_and(|inner| inner.kind() == std::io::ErrorKind::BrokenPipe)
}
