//! The one job queue: requests during a try, kinds from other releases, and what older releases left queued.

use std::sync::mpsc;
use std::time::Duration;

use serde_json::json;
use sqlx::{Connection, PgConnection};

use crate::support::fakes::{null_became_empty, with_version};
use crate::support::github::{GitHub, SECRET, deliver, settle};
use crate::support::{ADMIN, Server, fixtures};

/// Rows as release 1a45206 wrote them.
const OLD_ROWS: &str = r#"
    INSERT INTO reports (id, position, status, receipt_hash, notices) VALUES
        ('00000000-0000-4000-8000-000000000001', 1, 'queued', '', '[
            {"text": "A file was left out.", "is_confidential": false},
            {"text": "The service failed on it several times. A maintainer can have it tried again.", "is_confidential": false}]'),
        ('00000000-0000-4000-8000-000000000002', 2, 'queued', '', '[]');
    INSERT INTO parts SELECT id, number, name, 'anyone', 0, 0
    FROM reports, (VALUES (0, 'issue'), (1, 'comment by someone else (1): a linked file')) AS names (number, name);
    INSERT INTO jobs (report_id, lane, failures) SELECT id, 'large', 2 FROM reports WHERE position = 1;
    INSERT INTO repositories (name, mode, is_private) VALUES ('acme/tool', 'full', false);
    INSERT INTO threads (repository, number, report_id, due_at, tries, error, visited_at) VALUES
        ('acme/tool', 1, '00000000-0000-4000-8000-000000000002', NULL, 0, NULL, now()),
        ('acme/tool', 2, NULL, now(), 0, NULL, NULL),
        ('acme/tool', 3, NULL, now() + interval '1 minute', 4, 'the forge was slow', now()),
        ('acme/tool', 4, NULL, NULL, 9, 'the forge was away', now() - interval '1 day');
"#;

fn error(attribute: &str) -> String {
    with_version(&null_became_empty("acme_team.ops", attribute), "1.0.0")
}

#[test]
fn an_upgrade_carries_over_jobs_threads_authorship_and_notices() {
    let host = Server::with(&[("TFTRIAGE_ROLE", "web")]);
    let database = host.new_database("old");
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let mut connection = PgConnection::connect(&database).await.unwrap();
        sqlx::migrate!().run_to(5, &mut connection).await.unwrap();
        sqlx::raw_sql(OLD_ROWS).execute(&mut connection).await.unwrap();
    });
    let server = host.replica(&[("DATABASE_URL", &database), ("TFTRIAGE_ROLE", "web")]);

    assert_eq!(
        server.sql("SELECT concat_ws(' ', kind, lane, failures, payload->>'report', payload->>'number') FROM jobs ORDER BY id"),
        [
            "read_uploads large 2 00000000-0000-4000-8000-000000000001",
            "visit_thread bot 0 2",
            "visit_thread bot 4 3",
            "visit_thread bot 9 4",
        ]
    );
    assert!(server.get_as(ADMIN, "/metrics").body.contains("tftriage_queue_depth{queue=\"bot\"} 2\n"));
    assert_eq!(
        server.get_as(ADMIN, "/bot").select(".error")[..2],
        [
            "Try 4 failed: the forge was slow. It will be tried again.",
            "Try 9 failed: the forge was away. The bot has given up.",
        ]
    );
    // Only in a thread does a name say who wrote a part.
    assert_eq!(
        server.sql("SELECT authorship FROM parts ORDER BY report_id, number"),
        ["reporter", "reporter", "reporter", "someone_else"]
    );
    assert_eq!(
        server.sql(
            "SELECT coalesce(notice->>'kind', 'none') FROM reports, jsonb_array_elements(notices) AS notice"
        ),
        ["none", "service_failure"]
    );
}

#[test]
fn an_event_during_a_visit_causes_another_visit_after_it() {
    let github = GitHub::start();
    let server = github.server();
    let number = github.open(&error("motto"));
    let payload = github.payload(number);
    // The first visit is held up once it has fetched the issue, which is edited meanwhile.
    let (is_held, held) = mpsc::channel();
    let (release, released) = mpsc::channel();
    let mut is_first = true;
    github.hook(move |call, data| {
        if call.uri.path().ends_with("/comments") && std::mem::take(&mut is_first) {
            data.issues.get_mut(&number).unwrap()["body"] = json!(error("mascot"));
            is_held.send(()).unwrap();
            released.recv().unwrap()
        }
        None
    });
    deliver(&server, SECRET, &payload).expect(202);
    held.recv_timeout(Duration::from_secs(60)).unwrap();
    deliver(&server, SECRET, &payload).expect(202);
    assert_eq!(server.sql("SELECT (claim IS NOT NULL)::text FROM jobs"), ["true"]);
    release.send(()).unwrap();
    settle(&server);
    let comments = github.bots_comments(number);
    assert!(comments.len() == 1 && comments[0].contains("`mascot`"), "{comments:?}");
}

#[test]
fn a_job_of_an_unknown_kind_is_left_alone_and_holds_up_no_other() {
    let github = GitHub::start();
    let server = github.server();
    server.sql("INSERT INTO jobs (kind, payload, lane) VALUES ('from_a_newer_release', '{}', 'bot')");
    github.notify(&server, github.open(&error("motto")));
    assert_eq!(github.bots_comments(1).len(), 1);
    assert_eq!(server.sql("SELECT kind FROM jobs WHERE claim IS NULL"), ["from_a_newer_release"]);
}

#[test]
fn a_passer_by_stays_a_passer_by_after_reanalysis() {
    let github = GitHub::start();
    let server = github.server();
    let number = github.open(&error("motto"));
    github.comment(number, "passer-by", &format!("Same here:\n{}", fixtures::report("faulty-23")));
    github.notify(&server, number);
    let before = github.bots_comments(number);
    assert!(before[0].contains("A later comment shows a different bug"), "{before:?}");

    server.sql("UPDATE parts SET name = 'a file'");
    server.sql("UPDATE reports SET analyser_version = 0");
    server.wait_for_reanalysis();
    settle(&server);
    assert_eq!(github.bots_comments(number), before);
}
