//! What an operator meets: the bot's modes and its page, signing in, and the download of Postgres.

use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex};

use axum::response::IntoResponse;
use flate2::write::GzEncoder;
use reqwest::Method;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::fakes::null_became_empty;
use crate::support::github::{GitHub, configure, deliver, settle};
use crate::support::stub::{self, reply};
use crate::support::{ADMIN, Answer, Server, eventually, run, text, tftriage};

fn error(attribute: &str) -> String {
    null_became_empty("acme_team.ops", attribute)
}

#[test]
fn a_dry_run_holds_back_and_says_so_until_the_mode_is_raised() {
    let github = GitHub::start();
    let server =
        github.with_settings(|forge| Server::with(&[forge, &[("TFTRIAGE_START_MODE", "dry_run")]].concat()));
    for attribute in ["motto", "slogan"] {
        github.notify(&server, github.open(&error(attribute)));
    }
    github.set(2, "state", json!("closed"));
    github.notify(&server, 2);
    let shown = |number: u8| {
        let rows = server.get_as(ADMIN, "/bot").select(".threads li");
        rows.into_iter().find(|row| row.contains(&format!("acme#{number}"))).unwrap()
    };
    assert!(
        github.writes() == 0 && shown(1).contains("nothing is posted") && !shown(1).contains("Labels set")
    );

    configure(&server, "full", &[]);
    settle(&server);
    let comment = github.bots_comments(1).remove(0);
    assert!(
        comment.lines().nth(1).unwrap().starts_with("**What now:**") && !comment.contains("127.0.0.1"),
        "{comment}"
    );
    assert!(
        shown(1).contains("has posted") && shown(1).contains("Labels set") && !shown(1).contains("not set")
    );
    assert!(github.bots_comments(2).is_empty() && shown(2).contains("nothing is posted"));

    configure(&server, "dry_run", &[]);
    github.set(1, "body", json!(error("mascot")));
    github.notify(&server, 1);
    assert!(shown(1).contains("its posted comment is older"));
}

#[test]
fn the_bots_page_shows_refused_deliveries_and_a_dead_token() {
    let github = GitHub::start();
    let server = github.server();
    github.notify(&server, github.open(&error("motto")));
    let alerts = || server.get_as(ADMIN, "/bot").select(".alert").concat();
    assert_eq!(alerts(), "");
    for _ in 0..3 {
        deliver(&server, "another secret", &github.payload(1)).expect(401);
    }
    Answer::of(server.request(Method::POST, "/webhooks/github").body("{}")).expect(401);
    assert!(alerts().matches("another secret").count() == 1 && alerts().contains("no signature"));

    let tokens = std::mem::take(&mut github.data().valid_tokens);
    deliver(&server, crate::support::github::SECRET, &github.payload(1)).expect(202);
    eventually("the refusal", || alerts().contains("expired or been revoked").then_some(()));
    github.data().valid_tokens = tokens;
    github.notify(&server, 1);
    assert_eq!(alerts(), "");
}

#[test]
fn a_limit_on_gists_holds_up_no_other_issue() {
    let github = GitHub::start();
    let server = github.server();
    github.hook(|call, _| {
        let refusal =
            ([("retry-after", "3600")], reply(403, json!({ "message": "API rate limit exceeded" })));
        call.uri.path().contains("/gists/").then(|| refusal.into_response())
    });
    let link = format!("{}/gist/someone/abcdef123", github.data().url);
    deliver(
        &server,
        crate::support::github::SECRET,
        &github.payload(github.open(&format!("{link}\n\n{}", error("a")))),
    )
    .expect(202);
    github.notify(&server, github.open(&error("b")));
    assert!(github.data().calls.iter().any(|(call, _)| call.contains("/gists/")));
    assert_eq!([1, 2].map(|number| github.bots_comments(number).len()), [1, 1]);
}

#[test]
fn signing_in_leads_to_the_page_that_was_asked_for_and_errors_keep_the_header() {
    let server = Server::start();
    let asked = server.get("/groups?q=is%3Aopen").expect(401);
    assert_eq!(asked.select("#new-link"), ["tftriage sign-in-link"]);
    let sign_in = |cookie: &str| {
        Answer::of(server.request(Method::POST, &server.sign_in_path()).header("cookie", cookie)).expect(303)
    };
    assert_eq!(
        sign_in(asked.header("set-cookie").split(';').next().unwrap()).header("location"),
        "/groups?q=is%3Aopen"
    );
    for elsewhere in ["//example.com", "/\\example.com", "https://example.com"] {
        assert_eq!(
            sign_in(&format!("tftriage_return={}", hex::encode(elsewhere))).header("location"),
            "/dashboard"
        );
    }

    let cookie = server.session();
    for (method, path, status) in
        [(Method::GET, "/nowhere", 404), (Method::GET, "/groups/9", 404), (Method::POST, "/groups/9", 403)]
    {
        let page = Answer::of(server.request(method, path).header("cookie", &cookie)).expect(status);
        assert_eq!(page.select("header button"), ["Sign out"], "{path}");
    }
    let api = server.get("/api/v1/docs");
    let targets = api.attributes(".index a", "href");
    assert!(targets.len() > 40 && targets.iter().all(|target| api.select(target).len() == 1));
}

/// Packs scripts that run the installed Postgres, as a release of it is packed.
fn postgres_archive(programs: &Path) -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for name in ["initdb", "postgres"] {
        let script = format!("#!/bin/sh\nexec '{}' \"$@\"\n", programs.join(name).display());
        let mut header = tar::Header::new_gnu();
        header.set_size(script.len() as u64);
        header.set_mode(0o755);
        archive.append_data(&mut header, format!("postgresql-x/bin/{name}"), script.as_bytes()).unwrap();
    }
    let mut packed = archive.into_inner().unwrap();
    packed.flush().unwrap();
    packed.finish().unwrap()
}

#[test]
fn postgres_is_downloaded_once_and_only_if_it_is_whole_and_matches_its_checksum() {
    let programs = Server::start().sql("SELECT setting FROM pg_config WHERE name = 'BINDIR'").remove(0);
    let whole = postgres_archive(Path::new(&programs));
    let cut = whole[..whole.len() / 2].to_vec();
    let checksum = |bytes: &[u8]| format!("{}  postgres.tar.gz\n", hex::encode(Sha256::digest(bytes)));
    let offered: Arc<Mutex<(Vec<u8>, String)>> = Arc::default();
    let files = Arc::clone(&offered);
    let site = stub::serve(move |call| {
        let (archive, checksum) = files.lock().unwrap().clone();
        if call.uri.path().ends_with(".sha256") { checksum.into_response() } else { archive.into_response() }
    });
    let url = format!("{site}/{}.tar.gz", rand::random::<u64>());

    for (archive, published, reason) in [
        (&whole, checksum(b"another"), "does not match its checksum"),
        (&cut, checksum(&whole), "does not match its checksum"),
        (&cut, checksum(&cut), "cannot unpack"),
    ] {
        *offered.lock().unwrap() = (archive.clone(), published);
        let data = tempfile::tempdir().unwrap();
        let mut serve = tftriage();
        serve
            .args(["serve", "--listen", "127.0.0.1:0", "--postgres-archive", &url, "--data-dir"])
            .arg(data.path());
        let refusal = text(&run(&mut serve, b"").stderr);
        assert!(refusal.contains(reason), "{refusal}");
    }

    *offered.lock().unwrap() = (whole.clone(), checksum(&whole));
    let mut server = Server::with(&[("TFTRIAGE_POSTGRES_ARCHIVE", &url)]);
    *offered.lock().unwrap() = Default::default();
    server.restart(nix::sys::signal::Signal::SIGTERM);
    server.paste("Some text");
    // As root, it is kept outside the data folder.
    std::fs::remove_dir_all(format!(
        "/var/cache/tftriage/postgresql-{}",
        hex::encode(&Sha256::digest(&url)[..8])
    ))
    .ok();
}
