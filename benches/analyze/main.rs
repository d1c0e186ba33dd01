//! The speed, memory and growth of `tftriage analyze`. Takes a folder of `*.log.gz` traces.

mod growth;
mod measure;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use measure::{median, peak_megabytes, succeed, tftriage};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

fn main() -> anyhow::Result<()> {
    measure::answer_if_asked_for_memory()?;
    let folder = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let folder = folder.map_or_else(|| Path::new(FIXTURES).join("traces"), PathBuf::from);

    let start = median(21, || succeed(tftriage().arg("--version")));
    for name in ["faulty-01", "legacy-01"] {
        let paste =
            median(21, || succeed(tftriage().arg("analyze").arg(format!("{FIXTURES}/reports/{name}.txt"))));
        println!("paste {name}: {:.0} ms, {:.1} times a bare start", 1000.0 * paste, paste / start);
    }

    let mut traces = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "gz") {
            std::io::copy(&mut flate2::read::GzDecoder::new(File::open(path)?), &mut traces)?;
        }
    }
    anyhow::ensure!(!traces.is_empty(), "the folder holds no trace");
    measure("trace of 100 MB", &traces, 100, 3)?;
    measure("trace of 1000 MB", &traces, 1000, 1)?;
    measure("100 MB of one-character lines", &b"a\n".repeat(500_000), 100, 1)?;

    for (name, make) in growth::SHAPES {
        let [small, large] = [2000, 20_000].map(make).map(|text| {
            median(3, || {
                assert!(
                    tftriage::analyze(text.as_bytes())
                        .is_ok_and(|analysis| analysis["findings"][0].is_object())
                )
            })
        });
        println!("{name}, ten times larger: {:.1} times as long ({large:.2} s)", large / small);
    }
    Ok(())
}

/// Prints the time and the memory for a text that is repeated up to a size.
fn measure(name: &str, text: &[u8], megabytes: usize, runs: usize) -> anyhow::Result<()> {
    let mut file = tempfile::NamedTempFile::new()?;
    for _ in 0..usize::div_ceil(megabytes * 1_000_000, text.len()) {
        file.write_all(text)?;
    }
    // Writing it out must not compete with the runs.
    file.as_file().sync_all()?;
    let gzip = median(runs, || succeed(Command::new("gzip").args(["-1", "-c"]).arg(file.path())));
    let analyze = median(runs, || succeed(tftriage().arg("analyze").arg(file.path())));
    let memory = peak_megabytes(&["analyze", &file.path().to_string_lossy()])?;
    println!("{name}: {analyze:.2} s, {:.2} times gzip -1, at most {memory} MB", analyze / gzip);
    Ok(())
}
