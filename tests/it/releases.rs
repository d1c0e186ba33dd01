//! The data folders and backups of earlier releases open whole.
//!
//! `tests/fixtures/releases/record.py` makes the fixtures with each release's own binary. A data folder's
//! keys and blobs are the files that the release wrote. Its Postgres is rebuilt from a dump, since a
//! cluster's files take tens of megabytes and open only in the version of Postgres that made them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use nix::sys::signal::Signal;
use reqwest::Method;
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use crate::lifecycle::assert_holds;
use crate::support::github::{GitHub, inbox, settle};
use crate::support::{ADMIN, Answer, Server, fixtures, items, output, string, tftriage};

/// The names of the folders in `tests/fixtures/releases`.
const RELEASES: [&str; 1] = ["1a45206"];

#[test]
fn the_data_folder_of_each_release_opens_whole() {
    for release in RELEASES {
        let data = tempfile::tempdir().unwrap();
        let mut scratch = Server::with(&[("TFTRIAGE_ROLE", "web")]);
        let archive = File::open(fixture(release, "data-folder.tar.gz")).unwrap();
        tar::Archive::new(GzDecoder::new(archive)).unpack(data.path()).unwrap();
        replace_database(&scratch, &fs::read_to_string(data.path().join("postgres.sql")).unwrap());
        scratch.stop(Signal::SIGTERM);
        fs::rename(scratch.data.join("postgres"), data.path().join("postgres")).unwrap();
        assert_opens_whole(release, data.path());
    }
}

#[test]
fn the_backup_of_each_release_opens_whole() {
    for release in RELEASES {
        let data = tempfile::tempdir().unwrap();
        let backup = fixture(release, "backup.tar.zst");
        output(tftriage().arg("restore").arg(backup).arg("--data-dir").arg(data.path()), b"");
        assert_opens_whole(release, data.path());
    }
}

fn fixture(release: &str, name: &str) -> PathBuf {
    fixtures::path(&format!("releases/{release}/{name}"))
}

fn replace_database(server: &Server, dump: &str) {
    let statements = format!("DROP SCHEMA public CASCADE; CREATE SCHEMA public; {dump}");
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let mut connection = PgConnection::connect(&server.database_url()).await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(statements)).execute(&mut connection).await.unwrap();
    });
}

/// Serves a release's data, at first as it was left, and then with the workers that bring it up to date.
fn assert_opens_whole(release: &str, data: &Path) {
    let shown = File::open(fixture(release, "shown.json.gz")).unwrap();
    let shown: Value = serde_json::from_reader(GzDecoder::new(shown)).unwrap();
    let github = GitHub::start();
    for body in items(&shown["issues"]) {
        github.open(string(body));
    }
    github.comment(1, "triage", string(&shown["bot_comment"]));
    let mut server = github.with_settings(|forge| {
        Server::in_folder(data.to_str().unwrap(), &[forge, &[("TFTRIAGE_ROLE", "web")]].concat())
    });
    assert_answers_are_the_same(&server, &shown);
    assert_credentials_work(&server, &shown);

    let decisions = decisions_by_report(&server, &shown);
    server.set("TFTRIAGE_ROLE", "both");
    server.restart(Signal::SIGTERM);
    server.wait_for_reanalysis();
    assert_eq!(decisions_by_report(&server, &shown), decisions);
    assert_words_stay_hidden(&server, &shown);
    assert_ciphertexts_open_for_their_readers(&server, &shown);
    assert_eq!(inbox(&server)["rest"].as_array().and_then(|issues| issues.last()), Some(&json!("#1 read")));
    assert_bot_goes_on(&server, &github);
    assert!(!server.log().contains("ERROR"), "{}", server.log());
}

fn report_path(shown: &Value, name: &str) -> String {
    format!("/api/v1/reports/{}", string(&shown["reports"][name]))
}

fn finished(server: &Server, shown: &Value, name: &str) -> Value {
    server.finished(&json!({ "id": shown["reports"][name] }), ADMIN)
}

fn assert_answers_are_the_same(server: &Server, shown: &Value) {
    for answer in items(&shown["answers"]) {
        let path = string(&answer["path"]);
        let body = server.get_as(string(&answer["token"]), path).expect(200).body.replace(&server.url, "");
        println!("Comparing {path} for {}", answer["token"]);
        assert_holds(&serde_json::from_str(&body).unwrap_or_else(|_| json!(body)), &answer["body"]);
    }
}

fn assert_credentials_work(server: &Server, shown: &Value) {
    server.get_as(string(&shown["api_token"]), "/api/v1/groups").expect(200);
    server.get_as(string(&shown["api_token"]), "/api/v1/tokens").expect(403);
    server.sign_in(string(&shown["sign_in_link"]));
    let mut pages = server.sql("SELECT '/reports/' || id FROM reports");
    pages.extend(server.sql("SELECT '/groups/' || id FROM groups WHERE merged_into IS NULL"));
    pages.extend(["/dashboard", "/bot", "/settings/people"].map(str::to_owned));
    for page in pages {
        Answer::of(server.request(Method::GET, &page).header("cookie", string(&shown["session"])))
            .expect(200);
    }
}

/// Returns what maintainers' decisions mean for the reports that they touch.
fn decisions_by_report(server: &Server, shown: &Value) -> [Value; 3] {
    ["pasted", "merged", "split"].map(|name| {
        let report = finished(server, shown, name);
        let known = &report["known"][0];
        let owner = &report["analysis"]["findings"][0]["owner"];
        json!([report["group_ids"], owner, known["fixed_in"], known["workaround"], known["issues"]])
    })
}

/// Checks the words to hide of the queued upload, and those that a report keeps for what is added later.
fn assert_words_stay_hidden(server: &Server, shown: &Value) {
    let add = server.request(Method::POST, &format!("{}/files", report_path(shown, "pasted")));
    Answer::of(add.bearer_auth(string(&shown["receipt_key"])).body("Added by Initech")).expect(202);
    for (name, attribute, kept, hidden) in
        [("queued", "queued", "Signed, «", "Globex"), ("pasted", "a", "Added by «", "Initech")]
    {
        assert_eq!(
            finished(server, shown, name)["analysis"]["findings"][0]["attributes"],
            json!([attribute])
        );
        let text = server.get(&format!("{}/text", report_path(shown, name))).body;
        assert!(text.contains(kept) && !text.contains(hidden), "{name}");
    }
}

fn assert_ciphertexts_open_for_their_readers(server: &Server, shown: &Value) {
    let callers = ["", string(&shown["receipt_key"]), ADMIN];
    for (name, line, may_read) in [
        ("encrypted", "For maintainers only", [false, false, true]),
        ("proven", "For the author too", [false, true, true]),
    ] {
        let path = format!("{}/text", report_path(shown, name));
        assert_eq!(callers.map(|token| server.get_as(token, &path).body.contains(line)), may_read, "{name}");
    }
    // The original is a ciphertext to a key that has since been rotated.
    let originals = server.get_as(ADMIN, &format!("{}/originals", report_path(shown, "encrypted"))).json();
    let download = server.request(Method::GET, string(&originals["items"][0]["url"])).bearer_auth(ADMIN);
    let report = server.send(download.send().unwrap().bytes().unwrap()).expect(201).json();
    assert_eq!(report["analysis"]["findings"][0]["attributes"], json!(["sealed"]));
}

/// Checks that the bot answers the delivery that was waiting, and edits the comment that it had written.
fn assert_bot_goes_on(server: &Server, github: &GitHub) {
    settle(server);
    assert!(github.bots_comments(2).concat().contains("`slogan`"));
    let body = string(&github.data().issues[&1]["body"]).replace("motto", "mascot");
    github.set(1, "body", json!(body));
    github.notify(server, 1);
    let comments = github.bots_comments(1);
    assert!(comments.len() == 1 && comments[0].contains("`mascot`"), "{comments:?}");
    assert_eq!(server.sql("SELECT count(report_id)::text FROM threads"), ["2"]);
}
