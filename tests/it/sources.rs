//! Providers' source on the command line and in the service.

use reqwest::Method;
use reqwest::blocking::multipart::{Form, Part};
use serde_json::{Value, json};

use crate::support::github::{GitHub, REPOSITORY};
use crate::support::provider::{Quarry, connect, fetched, report};
use crate::support::{ADMIN, Server, eventually, output, packing, run, string, text, tftriage};

/// A report's analysis for the holder of a token, once no job is about to add to it.
fn analysis(server: &Server, report: &Value, token: &str) -> Value {
    eventually("the inspection", || {
        Some(server.finished(report, token)["analysis"].clone())
            .filter(|analysis| analysis["source_pending"] != true)
    })
}

#[test]
fn an_audit_of_a_file_reads_prose_too_and_opens_with_what_has_shipped() {
    let quarry = Quarry::with_the_bug();
    quarry.release_the_fix();
    let issues = json!([
        { "number": 1, "title": "Creating a team fails", "body": report(), "state": "OPEN" },
        { "number": 2, "title": "Feature request: support avatars in quarry_team", "body": "Please add an avatar." },
        { "number": 3, "title": "Add support for a team's avatar", "body": "It would be nice to set avatars." },
    ]);
    let audit = |format: &str| {
        let mut command = tftriage();
        command.args(["audit", "acme/terraform-provider-quarry", "--issues", "-", "--format", format]);
        text(&output(command.arg("--source").arg(quarry.path()), issues.to_string().as_bytes()))
    };
    let markdown = audit("markdown");
    let first = markdown.split("\n## ").nth(1).unwrap();
    assert!(first.starts_with("Close today") && first.contains("Shipped in quarry 2.24.0"), "{markdown}");
    assert!(first.contains("Suspect: ") && first.contains("team_model.go:18"), "{markdown}");

    let wish: Value = serde_json::from_str(audit("json").lines().last().unwrap()).unwrap();
    assert_eq!((&wish["type"], &wish["similar"][0]["number"]), (&json!("feature"), &json!(2)), "{wish}");
    assert_eq!(wish["suspects"], json!([]));
}

#[test]
fn the_command_line_ends_at_a_line_and_keeps_the_diagnosis_without_a_usable_source() {
    let quarry = Quarry::with_the_bug();
    quarry.release_the_fix();
    let analyze = |more: &[&str], path: &str| {
        let mut command = tftriage();
        command
            .env("PATH", path)
            .args(["analyze", "--format", "json", "--source"])
            .arg(quarry.path())
            .args(more);
        let output = run(&mut command, report().as_bytes());
        assert!(output.status.success());
        (serde_json::from_slice::<Value>(&output.stdout).unwrap(), text(&output.stderr))
    };
    let path = std::env::var("PATH").unwrap();
    let (found, _) = analyze(&[], &path);
    assert_eq!(
        (&found["source"]["ref"], &found["source"]["fixes"][0]["version"]),
        (&json!("v2.23.2"), &json!("2.24.0"))
    );
    assert!(string(&found["findings"][0]["advice"]["reporter"][0]).contains("to 2.24.0 or later"));

    let (unknown, message) = analyze(&["--ref", "v9"], &path);
    assert!(unknown["source"].is_null() && message.contains("no tag, branch or commit named `v9`"));
    assert_eq!(unknown["findings"][0]["cause"], "null_vs_empty");

    let (without_git, _) = analyze(&[], "/nonexistent");
    assert_eq!(without_git["source"]["suspects"][0]["function"], "teamModel.fromAPI");
    assert!(without_git["source"]["notices"].to_string().contains("`git` is not installed"));

    let test = output(tftriage().args(["reproduce", "--source"]).arg(quarry.path()), report().as_bytes());
    assert!(text(&test).contains("func TestAcc"));
}

#[test]
fn a_connected_repository_leads_to_the_line_and_after_a_release_to_the_fix() {
    let (quarry, github) = (Quarry::with_the_bug(), GitHub::start());
    quarry.host_on(&github);
    let server = github.server();
    let pasted = server.paste(&report());
    assert!(analysis(&server, &pasted, "").get("source").is_none());

    assert_eq!(connect(&server, "quarry", REPOSITORY, true)["newest_version"], "2.23.2");
    let source = &analysis(&server, &pasted, "")["source"];
    assert!(
        string(&source["suspects"][0]["url"])
            .starts_with(&format!("{}/{REPOSITORY}/blob/", github.data().url))
    );
    assert!(string(&source["test"]).contains("func TestAcc") && source["fixes"] == json!([]));
    let group = format!("/groups/{}", pasted["group_ids"][0]);
    for page in [server.get(string(&pasted["url"])), server.get_as(ADMIN, &group)] {
        assert!(page.select(".suspects li")[0].contains("team_model.go:18"));
    }
    let brief = &server.get_as(ADMIN, &group).select("#brief")[0];
    assert!(
        ["| `description` |", "team_model.go:18", "```go\n"].iter().all(|piece| brief.contains(piece)),
        "{brief}"
    );

    let before = github.open(&report());
    github.notify(&server, before);
    assert!(github.bots_comments(before)[0].contains("team_model.go:18"));

    quarry.release_the_fix();
    connect(&server, "quarry", REPOSITORY, true);
    assert_eq!(analysis(&server, &pasted, "")["source"]["fixes"][0]["version"], "2.24.0");
    assert!(server.get(string(&pasted["url"])).select(".fixed")[0].contains("to 2.24.0 or later"));
    let after = github.open(&report());
    github.notify(&server, after);
    assert!(github.bots_comments(after)[0].contains("to 2.24.0 or later"));

    // A maintainer's word outweighs the search.
    let decision = json!({ "status": "fixed", "fixed_in": "2.25.0" });
    server.call(Method::PATCH, &format!("/api/v1{group}"), decision).expect(200);
    assert!(!server.get(string(&pasted["url"])).body.contains("2.24.0"));

    server.call(Method::DELETE, "/api/v1/sources/quarry", json!({})).expect(204);
    assert!(analysis(&server, &pasted, ADMIN).get("source").is_none());
    assert!(server.sql("SELECT provider FROM inspections").is_empty());
}

#[test]
fn private_code_is_shown_only_to_maintainers_and_in_its_own_repository() {
    let (quarry, github) = (Quarry::with_the_bug(), GitHub::start());
    quarry.host_on(&github);
    let server = github.server();
    let pasted = server.paste(&report());
    let is_shown_to_strangers = || {
        let seen = analysis(&server, &pasted, "").to_string();
        [seen, server.get(string(&pasted["url"])).body, server.get(string(&pasted["receipt_url"])).body]
            .concat()
            .contains("fromAPI")
    };
    connect(&server, "quarry", REPOSITORY, false);
    assert!(analysis(&server, &pasted, ADMIN)["source"].is_object() && !is_shown_to_strangers());
    connect(&server, "quarry", REPOSITORY, true);
    assert!(is_shown_to_strangers());

    // It needs the token now, whatever the admin has allowed.
    github.data().is_private = true;
    assert_eq!(connect(&server, "quarry", REPOSITORY, true)["error"], Value::Null);
    assert!(!is_shown_to_strangers());
    let number = github.open(&report());
    github.notify(&server, number);
    assert!(github.bots_comments(number)[0].contains("fromAPI"));
    assert!(!server.at_rest().contains("github-token-for-tests"));

    // An address is never sent the token.
    let address = format!("{}/{REPOSITORY}.git", github.data().url);
    assert!(string(&connect(&server, "quarry", &address, true)["error"]).contains("it is private"));

    // A private repository's code stays out of another repository's issues.
    output(server.command().args(["import", "source", "--provider", "quarry"]).arg(quarry.path()), b"");
    fetched(&server, "quarry");
    github.notify(&server, number);
    assert!(!github.bots_comments(number)[0].contains("fromAPI"));
}

#[test]
fn a_stranger_gets_nothing_from_an_encrypted_part_and_a_replica_fetches_its_own_mirror() {
    let quarry = Quarry::with_the_bug();
    let mut server = Server::start();
    output(
        server.command().args(["import", "source", "--public", "--provider", "quarry"]).arg(quarry.path()),
        b"",
    );
    fetched(&server, "quarry");
    server.set("TFTRIAGE_ROLE", "web");
    server.restart(nix::sys::signal::Signal::SIGTERM);
    let _worker = server.replica(&[]);

    let error = report().split_once("quarry_team.this: Creating").unwrap().1.to_owned();
    let configuration = "resource \"quarry_team\" \"this\" {\n  name = \"confidential-plans\"\n}\n";
    let file =
        Part::bytes(packing::age(&server.recipient(), configuration.as_bytes())).file_name("main.tf.age");
    let sent = server.send_form("/api/v1/reports", Form::new().text("text", error).part("file", file)).json();
    assert!(string(&analysis(&server, &sent, ADMIN)["source"]["test"]).contains("confidential-plans"));
    let public = analysis(&server, &sent, "");
    assert!(public["source"]["test"].is_string() && !public.to_string().contains("confidential-plans"));
    assert!(!server.at_rest().contains("confidential-plans"));
}

#[test]
fn a_repository_that_cannot_be_used_says_why() {
    let (quarry, github) = (Quarry::with_the_bug(), GitHub::start());
    quarry.host_on(&github);
    let server = github.server();
    let folder = quarry.path().to_str().unwrap();
    for repository in
        [folder, &format!("file://{folder}"), "ext::sh", "--upload-pack=x", "https://a:b@example.com/c", ""]
    {
        server.call(Method::PUT, "/api/v1/sources/quarry", json!({ "repository": repository })).expect(400);
    }
    assert!(
        string(&connect(&server, "halyard", REPOSITORY, true)["error"])
            .contains("holds the provider `quarry`")
    );
    assert!(
        string(&connect(&server, "quarry", "acme/missing", true)["error"]).contains("no such repository")
    );
    assert_eq!(server.get_as(ADMIN, "/settings").select(".sources .alert").len(), 2);
    assert_eq!(analysis(&server, &server.paste(&report()), ADMIN)["findings"][0]["cause"], "null_vs_empty");
}

/// Releases a change to one of the example provider's files.
fn release_change(quarry: &Quarry, file: &str, (old, new): (&str, &str), subject: &str, tag: &str) {
    let file = quarry.path().join(file);
    std::fs::write(&file, std::fs::read_to_string(&file).unwrap_or_default().replacen(old, new, 1)).unwrap();
    quarry.release(subject, tag);
}

/// Audits issues with these titles, which all name one version.
fn audit_titles(quarry: &Quarry, titles: &[&str], version: &str) -> String {
    let body = format!("+ provider registry.terraform.io/acme/quarry v{version}");
    let issue = |(number, title)| json!({ "number": number, "title": title, "body": body });
    let issues: Value = (1..).zip(titles).map(issue).collect();
    let mut command = tftriage();
    command.args(["audit", "acme/terraform-provider-quarry", "--issues", "-", "--source"]).arg(quarry.path());
    text(&output(&mut command, issues.to_string().as_bytes()))
}

const TEAM: &str = "internal/provider/team_resource.go";

#[test]
fn an_audit_gives_a_lead_for_a_fix_that_fits_the_title_or_mentions_the_issue() {
    let quarry = Quarry::with_the_bug();
    release_change(&quarry, TEAM, ("Cannot create", "Cannot add"), "Fix the sorting of members", "v2.24.0");
    release_change(&quarry, "README.md", ("", "At most 50."), "Explain the limit, for #2", "v2.25.0");
    release_change(&quarry, TEAM, ("Cannot add", "Cannot make"), "Add nested teams\n\nRefs #4", "v2.26.0");
    for (old, new, tag) in
        [("Cannot make", "Cannot build", "v2.27.0"), ("Cannot build", "Cannot form", "v2.28.0")]
    {
        release_change(&quarry, TEAM, (old, new), &format!("Fix the avatar upload, in {tag}"), tag);
    }
    let audit = audit_titles(
        &quarry,
        &[
            "Bug: sorting the members of a quarry_team fails",
            "Bug: quarry_team hits a ceiling",
            "Bug: quarry_team is slow",
            "Feature request: nested teams in quarry_team",
            "Bug: the avatar upload of a quarry_team hangs",
        ],
        "2.23.2",
    );
    let lead = |number: u8| {
        let entry = audit.split("\n- ").find(|entry| entry.starts_with(&format!("#{number} "))).unwrap();
        entry
            .split_once("may bear on it")
            .map(|(_, change)| change.split_once("(in ").unwrap().1[..6].to_owned())
    };
    assert_eq!(
        json!([1, 2, 3, 4, 5].map(lead)),
        json!(["2.24.0", "2.25.0", null, "2.26.0", null]),
        "{audit}"
    );
}

#[test]
fn an_audit_names_the_release_that_removed_an_attribute() {
    let quarry = Quarry::with_the_bug();
    release_change(&quarry, TEAM, ("\"name\": ", "\"short_name\": "), "Rename the name", "v2.24.0");
    release_change(&quarry, TEAM, ("Cannot delete", "Cannot drop"), "Shorten an error", "v2.25.0");
    release_change(&quarry, TEAM, ("\"short_name\": ", "\"slug\": "), "Tidy the schema", "v3.0.0");
    release_change(&quarry, TEAM, ("Cannot create", "Cannot add"), "Reword an error", "v3.1.0");
    let titles = ["quarry_team: short_name is not expected here", "quarry_team: long_name is unsupported"];
    let audit = audit_titles(&quarry, &titles, "3.1.0");
    assert!(audit.contains("(in 3.0.0). It removes `short_name` from `quarry_team`."), "{audit}");
    assert_eq!(audit.matches("It removes").count(), 1);

    let block = "\"access\": schema.SingleNestedAttribute{Attributes: map[string]schema.Attribute{\"team_slug\": schema.StringAttribute{}}},\n\"slug\": ";
    release_change(&quarry, TEAM, ("\"slug\": ", "\"team_slug\": "), "Rename the slug", "v4.0.0");
    release_change(&quarry, TEAM, ("\"team_slug\": ", block), "Group the settings", "v5.0.0");
    let audit = audit_titles(&quarry, &["quarry_team: team_slug is not expected here"], "5.0.0");
    assert!(audit.contains("(in 5.0.0). It moves `team_slug` to `access.team_slug`."), "{audit}");
}
