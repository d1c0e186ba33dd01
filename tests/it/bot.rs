//! What the bot says and does, against the stand-in for GitHub.

use reqwest::Method;
use reqwest::blocking::multipart::Form;
use serde_json::json;

use crate::support::fakes::{
    BASE62, Fakes, changed, error_with_account, inconsistent_result, null_became_empty, with_version,
};
use crate::support::github::{GitHub, REPOSITORY, SECRET, deliver, settle};
use crate::support::{ADMIN, Answer, Server, fixtures, items, packing, string};

const LABELS: [&str; 3] = ["cause/null_vs_empty", "owner/provider", "provider/acme"];

fn error(attribute: &str) -> String {
    with_version(&null_became_empty("acme_team.ops", attribute), "1.0.0")
}

fn opened(github: &GitHub, server: &Server, body: &str) -> u64 {
    let number = github.open(body);
    github.notify(server, number);
    number
}

#[track_caller]
fn only_comment(github: &GitHub, number: u64) -> String {
    let comments = github.bots_comments(number);
    assert_eq!(comments.len(), 1, "{comments:?}");
    comments[0].clone()
}

#[test]
fn one_comment_and_its_labels_follow_the_thread() {
    let github = GitHub::start();
    let server = github.server();
    let number = opened(&github, &server, &null_became_empty("acme_team.ops", "motto"));
    assert!(
        only_comment(&github, number).contains("| `motto` | `null` | `\"\"` |")
            && only_comment(&github, number).contains("Please add")
    );
    assert_eq!(github.labels(number), [LABELS[0], "needs-information", LABELS[1], LABELS[2]]);

    // A person takes one label off and puts one on, and the version comes on the comments' third page.
    github.set(number, "labels", json!([{ "name": "needs-information" }, { "name": LABELS[0] }, { "name": LABELS[2] }, { "name": "bug" }]));
    for body in ["+1", "<!-- tftriage -->\nforged", "Any news?", &with_version("", "1.0.0")] {
        github.comment(number, "reporter", body);
    }
    github.notify(&server, number);
    assert!(!only_comment(&github, number).contains("Please add"));
    assert_eq!(github.labels(number), ["bug", LABELS[0], LABELS[2]]);

    let writes = github.writes();
    github.notify(&server, number);
    assert_eq!(github.writes(), writes, "a replayed delivery changes nothing");

    github.set(number, "body", json!(null));
    github.notify(&server, number);
    assert!(only_comment(&github, number).contains("has withdrawn"));
    assert_eq!(github.labels(number), ["bug", LABELS[2]]);
    let reports = server.get_as(ADMIN, "/api/v1/reports").json();
    assert_eq!(items(&reports["items"]).len(), 1);
    assert!(
        !server
            .get(&format!("/api/v1/reports/{}/text", string(&reports["items"][0]["id"])))
            .body
            .contains("motto")
    );

    github.data().issues.clear();
    github.notify(&server, number);
    assert_eq!(server.sql("SELECT count(*)::text FROM reports"), ["0"]);
}

#[test]
fn it_keeps_quiet_unless_it_has_something_to_say() {
    let github = GitHub::start();
    let server = github.server();
    let expired = "Error: reading queue: StatusCode: 400, ExpiredToken: expired\n\n  with acme_queue.a,\n  on main.tf line 1:\n";
    for body in ["Please support acme_team imports.", &fixtures::report("faulty-43"), expired, expired] {
        assert_eq!(github.bots_comments(opened(&github, &server, body)), [""; 0], "{body}");
    }
    assert_eq!(github.labels(3), ["cause/authentication", "owner/environment", "provider/acme"]);
    let headline = opened(&github, &server, "Error: Provider produced inconsistent final plan");
    assert!(
        only_comment(&github, headline).contains("The error itself")
            && !only_comment(&github, headline).contains("iagnosis")
    );

    let number = github.open(&error("a"));
    let mut pull_request = github.payload(number);
    pull_request["issue"]["pull_request"] = json!({});
    assert!(deliver(&server, SECRET, &pull_request).body.contains("ignored"));
    deliver(&server, "forged", &github.payload(number)).expect(401);
    Answer::of(server.request(Method::POST, "/webhooks/github").json(&github.payload(number))).expect(401);
    deliver(&Server::start(), "", &github.payload(number)).expect(401);
    deliver(&server, SECRET, &json!({ "zen": "A ping." })).expect(202);
    settle(&server);
    assert_eq!(github.bots_comments(number), [""; 0]);

    github.notify(&server, number);
    github.data().comments.retain(|(issue, _)| *issue != number);
    github.notify(&server, number);
    assert_eq!(github.bots_comments(number), [""; 0], "a deleted comment stays deleted");
    github.comment(number, "maintainer", "/tftriage rerun");
    github.notify(&server, number);
    only_comment(&github, number);
}

#[test]
fn a_twin_is_linked_only_if_it_is_public_and_a_me_too_is_told_apart() {
    let github = GitHub::start();
    let server = github.server();
    let form_report = server.paste(&error("a"));
    github.data().is_private = true;
    opened(&github, &server, &error("a"));
    let second = opened(&github, &server, &error("a"));
    assert!(
        !only_comment(&github, second).contains("duplicate")
            && !only_comment(&github, second).contains(string(&form_report["id"]))
    );

    github.data().is_private = false;
    github.set(1, "state", json!("closed"));
    github.notify(&server, 1);
    github.comment(second, "passer-by", &format!("Me too:\n{}", error("a")));
    github.comment(second, "passer-by", &format!("Same here:\n{}", fixtures::report("faulty-23")));
    github.notify(&server, second);
    let comment = only_comment(&github, second);
    assert!(
        comment.contains(&format!("duplicate of** {}/{REPOSITORY}/issues/1\n", github.data().url)),
        "{comment}"
    );
    assert_eq!(comment.matches("a different bug** (`resource_vanished`)").count(), 1, "{comment}");
    assert!(!only_comment(&github, 1).contains("duplicate"));
    assert_eq!(github.labels(second), LABELS);
    let issues = server.get_as(ADMIN, "/api/v1/groups/1").json()["issues"].clone();
    assert_eq!([&issues[0]["is_open"], &issues[1]["is_open"]], [false, true]);
}

#[test]
fn the_comment_shows_no_secret_no_ciphertext_and_no_live_markup() {
    let github = GitHub::start();
    let server = github.server();
    let mut fakes = Fakes::new(1);
    let (token, account) = (format!("gh{}_{}", 'p', fakes.of(BASE62, 36)), fakes.account_id());
    let hostile = "`` @everyone #1 \\| <img src=x> [a](https://example.com)";
    let address = "acme_team.ops[\"` @everyone `\"]";
    let number = github.open(&format!(
        "{}\n{token}",
        inconsistent_result(address, &changed("motto", hostile, &hostile.to_uppercase()))
    ));
    github.comment(
        number,
        "reporter",
        &packing::age_armored(&server.recipient(), error_with_account(&account)),
    );
    github.notify(&server, number);

    let comment = only_comment(&github, number);
    assert!(
        comment.contains("Rotate it")
            && comment.contains("from an encrypted file")
            && comment.contains("`aws_lambda_function`")
    );
    assert!(![&token, &account, "payroll", "Ledger"].iter().any(|word| comment.contains(word)));
    let outside_code = regex::Regex::new("``` .*? ```|`[^`]*`").unwrap().replace_all(&comment, "");
    assert!(
        comment.contains("@everyone")
            && !["@", "#1", "<img", "example.com"].iter().any(|mark| outside_code.contains(mark)),
        "{comment}"
    );
    assert!(server.get_as(ADMIN, "/dashboard").select(".alert")[0].contains("credential"));
    assert!(!server.at_rest().contains(&token));
}

#[test]
fn a_linked_report_counts_if_the_author_or_a_maintainer_links_it() {
    let github = GitHub::start();
    let server = github.server();
    let sent = server
        .send_form(
            "/api/v1/reports",
            Form::new().text("text", packing::age_armored(&server.recipient(), error("a"))),
        )
        .json();
    let number = github.open("It fails, and the trace is secret.");
    for (login, count) in [("passer-by", 0), ("maintainer", 1)] {
        github.comment(number, login, &format!("See {}.", string(&sent["url"])));
        github.notify(&server, number);
        assert_eq!(github.bots_comments(number).len(), count);
    }
    assert!(
        only_comment(&github, number).contains("from an encrypted file")
            && !only_comment(&github, number).contains("acme_team.ops")
    );
}

#[test]
fn commands_need_write_access_and_can_be_taken_back() {
    let github = GitHub::start();
    let server = github.server();
    github.open(&error("b"));
    let number = opened(&github, &server, &error("a"));
    let say = |login, body| {
        github.comment(number, login, body);
        github.notify(&server, number);
        only_comment(&github, number)
    };
    let first = only_comment(&github, number);
    assert_eq!(say("reporter", "/tftriage cause timeout"), first);
    assert_eq!(say("maintainer", "```\n/tftriage cause timeout\n```\n> /tftriage ignore"), first);
    for (command, says, reversal) in [
        ("/tftriage cause server_default", "`server_default`", "/tftriage cause none"),
        ("Thanks!\r\n/tftriage fixed v1.2.0", "Fixed in acme 1.2.0", "/tftriage fixed none"),
        ("/tftriage duplicate #1", "duplicate of #1", "/tftriage duplicate none"),
    ] {
        assert!(say("maintainer", command).contains(says), "{command}");
        assert_eq!(say("maintainer", reversal), first, "{reversal}");
    }
    assert_eq!(github.labels(number), LABELS);
    assert!(server.get_as(ADMIN, "/api/v1/groups/1").body.contains("\"merged\""));
    assert_eq!(say("maintainer", "/tftriage ignore\n/tftriage fixed 2.0.0"), first);
    assert!(say("maintainer", "/tftriage unignore").contains("Fixed in acme 2.0.0"));
}

#[test]
fn each_mode_writes_no_more_than_it_says_under_the_repositorys_names() {
    let github = GitHub::start();
    let server = github.server();
    opened(&github, &server, "Hello");
    let names = "provider/* =\r\nowner/provider = Bug\r\ncause/* = why: *";
    for (mode, is_read, labels, comments) in
        [("off", false, 0, 0), ("dry_run", true, 0, 0), ("labels_only", true, 2, 0), ("full", true, 2, 1)]
    {
        let form = [("repository", REPOSITORY), ("mode", mode), ("label_names", names)];
        Answer::of(server.request(Method::POST, "/bot/repositories").bearer_auth(ADMIN).form(&form))
            .expect(303);
        let number = opened(&github, &server, &error(mode));
        assert_eq!(github.labels(number), ["Bug", "why: null_vs_empty"][..labels], "{mode}");
        assert_eq!(github.bots_comments(number).len(), comments, "{mode}");
        assert_eq!(
            server.get_as(ADMIN, "/bot").select(".threads pre").concat().contains(mode),
            is_read,
            "{mode}"
        );
    }
}

#[test]
fn a_decision_reaches_every_open_issue_of_its_group_and_an_unlinked_one_stays_so() {
    let github = GitHub::start();
    let server = github.server();
    let [first, second] = [(); 2].map(|()| opened(&github, &server, &error("a")));
    server.call(Method::PATCH, "/api/v1/groups/1", json!({ "workaround": "Set it to null." })).expect(200);
    settle(&server);
    assert!([first, second].iter().all(|&number| only_comment(&github, number).contains("Set it to null.")));

    assert!(only_comment(&github, second).contains("duplicate"));
    let url = format!("{}/{REPOSITORY}/issues/{first}", github.data().url);
    server.call(Method::DELETE, &format!("/api/v1/groups/1/issues?url={url}"), json!({})).expect(200);
    github.comment(first, "reporter", "Any news?");
    [first, second].into_iter().for_each(|number| github.notify(&server, number));
    assert!(!only_comment(&github, second).contains("duplicate"));
    assert_eq!(items(&server.get_as(ADMIN, "/api/v1/groups/1").json()["issues"]).len(), 1);
}

#[test]
fn a_command_is_answered_if_wrong_and_reaches_no_unrelated_issue() {
    let github = GitHub::start();
    let server = github.server();
    github.open(&error("b"));
    let number = opened(&github, &server, &error("a"));
    let say = |number, body| {
        github.comment(number, "maintainer", body);
        github.notify(&server, number);
        only_comment(&github, number)
    };
    assert!(say(number, "/tftriage cause bogus").contains("That is no cause"));
    assert!(say(number, "/tftriage duplicate #99").contains("no other issue"));
    let comment = say(number, "/tftriage duplicate #1\n/tftriage fixed 1.2.0");
    assert!(comment.contains("Fixed in acme 1.2.0") && !comment.contains("not carried out"), "{comment}");

    let headline = "Error: Provider produced inconsistent final plan";
    assert!(say(opened(&github, &server, headline), "/tftriage fixed 3.0.0").contains("3.0.0"));
    assert!(!only_comment(&github, opened(&github, &server, headline)).contains("3.0.0"));

    let set_mode = |mode| {
        Answer::of(
            server
                .request(Method::POST, "/bot/repositories")
                .bearer_auth(ADMIN)
                .form(&[("repository", REPOSITORY), ("mode", mode)]),
        )
        .expect(303)
    };
    set_mode("dry_run");
    say(number, "/tftriage fixed 0.1.0");
    set_mode("full");
    assert!(say(number, "Hello").contains("Fixed in acme 1.2.0"));
}

#[test]
fn a_credential_stays_flagged_until_it_is_rotated_and_a_placeholder_is_none() {
    let github = GitHub::start();
    let server = github.server();
    let number = opened(&github, &server, &format!("{}\ntoken = «token-1»", error("a")));
    let is_flagged = || only_comment(&github, number).contains("Rotate it");
    assert!(!is_flagged());
    github.comment(number, "reporter", &format!("gh{}_{}", 'p', Fakes::new(1).of(BASE62, 36)));
    github.notify(&server, number);
    github.data().comments.pop();
    github.notify(&server, number);
    assert!(is_flagged());
    let form = [("repository", REPOSITORY), ("number", "1"), ("is_rotated", "true")];
    Answer::of(server.request(Method::POST, "/bot/retry").bearer_auth(ADMIN).form(&form)).expect(303);
    settle(&server);
    assert!(!is_flagged());
    assert_eq!(server.access_log(), [format!("admin token marked_rotated the credential in {REPOSITORY}#1")]);
}

#[test]
fn a_maintainer_sees_the_mode_and_cannot_change_it() {
    let github = GitHub::start();
    let server = github.server();
    opened(&github, &server, "Hello");
    let maintainer = server.new_token("someone", "maintainer");
    let request = server.request(Method::POST, "/bot/repositories").bearer_auth(&maintainer);
    Answer::of(request.form(&[("repository", REPOSITORY), ("mode", "off")])).expect(403);
    let page = server.get_as(&maintainer, "/bot");
    assert_eq!(page.select(".mode .badge"), ["full"]);
    assert!(page.select("[name=mode]").is_empty());
}
