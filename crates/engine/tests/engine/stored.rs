//! Stored analyses and verdicts stay readable when their types gain a field.
//!
//! The rows here hold only the fields that every release has written. Never add one to make a test pass:
//! give the new field `#[serde(default)]`, or make it an `Option`.

use serde_json::json;
use tftriage_engine::{Analysis, Cause, PartName, Verdict};

#[test]
fn an_analysis_with_only_the_first_fields_is_readable() {
    let bare = json!({
        "kind": "panic", "summary": "A crash.", "cause": "other_panic", "confidence": "high", "owner": "provider",
        "next_step": "will_recur", "fingerprint": "0a1b",
    });
    let mut nested = bare.clone();
    for (name, value) in [
        ("differences", json!([{ "path": "name", "planned": "1", "actual": "2" }])),
        ("keys", json!({ "offending": [], "benign": [] })),
        ("error", json!({ "message": "refused" })),
        ("stack", json!({ "frames": [{ "function": "main.run" }] })),
        ("evidence", json!([{ "part": 0, "line": 1, "text": "panic" }])),
        ("culprit", json!({ "address": "a_b.c" })),
        ("advice", json!({ "reporter": [], "maintainer": [] })),
        ("fingerprint_parts", json!(["cause: other_panic", "upstream type: a_b", "message: a: b"])),
    ] {
        nested[name] = value;
    }
    let row = json!({
        "analyser_version": 1, "terraform": { "product": "terraform" }, "subject": {}, "findings": [bare, nested],
    });

    let analysis: Analysis = serde_json::from_value(row).unwrap();
    assert_eq!(analysis.findings[0].cause, Cause::OtherPanic);
    let parts = &analysis.findings[1].fingerprint_parts;
    assert_eq!((parts.get(PartName::UpstreamType), parts.detail()), (Some("a_b"), Some("a: b")));
    assert_eq!(json!(parts), nested["fingerprint_parts"]);
}

#[test]
fn a_verdict_with_only_the_first_fields_is_readable() {
    let row = json!({ "findings": [
        { "kind": "panic", "cause": "other_panic", "confidence": "high", "owner": "provider", "next_step": "will_recur" },
    ] });
    let verdict: Verdict = serde_json::from_value(row).unwrap();
    assert_eq!(verdict.findings[0].cause, Cause::OtherPanic);
}
