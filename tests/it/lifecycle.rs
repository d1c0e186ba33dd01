//! Backups, and analysing stored reports again.

use std::path::Path;

use nix::sys::signal::Signal;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::fakes::{filler, null_became_empty, with_version};
use crate::support::{
    ADMIN, Server, eventually, fixtures, items, output, packing, run, string, text, tftriage,
};

/// Each has a backup in `tests/fixtures/backups`, and what the API showed of it.
const RELEASES: [&str; 1] = ["0.1"];

fn error(attribute: &str) -> String {
    with_version(&null_became_empty("acme_team.ops", attribute), "1.0.0")
}

/// Groups 1 and 2 are merged, and 3 is split off from them. Each has decisions.
fn decided(server: &Server) -> [Value; 3] {
    let reports =
        ["a", "b", "a"].map(|attribute| server.paste(&format!("{}\nSigned, Initech", error(attribute))));
    for (method, path, body) in [
        (Method::POST, "2/merge", json!({ "into": 1 })),
        (Method::POST, "1/split", json!({ "reports": [reports[2]["id"]] })),
        (
            Method::PATCH,
            "1",
            json!({ "status": "fixed", "fixed_in": "1.1.0", "workaround": "Wait.\nThen \\ again." }),
        ),
        (Method::PATCH, "3", json!({ "corrected_cause": "server_default" })),
        (Method::POST, "1/issues", json!({ "url": "https://example.com/1", "is_public": true })),
        (Method::POST, "1/notes", json!({ "text": "A note" })),
    ] {
        server.call(method, &format!("/api/v1/groups/{path}"), body).expect(200);
    }
    reports
}

/// All that the API shows, by path.
fn everything(server: &Server) -> Value {
    let get = |path: &str| server.get_as(ADMIN, path).expect(200).body.replace(&server.url, "");
    let mut paths: Vec<_> = [
        "/keys/age",
        "/keys/pgp",
        "/api/v1/reports",
        "/api/v1/groups",
        "/api/v1/tokens",
        "/api/v1/changelogs",
        "/api/v1/access-log",
    ]
    .map(str::to_owned)
    .into();
    paths.extend(server.sql("SELECT '/api/v1/groups/' || id FROM groups"));
    paths.extend(
        server
            .sql("SELECT '/api/v1/reports/' || id || unnest(ARRAY['', '/text', '/originals']) FROM reports"),
    );
    paths
        .into_iter()
        .map(|path| (path.clone(), serde_json::from_str(&get(&path)).unwrap_or_else(|_| json!(get(&path)))))
        .collect()
}

/// Its workers are not running yet.
pub fn restored(backup: &Path, data: &Path, database_url: &str) -> Server {
    output(
        tftriage().arg("restore").arg(backup).arg("--data-dir").arg(data).env("DATABASE_URL", database_url),
        b"",
    );
    let database = [("DATABASE_URL", database_url)].into_iter().filter(|_| !database_url.is_empty());
    Server::in_folder(data.to_str().unwrap(), &database.chain([("TFTRIAGE_ROLE", "web")]).collect::<Vec<_>>())
}

/// Each original is a ciphertext to a key that has since been rotated, and one of them is still to be read.
fn assert_uploads_open(mut server: Server) {
    server.set("TFTRIAGE_ROLE", "both");
    server.restart(Signal::SIGTERM);
    let uploads = server.sql("SELECT report_id || '/originals/' || id FROM uploads");
    assert_eq!(uploads.len(), 2);
    for upload in uploads {
        let original = server
            .request(Method::GET, &format!("/api/v1/reports/{upload}"))
            .bearer_auth(ADMIN)
            .send()
            .unwrap();
        for report in [json!({ "id": upload[..36] }), server.send(original.bytes().unwrap()).json()] {
            assert_eq!(server.finished(&report, ADMIN)["analysis"]["findings"][0]["attributes"][0], "sealed");
        }
    }
}

/// With `KEEP_BACKUP=tests/fixtures/backups/NAME`, this also writes a fixture for the test below.
#[test]
fn a_backup_moves_everything_from_the_embedded_postgres_to_another() {
    let server = Server::with(&[("TFTRIAGE_ROLE", "web"), ("TFTRIAGE_RETENTION_DAYS", "60000")]);
    decided(&server);
    server.new_token("someone", "maintainer");
    crate::support::Answer::of(
        server
            .request(Method::PUT, "/api/v1/changelogs/acme")
            .bearer_auth(ADMIN)
            .body("## 2.0.0\n* `acme_team`: Fix `sealed`"),
    )
    .expect(204);
    server.send(packing::age(&server.recipient(), error("sealed"))).expect(201);
    server
        .send(packing::age(&server.recipient(), packing::zstd(filler(1 << 20) + &error("sealed"))))
        .expect(202);
    output(server.command().args(["keys", "rotate"]), b"");
    let folder = tempfile::tempdir().unwrap();
    let [backup, cut, data] = ["backup", "cut", "data"].map(|name| folder.path().join(name));
    output(server.command().arg("backup").arg(&backup), b"");
    if let Ok(name) = std::env::var("KEEP_BACKUP") {
        std::fs::copy(&backup, format!("{name}.tar.zst")).unwrap();
        std::fs::write(format!("{name}.json.zst"), packing::zstd(everything(&server).to_string())).unwrap();
    }

    let database = server.new_database("moved");
    let refusal = |file: &Path| {
        text(
            &run(
                tftriage()
                    .arg("restore")
                    .arg(file)
                    .arg("--data-dir")
                    .arg(&data)
                    .env("DATABASE_URL", &database),
                b"",
            )
            .stderr,
        )
    };
    let bytes = std::fs::read(&backup).unwrap();
    for length in [0, bytes.len() / 2, bytes.len() - 1] {
        std::fs::write(&cut, &bytes[..length]).unwrap();
        assert!(refusal(&cut).contains("no whole backup"), "{length}");
    }
    let moved = restored(&backup, &data, &database);
    assert_eq!(everything(&moved), everything(&server));
    assert!(refusal(&backup).contains("holds reports"));
    assert!(moved.paste(&error("new"))["group_ids"][0].as_u64() > Some(4));
    assert_uploads_open(moved);
}

/// Asserts that an answer still has all that it had, apart from the figures that change with the date.
#[track_caller]
pub fn assert_holds(now: &Value, then: &Value) {
    match then {
        Value::Object(fields) => {
            // This cause is a maintainer's correction, whose advice is not stored but worked out when it is read.
            let is_corrected = then["cause"] == "server_default";
            let lasting = fields.iter().filter(|(name, _)| match name.as_str() {
                "daily" | "is_growing" => false,
                "advice" | "next_step" => !is_corrected,
                _ => true,
            });
            lasting.for_each(|(name, field)| assert_holds(&now[name], field));
        }
        Value::Array(all) => {
            assert_eq!(items(now).len(), all.len());
            items(now).iter().zip(all).for_each(|(now, then)| assert_holds(now, then));
        }
        _ => assert_eq!(now, then),
    }
}

#[test]
fn what_each_release_stored_still_opens() {
    for release in RELEASES {
        let (data, name) = (tempfile::tempdir().unwrap(), fixtures::path(&format!("backups/{release}")));
        let server = restored(&name.with_added_extension("tar.zst"), data.path(), "");
        let shown =
            zstd::decode_all(std::fs::File::open(name.with_added_extension("json.zst")).unwrap()).unwrap();
        assert_holds(&everything(&server), &serde_json::from_slice(&shown).unwrap());
        assert_uploads_open(server);
    }
}

#[test]
fn reanalysis_applies_new_rules_and_keeps_groups_and_decisions() {
    // No worker gets to the reports before the command does.
    let server = Server::with(&[("TFTRIAGE_ROLE", "web")]);
    let reports = decided(&server);
    let sealed = server.send(packing::age(&server.recipient(), error("a") + "\nSigned, Initech")).json();
    let seen = || {
        reports.each_ref().map(|report| {
            let report = server.finished(report, "");
            let known = &report["known"][0];
            json!([
                report["group_ids"],
                report["analysis"]["findings"][0]["cause"],
                known["fixed_in"],
                known["issues"]
            ])
        })
    };
    let before = seen();
    // As an older analyser, with other fingerprints, would have left it.
    for table in ["groups", "listings", "pins"] {
        server.sql(&format!("UPDATE {table} SET fingerprint = 'old' || fingerprint"));
    }
    server.sql(r#"UPDATE reports SET analyser_version = 0, analysis = replace(analysis::text, '"fingerprint": "', '"fingerprint": "old')::jsonb"#);
    server.sql("UPDATE groups SET analyser_version = 0");
    assert_eq!(seen(), before);
    // The new release takes a report before the old ones are analysed again.
    let early = server.paste(&error("a"));

    let reanalyze = |flags: &[&str]| text(&output(server.command().arg("reanalyze").args(flags), b""));
    assert_eq!(
        [reanalyze(&[]), reanalyze(&[])],
        ["Reports analysed again: 4\n", "Reports analysed again: 0\n"]
    );
    assert_eq!(seen(), before);
    assert_eq!(server.sql("SELECT fingerprint FROM listings WHERE fingerprint LIKE 'old%'"), [""; 0]);
    for report in [server.finished(&early, ""), server.paste(&error("b"))] {
        assert_eq!(report["group_ids"], json!([1]));
    }
    assert_eq!(server.finished(&sealed, "")["analysis"], sealed["analysis"]);

    let patterns = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&patterns, "Initech\n").unwrap();
    reanalyze(&["--all", "--redact-patterns", patterns.path().to_str().unwrap()]);
    assert!(!everything(&server).to_string().contains("Initech"));
    assert!(items(&server.get_as(ADMIN, "/api/v1/groups?q=initech").json()["items"]).is_empty());
    assert!(server.get(&format!("/api/v1/reports/{}/text", string(&sealed["id"]))).body.is_empty());
    assert_eq!(seen(), before);
}

#[test]
fn after_an_upgrade_the_workers_clean_each_older_report_once() {
    let web = Server::with(&[("TFTRIAGE_ROLE", "web")]);
    let decided = decided(&web);
    let groups = || decided.each_ref().map(|report| web.finished(report, "")["group_ids"].clone());
    let before = groups();
    for number in 0..20 {
        web.paste(&format!("Report {number} of Initech"));
    }
    web.send(packing::age(&web.recipient(), error("a") + "\nSigned, Initech")).expect(201);
    web.sql("UPDATE reports SET analyser_version = 0");
    assert!(web.get_as(ADMIN, "/metrics").body.contains("tftriage_outdated_reports 24\n"));

    let patterns = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&patterns, "Initech\n").unwrap();
    let settings = [("TFTRIAGE_REDACT_PATTERNS", patterns.path().to_str().unwrap())];
    let workers = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| web.replica(&settings))).map(|starting| starting.join().unwrap())
    });
    web.wait_for_reanalysis();
    assert!(!everything(&web).to_string().contains("Initech"));
    assert_eq!(web.sql("SELECT DISTINCT revision::text FROM reports"), ["2"]);
    assert_eq!(groups(), before);
    assert!(workers.iter().all(|worker| !worker.log().contains("ERROR")));
}

#[test]
fn a_reanalysis_that_hangs_holds_up_no_new_report() {
    let server = Server::start();
    server.paste("An old report");
    server.sql(
        "CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(600); END'",
    );
    // Only the old report has parts to delete.
    server.sql("CREATE TRIGGER stall BEFORE DELETE ON parts FOR EACH ROW EXECUTE FUNCTION stall()");
    server.sql("UPDATE reports SET analyser_version = 0");
    let stalled = "FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
    eventually("the reanalysis", || server.sql(&format!("SELECT state {stalled}")).pop());
    server.paste(&error("a"));
    assert_eq!(server.finished(&server.send(filler(1 << 20)).expect(202).json(), "")["status"], "done");
    server.sql(&format!("SELECT pg_cancel_backend(pid)::text {stalled}"));
}

#[test]
fn a_backup_restores_though_an_old_table_refers_to_a_newer_one() {
    let host = Server::start();
    let database = host.new_database("moved");
    let empty = host.replica(&[("DATABASE_URL", &database)]);
    for server in [&host, &empty] {
        server.sql("CREATE TABLE teams (name text PRIMARY KEY)");
        server.sql("INSERT INTO teams VALUES ('ops')");
        server.sql("ALTER TABLE reports ADD team text DEFAULT 'ops' REFERENCES teams");
    }
    drop(empty);
    let report = host.paste(&error("a"));
    let folder = tempfile::tempdir().unwrap();
    let backup = folder.path().join("backup");
    output(host.command().arg("backup").arg(&backup), b"");
    let moved = restored(&backup, &folder.path().join("data"), &database);
    assert_eq!(moved.finished(&report, "")["analysis"], report["analysis"]);
}
