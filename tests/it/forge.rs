//! The bot's dealings with the stand-in for GitHub: Apps, limits, faults and linked files.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::signature::{KeyPair, RSA_PKCS1_2048_8192_SHA256, RsaKeyPair, UnparsedPublicKey};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use chrono::{TimeDelta, Utc};
use nix::sys::signal::Signal;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::fakes::{null_became_empty, with_version};
use crate::support::github::{GitHub, REPOSITORY, SECRET, deliver, settle};
use crate::support::stub::{self, reply};
use crate::support::{ADMIN, Answer, Server, eventually, items, output, packing, string, text, tftriage};

fn error(attribute: &str) -> String {
    with_version(&null_became_empty("acme_team.ops", attribute), "1.0.0")
}

#[test]
fn an_app_is_made_from_a_manifest_starts_dry_and_renews_its_tokens() {
    let key = RsaKeyPair::generate(aws_lc_rs::rsa::KeySize::Rsa2048).unwrap();
    // GitHub hands out PKCS #1, which is what follows the 26 bytes of the PKCS #8 header.
    let encoded = STANDARD.encode(&key.as_der().unwrap().as_ref()[26..]);
    let pem = format!("-----BEGIN {0} KEY-----\n{encoded}\n-----END {0} KEY-----\n", "RSA PRIVATE");
    let public_key = UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, key.public_key().as_ref().to_vec());
    let github = GitHub::start();
    github.data().valid_tokens.clear();
    github.hook(move |call, data| match call.uri.path() {
        "/api/v3/app-manifests/c0de/conversions" => Some(reply(201, json!({ "id": 7, "slug": "triage", "pem": pem, "webhook_secret": "apps-own" }))),
        "/api/v3/app/installations/9/access_tokens" => {
            let (signed, signature) = call.header("authorization").trim_start_matches("Bearer ").rsplit_once('.').unwrap();
            public_key.verify(signed.as_bytes(), &URL_SAFE_NO_PAD.decode(signature).unwrap()).unwrap();
            let claims: Value = serde_json::from_slice(&URL_SAFE_NO_PAD.decode(signed.split_once('.').unwrap().1).unwrap()).unwrap();
            assert!(claims["iss"] == "7" && (1..=600).contains(&(claims["exp"].as_i64().unwrap() - Utc::now().timestamp())));
            // The first is about to expire.
            let minutes = if data.valid_tokens.is_empty() { 1 } else { 60 };
            data.valid_tokens.push(format!("issued-{}", data.calls.len()));
            Some(reply(201, json!({ "token": data.valid_tokens.last(), "expires_at": Utc::now() + TimeDelta::minutes(minutes) })))
        }
        _ => None,
    });
    let server = Server::with(&[("TFTRIAGE_GITHUB_API_URL", &github.api_url())]);
    let cookie = server.session();
    let get = |path: &str| Answer::of(server.request(Method::GET, path).header("cookie", &cookie));
    let page = get("/settings/bot?organisation=acme&name=acme-triage&reads_code=true");
    let action = page.attributes("form:has([name=manifest])", "action").remove(0);
    let state = action
        .strip_prefix(&format!("{}/organizations/acme/settings/apps/new?state=", github.data().url))
        .unwrap();
    let manifest: Value = serde_json::from_str(&page.attributes("[name=manifest]", "value")[0]).unwrap();
    assert_eq!(
        [
            &manifest["name"],
            &manifest["hook_attributes"]["url"],
            &manifest["default_permissions"]["contents"]
        ],
        ["acme-triage", &format!("{}/webhooks/github", server.url), "read"]
    );
    get("/settings/bot/created?code=c0de&state=forged").expect(403);
    get(&format!("/settings/bot/created?code=c0de&state={state}")).expect(303);
    let at_rest = server.at_rest();
    assert!(
        !at_rest.contains("apps-own")
            && !at_rest.contains(&encoded[100..140])
            && !at_rest.contains(&hex::encode("apps-own"))
    );

    let installation = |action| json!({ "action": action, "installation": { "id": 9, "account": {} }, "repositories": [{ "full_name": REPOSITORY, "private": false }] });
    deliver(&server, "apps-own", &installation("created")).expect(202);
    let open = |attribute| {
        let number = github.open(&error(attribute));
        let mut payload = github.payload(number);
        payload["installation"] = json!({ "id": 9 });
        deliver(&server, "apps-own", &payload).expect(202);
        settle(&server);
        (
            github.bots_comments(number).len(),
            github.data().calls.iter().filter(|(call, _)| call.contains("access_tokens")).count(),
        )
    };
    assert_eq!((open("a"), github.writes()), ((0, 1), 0));
    Answer::of(
        server
            .request(Method::POST, "/bot/repositories")
            .bearer_auth(ADMIN)
            .form(&[("repository", REPOSITORY), ("mode", "full")]),
    )
    .expect(303);
    assert_eq!([open("b"), open("c")], [(1, 2), (1, 2)]);
    github.data().valid_tokens = vec!["all others are revoked".to_owned()];
    assert_eq!(open("d"), (1, 3));

    // Another App takes over the repository, with its mode, once it is installed there.
    get(&format!("/settings/bot/created?code=c0de&state={state}")).expect(303);
    assert!(get("/bot").select(".access")[0].contains("Install the new one"));
    assert_eq!(open("e"), (1, 4));
    assert!(get("/bot").select(".access").is_empty());
    deliver(&server, "apps-own", &installation("deleted")).expect(202);
    assert_eq!(server.sql("SELECT (mode IS NULL)::text FROM repositories"), ["true"]);
}

#[test]
fn limits_are_obeyed_and_no_fault_yields_a_second_comment() {
    let github = GitHub::start();
    let server = github.server();
    let mut posts = 0;
    github.hook(move |call, data| {
        if call.method != Method::POST || !call.uri.path().ends_with("/comments") {
            return None;
        }
        posts += 1;
        let reset = (Utc::now().timestamp() + 4).to_string();
        Some(match posts {
            1 => (StatusCode::FORBIDDEN, [("retry-after", "3")], "You have exceeded a secondary rate limit")
                .into_response(),
            2 => (StatusCode::FORBIDDEN, [("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", &reset)])
                .into_response(),
            3 => reply(500, json!({})),
            _ => {
                data.answer(call);
                reply(502, json!({}))
            }
        })
    });
    let number = github.open(&error("a"));
    github.notify(&server, number);
    assert_eq!((github.bots_comments(number).len(), github.labels(number).len()), (1, 3));

    let calls = github.data().calls.clone();
    let posts: Vec<_> = (0..calls.len())
        .filter(|&index| calls[index].0.starts_with("POST") && calls[index].0.contains("/comments"))
        .collect();
    assert_eq!(posts.len(), 4);
    for index in &posts[..2] {
        assert!(
            calls[index + 1].1 - calls[*index].1 >= Duration::from_secs(3),
            "a call came before the limit had passed"
        );
    }
}

#[test]
fn a_lasting_failure_is_listed_blocks_nothing_and_can_be_retried() {
    let github = GitHub::start();
    let server = github.server();
    github.hook(|call, _| call.uri.path().ends_with("/issues/1").then(|| reply(503, json!({}))));
    deliver(&server, SECRET, &github.payload(github.open(&error("a")))).expect(202);
    eventually("a failure", || {
        server.sql("UPDATE jobs SET failures = 8 WHERE error IS NOT NULL RETURNING error").pop()
    });
    github.notify(&server, github.open(&error("b")));
    assert_eq!(github.bots_comments(2).len(), 1);
    assert!(
        server.get_as(ADMIN, "/bot").select(".error")[0]
            .contains("Try 9 failed: the forge answered 503 Service Unavailable. The bot has given up")
    );

    github.hook(|_, _| None);
    Answer::of(
        server
            .request(Method::POST, "/bot/retry")
            .bearer_auth(ADMIN)
            .form(&[("repository", REPOSITORY), ("number", "1")]),
    )
    .expect(303);
    settle(&server);
    assert_eq!(github.bots_comments(1).len(), 1);
}

#[test]
fn what_was_missed_while_down_is_caught_up_on() {
    let github = GitHub::start();
    let mut server = github.server();
    github.notify(&server, github.open("Hello"));
    server.stop(Signal::SIGKILL);
    let missed = ["a", "b", "c"].map(|attribute| github.open(&error(attribute)));
    // Being read by an import is no visit.
    output(server.command().args(["import", "issues", REPOSITORY]), b"");
    server.restart(Signal::SIGKILL);
    eventually("the comments", || {
        missed.iter().all(|&number| github.bots_comments(number).len() == 1).then_some(())
    });
}

#[test]
fn linked_files_come_from_the_forges_own_hosts_and_without_the_token() {
    let visits = Arc::new(Mutex::new(0));
    let counted = Arc::clone(&visits);
    let elsewhere = stub::serve(move |_| {
        *counted.lock().unwrap() += 1;
        error("elsewhere").into_response()
    });
    let github = GitHub::start();
    let (url, away) = (github.data().url.clone(), elsewhere.clone());
    github.hook(move |call, data| {
        let file = |truncated: bool, content: &str, raw_url: String| json!({ "truncated": truncated, "content": content, "raw_url": raw_url });
        Some(match call.uri.path() {
            "/api/v3/gists/abcdef123" => reply(200, json!({ "files": {
                "a": file(false, &error("whole_gist"), String::new()),
                "b": file(true, "Error: Prov", format!("{}/raw/b", data.url)),
            } })),
            "/api/v3/gists/abcdef456" => reply(200, json!({ "files": { "a": file(true, "", format!("{away}/raw")) } })),
            "/raw/b" => error("truncated_gist").into_response(),
            "/user-attachments/files/1/a.gz" => Redirect::temporary("/raw/signed").into_response(),
            "/raw/signed" => packing::gzip(error("attachment")).into_response(),
            "/user-attachments/files/2/a.log" => Redirect::temporary(&away).into_response(),
            "/user-attachments/files/3/a.log" => "a".repeat((25 << 20) + 1).into_response(),
            _ => return None,
        })
    });
    let server = github.server();
    let number = github.open(&format!(
        "{url}/gist/someone/abcdef123, {url}/gist/abcdef456 [log]({url}/user-attachments/files/1/a.gz) {url}/user-attachments/files/2/a.log \
         {url}/user-attachments/files/3/a.log {elsewhere}/user-attachments/files/4/a.log {url}/api/v3/user"
    ));
    github.notify(&server, number);

    let report = server.finished(&server.get_as(ADMIN, "/api/v1/reports").json()["items"][0], "");
    let attributes: Vec<_> = items(&report["analysis"]["findings"])
        .iter()
        .flat_map(|finding| items(&finding["attributes"]))
        .collect();
    assert_eq!(attributes, ["attachment", "truncated_gist", "whole_gist"]);
    let notices = report["notices"].to_string();
    assert!(notices.contains("leads away") && notices.contains("25 MiB"), "{notices}");
    assert_eq!(*visits.lock().unwrap(), 0);
    assert!(
        github.data().calls.iter().all(|(call, _)| call.contains("/api/v3/") || !call.contains("Bearer"))
    );
}

#[test]
fn audit_and_import_read_every_page_and_write_nothing() {
    let github = GitHub::start();
    let server = github.server();
    let cycle = "Error: Cycle: acme_team.a, acme_team.b";
    for body in [
        &error("a"),
        &error("a"),
        &error("b"),
        &error("b"),
        "It is slow.",
        cycle,
        "See below.",
        &error("pull_request"),
    ] {
        github.open(body);
    }
    github.set(3, "state", json!("closed"));
    github.comment(7, "reporter", &error("a"));
    github.set(8, "pull_request", json!({}));
    let mut has_failed = false;
    github.hook(move |_, _| (!std::mem::replace(&mut has_failed, true)).then(|| reply(502, json!({}))));
    let changelog = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&changelog, "## 1.1.0\n\nBUG FIXES:\n* resource/acme_team: Keep `motto`\n").unwrap();
    github.open(&error("motto"));

    let audit =
        text(&output(server.command().args(["audit", REPOSITORY, "--changelog"]).arg(changelog.path()), b""));
    let numbers = |heading: &str| {
        let section = audit.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
        section.split("[#").skip(1).map(|link| &link[..1]).collect::<String>()
    };
    assert_eq!(
        ["Close today", "Check, then", "Missing", "Duplicate", "In the wrong"].map(numbers),
        ["214371", "9", "5", "127", "6"],
        "{audit}"
    );
    assert!(audit.contains("| Read | 8 |"), "{audit}");

    let import = || text(&output(server.command().args(["import", "issues", REPOSITORY]), b""));
    assert!(import().contains("Of 8 issues, 8 were new"));
    github.comment(5, "reporter", "Very slow.");
    assert!(import().contains("Of 8 issues, 1 were new"));
    let reports = server.get_as(ADMIN, "/api/v1/reports?sort=oldest").json();
    assert_eq!(
        (items(&reports["items"]).len(), string(&reports["items"][0]["created_at"])),
        (8, "2026-01-01T00:00:00Z")
    );
    assert_eq!(github.writes(), 0);
}

#[test]
fn the_forge_and_not_a_delivery_says_what_a_repository_is() {
    let github = GitHub::start();
    let server = github.server();
    let number = github.open(&error("a"));
    let while_public = github.payload(number);
    github.data().is_private = true;
    deliver(&server, SECRET, &while_public).expect(202);
    settle(&server);
    assert_eq!(server.get_as(ADMIN, "/api/v1/groups/1").json()["issues"][0]["is_public"], false);

    // It was known under another name, in another mode.
    server.sql("INSERT INTO repositories (name, mode, is_private, forge_id) VALUES ('acme/former', 'labels_only', true, 1)");
    server.sql("UPDATE threads SET repository = 'acme/former'");
    github.notify(&server, number);
    assert_eq!(
        server.sql("SELECT name || ' ' || mode FROM repositories"),
        [format!("{REPOSITORY} labels_only")]
    );

    github.hook(|_, _| Some(reply(404, json!({}))));
    deliver(&server, SECRET, &while_public).expect(202);
    eventually("a failure", || server.sql("SELECT error FROM jobs WHERE error IS NOT NULL").pop());
    assert_eq!(server.sql("SELECT count(*)::text FROM reports"), ["1"]);
}

#[test]
fn a_token_that_may_not_ask_who_it_is_still_knows_its_comment() {
    let github = GitHub::start();
    let server = github.server();
    github.hook(|call, data| match call.uri.path() {
        "/api/v3/user" => Some(reply(403, json!({}))),
        path if call.method == Method::POST && path.ends_with("/comments") => {
            data.answer(call);
            Some(reply(502, json!({})))
        }
        _ => None,
    });
    github.notify(&server, github.open(&error("a")));
    assert_eq!(github.bots_comments(1).len(), 1);
}

#[test]
fn an_audit_follows_a_renamed_repository_and_says_which_issue_it_could_not_read() {
    let github = GitHub::start();
    github.open_titled("Doors jam", &(0..31).cycle().take(4000).map(char::from).collect::<String>());
    github.hook(|call, data| match call.uri.path().trim_start_matches("/api/v3") {
        "/repos/acme/former" => {
            let location = [("location", format!("{}/api/v3/repositories/1", data.url))];
            Some((StatusCode::MOVED_PERMANENTLY, location).into_response())
        }
        "/repositories/1" => Some(reply(200, json!({ "full_name": REPOSITORY }))),
        _ => None,
    });
    let mut command = tftriage();
    command
        .env("TFTRIAGE_GITHUB_API_URL", github.api_url())
        .env("TFTRIAGE_GITHUB_TOKEN", &github.data().valid_tokens[0]);
    let audit = text(&output(command.args(["audit", "acme/former"]), b""));
    assert!(audit.starts_with(&format!("# Triage of {REPOSITORY}")), "{audit}");
    assert!(audit.contains("`Doors jam`") && audit.contains("Only its title was read."), "{audit}");
}
