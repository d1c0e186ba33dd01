//! `tftriage explain` prints the help for a cause or a fixed message.

use std::io::{self, Write};
use std::process::ExitCode;

use strum::IntoEnumIterator;
use tftriage_engine::{Cause, FixedMessage, catalog};

use super::render;

#[derive(clap::Args)]
pub struct Arguments {
    /// A cause, such as null_vs_empty, or a finding's message_id
    #[arg(value_name = "NAME", value_parser = parse_topic)]
    topic: Option<Topic>,
    /// List the fixed messages, and not the causes
    #[arg(long, conflicts_with = "topic")]
    messages: bool,
}

#[derive(Clone, Copy)]
enum Topic {
    Cause(Cause),
    Message(&'static FixedMessage),
}

fn parse_topic(name: &str) -> Result<Topic, &'static str> {
    let cause = name.replace('-', "_").parse().ok().map(Topic::Cause);
    cause.or_else(|| catalog::by_id(name).map(Topic::Message)).ok_or(
        "there is no such cause or message; `tftriage explain` and `tftriage explain --messages` list them",
    )
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let mut out = io::stdout().lock();
    match arguments.topic {
        Some(Topic::Cause(cause)) => write!(out, "{}", render::text::help(cause.rule()))?,
        Some(Topic::Message(message)) => write!(out, "{}", render::text::message_help(message))?,
        None if arguments.messages => {
            for message in catalog::all() {
                writeln!(out, "{:49} {}", message.id, message.title())?;
            }
        }
        None => {
            for cause in Cause::iter() {
                writeln!(out, "{:26}{}", cause.to_string(), cause.rule().title)?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}
