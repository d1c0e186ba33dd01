//! What the bot does when an issue or a report is deleted, and after an upgrade.

use axum::response::IntoResponse;
use nix::sys::signal::Signal;
use reqwest::Method;
use serde_json::json;

use crate::support::fakes::{changed, inconsistent_result, null_became_empty, with_version};
use crate::support::github::{GitHub, REPOSITORY, SECRET, deliver, settle};
use crate::support::stub::reply;
use crate::support::{ADMIN, Answer, Server, eventually, output, string};

/// An error whose values the bot quotes.
fn error_about(word: &str) -> String {
    with_version(&inconsistent_result("acme_team.ops", &changed("motto", word, &format!("{word} "))), "1.0.0")
}

fn opened(github: &GitHub, server: &Server, body: &str) -> u64 {
    let number = github.open(body);
    github.notify(server, number);
    number
}

fn report_of(server: &Server, number: u64) -> Option<String> {
    server
        .sql(&format!(
            "SELECT report_id::text FROM threads WHERE number = {number} AND report_id IS NOT NULL"
        ))
        .pop()
}

/// Returns the rows of reports, threads and jobs.
fn stored(server: &Server) -> String {
    ["reports", "threads", "jobs"]
        .map(|table| server.sql(&format!("SELECT {table}::text FROM {table}")).concat())
        .concat()
}

fn set_mode(server: &Server, mode: &str) {
    let request = server.request(Method::POST, "/bot/repositories").bearer_auth(ADMIN);
    Answer::of(request.form(&[("repository", REPOSITORY), ("mode", mode)])).expect(303);
}

/// Has the forge answer 404 for an issue, whether or not it lists it.
fn hide_issue(github: &GitHub, number: u64) {
    github.hook(move |call, _| {
        call.uri.path().ends_with(&format!("/issues/{number}")).then(|| reply(404, json!({})))
    });
}

/// Has the minute pass for which a 404 is waited out.
fn let_patience_run_out(server: &Server) {
    eventually("a 404", || {
        server
            .sql("UPDATE threads SET deleted_if_missing_at = now() FROM jobs WHERE dedupe_key = thread_job_key(repository, number) AND error LIKE '%404%' RETURNING error")
            .pop()
    });
}

/// Starts the service as a release that also hides "Initech", on reports that an older one has analysed.
fn upgrade(server: &mut Server) {
    let patterns = server.data.join("patterns");
    std::fs::write(&patterns, "Initech\n").unwrap();
    server.set("TFTRIAGE_REDACT_PATTERNS", patterns.to_str().unwrap());
    server.restart(Signal::SIGTERM);
    server.sql("UPDATE reports SET analyser_version = 0");
    server.wait_for_reanalysis();
    settle(server);
}

#[test]
fn a_passing_404_keeps_the_report_and_repeats_no_command() {
    let github = GitHub::start();
    let server = github.server();
    let number = opened(&github, &server, &error_about("Initech"));
    github.comment(number, "maintainer", "/tftriage fixed 1.2.0");
    github.notify(&server, number);
    server.call(Method::PATCH, "/api/v1/groups/1", json!({ "status": "confirmed" })).expect(200);
    settle(&server);
    let report = report_of(&server, number).unwrap();
    let status = || server.get_as(ADMIN, "/api/v1/groups/1").json()["status"].clone();

    // At first the issue is not even listed. Later it is, though the 404 has lasted.
    let issue = github.data().issues.remove(&number).unwrap();
    hide_issue(&github, number);
    deliver(&server, SECRET, &github.payload(number)).expect(202);
    eventually("a 404", || server.sql("SELECT error FROM jobs WHERE error LIKE '%404%'").pop());
    github.data().issues.insert(number, issue);
    let_patience_run_out(&server);
    github.data().calls.clear();
    eventually("a look at the list", || {
        github.data().calls.iter().any(|(call, _)| call.contains("/issues ")).then_some(())
    });
    github.hook(|_, _| None);
    github.notify(&server, number);
    assert_eq!((report_of(&server, number), status()), (Some(report), json!("confirmed")));

    // Even an issue that comes back after it was taken for deleted keeps its commands done.
    let issue = github.data().issues.remove(&number).unwrap();
    github.notify(&server, number);
    assert_eq!(report_of(&server, number), None);
    github.data().issues.insert(number, issue);
    github.notify(&server, number);
    assert!(report_of(&server, number).is_some());
    assert_eq!((status(), github.bots_comments(number).len()), (json!("confirmed"), 1));
}

#[test]
fn a_linked_file_outlasts_a_passing_404_but_not_a_lasting_one() {
    let github = GitHub::start();
    let answer_404 = |times: usize| {
        let mut fetches = 0;
        github.hook(move |call, _| {
            call.uri.path().ends_with("/a.log").then(|| {
                fetches += 1;
                if fetches <= times { reply(404, json!({})) } else { error_about("Initech").into_response() }
            })
        });
    };
    answer_404(0);
    let server = github.server();
    let link = format!("{}/user-attachments/files/1/a.log", github.data().url);
    let number = opened(&github, &server, &link);
    for (times, is_kept) in [(1, true), (usize::MAX, false)] {
        answer_404(times);
        github.comment(number, "reporter", "Any news?");
        github.notify(&server, number);
        assert_eq!(stored(&server).contains("Initech"), is_kept);
    }
}

#[test]
fn a_deleted_issue_loses_its_text_also_after_an_outage_and_while_the_bot_is_off() {
    let github = GitHub::start();
    let mut server = github.server();
    let words = ["Initech", "Globex", "Hooli", "Vandelay"];
    let [gone, not_found, while_off, kept] = words.map(|word| opened(&github, &server, &error_about(word)));
    let is_stored = |server: &Server| words.map(|word| stored(server).contains(word));
    assert_eq!(is_stored(&server), [true; 4]);

    // GitHub answers 410 for a deleted issue, and Gitea 404.
    server.stop(Signal::SIGKILL);
    github.data().issues.retain(|number, _| ![gone, not_found].contains(number));
    hide_issue(&github, not_found);
    server.restart(Signal::SIGKILL);
    let_patience_run_out(&server);
    settle(&server);
    assert_eq!(is_stored(&server), [false, false, true, true]);

    set_mode(&server, "off");
    github.data().issues.remove(&while_off);
    hide_issue(&github, while_off);
    let mut payload = github.payload(while_off);
    payload["action"] = json!("deleted");
    deliver(&server, SECRET, &payload).expect(202);
    settle(&server);
    assert_eq!(is_stored(&server), [false, false, false, true]);
    assert_eq!(
        server.sql("SELECT DISTINCT report_id::text FROM chunks"),
        [report_of(&server, kept).unwrap()]
    );
}

#[test]
fn a_deleted_report_leaves_the_bots_comments_and_stays_deleted_until_a_rerun() {
    let github = GitHub::start();
    let server = github.server();
    let linked = server.paste(&error_about("Globex"));
    let own = opened(&github, &server, &error_about("Initech"));
    let linking = opened(&github, &server, &format!("See {}", string(&linked["url"])));
    let said = || [own, linking].map(|number| github.bots_comments(number).concat());
    assert!(said()[0].contains("Initech") && said()[1].contains("Globex"));

    for id in [&report_of(&server, own).unwrap(), string(&linked["id"])] {
        server.call(Method::DELETE, &format!("/api/v1/reports/{id}"), json!({})).expect(204);
    }
    assert!(!stored(&server).contains("Initech") && !stored(&server).contains("Globex"));
    settle(&server);
    assert!(said()[0].contains("withdrawn") && !said()[1].contains("Globex"), "{:?}", said());

    github.comment(own, "reporter", "/tftriage rerun");
    github.notify(&server, own);
    output(server.command().args(["import", "issues", REPOSITORY]), b"");
    assert!(!stored(&server).contains("Initech"));
    github.comment(own, "maintainer", "/tftriage rerun");
    github.notify(&server, own);
    assert!(report_of(&server, own).is_some() && said()[0].contains("Initech"));
    assert_eq!(github.bots_comments(own).len(), 1);
}

#[test]
fn an_upgrade_corrects_the_bots_comments_and_starts_none() {
    let github = GitHub::start();
    let mut server = github.server();
    server.set("TFTRIAGE_PUBLIC_URL", "https://triage.example.com");
    server.restart(Signal::SIGTERM);
    let linked = server.paste(&error_about("Initech"));
    let own = opened(&github, &server, &error_about("Initech"));
    let linking = opened(&github, &server, &format!("See {}", string(&linked["url"])));
    set_mode(&server, "dry_run");
    let silent = opened(&github, &server, &error_about("Initech"));
    // On the bot's page, this would post what was held back.
    server.sql("UPDATE repositories SET mode = 'full'");
    let said = || [own, linking].map(|number| github.bots_comments(number).concat());
    assert!(said().iter().all(|comment| comment.contains("Initech")));
    // No delivery has been missed.
    server.sql("UPDATE threads SET updated_at = now() + interval '1 day'");

    upgrade(&mut server);
    assert!(!stored(&server).contains("Initech"));
    assert!(
        said().iter().all(|comment| comment.contains("`motto`") && !comment.contains("Initech")),
        "{:?}",
        said()
    );
    assert_eq!(server.get_as(ADMIN, "/bot").select(".threads pre").len(), 3);
    assert_eq!((github.bots_comments(silent).len(), github.labels(silent).len()), (0, 0));
}

#[test]
fn in_a_lowered_mode_an_upgrade_only_takes_back_what_was_said() {
    let github = GitHub::start();
    let mut server = github.server();
    server.set("TFTRIAGE_PUBLIC_URL", "https://triage.example.com");
    server.restart(Signal::SIGTERM);
    let leaking = opened(&github, &server, &error_about("Initech"));
    let harmless = opened(&github, &server, &null_became_empty("acme_team.ops", "note"));
    let before = github.bots_comments(harmless);
    set_mode(&server, "off");
    github.data().calls.clear();

    upgrade(&mut server);
    assert!(!stored(&server).contains("Initech"));
    assert_eq!(github.data().calls.len(), 0);
    assert!(server.get_as(ADMIN, "/bot").select(".badge").contains(&"comment awaits correction".to_owned()));

    set_mode(&server, "dry_run");
    settle(&server);
    assert_eq!(github.bots_comments(leaking), ["<!-- tftriage -->\ntftriage has withdrawn this comment."]);
    assert_eq!((github.bots_comments(harmless), github.writes()), (before, 1));
    assert!(!server.get_as(ADMIN, "/bot").body.contains("awaits correction"));
}
