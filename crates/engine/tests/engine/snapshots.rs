//! The analysis and the redaction of every fixture, and the analyser version that they belong to.

use std::collections::BTreeMap;
use std::fmt::Write;

use sha2::{Digest, Sha256};

use crate::support::{analyze, fixture_files, fixtures, redact};

const VERSIONS: &str = include_str!("snapshots/versions.txt");

/// Returns the redacted lines that differ from the original ones, and then the analysis.
fn describe(text: &str) -> String {
    let mut description = String::new();
    let redacted = redact(text);
    for (index, (after, before)) in redacted.lines().zip(text.lines()).enumerate() {
        if after != before {
            writeln!(description, "{}: {after}", index + 1).unwrap();
        }
    }
    let mut analysis = analyze(text);
    analysis.as_object_mut().unwrap().remove("analyser_version");
    format!("{description}{analysis:#}")
}

fn all_fixtures() -> BTreeMap<String, String> {
    let labelled = fixtures::reports().into_iter().chain(fixtures::traces());
    let mut texts: BTreeMap<_, _> = labelled.map(|fixture| (fixture.name, fixture.text)).collect();
    for (name, text) in fixture_files("plans") {
        texts.insert(format!("plan-{name}"), text);
    }
    for (name, text) in fixture_files("causes") {
        texts.insert(format!("cause-{}", name.trim_end_matches(".txt")), text);
    }
    texts
}

#[test]
fn the_output_is_that_of_the_analyser_version() {
    let mut hasher = Sha256::new();
    for (name, text) in all_fixtures() {
        let description = describe(&text);
        hasher.update(&description);
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, description);
        });
    }
    let digest = hex::encode(&hasher.finalize()[..8]);
    let version = &analyze("Any text")["analyser_version"];

    let rows: Vec<_> = VERSIONS.lines().filter(|line| !line.starts_with('#')).collect();
    assert_eq!(
        rows.last(),
        Some(&format!("{version} {digest}").as_str()),
        "the output has changed, so snapshots/versions.txt must end with the line on the right; \
         if the version is released, raise ANALYSER_VERSION and add a line"
    );
    let (versions, digests): (Vec<_>, Vec<_>) = rows.iter().map(|row| row.split_once(' ').unwrap()).unzip();
    assert!(versions.iter().map(|version| version.parse::<u32>().unwrap()).is_sorted_by(|a, b| a < b));
    assert!(
        digests.windows(2).all(|pair| pair[0] != pair[1]),
        "a new version needs a fixture that shows why"
    );
}
