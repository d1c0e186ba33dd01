use tftriage_source::Inspection;

use crate::support::{
    CHECK, MODEL, Provider, REGION_CHANGES, about_halyard, crash, inspect, line_of, null_became_empty,
};

fn first(inspection: &Inspection) -> (&str, &str, usize) {
    let suspect = &inspection.suspects[0];
    (&suspect.file, &suspect.function, suspect.line)
}

#[test]
fn a_value_that_changed_leads_to_the_line_that_stores_it() {
    let provider = Provider::quarry();
    let inspection = provider.inspect(&null_became_empty());
    let line = line_of(&provider.read(MODEL), "m.Description = ");
    assert_eq!(first(&inspection), (MODEL, "teamModel.fromAPI", line));
    assert!(inspection.advice[0].contains("Optional and not Computed"), "{:?}", inspection.advice);
    assert!(!inspection.advice.concat().contains("DiffSuppressFunc"));
}

#[test]
fn a_crash_leads_to_its_innermost_frame() {
    let provider = Provider::halyard();
    let line = line_of(&provider.read(CHECK), "list[0]");
    assert_eq!(first(&provider.inspect(&crash(line))), (CHECK, "expandAlert", line));
}

#[test]
fn an_error_leads_to_where_its_words_stand() {
    let provider = Provider::halyard();
    let error = "Error: looking up the uptime check 7: 404 Not Found\n\n  with halyard_check.ping,\n  on main.tf line 1, in resource \"halyard_check\" \"ping\":\n";
    let line = line_of(&provider.read(CHECK), "looking up the uptime");
    assert_eq!(first(&provider.inspect(&about_halyard(error))), (CHECK, "readCheck", line));
}

#[test]
fn what_the_schema_has_already_is_not_advised() {
    let provider = Provider::halyard();
    let advice = || provider.inspect(&about_halyard(REGION_CHANGES)).advice[1..].concat();
    assert!(advice().contains("a `DiffSuppressFunc`"), "{}", advice());
    provider.replace(CHECK, "ForceNew: true", "ForceNew: true, DiffSuppressFunc: sameRegion");
    assert!(!advice().contains("a `DiffSuppressFunc`"), "{}", advice());
}

#[test]
fn the_reported_release_is_read_from_a_working_tree_and_from_a_bare_clone() {
    let provider = Provider::quarry();
    let line = line_of(&provider.read(MODEL), "m.Description = ");
    provider.release("v2.23.2");
    let commit = provider.git(&["rev-parse", "HEAD"]);
    provider.replace(MODEL, "type teamModel", "// A\n// B\ntype teamModel");
    provider.commit("Add a comment");
    provider.git(&["remote", "add", "origin", "https://someone:word@git.example.com/labs/quarry.git"]);

    let inspection = provider.inspect(&null_became_empty());
    assert_eq!((inspection.revision.as_deref(), first(&inspection).2), (Some("v2.23.2"), line));
    let permalink = format!("https://git.example.com/labs/quarry/blob/{commit}/{MODEL}#L{line}");
    assert_eq!(inspection.suspects[0].url, Some(permalink));

    let (_folder, bare) = provider.clone_with(&["--bare"]);
    assert_eq!(first(&inspect(&bare, None, &null_became_empty()).unwrap()), first(&inspection));
    assert_eq!(first(&inspect(&bare, Some("HEAD"), &null_became_empty()).unwrap()).2, line + 2);
}
