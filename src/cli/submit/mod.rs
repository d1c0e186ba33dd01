//! `tftriage submit` redacts and encrypts files, and sends them to a service as one report.

mod encrypt;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, bail};
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::blocking::multipart::{Form, Part};
use reqwest::blocking::{Client, RequestBuilder, Response};
use serde::Deserialize;
use tftriage_engine::redact::Redacted;
use tftriage_engine::{Analysis, Excerpt};
use tftriage_intake::ReceiptKey;
use tftriage_intake::offline::{Analysed, part_heading};
use tftriage_intake::pipeline::{RedactPass, ScannedSource, Scope};

use super::progress::spinner;
use super::settings::parse_base_url;
use super::{input, render};
use crate::domain::ReportId;
use crate::domain::reports::Status;

const POLL: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Arguments {
    /// The service's address
    #[arg(long, value_name = "URL", env = "TFTRIAGE_SERVER", value_parser = parse_base_url, required_unless_present = "dry_run")]
    server: Option<String>,
    /// The parts of one report: error, trace, crash log, configuration; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// A title, which anyone with the report's link can read
    #[arg(long)]
    title: Option<String>,
    /// Print the text that would be encrypted and sent, and send nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    reading: input::InputArgs,
}

#[derive(Deserialize)]
struct Report {
    id: ReportId,
    status: Status,
    error: Option<String>,
    analysis: Option<serde_json::Value>,
}

#[derive(Deserialize)]
struct Problem {
    detail: String,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let offline = arguments.reading.offline()?;
    let open =
        |path: &PathBuf| Ok((input::open(path).with_context(|| input::display(path))?, file_name(path)));
    let sources = arguments.files.iter().map(open).collect::<anyhow::Result<Vec<_>>>()?;
    let mut scan = offline.scan_pass();
    let mut files = Vec::new();
    for (path, (source, name)) in arguments.files.iter().zip(&sources) {
        let bar = spinner(format!("Looking for secrets in {}", input::display(path)));
        let scanned = scan.scan(&**source, name.as_deref()).with_context(|| input::display(path))?;
        bar.finish_and_clear();
        input::print_notices(path, &scanned.notices);
        files.push((path, scanned));
    }
    let redaction = RedactPass::after(scan);
    let title = arguments.title.as_ref().map(|title| redaction.redact_line(title, Scope::Clear));
    let server = match &arguments.server {
        Some(server) if !arguments.dry_run => server,
        _ => return dry_run(redaction, title.as_ref(), files),
    };

    let client = Client::builder().timeout(None).connect_timeout(Duration::from_secs(30)).build()?;
    let recipient = send(client.get(format!("{server}/keys/age")))?.text()?;
    let key = ReceiptKey::random();
    let sealed = encrypt_files(redaction, files, recipient.trim(), &key)?;
    let id = upload(&client, server, &key, title, sealed)?;
    // The links come first, so that an interrupted wait does not lose them.
    println!("Link to share:  {server}/reports/{id}");
    println!("Your receipt:   {server}/reports/{id}/receipt/{}", key.as_str());
    println!(
        "Keep the receipt to yourself: it shows the whole diagnosis, and can add to the report or delete it.\n"
    );

    let report = wait_for_analysis(&client, server, id, &key)?;
    let Some(analysis) = report.analysis else { bail!("{}", printable(&report.error.unwrap_or_default())) };
    let analysis: Analysis = serde_json::from_value(analysis)
        .context("the server's answer is of a newer kind; open the receipt")?;
    let analysed =
        Analysed { analysis, excerpt: Excerpt::default(), part_names: Vec::new(), notices: Vec::new() };
    print!("{}", render::text::report(&analysed, None, None));
    Ok(ExitCode::SUCCESS)
}

/// Redacts each file, and returns a ciphertext of each of its parts, with that one's length.
fn encrypt_files(
    mut redaction: RedactPass<'_>,
    files: Vec<(&PathBuf, ScannedSource<'_>)>,
    recipient: &str,
    key: &ReceiptKey,
) -> anyhow::Result<Vec<(File, u64)>> {
    let mut sealed = Vec::new();
    for (path, scanned) in files {
        let bar = spinner(format!("Redacting and encrypting {}", input::display(path)));
        let encrypted = redaction.redact(scanned, |part| {
            sealed.push(encrypt::encrypt_part(part, recipient, key)?);
            Ok(())
        });
        encrypted.with_context(|| input::display(path))?;
        bar.finish_and_clear();
    }
    Ok(sealed)
}

fn upload(
    client: &Client,
    server: &str,
    key: &ReceiptKey,
    title: Option<Redacted>,
    sealed: Vec<(File, u64)>,
) -> anyhow::Result<ReportId> {
    let bar = ProgressBar::new(sealed.iter().map(|(_, length)| length).sum());
    bar.set_style(ProgressStyle::with_template("Uploading {wide_bar} {bytes}/{total_bytes}")?);
    let mut form = Form::new()
        .text("receipt_hash", hex::encode(key.hash().0))
        .text("title", title.map(|title| title.to_string()).unwrap_or_default());
    for (number, (file, length)) in (1..).zip(sealed) {
        form = form.part(
            "file",
            Part::reader_with_length(bar.wrap_read(file), length).file_name(format!("file-{number}")),
        );
    }
    let id = send(client.post(format!("{server}/api/v1/reports")).multipart(form))?.json::<Report>()?.id;
    bar.finish_and_clear();
    Ok(id)
}

fn wait_for_analysis(
    client: &Client,
    server: &str,
    id: ReportId,
    key: &ReceiptKey,
) -> anyhow::Result<Report> {
    let bar = spinner("Waiting for the analysis".to_owned());
    let report = loop {
        let report: Report =
            send(client.get(format!("{server}/api/v1/reports/{id}")).bearer_auth(key.as_str()))?.json()?;
        if report.status != Status::Queued {
            break report;
        }
        std::thread::sleep(POLL);
    };
    bar.finish_and_clear();
    Ok(report)
}

fn dry_run(
    mut redaction: RedactPass<'_>,
    title: Option<&Redacted>,
    files: Vec<(&PathBuf, ScannedSource<'_>)>,
) -> anyhow::Result<ExitCode> {
    let mut out = BufWriter::new(io::stdout().lock());
    if let Some(title) = title {
        writeln!(out, "Title, sent in clear: {title}")?;
    }
    for (path, scanned) in files {
        let printed = redaction.redact(scanned, |part| {
            write!(out, "{}", part_heading(part.name.as_ref().map(Redacted::as_str)))?;
            part.write_to(&mut out).map(drop)
        });
        printed.with_context(|| input::display(path))?;
    }
    out.flush()?;
    eprintln!("Nothing was sent.");
    Ok(ExitCode::SUCCESS)
}

fn file_name(path: &Path) -> Option<String> {
    path.file_name().filter(|name| *name != "-").map(|name| name.to_string_lossy().into_owned())
}

fn send(request: RequestBuilder) -> anyhow::Result<Response> {
    let response = request.send().context("cannot reach the server")?;
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    let detail = response
        .json::<Problem>()
        .map_or_else(|_| "Is this a tftriage server?".to_owned(), |problem| printable(&problem.detail));
    bail!("the server answered {status}. {detail}")
}

fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
