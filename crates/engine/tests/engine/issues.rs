//! Reading issues with and without an error, and ranking those that are similar.

use proptest::prelude::*;
use proptest::sample::select;
use tftriage_engine::issues::similar::{Index, Place, Similar};
use tftriage_engine::issues::{IssueText, ProviderTypes, Reading, Terms};
use tftriage_engine::{Excerpt, IssueType};

use crate::properties::config;
use crate::support::analysis;

fn read(title: &str, body: &str) -> (Reading, Terms) {
    let types = ["acme_team", "acme_team_member", "acme_door"].map(str::to_owned);
    let (analysis, body) = (analysis(format!("{title}\n\n{body}")), Excerpt::of(body));
    IssueText { title, body: &body, analysis: &analysis, labelled_type: None }
        .read(&ProviderTypes::new(Some("acme"), &types))
}

/// Returns the issues that resemble the last one.
fn similar_to_last(issues: &[(&str, &str)]) -> Vec<Similar> {
    let mut index = Index::default();
    let found = (1..).zip(issues).map(|(number, (title, body))| {
        index.find_and_add(Place { number, opened_at: 0 }, read(title, body).1)
    });
    found.fold(Vec::new(), |_, similar| similar)
}

#[test]
fn an_issue_that_worked_in_an_earlier_version_is_a_bug() {
    let (reading, _) = read("acme_team loses its members since 2.3.0", "This worked in 2.2.0.");
    assert_eq!(reading.issue_type, Some(IssueType::Bug));
    assert_eq!(reading.regression.and_then(|versions| versions.first_bad).as_deref(), Some("2.3.0"));
    assert_eq!(
        read("acme_team", "Hello.").0,
        Reading { resource_type: Some("acme_team".to_owned()), ..Reading::default() }
    );
}

#[test]
fn of_several_affected_resources_the_title_chooses() {
    let report = "Error when creating an aws_subnet\n\n### Affected Resource(s)\n\n- aws_vpc\n- aws_subnet\n";
    assert_eq!(analysis(report).subject.resource_type.as_deref(), Some("aws_subnet"));
}

#[test]
fn sharing_only_a_resource_makes_no_likeness() {
    let similar = similar_to_last(&[
        ("Import of acme_team takes the wrong id", "The numeric id is needed."),
        ("Support nested acme_team", "A parent would be useful."),
        ("Nested acme_team", "Parent, please."),
    ]);
    assert_eq!(similar.iter().map(|other| other.number).collect::<Vec<_>>(), [2, 1]);
    assert!(similar[0].likeness > 0.5 && similar[1].likeness == 0.0, "{similar:?}");
}

const PIECES: [&str; 16] = [
    "### Affected Resource(s)\n",
    "acme_team",
    "acme_door ",
    "<!-- ",
    " -->",
    "```\n",
    "worked in 1.2.",
    "3 ",
    "since v",
    "é",
    "İ",
    "\n",
    "Error: ",
    "resource \"acme_team\" \"a\" {\n",
    "Please add ",
    "_",
];

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(select(&PIECES[..]), 0..25).prop_map(|pieces| format!("x {}", pieces.concat()))
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn any_issues_give_ordered_scores_and_each_is_most_like_its_copy(first in text(), second in text()) {
        let issues = [("One", first.as_str()), ("Gates jam", second.as_str()), ("Gates jam", second.as_str())];
        let similar = similar_to_last(&issues);
        prop_assert!(similar.is_sorted_by(|one, other| one.score >= other.score));
        prop_assert!(similar.iter().all(|other| (0.0..=1.0).contains(&other.score) && !other.reason.is_empty()));
        prop_assert!(similar.iter().any(|other| other.number == 2 && other.likeness == 1.0));
    }
}
