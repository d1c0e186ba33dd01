//! Matching a changelog's entries with a finding.

use tftriage_engine::changelog::{self, FixQuery};

use crate::support::analysis;
use crate::support::fakes::{null_became_empty, with_version};

const CHANGELOG: &str = "\
    ## 1.5.0\n\nBUG FIXES:\n* `acme_team`: Keep `motto` when it is empty\n\n\
    ## 1.4.0\n\nBUG FIXES:\n* `acme_team`: Fix an inconsistent result for `motto`\n* `acme_queue`: Keep `motto`\n\n\
    ## 1.3.0\n\nBUG FIXES:\n* `acme_team`: Trim `motto`\n* `acme_team`: Trim `name`\n\n\
    ## 1.2.0\n\nFEATURES:\n* `acme_team`: Allow a longer `motto`\n\n\
    ## 1.1.0\n\nBUG FIXES:\n* `acme_team`: Read `motto`\n";

fn matching_versions(report: &str) -> Vec<String> {
    let (entries, analysis) = (changelog::entries("acme", CHANGELOG), analysis(report));
    let matches = FixQuery::new(&analysis.findings[0]).unwrap().matches(&entries);
    matches.iter().map(|entry| entry.version.as_str().to_owned()).collect()
}

#[test]
fn the_symptom_comes_first_then_the_nearest_later_fix_and_features_last() {
    let report = with_version(&null_became_empty("acme_team.ops", "motto"), "1.1.0");
    assert_eq!(matching_versions(&report), ["1.4.0", "1.3.0", "1.5.0", "1.2.0"]);
}

#[test]
fn without_a_reported_version_the_newest_fix_is_the_nearest() {
    let report = null_became_empty("acme_team.ops", "motto");
    assert_eq!(matching_versions(&report), ["1.4.0", "1.5.0", "1.3.0", "1.1.0", "1.2.0"]);
}
