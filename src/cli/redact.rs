//! `tftriage redact` prints a file without its secrets.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use super::input;

#[derive(clap::Args)]
pub struct Arguments {
    /// Text, gzip, zstd, xz, bzip2, zip or tar, or encrypted; - is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    file: PathBuf,
    #[command(flatten)]
    reading: input::InputArgs,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let offline = arguments.reading.offline()?;
    let name = || input::display(&arguments.file);
    let source = input::open(&arguments.file).with_context(name)?;
    let mut out = BufWriter::new(io::stdout().lock());
    let (counts, notices) = offline.redact(&*source, &mut out).with_context(name)?;
    out.flush()?;

    input::print_notices(&arguments.file, &notices);
    if counts.is_empty() {
        eprintln!("nothing to redact was found");
    }
    for (kind, count) in counts {
        eprintln!("{kind}: {count}");
    }
    Ok(ExitCode::SUCCESS)
}
