//! The forms in which a run's output is saved give the clean text's result, or a message that says why not.

use serde_json::{Value, json};

use crate::support::fakes::{Fakes, changed, filler, inconsistent_result};
use crate::support::packing::{self, gzip};
use crate::support::{ADMIN, Server, analyze, finding, fixtures, items, redact, run, string, text, tftriage};

const FIRST_EVENT: usize = 1_700_000_000_000;

/// An error and a secret that only its name gives away.
fn run_with(password: &str) -> String {
    let error = inconsistent_result("acme_team.ops", &changed("motto", "Ship, \"fast\"", "ship, \"fast\""));
    format!("Terraform v1.9.0\n\npassword = \"{password}\"\n\n{error}")
}

/// The findings without their evidence, whose lines depend on the layout.
fn diagnosis(file: impl AsRef<[u8]>) -> Vec<Value> {
    let mut findings = items(&analyze(file)["findings"]).to_vec();
    findings.iter_mut().for_each(|finding| finding["evidence"] = Value::Null);
    findings
}

#[track_caller]
fn assert_reads_as_clean(save: impl Fn(&str) -> String) {
    let password = Fakes::new(1).password();
    let (clean, saved) = (run_with(&password), save(&run_with(&password)));
    assert_eq!(finding(&clean)["cause"], "value_normalized");
    assert_eq!(diagnosis(&saved), diagnosis(&clean), "{saved:.2000}");
    let redacted = redact(&saved);
    assert!(!redacted.contains(&password), "{redacted:.2000}");
    assert_eq!(redacted.lines().count(), saved.lines().count());
    assert_eq!(redact(&redacted), redacted);
}

fn events<T>(log: &str, event: impl Fn(usize, &str) -> T) -> Vec<T> {
    log.lines().enumerate().map(|(index, line)| event(index, line)).collect()
}

fn insights_time(index: usize) -> String {
    format!("2023-11-14 22:13:20.{index:03}")
}

fn quoted(field: &str) -> String {
    format!("\"{}\"", field.replace('"', "\"\""))
}

fn viewer_csv(log: &str) -> String {
    let rows = events(log, |index, line| format!("{},{}\n", FIRST_EVENT + index, quoted(line)));
    format!("timestamp,message\n{}", rows.concat())
}

#[test]
fn cloudwatch_exports_as_csv() {
    assert_reads_as_clean(viewer_csv);
    assert_reads_as_clean(|log| viewer_csv(log).replace('\n', "\r\n"));
    // CodeBuild's messages keep their line feed.
    assert_reads_as_clean(|log| viewer_csv(log).replace("\"\n", "\n\"\n"));
    // Logs Insights lists the newest event first.
    assert_reads_as_clean(|log| {
        let mut rows =
            events(log, |index, line| format!("{},{},build/1\n", insights_time(index), quoted(line)));
        rows.reverse();
        format!("@timestamp,@message,@logStream\n{}", rows.concat())
    });
}

#[test]
fn a_cloudwatch_export_whose_error_is_far_from_its_header() {
    assert_reads_as_clean(|log| viewer_csv(&(filler(3 << 20) + log)));
}

#[test]
fn cloudwatch_exports_as_json() {
    let get_log_events = |log: &str| {
        let event = |index, line: &str| json!({ "timestamp": FIRST_EVENT + index, "message": format!("{line}\n"), "ingestionTime": FIRST_EVENT });
        json!({ "events": events(log, event), "nextForwardToken": "f/1" })
    };
    let insights = |log: &str| {
        json!(events(log, |index, line| json!({ "@timestamp": insights_time(index), "@message": line })))
    };
    let get_query_results = |log: &str| {
        let row = |index, line: &str| json!([{ "field": "@timestamp", "value": insights_time(index) }, { "field": "@message", "value": line }]);
        json!({ "results": events(log, row), "status": "Complete" })
    };
    for export in [get_log_events, insights, get_query_results] {
        assert_reads_as_clean(|log| format!("{}\n", export(log)));
        assert_reads_as_clean(|log| format!("{:#}\n", export(log)));
    }
}

#[test]
fn json_output_that_jq_has_spread_over_lines() {
    let records = |log: &str| {
        let (output, error) = log.split_once("Error: ").unwrap();
        let (summary, detail) = error.split_once("\n\n").unwrap();
        let diagnostic = json!({ "severity": "error", "summary": summary, "detail": detail.trim_end() });
        [
            json!({ "@level": "info", "@message": output, "@module": "terraform.ui", "type": "log" }),
            json!({ "@level": "error", "@message": format!("Error: {summary}"), "diagnostic": diagnostic, "type": "diagnostic" }),
        ]
    };
    assert_reads_as_clean(|log| records(log).map(|record| format!("{record:#}\n")).concat());
    assert_reads_as_clean(|log| format!("{:#}\n", json!(records(log))));
}

/// What a word processor makes of straight quotes.
fn curled(text: &str) -> String {
    let previous = std::iter::once(' ').chain(text.chars());
    let curl = |(character, previous): (char, char)| {
        let opens = previous.is_whitespace() || "([{".contains(previous);
        match (character, opens) {
            ('"', true) => '“',
            ('"', false) => '”',
            ('\'', true) => '‘',
            ('\'', false) => '’',
            _ => character,
        }
    };
    text.chars().zip(previous).map(curl).collect()
}

#[test]
fn curly_quotes() {
    assert_reads_as_clean(curled);
    for fixture in fixtures::reports() {
        assert_eq!(diagnosis(curled(&fixture.text)), diagnosis(&fixture.text), "{}", fixture.name);
    }
}

#[test]
fn a_curly_quote_inside_a_value_is_part_of_it() {
    let difference = &finding(inconsistent_result("acme_team.ops", &changed("motto", "it’s “on”", "its on")))
        ["differences"][0];
    assert!(string(&difference["planned"]).contains("it’s “on”"), "{difference}");
}

#[test]
fn every_compression_with_several_streams_and_padding() {
    let clean = fixtures::report("faulty-03");
    let (start, end) = clean.as_bytes().split_at(clean.len() / 2);
    let compressions: [fn(Vec<u8>) -> Vec<u8>; 4] = [gzip, packing::zstd, packing::xz, packing::bzip2];
    for compress in compressions {
        let whole = compress(clean.clone().into());
        for file in [
            whole.clone(),
            [compress(start.into()), compress(end.into())].concat(),
            [&whole[..], &[0; 10_000]].concat(),
            [&whole[..], b"\r\n"].concat(),
            compress(packing::tar(&[("apply.log", &clean)])),
        ] {
            assert_eq!(analyze(file), analyze(&clean));
        }
        // Text after the last stream would be lost without a word.
        for damaged in [[&whole[..], b"Error: and more"].concat(), whole[..whole.len() - 3].to_vec()] {
            assert!(tftriage::analyze(&damaged).unwrap_err().to_string().contains("damaged"));
        }
    }
}

#[test]
fn armor_behind_timestamps_or_joined_into_one_line() {
    let (server, clean) = (Server::start(), fixtures::report("faulty-03"));
    let armored = packing::age_armored(&server.recipient(), &clean);
    let behind = |prefix: fn(usize) -> String| {
        events(&armored, |index, line| format!("{}{line}\n", prefix(index))).concat()
    };
    for damaged in [
        behind(|index| format!("2026-03-02T10:00:{:02}.1234567Z ", index % 60)),
        behind(|index| format!("[10:00:{:02}] Step #3 - \"apply\": ", index % 60)),
        behind(|index| format!("apply\tEncrypt the trace\t2026-03-02T10:00:00.{index}Z ")),
        armored.replace('\n', " "),
        armored.replace('\n', ""),
        armored.replace('\n', "\\n"),
        format!("Here it is: {} Thanks!", armored.replace('\n', " ")),
    ] {
        let report = server.finished(&server.send(damaged.clone()).expect(201).json(), ADMIN);
        let fingerprint = &report["analysis"]["findings"][0]["fingerprint"];
        assert_eq!(*fingerprint, analyze(&clean)["findings"][0]["fingerprint"], "{damaged}");
    }
}

#[test]
fn what_cannot_be_read_is_refused_by_name() {
    let (server, clean) = (Server::start(), run_with("a"));
    let utf16 = packing::utf16(&clean, u16::to_le_bytes);
    let utf16_first = packing::utf16("Terraform v1.9.0\r\n", u16::to_le_bytes);
    for (file, cause) in [
        ([b"7z\xbc\xaf\x27\x1c\0\x04", clean.as_bytes()].concat(), "7z"),
        ([b"Rar!\x1a\x07\x01\0", clean.as_bytes()].concat(), "RAR"),
        (utf16[2..].to_vec(), "unknown encoding"),
        ([&utf16_first, clean.as_bytes()].concat(), "another encoding"),
        ([&utf16_first, clean.as_bytes(), b"\n"].concat(), "another encoding"),
    ] {
        let problem = server.send(file).expect(422).json();
        assert_eq!(problem["code"], "not_text");
        assert!(string(&problem["detail"]).contains(cause), "{problem}");
    }
}

#[test]
fn utf16_in_any_script_is_text() {
    let comment = "# 本番環境のデータベースを作成する前に必ず確認してください ──────────────────────\n";
    let file = packing::utf16(&format!("{comment}{}", run_with("a")), u16::to_le_bytes);
    assert_eq!(diagnosis(file), diagnosis(run_with("a")));
}

#[test]
fn bytes_of_another_encoding_get_a_notice_with_their_line() {
    let error = inconsistent_result("acme_team.ops", &changed("owner", "Müller", "Möller"));
    let latin1: Vec<_> = error.chars().map(|character| u8::try_from(character).unwrap()).collect();
    let output = run(tftriage().args(["analyze", "--format", "json"]), &latin1);
    let notice = text(&output.stderr);
    assert!(notice.contains("Line 3 ") && notice.contains("unknown encoding"), "{notice}");
    let analysis: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(analysis["findings"][0]["cause"], "undetermined");
}
