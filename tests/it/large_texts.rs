//! Memory does not grow with the number of lines, and a plan of any size keeps its findings.

use std::process::Output;

use serde_json::{Value, json};

use crate::support::fakes::null_became_empty;
use crate::support::packing::zstd;
use crate::support::{finding, run, string, text, without_settings};

const MIB: usize = 1 << 20;

/// Runs `analyze` in a process that dies past 512 MiB of memory.
fn analyze_capped(file: &[u8]) -> Output {
    let mut command = without_settings("sh");
    // Each thread's stack and heap count against the cap.
    command.env("RAYON_NUM_THREADS", "2");
    let script = "ulimit -d 524288; exec \"$0\" analyze --format json";
    run(command.args(["-c", script, env!("CARGO_BIN_EXE_tftriage")]), file)
}

#[test]
fn a_flood_of_short_lines_takes_little_memory_and_keeps_line_numbers() {
    let error = null_became_empty("acme_team.ops", "note");
    let line_alone = finding(&error)["evidence"][0]["line"].as_u64().unwrap();
    for (line, millions) in [("\n", 32), ("\r\n", 8), ("a\n", 2)] {
        // Frames may follow one another, so one is packed and repeated.
        let output = analyze_capped(&[zstd(line.repeat(1_000_000)).repeat(millions), zstd(&error)].concat());
        assert!(output.status.success(), "{line:?}: {}", text(&output.stderr));
        let analysis: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(analysis["findings"][0]["evidence"][0]["line"], millions as u64 * 1_000_000 + line_alone);
    }
}

#[test]
fn three_gibibytes_of_line_feeds_get_the_limits_refusal() {
    let flood = zstd("\n".repeat(MIB)).repeat(3 << 10);
    for file in [flood.clone(), [zstd("Hello\n"), flood].concat()] {
        let output = analyze_capped(&file);
        assert!(text(&output.stderr).contains("larger than 2 GiB"), "{output:?}");
    }
}

/// What `show -json` prints for many resources, of which only the last changes.
fn plan(resources: usize, description: &str) -> Value {
    let change = |number| {
        let (action, name) = if number == resources { ("update", "ops") } else { ("no-op", "Ops") };
        let [before, after] = [name, "Ops"].map(|name| json!({ "name": name, "description": description }));
        json!({
            "address": format!("acme_team.n{number}"), "mode": "managed", "type": "acme_team", "name": format!("n{number}"),
            "change": { "actions": [action], "before": before, "after": after, "after_unknown": {} },
        })
    };
    let changes: Vec<_> = (1..=resources).map(change).collect();
    json!({ "format_version": "1.2", "resource_changes": changes })
}

#[test]
fn a_plan_of_very_many_lines_keeps_its_finding() {
    let found = finding(format!("{:#}\n", plan(15_000, "a")));
    assert_eq!(
        [&found["address"], &found["cause"]],
        [&json!("acme_team.n15000"), &finding(plan(1, "a").to_string())["cause"]]
    );
}

#[test]
fn a_plan_on_one_line_that_is_too_long_keeps_its_finding_and_says_so() {
    let output = analyze_capped(plan(1000, &"some words ".repeat(1000)).to_string().as_bytes());
    let analysis: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(string(&analysis["findings"][0]["address"]), "acme_team.n1000");
    assert!(text(&output.stderr).contains("Line 1 is a plan longer than 16 MiB"));
}
