//! The speed, memory and growth of an audit, and the growth of a look-up in the service.
//!
//! It takes a file of issues, as `gh issue list --json number,title,body,createdAt,state` prints them.

#[path = "../analyze/measure.rs"]
mod measure;
#[allow(dead_code, unused_imports, deprecated, reason = "it is shared with the tests")]
#[path = "../../tests/it/support/mod.rs"]
mod support;

use std::process::Command;
use std::time::Instant;

use anyhow::Context;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::Value;

use measure::{median, peak_megabytes, succeed, tftriage};
use support::{Server, string};

const LOOK_UPS: usize = 200;

fn main() -> anyhow::Result<()> {
    measure::answer_if_asked_for_memory()?;
    let file = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    measure_audit(&file.context("give a file of issues")?)?;
    measure_look_ups();
    Ok(())
}

fn measure_audit(file: &str) -> anyhow::Result<()> {
    let issues: Vec<Value> = serde_json::from_slice(&std::fs::read(file)?)?;
    let mut tenfold: Vec<_> = issues.iter().cycle().take(10 * issues.len()).cloned().collect();
    for (number, issue) in (1..).zip(&mut tenfold) {
        issue["number"] = Value::from(number);
    }
    let large_file = tempfile::NamedTempFile::new()?;
    std::fs::write(&large_file, serde_json::to_vec(&tenfold)?)?;

    let arguments = |file| ["audit", "acme/tracker", "--format", "json", "--issues", file];
    let large_path = large_file.path().to_string_lossy();
    let gzip = median(5, || succeed(Command::new("gzip").args(["-9", "-c", file])));
    let small = median(5, || succeed(tftriage().args(arguments(file))));
    let large = median(3, || succeed(tftriage().args(arguments(&large_path))));
    let memory = peak_megabytes(&arguments(file))?;
    println!("{} issues: {small:.2} s, {:.1} times gzip -9, at most {memory} MB", issues.len(), small / gzip);
    println!("ten times as many: {:.1} times as long", large / small);
    Ok(())
}

fn measure_look_ups() {
    let servers = [10_000, 100_000].map(filled);
    let mut random = StdRng::seed_from_u64(1);
    let mut times = [Vec::new(), Vec::new()];
    // The two take turns, so that a slow moment of the machine is slow for both.
    for _ in 0..LOOK_UPS {
        let text: Vec<_> = (0..60).map(|_| word(&mut random)).collect();
        for (server, times) in servers.iter().zip(&mut times) {
            let path = format!("/api/v1/reports/{}/similar", string(&server.paste(&text.join(" "))["id"]));
            let started = Instant::now();
            server.get(&path).expect(200);
            times.push(started.elapsed().as_secs_f64() * 1000.0);
        }
    }
    let [small, large] = times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[LOOK_UPS / 2]
    });
    println!(
        "a look-up among 10,000: {small:.1} ms; among 100,000: {large:.1} ms, {:.2} times as long",
        large / small
    );
}

/// Draws a word as `fill.sql` does.
fn word(random: &mut StdRng) -> String {
    let rank = 30_000_f64.powf(random.r#gen()) as u32;
    let letters = rank
        .to_string()
        .into_bytes()
        .into_iter()
        .map(|digit| char::from(b"bcfhjklmnp"[usize::from(digit - b'0')]));
    format!("zq{}", letters.collect::<String>())
}

fn filled(issues: u32) -> Server {
    let server = Server::start();
    let script = include_str!("fill.sql").replace(":issues", &issues.to_string());
    script.split(";\n").for_each(|statement| drop(server.sql(statement)));
    // The measure would be empty if the script's terms were not the service's.
    let twin = server.paste("zxb zxc zxf zxh");
    let similar = server.get(&format!("/api/v1/reports/{}/similar", string(&twin["id"]))).json();
    assert!(similar["items"][0].is_object(), "the script's issues are not found");
    server
}
