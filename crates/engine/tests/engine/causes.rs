//! Every registered cause has a fixture that yields it, and all of its texts.

use std::collections::BTreeSet;

use strum::IntoEnumIterator;
use tftriage_engine::{Cause, ErrorKind};

use crate::support::{analysis, fixture_files};

#[track_caller]
fn assert_sentence(cause: Cause, text: &str) {
    let has_blank = text.replace("{ ", "").contains('{');
    assert!(
        text.ends_with('.') && !has_blank,
        "{cause} needs a sentence with only known blanks here: {text:?}"
    );
}

#[test]
fn every_cause_has_a_fixture_that_yields_it() {
    let mut fixtures = fixture_files("causes");
    for cause in Cause::iter() {
        let name = format!("{cause}.txt");
        let text = fixtures.remove(&name).unwrap_or_else(|| panic!("add tests/fixtures/causes/{name}"));
        let findings = analysis(text).findings;
        let found: Vec<_> = findings.iter().map(|finding| finding.cause).collect();
        assert_eq!(found, [cause], "the causes found in tests/fixtures/causes/{name}");
        assert_sentence(cause, &findings[0].summary);
    }
    assert!(fixtures.is_empty(), "no cause is registered for {:?}", fixtures.keys());
}

#[test]
fn every_cause_has_a_title_of_its_own_and_all_its_texts() {
    let mut titles = BTreeSet::new();
    for cause in Cause::iter() {
        let rule = cause.rule();
        assert_eq!(rule.cause, cause, "the `cause` in the file of {cause}");
        assert!(!rule.title.is_empty() && titles.insert(rule.title), "the title of {cause}");
        let advice = rule.general_advice();
        assert!(!advice.reporter.is_empty() && !advice.maintainer.is_empty(), "the advice of {cause}");
        let texts = [rule.explanation.to_owned(), rule.general_how_to_confirm()];
        for text in advice.reporter.iter().chain(&advice.maintainer).chain(&texts) {
            assert_sentence(cause, text);
        }
    }
}

#[test]
fn terraforms_own_errors_are_not_confirmed_by_an_apis_answer() {
    let findings = fixture_files("causes").into_values().flat_map(|text| analysis(text).findings);
    let own: Vec<_> = findings.filter(|finding| finding.kind == ErrorKind::CoreError).collect();
    assert!(own.iter().any(|finding| finding.cause == Cause::DependencyCycle));
    for finding in own {
        let how_to_confirm = finding.cause.rule().general_how_to_confirm();
        assert!(!how_to_confirm.contains("API"), "{}: {how_to_confirm}", finding.cause);
    }
}
