use std::process::Command;

use tftriage_source::Source;

use crate::support::{Provider, REGION_CHANGES, ROOT, about_halyard, crash, null_became_empty, with_report};

fn test_for(provider: &Provider, text: &str) -> String {
    with_report(text, |report| Source::open(provider.path(), None)?.reproduce(report)).unwrap()
}

#[track_caller]
fn assert_holds(test: &str, pieces: &[&str]) {
    let flat = test.split_whitespace().collect::<Vec<_>>().join(" ");
    for piece in pieces {
        assert!(flat.contains(piece), "{piece} is not in:\n{test}");
    }
}

#[test]
fn the_test_is_in_the_style_of_the_providers_own() {
    let framework = test_for(&Provider::quarry(), &null_became_empty());
    assert_holds(
        &framework,
        &["package provider", "ProtoV6ProviderFactories: factories", "preCheck(t)", "name = \"this-27\""],
    );
    assert_holds(&framework, &["terraform-plugin-testing/helper/resource"]);

    let sdk = test_for(&Provider::halyard(), &about_halyard(REGION_CHANGES));
    assert_holds(
        &sdk,
        &[
            "package halyard_test",
            "ProviderFactories: acctest.Factories",
            "internal/acctest\"",
            "PlanOnly: true",
        ],
    );
}

#[test]
fn a_missing_configuration_is_a_marked_gap() {
    assert_holds(&test_for(&Provider::halyard(), &crash(64)), &["TODO", "resource \"halyard_check\""]);
}

#[test]
fn a_failed_read_needs_a_deletion_and_no_step_that_older_harnesses_lack() {
    let error = "halyard_check.web: Refreshing state... [id=7]\n\nError: reading check: 404 Not Found\n\n  with halyard_check.web,\n";
    let test = test_for(&Provider::halyard(), &about_halyard(error));
    assert_holds(&test, &["TODO: Give the second step a `PreConfig`", "PlanOnly: true"]);
}

#[test]
fn secrets_stay_out_of_the_test() {
    let secret = ["tr0ub4dor", "horse", "Q9"].join("-");
    let report = null_became_empty().replacen("  name =", &format!("  password = \"{secret}\"\n  name ="), 1);
    let test = test_for(&Provider::quarry(), &report);
    assert!(test.contains("password") && !test.contains(&secret), "{test}");
}

#[test]
#[ignore = "needs gofmt, from .ci/peers"]
fn every_test_passes_gofmt() {
    let (quarry, halyard) = (Provider::quarry(), Provider::halyard());
    let untested = Provider::quarry();
    untested.write("internal/provider/team_resource_test.go", "");
    let awkward = null_became_empty().replacen("this-27", "a ` b %s \\\" ${var.c} \u{feff} é", 1);
    let tests = [
        test_for(&quarry, &null_became_empty()),
        test_for(&quarry, &awkward),
        test_for(&untested, &null_became_empty()),
        test_for(&halyard, &about_halyard(REGION_CHANGES)),
        test_for(&halyard, &crash(64)),
    ];
    let folder = Provider::empty();
    for (number, test) in tests.iter().enumerate() {
        folder.write(&format!("{number}_test.go"), test);
    }
    let output = Command::new(format!("{ROOT}/target/peers/go/bin/gofmt"))
        .arg("-d")
        .arg(folder.path())
        .output()
        .unwrap();
    assert_eq!(String::from_utf8([output.stdout, output.stderr].concat()).unwrap(), "");
}
