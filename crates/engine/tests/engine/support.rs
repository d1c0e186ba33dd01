//! What the engine's tests share. The fakes and the fixtures are those of the service's tests.

#[expect(dead_code, reason = "the service's tests use the rest")]
#[path = "../../../../tests/it/support/fakes.rs"]
pub mod fakes;
#[path = "../../../../tests/it/support/fixtures.rs"]
pub mod fixtures;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;

use serde_json::Value;
use tftriage_engine::redact::CustomRules;
use tftriage_engine::{Analysis, text};

#[track_caller]
pub fn analysis(report: impl AsRef<str>) -> Analysis {
    text::analyze(report.as_ref(), &CustomRules::default()).unwrap()
}

/// Returns the analysis as the API would serve it.
#[track_caller]
pub fn analyze(report: impl AsRef<str>) -> Value {
    serde_json::to_value(analysis(report)).unwrap()
}

#[track_caller]
pub fn redact(report: impl AsRef<str>) -> String {
    text::redact(report.as_ref(), &CustomRules::default()).unwrap()
}

/// Returns the only finding of a text.
#[track_caller]
pub fn finding(report: impl AsRef<str>) -> Value {
    let analysis = analyze(report);
    assert_eq!(items(&analysis["findings"]).len(), 1, "{analysis:#}");
    analysis["findings"][0].clone()
}

#[track_caller]
pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("not a list: {list:#}"))
}

#[track_caller]
pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value:#}"))
}

/// Returns the texts in a folder of fixtures, by file name.
pub fn fixture_files(folder: &str) -> BTreeMap<String, String> {
    let paths = fs::read_dir(fixtures::path(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths
        .map(|path| (path.file_name().unwrap().display().to_string(), fs::read_to_string(&path).unwrap()))
        .collect()
}

pub fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// Returns an error as Terraform prints one that a provider raised for `acme_queue.jobs`.
pub fn provider_error(headline: &str, detail: &str) -> String {
    format!(
        "╷\n│ Error: {headline}\n│ \n│   with acme_queue.jobs,\n│   on main.tf line 4, in resource \"acme_queue\" \"jobs\":\n\
         │    4: resource \"acme_queue\" \"jobs\" {{\n│ \n│ {detail}\n╵\n"
    )
}

/// Returns the error about a result of `acme_queue.jobs` that has this problem.
pub fn inconsistent_result(problem: &str) -> String {
    format!(
        "Error: Provider produced inconsistent result after apply\n\nWhen applying changes to acme_queue.jobs, provider \
         \"registry.terraform.io/acme/acme\" produced an unexpected new value: {problem}.\n\n"
    )
}

/// Returns a crash of the provider `acme` in these functions, the innermost first.
pub fn crash(functions: &[&str]) -> String {
    let frames: String = functions.iter().map(|name| format!("{name}(0x0)\n\tqueue.go:12 +0x1c\n")).collect();
    format!(
        "Stack trace from the terraform-provider-acme_v1.2.0 plugin:\n\n\
         panic: runtime error: invalid memory address or nil pointer dereference\n\ngoroutine 7 [running]:\n{frames}"
    )
}
