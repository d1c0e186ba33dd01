use crate::support::{CHECK, MODEL, Provider, crash, line_of, null_became_empty};

/// A provider whose release 2.23.2 has the bug, and then a change that has nothing to do with it.
fn with_the_bug() -> Provider {
    let provider = Provider::quarry();
    provider.release("v2.23.2");
    provider.replace(
        "internal/provider/team_resource.go",
        "Cannot delete the team",
        "Cannot remove the team",
    );
    provider.commit("Reword an error");
    provider.release("v2.23.3");
    provider
}

#[test]
fn the_fix_comes_with_the_first_release_that_holds_it() {
    let provider = with_the_bug().with_files_of("examples/quarry-fix");
    let commit = provider.commit("Fix an inconsistent result for the description of a team");
    let unreleased = provider.inspect(&null_became_empty());
    assert!(unreleased.upgrade_advice().unwrap().contains("not released yet"));

    for tag in ["v2.24.0-rc1", "v2.24.0", "v2.25.0"] {
        provider.release(tag);
    }
    let inspection = provider.inspect(&null_became_empty());
    let fix = inspection.sure_fix().unwrap();
    assert_eq!((fix.commit.as_ref(), fix.version.as_deref()), (Some(&commit), Some("2.24.0")));

    // Someone who has the fix already is not told to upgrade.
    assert_eq!(provider.inspect(&null_became_empty().replace("2.23.2", "2.24.0")).fixes, []);
    assert_eq!(provider.inspect(&null_became_empty().replace("v2.23.2", "")).upgrade_advice(), None);
}

#[test]
fn a_change_nearby_is_no_sure_fix() {
    let provider = with_the_bug();
    provider.replace(MODEL, "StringValue(team.Name)", "StringValue(strings.TrimSpace(team.Name))");
    provider.commit("Fix the name of a team");
    provider.release("v2.24.0");
    assert_eq!(provider.inspect(&null_became_empty()).upgrade_advice(), None);
}

#[test]
fn a_regression_lists_the_commits_between_its_two_versions() {
    let provider = Provider::halyard();
    let guard = "\tif len(list) == 0 {\n\t\treturn \"\"\n\t}\n";
    provider.replace(CHECK, "\treturn list[0]", &format!("{guard}\treturn list[0]"));
    provider.release("v0.9.0");
    provider.replace(CHECK, guard, "");
    let culprit = provider.commit("Tidy up");
    provider.replace("halyard/key_resource.go", "Sensitive: true", "Sensitive: false");
    provider.commit("Show keys");
    provider.release("v1.0.0");

    let line = line_of(&provider.read(CHECK), "list[0]");
    let inspection = provider.inspect(&format!("It worked in 0.9.0 and broke in 1.0.0.\n\n{}", crash(line)));
    let commits: Vec<_> = inspection.suspect_commits.iter().flat_map(|change| &change.commit).collect();
    assert_eq!(commits, [&culprit]);

    // A later commit is not blamed, even if the broken version has no tag.
    provider.replace(CHECK, "\treturn list[0]", &format!("{guard}\treturn list[0]"));
    provider.commit("Fix a panic on an empty list");
    provider.release("v1.1.0");
    let report =
        format!("It worked in 0.9.0 and broke in 1.0.0.\n\n{}", crash(line)).replace("1.0.0", "1.0.7");
    let inspection = provider.inspect(&report);
    let commits: Vec<_> = inspection.suspect_commits.iter().flat_map(|change| &change.commit).collect();
    assert_eq!(commits, [&culprit]);
}

#[test]
fn without_a_history_the_changelog_serves() {
    let provider = Provider::quarry();
    provider.write(
        "CHANGELOG.md",
        "## Release v2.24.0\n\nBUG FIXES:\n\n* resource/team: Keep an unset `description` null\n\n\
         ## Release v2.20.0\n\nBUG FIXES:\n\n* resource/team: Send the `description`\n",
    );
    let fixes = provider.inspect(&null_became_empty()).fixes;
    let found: Vec<_> = fixes.iter().map(|fix| (fix.commit.as_deref(), fix.version.as_deref())).collect();
    assert_eq!(found, [(None, Some("2.24.0"))]);
}
