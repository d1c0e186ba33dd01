//! Parts that no report reaches in all their cases.

#[path = "../../src/normalize/runs.rs"]
mod runs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use regex::Regex;
use tftriage_engine::model::stack::StackFrame;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn long_runs_agree_with_a_regular_expression(text in "(a{0,20} {1,2}|a{50,140} ){0,20}a{0,40}", length in 1..=32_usize) {
        let pattern = Regex::new(&format!("a{{{length},}}")).unwrap();
        let expected: Vec<_> = pattern.find_iter(&text).map(|run| run.range()).collect();
        prop_assert_eq!(runs::long_runs(text.as_bytes(), length, |byte| byte == b'a').collect::<Vec<_>>(), expected);
    }
}

#[test]
fn every_listed_format_of_a_secret_compiles_and_needs_some_text() {
    let rows = include_str!("../../src/redact/detect/formats.tsv").lines();
    for row in rows.filter(|row| !row.is_empty() && !row.starts_with('#')) {
        let [_, triggers, pattern] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        assert!(!Regex::new(pattern).unwrap().is_match(""), "{row}");
        assert!(triggers.split('|').all(|word| word.len() >= 2), "{row}");
    }
}

#[test]
fn a_frame_keeps_its_package_receiver_and_function() {
    let symbol = "example.com/acme/api.v2/queues.(*Client[...]).Get.func1";
    let frame = StackFrame::from_symbol(symbol);
    assert_eq!(frame.package, "example.com/acme/api.v2/queues");
    assert_eq!((frame.receiver.as_deref(), frame.function.as_str()), (Some("*Client[...]"), "Get.func1"));
    assert_eq!(frame.symbol(), symbol);

    let stack = format!(
        "panic: boom\n\ngoroutine 1 [running]:\n{symbol}(0x0)\n\t/go/api.v2@v2.1.0/queues/client.go:212 +0x1c\n"
    );
    assert_eq!(crate::support::finding(stack)["stack"]["frames"][0]["location"], "client.go:212");
}
