//! Starting, stopping and starting again.

use std::process::Command;

use nix::sys::signal::Signal;

use crate::support::fakes::{filler, null_became_empty};
use crate::support::{Server, output, packing, run, text};

#[test]
fn reports_and_keys_outlive_a_stop_and_a_kill_under_a_long_path() {
    let mut server = Server::in_folder(&"a rather long folder name/".repeat(8), &[]);
    let recipient = server.recipient();
    let error = null_became_empty("acme_team.ops", "description");
    for signal in [Signal::SIGTERM, Signal::SIGKILL] {
        let done = server.paste(&error);
        let queued = server.send(packing::age(&recipient, filler(3 << 20) + &error)).expect(202).json();
        server.restart(signal);
        assert_eq!(server.finished(&done, "")["analysis"], done["analysis"]);
        assert_eq!(server.finished(&queued, "")["analysis"]["findings"][0]["cause"], "null_vs_empty");
        assert_eq!(server.recipient(), recipient);
    }
}

#[test]
fn database_url_takes_the_place_of_the_embedded_postgres() {
    let host = Server::start();
    let server = host.replica(&[]);
    server.get("/readyz").expect(200);
    server.paste("Some text");
    assert_eq!(host.sql("SELECT count(*)::text FROM reports"), ["1"]);
    assert!(!server.data.join("postgres").exists());
}

#[test]
fn a_start_that_cannot_work_says_why() {
    let server = Server::start();
    let patterns = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&patterns, "fine\n(unclosed\n").unwrap();
    for (setting, value, reason) in [
        ("TFTRIAGE_RATE_LIMIT", "0", "another tftriage is using"),
        ("TFTRIAGE_LISTEN", server.url.trim_start_matches("http://"), "--listen"),
        ("TFTRIAGE_REDACT_PATTERNS", patterns.path().to_str().unwrap(), "line 2"),
        ("DATABASE_URL", "nonsense", "postgres://"),
        ("TFTRIAGE_KEYS", "nonsense", "keys export"),
        ("TFTRIAGE_BLOB_URL", "ftp://127.0.0.1/bucket", "s3://"),
    ] {
        let output = run(server.command().arg("serve").env(setting, value), b"");
        assert_eq!(output.status.code(), Some(1));
        assert!(text(&output.stderr).contains(reason), "{}", text(&output.stderr));
    }
}

#[test]
fn data_that_this_release_cannot_use_is_named_and_left_as_it_is() {
    let mut server = Server::start();
    server.paste("Some text");
    let refusal = |command: &mut Command| {
        let output = run(command.arg("serve"), b"");
        assert_eq!(output.status.code(), Some(1));
        text(&output.stderr)
    };
    let other_keys = tempfile::tempdir().unwrap();
    let joining = || {
        let mut command = server.command();
        command.env("DATABASE_URL", server.database_url());
        command
    };
    assert!(refusal(joining().env("TFTRIAGE_DATA_DIR", other_keys.path())).contains("other keys"));

    server.sql("INSERT INTO _sqlx_migrations VALUES (9999, 'from the future', now(), true, '', 0)");
    assert!(refusal(&mut joining()).contains("newer release"));
    assert_eq!(
        server.sql(
            "SELECT format('%s %s', max(version), (SELECT count(*) FROM reports)) FROM _sqlx_migrations"
        ),
        ["9999 1"]
    );

    server.stop(Signal::SIGTERM);
    std::fs::write(server.data.join("postgres/data/PG_VERSION"), "99\n").unwrap();
    let listing = || {
        text(&output(Command::new("ls").args(["-lR", "--full-time"]).arg(server.data.join("postgres")), b""))
    };
    let before = listing();
    assert!(refusal(&mut server.command()).contains("Postgres 99"));
    assert_eq!(listing(), before);
}
