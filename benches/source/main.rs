//! The time and memory of `tftriage analyze --source`. Takes a provider's clone, the tag with the bug, and a report.

#[path = "../analyze/measure.rs"]
mod measure;

use std::fs;
use std::path::Path;
use std::process::Command;

use measure::{median, peak_megabytes, succeed, tftriage};

const RUNS: usize = 5;

fn main() -> anyhow::Result<()> {
    measure::answer_if_asked_for_memory()?;
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let [clone, tag, report] = &arguments[..] else { anyhow::bail!("give CLONE TAG REPORT") };
    let analyze = |source: &str, more: &[&str]| {
        median(RUNS, || succeed(tftriage().args(["analyze", report, "--source", source]).args(more)))
    };

    // A plain folder has no history, so this is the reading of the code alone.
    let folder = tempfile::tempdir()?;
    let tree = folder.path().to_string_lossy();
    let export = |into: &Path| {
        let script = r#"mkdir -p "$2" && git -C "$0" archive "$1" | tar -x -C "$2" --exclude=vendor"#;
        succeed(Command::new("sh").args(["-c", script, clone, tag]).arg(into));
    };
    export(folder.path());
    let files = go_files(folder.path())?;
    let (parse, once) = (median(RUNS, || parse_all(&files)), analyze(&tree, &[]));
    let megabytes = files.iter().map(String::len).sum::<usize>() as f64 / 1e6;
    println!("{megabytes:.1} MB of Go: {once:.2} s, {:.2} times one parse", once / parse);

    for copy in 1..8 {
        export(&folder.path().join(format!("copy{copy}")));
    }
    println!("eight times the tree: {:.1} times as long", analyze(&tree, &[]) / once);

    let range = format!("{tag}..HEAD");
    let log = median(RUNS, || succeed(Command::new("git").args(["-C", clone, "log", "-p", &range])));
    let search = analyze(clone, &["--ref", tag]) - once;
    let memory = peak_megabytes(&["analyze", report, "--source", clone, "--ref", tag])?;
    println!(
        "the search for fixes: {search:.2} s, {:.2} times git log -p; at most {memory} MB in all",
        search / log
    );
    Ok(())
}

/// Reads the Go files that are no tests.
fn go_files(folder: &Path) -> anyhow::Result<Vec<String>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder) {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy();
        if name.ends_with(".go") && !name.ends_with("_test.go") {
            files.push(fs::read_to_string(entry.path())?);
        }
    }
    Ok(files)
}

fn parse_all(files: &[String]) {
    let mut parser = tree_sitter::Parser::new();
    assert!(parser.set_language(&tree_sitter_go::LANGUAGE.into()).is_ok());
    assert!(files.iter().all(|file| parser.parse(file, None).is_some()));
}
