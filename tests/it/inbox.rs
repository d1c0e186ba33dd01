//! The inbox: what it suggests, what maintainers decide, and how it follows the tracker.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::fakes::{TWINS, null_became_empty, with_version};
use crate::support::github::{GitHub, REPOSITORY, configure, inbox, settle};
use crate::support::provider::{self, Quarry};
use crate::support::{ADMIN, Answer, Server, eventually, items, output, string};

const REGRESSION: (&str, &str) = (
    "acme_team loses its members since 2.3.0",
    "This worked in 2.2.0.\n```\nresource \"acme_team\" \"ops\" {\n  members = [\"a\"]\n}\n```",
);
const BARE_BUG: (&str, &str) = ("Bug: acme_team fails with an error", "It fails.");

fn opened(github: &GitHub, server: &Server, (title, body): (&str, &str)) -> u64 {
    let number = github.open_titled(title, body);
    github.notify(server, number);
    number
}

fn report_of(server: &Server, number: u64) -> String {
    server.sql(&format!("SELECT report_id::text FROM threads WHERE number = {number}")).remove(0)
}

fn decide(server: &Server, accept: bool, choices: &[(u64, &str)]) -> Value {
    let choices: Vec<_> = choices
        .iter()
        .map(|&(number, key)| json!({ "report_id": report_of(server, number), "key": key }))
        .collect();
    server
        .call(Method::POST, "/api/v1/decisions", json!({ "accept": accept, "choices": choices }))
        .expect(200)
        .json()
}

/// Lets the bot act now on what it would wait to see undone.
fn hurry(server: &Server) {
    server.sql("UPDATE jobs SET due_at = now() WHERE kind = 'visit_thread'");
    settle(server);
}

#[test]
fn each_issue_waits_in_its_queue_and_the_bot_speaks_only_on_a_maintainers_word() {
    let github = GitHub::start();
    let server = github.server();
    for issue in [TWINS[0], TWINS[1], REGRESSION, BARE_BUG] {
        opened(&github, &server, issue);
    }
    let at_first = json!({
        "duplicates": ["#2 duplicate-1"], "regressions": ["#3 regression"],
        "missing_information": ["#4 missing-information"], "rest": ["#1 read"],
    });
    assert_eq!(inbox(&server), at_first);
    assert!(
        github.data().comments.is_empty()
            && github.labels(4).iter().all(|label| label != "needs-information")
    );
    let triage =
        &server.get_as(ADMIN, &format!("/api/v1/reports/{}/issue", report_of(&server, 3))).json()["triage"];
    assert_eq!(
        [&triage["type"], &triage["resource_type"], &triage["regression"]],
        [&json!("bug"), &json!("acme_team"), &json!({ "last_good": "2.2.0", "first_bad": "2.3.0" })]
    );
    let page = server.get_as(ADMIN, "/inbox").expect(200);
    assert_eq!(page.select(".tabs .count"), ["1", "0", "1", "1", "1"]);
    assert!(page.select(".suggestion")[0].contains("May be a duplicate of #1"));
    assert!(page.select(".suggestion small")[0].contains("retention_days"));

    let decided =
        decide(&server, true, &[(2, "duplicate-1"), (4, "missing-information"), (3, "shipped-9.9.9")]);
    assert_eq!(decided["skipped"], json!([report_of(&server, 3)]));
    decide(&server, false, &[(3, "regression")]);
    assert_eq!(inbox(&server), json!({ "rest": ["#3 read", "#1 read"] }));
    hurry(&server);
    assert!(github.bots_comments(2)[0].contains("marked this as a duplicate of #1"));
    assert!(
        github.bots_comments(4)[0].contains("Please add")
            && github.labels(4).contains(&"needs-information".into())
    );

    for issue in items(&server.get_as(ADMIN, "/api/v1/decisions").json()["items"]) {
        server
            .call(Method::DELETE, &format!("/api/v1/decisions/{}", issue["decisions"][0]["id"]), json!({}))
            .expect(204);
    }
    assert_eq!(inbox(&server), at_first);
    hurry(&server);
    assert!(
        !github.bots_comments(2)[0].contains("duplicate")
            && !github.labels(4).contains(&"needs-information".into())
    );
    assert!(server.access_log().iter().any(|entry| entry.ends_with("#2: accepted duplicate-1")));

    // Without its original, an issue is nobody's duplicate.
    server.call(Method::DELETE, &format!("/api/v1/reports/{}", report_of(&server, 1)), json!({})).expect(204);
    assert_eq!(inbox(&server)["rest"], json!(["#2 read"]));
    assert_eq!(server.sql("SELECT count(*)::text FROM issue_terms WHERE number = 1"), ["0"]);
}

#[test]
fn closing_reopening_and_maintainers_words_reach_the_inbox_in_any_mode() {
    let github = GitHub::start();
    let server = github.server();
    for issue in TWINS {
        opened(&github, &server, issue);
    }
    configure(&server, "dry_run", &[]);
    let say = |login: &str, words: &str| {
        github.comment(2, login, words);
        github.notify(&server, 2);
        inbox(&server)["duplicates"].clone()
    };
    let waiting = json!(["#2 duplicate-1"]);
    assert_eq!(say("reporter", "Duplicate of #1"), waiting);
    assert_eq!(
        say(
            "maintainer",
            "Duplicate of #1?\n> Duplicate of #1\nNot a duplicate of #1.\nDuplicate of #1 was my first thought."
        ),
        waiting
    );
    assert_eq!(say("maintainer", "Closing as a duplicate of #1, thanks."), Value::Null);
    assert!(server.get_as(ADMIN, "/inbox?queue=decided").select(".decision")[0].contains("Duplicate of #1"));

    configure(&server, "full", &[]);
    let set_state = |number: u64, state: &str| {
        github.set(number, "state", json!(state));
        github.notify(&server, number);
        inbox(&server)
    };
    set_state(2, "closed");
    assert_eq!(set_state(1, "closed"), json!({}));
    assert_eq!(set_state(2, "open"), json!({ "duplicates": waiting }));
    assert!(github.bots_comments(2).is_empty());

    assert_eq!(say("maintainer", "/tftriage fixed 3.1.0\n/tftriage cause timeout"), Value::Null);
    assert!(
        github.bots_comments(2)[0].contains("Fixed in acme 3.1.0")
            && github.labels(2).contains(&"cause/timeout".into())
    );
    assert_eq!(say("maintainer", "/tftriage fixed none\n/tftriage cause none"), waiting);
    assert!(
        !github.bots_comments(2)[0].contains("3.1.0") && !github.labels(2).contains(&"cause/timeout".into())
    );
}

#[test]
fn related_issues_and_further_labels_come_only_when_a_repository_asks() {
    let github = GitHub::start();
    let server = github.server();
    opened(&github, &server, TWINS[0]);
    assert!(github.labels(1).iter().all(|label| label.starts_with("provider/")));
    configure(&server, "full", &["related_issues", "type_labels", "resource_labels", "regression_label"]);
    opened(&github, &server, TWINS[1]);
    let comment = &github.bots_comments(2)[0];
    assert!(comment.contains("may be related**, going by their words: #1") && !comment.contains("duplicate"));
    opened(&github, &server, REGRESSION);
    assert_eq!(github.labels(3), ["provider/acme", "regression", "resource/acme_team", "type/bug"]);

    // The bot's own label does not hold the type in place.
    github.set(3, "title", json!("How do I list the members of an acme_team?"));
    github.set(3, "body", json!("Is there a way to do this? I could not find one."));
    github.notify(&server, 3);
    assert!(
        github.labels(3).contains(&"type/question".into()) && !github.labels(3).contains(&"type/bug".into())
    );

    configure(&server, "labels_only", &[]);
    opened(&github, &server, ("It fails", &null_became_empty("acme_team.ops", "motto")));
    assert_eq!(github.labels(4), ["cause/null_vs_empty", "owner/provider", "provider/acme"]);
}

#[test]
fn an_import_fills_the_inbox_and_a_release_or_a_decision_moves_issues_to_shipped() {
    let github = GitHub::start();
    let server = github.server();
    for (title, body) in [TWINS[0], TWINS[1], TWINS[1]] {
        github.open_titled(title, body);
    }
    github.comment(3, "maintainer", "Duplicate of #1");
    github.open(&provider::report());
    github.open(&with_version(&null_became_empty("acme_door.front", "colour"), "1.0.0"));
    output(server.command().args(["import", "issues", REPOSITORY]), b"");
    let quarry = Quarry::with_the_bug();
    let connect = || {
        output(server.command().args(["import", "source", "--provider", "quarry"]).arg(quarry.path()), b"");
        provider::fetched(&server, "quarry");
    };
    connect();
    assert_eq!(
        inbox(&server),
        json!({ "duplicates": ["#2 duplicate-1"], "rest": ["#5 read", "#4 read", "#1 read"] })
    );

    quarry.release_the_fix();
    connect();
    let group = &server.get_as(ADMIN, "/api/v1/groups?q=colour").json()["items"][0]["id"];
    let fixed = json!({ "status": "fixed", "fixed_in": "1.1.0" });
    server.call(Method::PATCH, &format!("/api/v1/groups/{group}"), fixed).expect(200);
    assert_eq!(inbox(&server)["shipped"], json!(["#5 shipped-1.1.0", "#4 shipped-2.24.0"]));
    assert_eq!(github.writes(), 0);

    // From the fixed version on, the error is news.
    github.open(&with_version(&null_became_empty("acme_door.back", "colour"), "1.2.0"));
    output(server.command().args(["import", "issues", REPOSITORY]), b"");
    assert_eq!(inbox(&server)["regressions"], json!(["#6 regression"]));
}

#[test]
fn a_receipt_shows_similar_issues_only_of_public_repositories_and_readable_parts() {
    let github = GitHub::start();
    let server = github.server();
    opened(&github, &server, TWINS[0]);
    let text = format!("{}\n\n{}", TWINS[1].0, TWINS[1].1);
    let report = server.paste(&text);
    let on_receipt = || server.get(string(&report["receipt_url"])).expect(200).select(".similar li").concat();
    assert!(on_receipt().contains(TWINS[0].0) && on_receipt().contains("retention"));

    let sealed =
        server.send(crate::support::packing::age_armored(&server.recipient(), &text)).expect(201).json();
    let count = |token: &str| {
        let answer = Answer::of(
            server
                .request(Method::GET, &format!("/api/v1/reports/{}/similar", string(&sealed["id"])))
                .bearer_auth(token),
        );
        items(&answer.expect(200).json()["items"]).len()
    };
    assert_eq!([count(""), count(ADMIN)], [0, 1]);

    github.data().is_private = true;
    github.notify(&server, 1);
    assert_eq!(on_receipt(), "");
}

#[test]
fn an_imported_backlog_stays_in_peace_and_a_fix_that_is_taken_back_is_not_told() {
    let github = GitHub::start();
    let server = github.server();
    let error = with_version(&null_became_empty("acme_team.ops", "motto"), "1.0.0");
    for _ in 0..2 {
        github.open(&error);
    }
    output(server.command().args(["import", "issues", REPOSITORY]), b"");
    configure(&server, "full", &[]);
    assert_eq!(inbox(&server)["duplicates"], json!(["#2 duplicate-1"]));
    let slip = decide(&server, true, &[(2, "duplicate-1")]);
    server
        .call(Method::DELETE, &format!("/api/v1/decisions/{}", slip["decision_ids"][0]), json!({}))
        .expect(204);
    decide(&server, false, &[(2, "duplicate-1")]);
    decide(&server, true, &[(1, "read")]);
    hurry(&server);
    assert_eq!(github.writes(), 0);

    let change = |change: Value| server.call(Method::PATCH, "/api/v1/groups/1", change).expect(200);
    change(json!({ "fixed_in": "2.0.0" }));
    assert_eq!(inbox(&server)["shipped"], json!(["#2 shipped-2.0.0", "#1 shipped-2.0.0"]));
    decide(&server, true, &[(2, "shipped-2.0.0")]);
    hurry(&server);
    assert!(github.bots_comments(2)[0].contains("Fixed in acme 2.0.0"));
    change(json!({ "status": "confirmed" }));
    hurry(&server);
    assert!(!github.bots_comments(2)[0].contains("2.0.0"));
    assert_eq!(inbox(&server), json!({ "rest": ["#2 read"] }));
}

#[test]
fn an_imported_repository_that_turns_private_leaves_the_receipts() {
    let github = GitHub::start();
    let mut server = github.server();
    github.open_titled(TWINS[0].0, TWINS[0].1);
    output(server.command().args(["import", "issues", REPOSITORY]), b"");
    inbox(&server);
    let path = format!("/api/v1/reports/{}/similar", string(&server.paste(TWINS[1].1)["id"]));
    assert_eq!(items(&server.get(&path).json()["items"]).len(), 1);
    github.data().is_private = true;
    server.restart(nix::sys::signal::Signal::SIGTERM);
    eventually("the check", || items(&server.get(&path).json()["items"]).is_empty().then_some(()));
}

#[test]
fn a_prose_issue_is_shown_and_found_and_comes_back_with_a_reply_or_a_changelog() {
    let github = GitHub::start();
    let server = github.server();
    for issue in [TWINS[0], BARE_BUG] {
        opened(&github, &server, issue);
    }
    let page = server.get_as(ADMIN, &format!("/reports/{}", report_of(&server, 1)));
    assert!(page.select(".opening") == [TWINS[0].1] && page.select(".missing").is_empty());
    assert_eq!(
        server.get_as(ADMIN, "/reports?q=provider:acme+type:acme_bucket").select(".reports a"),
        [TWINS[0].0]
    );

    decide(&server, true, &[(1, "read"), (2, "missing-information")]);
    assert_eq!(inbox(&server), json!({}));
    github.comment(2, "reporter", "I am not sure what you mean.");
    github.notify(&server, 2);
    let changelog = "## 1.9.0\n\nFEATURES:\n* resource/acme_bucket: Add `retention_days` attribute\n";
    Answer::of(server.request(Method::PUT, "/api/v1/changelogs/acme").bearer_auth(ADMIN).body(changelog))
        .expect(204);
    assert_eq!(
        inbox(&server),
        json!({ "shipped": ["#1 shipped-1.9.0"], "missing_information": ["#2 missing-information"] })
    );
}
