//! Matching a changelog's entries with a finding.

use tftriage_engine::changelog::{self, ChangelogError, FixQuery};

use crate::support::analysis;
use crate::support::fakes::{null_became_empty, with_version};

const CHANGELOG: &str = "\
    ## 1.5.0\n\nBUG FIXES:\n* `acme_team`: Keep `motto` when it is empty\n\n\
    ## 1.4.0\n\nBUG FIXES:\n* `acme_team`: Fix an inconsistent result for `motto`\n* `acme_queue`: Keep `motto`\n\n\
    ## 1.3.0\n\nBUG FIXES:\n* `acme_team`: Trim `motto`\n* `acme_team`: Trim `name`\n\n\
    ## 1.2.0\n\nFEATURES:\n* `acme_team`: Allow a longer `motto`\n\n\
    ## 1.1.0\n\nBUG FIXES:\n* `acme_team`: Read `motto`\n";

fn matching_versions(report: &str) -> Vec<String> {
    let (entries, analysis) = (changelog::entries("acme", CHANGELOG).unwrap(), analysis(report));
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

fn matches(changelog: &str, report: &str) -> usize {
    let entries = changelog::entries("acme", changelog).unwrap();
    FixQuery::new(&analysis(report).findings[0]).unwrap().matches(&entries).len()
}

#[test]
fn each_real_form_of_heading_and_scope_is_read() {
    let report = null_became_empty("acme_org_team.ops", "motto");
    for heading in ["## Release v1.4.0", "# 1.4.0 (May 2, 2026)", "## [v1.4.0](https://example.com/x)"] {
        for entry in [
            "* resource/acme_org_team: Keep `motto`",
            "* resource/org_team: Keep `motto`",
            "* `r/acme_org_team`, `d/acme_org_team`: Keep `motto`",
            "* [acme_org_team] Keep `motto` by @ann in https://example.com/pull/1",
            "- **team**: keep `motto` (#1)",
            "- #12 - @ann - teams: keep motto",
            "* fix(org_team): keep `motto`",
        ] {
            assert_eq!(
                matches(&format!("{heading}\n\n🐜 Bug fixes:\n\n{entry}\n"), &report),
                1,
                "{heading} {entry}"
            );
        }
    }
    assert_eq!(matches("## 1.4.0\n* resource/team: Keep `motto`\n* acme_team: Keep `motto`", &report), 0);
}

#[test]
fn an_entry_that_quotes_the_error_matches_it() {
    let error =
        "Error: setting members: the member list is locked\n\n  with acme_team.ops,\n  on main.tf line 1:\n";
    let changelog = "## 1.4.0\n* `acme_team`: Retry on `member list is locked`\n* `acme_team`: Retry on `quota is used up`\n\
        * `acme_team`: Fix \"Provider produced inconsistent result after apply\" errors\n";
    assert_eq!(matches(changelog, error), 1);
    assert_eq!(matches(changelog, &null_became_empty("acme_team.ops", "motto")), 1);
}

#[test]
fn the_changelog_of_another_provider_is_refused() {
    let link = "([#1](https://github.com/x/terraform-provider-zeta/issues/1))";
    for entry in ["* resource/zeta_team: Keep `motto`".to_owned(), format!("* **team:** keep `motto` {link}")]
    {
        let changelog = format!("## 1.4.0\n{entry}\n## 1.3.0\n{entry} too\n");
        assert_eq!(changelog::entries("acme", &changelog).err(), Some(ChangelogError::OtherProvider));
        assert!(changelog::entries("zeta", &changelog).is_ok());
    }
}
