//! Processes die, storage goes away, and every acknowledged report still ends `done`, once.

use std::io::{Read, Write};
use std::path::Path;
use std::process::Command;

use axum::response::IntoResponse;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::fakes::{filler, null_became_empty};
use crate::support::github::{GitHub, SECRET, deliver, settle};
use crate::support::load::Load;
use crate::support::s3::S3;
use crate::support::{ADMIN, Answer, Server, eventually, items, output, run, string};

#[test]
fn twenty_kills_under_load() {
    let mut server = Server::start();
    let load = Load::during(|load| {
        for round in 0..20 {
            load.aim_at(&[&server]);
            load.wait_for_reports(1 + round % 7);
            server.stop(Signal::SIGKILL);
            load.aim_at(&[]);
            server.restart(Signal::SIGKILL);
        }
    });
    assert_eq!(load.assert_nothing_lost(&server), server.blob_count());
}

#[test]
fn postgres_stops_and_crashes_under_load() {
    let mut host = Server::with(&[("TFTRIAGE_ROLE", "web")]);
    let server = host.replica(&[]);
    let load = Load::during(|load| {
        load.aim_at(&[&server]);
        load.wait_for_reports(10);
        host.stop(Signal::SIGTERM);
        load.wait_for_refusal();
        server.get("/readyz").expect(503);
        server.get("/healthz").expect(200);
        host.restart(Signal::SIGTERM);
        load.wait_for_reports(10);
        // The embedded Postgres is started again by its own server.
        let lock = std::fs::read_to_string(host.data.join("postgres/data/postmaster.pid")).unwrap();
        kill(Pid::from_raw(lock.lines().next().unwrap().parse().unwrap()), Signal::SIGQUIT).unwrap();
        load.wait_for_refusal();
        load.wait_for_reports(10);
    });
    assert_eq!(load.assert_nothing_lost(&server), server.blob_count());
}

struct Mounted<'m>(&'m Path);

impl Drop for Mounted<'_> {
    fn drop(&mut self) {
        run(Command::new("umount").arg("--lazy").arg(self.0), b"");
    }
}

#[test]
#[ignore = "needs root, to mount a small disk"]
fn the_disk_fills_up_under_load() {
    let disk = tempfile::tempdir().unwrap();
    output(Command::new("mount").args(["-t", "tmpfs", "-o", "size=250m", "tmpfs"]).arg(disk.path()), b"");
    let _mounted = Mounted(disk.path());
    let (data, ballast) = (disk.path().join("data"), disk.path().join("ballast"));
    let server = Server::in_folder(data.to_str().unwrap(), &[("TMPDIR", disk.path().to_str().unwrap())]);
    let load = Load::during(|load| {
        load.aim_at(&[&server]);
        for _ in 0..2 {
            load.wait_for_reports(15);
            std::io::copy(&mut std::io::repeat(1), &mut std::fs::File::create(&ballast).unwrap())
                .unwrap_err();
            (0..20).for_each(|_| load.wait_for_refusal());
            std::fs::remove_file(&ballast).unwrap();
        }
        load.wait_for_reports(10);
    });
    assert_eq!(load.assert_nothing_lost(&server), server.blob_count());
}

#[test]
#[ignore = "needs SeaweedFS and curl"]
fn two_replicas_on_one_bucket_outlast_a_kill_and_an_outage() {
    let (host, mut s3) = (Server::start(), S3::start());
    let database = host.new_database("replicas");
    let settings = [&s3.settings()[..], &[("DATABASE_URL", &database)]].concat();
    let [mut killed, survivor] = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| host.replica(&settings))).map(|starting| starting.join().unwrap())
    });
    assert_eq!(killed.recipient(), survivor.recipient());
    let load = Load::during(|load| {
        for round in 0..20 {
            killed.restart(Signal::SIGKILL);
            load.aim_at(&[&killed, &survivor]);
            load.wait_for_reports(2 + round % 7);
            killed.stop(Signal::SIGKILL);
            load.aim_at(&[&survivor]);
        }
        s3.halt();
        load.wait_for_refusal();
        load.wait_for_reports(3);
        s3.resume();
        load.wait_for_reports(10);
    });
    assert_eq!(load.assert_nothing_lost(&survivor), s3.blob_count());
    assert_eq!(survivor.blob_count(), 0);
}

#[test]
fn twins_that_arrive_together_land_in_one_group() {
    let host = Server::start();
    let replica = host.replica(&[]);
    for round in 1..=10 {
        let (error, start) =
            (null_became_empty("acme_team.ops", &"a".repeat(round)), std::sync::Barrier::new(4));
        let groups = std::thread::scope(|scope| {
            let send = |server| {
                start.wait();
                Server::paste(server, &error)["group_ids"].clone()
            };
            [&host, &replica, &host, &replica]
                .map(|server| scope.spawn(move || send(server)))
                .map(|sending| sending.join().unwrap())
        });
        assert!(groups.iter().all(|ids| ids[0].is_u64() && *ids == groups[0]), "{groups:?}");
    }
}

/// Sends twelve different reports while none can be stored, so that they pile up.
fn sent_together(server: &Server, name: &str) -> Vec<(String, Answer)> {
    std::thread::scope(|scope| {
        scope.spawn(|| server.sql("DO 'BEGIN LOCK TABLE parts; PERFORM pg_sleep(4); END'"));
        eventually("the lock", || {
            server.sql("SELECT state FROM pg_stat_activity WHERE wait_event = 'PgSleep'").pop()
        });
        let send = |letter| {
            let attribute = format!("{name}{letter}");
            let body = json!({ "title": attribute, "text": null_became_empty("acme_team.ops", &attribute) });
            scope.spawn(|| (attribute, server.call(Method::POST, "/api/v1/reports", body)))
        };
        let sending: Vec<_> = ('a'..='l').map(send).collect();
        sending.into_iter().map(|sending| sending.join().unwrap()).collect()
    })
}

#[test]
fn reports_that_share_a_transaction_stay_apart() {
    let server = Server::start();
    for (attribute, answer) in sent_together(&server, "first") {
        let report = answer.expect(201).json();
        let path = format!("/api/v1/reports/{}", string(&report["id"]));
        let stored = server.get_as(ADMIN, &path).json();
        assert_eq!(stored["analysis"]["findings"][0]["attributes"], json!([attribute]));
        for field in ["title", "created_at", "analysis", "group_ids", "parts"] {
            assert_eq!(stored[field], report[field], "{field}");
        }
        assert!(server.get(&format!("{path}/text")).body.contains(&attribute));
        let found = server.get_as(ADMIN, &format!("/api/v1/reports?q={attribute}")).json();
        assert_eq!(
            items(&found["items"]).iter().map(|item| &item["id"]).collect::<Vec<_>>(),
            [&report["id"]]
        );
    }
    assert!(server.sql("SELECT DISTINCT xmin::text FROM reports").len() < 12);
    assert_eq!(server.sql("SELECT DISTINCT group_id::text FROM listings").len(), 12);

    server.sql("ALTER TABLE reports ADD CHECK (title NOT IN ('secondc', 'secondh'))");
    for (attribute, answer) in sent_together(&server, "second") {
        answer.expect(if ["secondc", "secondh"].contains(&attribute.as_str()) { 500 } else { 201 });
    }
    assert_eq!(server.sql("SELECT id::text FROM reports").len(), 22);
}

#[test]
fn a_job_that_keeps_failing_is_shown_blocks_nothing_and_can_be_retried() {
    let mut server = Server::with(&[("TFTRIAGE_ROLE", "web")]);
    let body = filler(1 << 20) + &null_became_empty("acme_team.ops", "note");
    let failing = server.send(body.clone()).expect(202).json();
    let blob =
        server.data.join(format!("blobs/uploads/{}.age", server.sql("SELECT id::text FROM uploads")[0]));
    let content = std::fs::read(&blob).unwrap();
    std::fs::remove_file(&blob).unwrap();
    server.set("TFTRIAGE_ROLE", "both");
    server.restart(Signal::SIGTERM);
    assert_eq!(server.finished(&server.send(body).expect(202).json(), "")["status"], "done");

    // The pauses between its tries pass.
    eventually("the last try", || {
        server
            .sql("UPDATE jobs SET due_at = now() WHERE claim IS NULL RETURNING lane")
            .is_empty()
            .then_some(())
            .filter(|()| server.sql("SELECT lane FROM jobs").is_empty())
    });
    assert_eq!(server.finished(&failing, "")["status"], "failed");
    let path = format!("/reports/{}", string(&failing["id"]));
    assert!(server.get(&path).select(".retry").is_empty());
    let retry = server.get_as(ADMIN, &path).attributes(".retry", "action").remove(0);
    std::fs::write(&blob, content).unwrap();
    server.call(Method::POST, &retry, json!({})).expect(303);
    assert_eq!(server.finished(&failing, "")["analysis"]["findings"][0]["cause"], "null_vs_empty");
    Answer::of(server.request(Method::POST, &retry).bearer_auth(ADMIN)).expect(400);
}

/// Adds a line to a report. The job for that reads all of the report's text again.
fn add_to(server: &Server, report: &Value) {
    let key = string(&report["receipt_url"]).rsplit('/').next().unwrap();
    let request = server.request(Method::POST, &format!("/api/v1/reports/{}/files", string(&report["id"])));
    Answer::of(request.bearer_auth(key).body("Terraform v1.9.2")).expect(202);
}

#[test]
fn an_input_that_kills_its_worker_does_so_once_and_fails_alone() {
    let mut web = Server::start();
    let [deadly, old_and_deadly] = [(); 2].map(|()| web.send(filler(3 << 20)).expect(202).json());
    for report in [&deadly, &old_and_deadly] {
        web.finished(report, "");
    }
    web.set("TFTRIAGE_ROLE", "web");
    web.restart(Signal::SIGTERM);
    let mut worker =
        web.replica(&[("TFTRIAGE_ROLE", "worker"), ("TFTRIAGE_DATA_DIR", web.data.to_str().unwrap())]);
    worker.restart_with_small_files();
    let outlast_death = |worker: &mut Server| {
        eventually("the worker's death", || (!worker.is_running()).then_some(()));
        // The dead worker's claims run out.
        web.sql("UPDATE jobs SET claimed_until = now()");
        worker.restart(Signal::SIGKILL);
        eventually("the queue", || web.sql("SELECT lane FROM jobs").is_empty().then_some(()));
        assert!(worker.is_running());
    };

    // The bystander's job has been cut off many times, as if it had run beside killers.
    worker.stop(Signal::SIGTERM);
    let bystander = web.paste(&null_became_empty("acme_team.ops", "note"));
    add_to(&web, &deadly);
    add_to(&web, &bystander);
    web.sql(
        "UPDATE jobs SET claim = gen_random_uuid(), interruptions = 10 WHERE id = (SELECT max(id) FROM jobs)",
    );
    worker.restart(Signal::SIGTERM);
    outlast_death(&mut worker);
    assert!(string(&web.finished(&deadly, "")["notices"][0]).contains("failed on it several times"));
    assert_eq!(web.finished(&bystander, "")["analysis"]["terraform"]["version"], "1.9.2");
    assert_eq!(worker.log().matches("SIGXFSZ").count(), 2);

    web.sql(&format!(
        "UPDATE reports SET analyser_version = 0 WHERE id = '{}'",
        string(&old_and_deadly["id"])
    ));
    outlast_death(&mut worker);
    // It is not queued again when other reports are.
    web.sql(&format!("UPDATE reports SET analyser_version = 0 WHERE id = '{}'", string(&bystander["id"])));
    eventually("the other report", || {
        web.get_as(ADMIN, "/metrics").body.contains("tftriage_outdated_reports 1\n").then_some(())
    });
    assert_eq!(web.finished(&old_and_deadly, "")["status"], "done");
    assert_eq!(worker.log().matches("SIGXFSZ").count(), 4);
    assert!(worker.is_running());
}

#[test]
fn a_job_outlasts_many_kills_from_outside() {
    let mut server = Server::start();
    // This keeps the job from ending.
    server.sql(
        "CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(600); END'",
    );
    server.sql("CREATE TRIGGER stall BEFORE INSERT ON parts EXECUTE FUNCTION stall()");
    let report =
        server.send(filler(1 << 20) + &null_became_empty("acme_team.ops", "note")).expect(202).json();
    for _ in 0..5 {
        eventually("the job", || {
            server.sql(
                "UPDATE jobs SET due_at = now(), claimed_until = now() WHERE id IN (SELECT id FROM jobs FOR UPDATE SKIP LOCKED)",
            );
            server.sql("SELECT state FROM pg_stat_activity WHERE wait_event = 'PgSleep'").pop()
        });
        server.restart(Signal::SIGKILL);
    }
    server.sql(
        "CREATE OR REPLACE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'",
    );
    assert_eq!(server.sql("SELECT crashes || ' ' || failures FROM jobs"), ["0 0"]);
    assert_eq!(server.finished(&report, "")["analysis"]["findings"][0]["cause"], "null_vs_empty");
}

#[test]
fn an_issue_that_kills_the_bot_does_so_once_and_holds_up_no_other() {
    let github = GitHub::start();
    github.hook(|call, _| call.uri.path().ends_with("/a.log").then(|| filler(3 << 20).into_response()));
    let web = Server::with(&[("TFTRIAGE_ROLE", "web"), ("TFTRIAGE_WEBHOOK_SECRET", SECRET)]);
    let mut worker = github.with_settings(|settings| web.replica(settings));
    worker.restart_with_small_files();
    let link = format!("{}/user-attachments/files/1/a.log", github.data().url);
    let [deadly, bystander] =
        [link, null_became_empty("acme_team.ops", "note")].map(|body| github.open(&body));
    for number in [deadly, bystander] {
        deliver(&web, SECRET, &github.payload(number)).expect(202);
    }
    eventually("the worker's death", || (!worker.is_running()).then_some(()));
    // The dead worker's claim runs out, and the bystander's visit has been cut off too.
    web.sql("UPDATE jobs SET claimed_until = now()");
    web.sql(&format!("UPDATE jobs SET interruptions = 5 WHERE payload->>'number' = '{bystander}'"));
    worker.restart(Signal::SIGKILL);
    settle(&web);
    assert!(worker.is_running());
    assert_eq!(github.bots_comments(bystander).len(), 1);
    assert!(
        web.get_as(ADMIN, "/bot").select(".error")[0]
            .contains("Try 3 failed: reading this issue crashed the process. The bot has given up")
    );

    // A new event gives it new tries, which the service outlives too.
    github.notify(&web, deadly);
    assert!(worker.is_running());
    assert_eq!(worker.log().matches("SIGXFSZ").count(), 4);
}

#[test]
fn an_error_that_only_looks_like_an_outage_is_not_retried_for_ever() {
    let mut server = Server::start();
    server.sql("ALTER DATABASE postgres SET statement_timeout = '2s'");
    server.sql("CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'");
    server.sql("CREATE TRIGGER fault BEFORE INSERT ON parts EXECUTE FUNCTION fault()");
    server.restart(Signal::SIGTERM);
    for (fault, logged) in
        [("pg_sleep(60)", "statement timeout"), ("pg_terminate_backend(pg_backend_pid())", "terminating")]
    {
        server.sql(&format!(
            "CREATE OR REPLACE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM {fault}; RETURN NULL; END'"
        ));
        let report = server.send(filler(1 << 20)).expect(202).json();
        eventually("the last try", || {
            // The pauses between its tries pass.
            server.sql("UPDATE jobs SET due_at = now() WHERE claim IS NULL");
            server.sql("SELECT lane FROM jobs").is_empty().then_some(())
        });
        assert_eq!(server.finished(&report, "")["status"], "failed");
        assert!(server.log().contains(logged), "{fault}");
    }
}

#[test]
fn sigterm_lets_a_request_in_progress_finish() {
    let server = Server::start();
    let mut socket = server.socket();
    socket
        .write_all(
            b"POST /api/v1/reports HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: 5\r\n\r\n",
        )
        .unwrap();
    socket.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
    kill(server.process_id(), Signal::SIGTERM).unwrap();
    eventually("the port to close", || server.request(Method::GET, "/healthz").send().err());
    socket.write_all(b"Hello").unwrap();
    assert!(std::io::read_to_string(socket).unwrap().starts_with("HTTP/1.1 201"));
}
