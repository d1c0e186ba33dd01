//! Walks in Chromium and Firefox. The steps are in `tests/browser/`.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread;

use crate::support::fakes::{TWINS, null_became_empty, with_version};
use crate::support::github::GitHub;
use crate::support::{Server, fixtures, output, text};

fn walk(script: &str, server: &str) -> Command {
    let mut node = Command::new("node");
    node.arg(format!("{}/tests/browser/{script}", env!("CARGO_MANIFEST_DIR"))).env("SERVER", server);
    node
}

/// A proxy's address, and all that clients have sent through it.
fn wiretap(server: &Server) -> (String, Arc<Mutex<Vec<u8>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let tap = (format!("http://{}", listener.local_addr().unwrap()), Arc::<Mutex<Vec<u8>>>::default());
    let (target, sent) = (server.url.trim_start_matches("http://").to_owned(), Arc::clone(&tap.1));
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let mut upstream = TcpStream::connect(&target).unwrap();
            let (mut from, mut to, sent) =
                (upstream.try_clone().unwrap(), client.try_clone().unwrap(), Arc::clone(&sent));
            thread::spawn(move || {
                std::io::copy(&mut from, &mut to).and_then(|_| to.shutdown(Shutdown::Both))
            });
            thread::spawn(move || {
                let mut buffer = vec![0; 64 << 10];
                while let Ok(length @ 1..) = client.read(&mut buffer) {
                    sent.lock().unwrap().extend(&buffer[..length]);
                    upstream.write_all(&buffer[..length]).ok();
                }
                upstream.shutdown(Shutdown::Both)
            });
        }
    });
    tap
}

#[test]
#[ignore = "needs Chromium and `npm ci`"]
fn a_dropped_trace_of_50_mb_travels_as_ciphertext_and_reaches_a_verdict() {
    let server = Server::start();
    let (proxy, sent) = wiretap(&server);
    let trace = fixtures::trace("trace-01");
    let start = &trace[..trace[..100_000].rfind("\n20").unwrap() + 1];
    let mut file = tempfile::Builder::new().prefix("merger-plans").tempfile().unwrap();
    write!(file, "{}{trace}", start.repeat(50_000_000 / start.len() + 1)).unwrap();

    output(walk("reporter.js", &proxy).arg(null_became_empty("acme_team.ops", "note")).arg(file.path()), b"");

    assert!(only_ciphertext(&sent.lock().unwrap()).len() > 1 << 20);
    // One report was deleted, and a double click made no third.
    assert_eq!(server.sql("SELECT count(*)::text FROM reports"), ["1"]);
}

#[test]
#[ignore = "needs Firefox and `npm ci`"]
fn firefox_encrypts_too() {
    let server = Server::start();
    let (proxy, sent) = wiretap(&server);
    let mut file = tempfile::Builder::new().prefix("merger-plans").tempfile().unwrap();
    write!(file, "{}", fixtures::trace("trace-01")).unwrap();
    output(walk("firefox.js", &proxy).arg(file.path()), b"");
    assert!(only_ciphertext(&sent.lock().unwrap()).len() > 1 << 10);
}

/// Returns the ciphertext of the first upload, and checks that nothing of its file travelled in clear.
fn only_ciphertext(sent: &[u8]) -> String {
    let sent = text(sent);
    let upload = &sent[sent.find("POST /api/v1/reports HTTP").unwrap()..];
    let boundary = format!("\r\n--{}", upload.split_once("boundary=").unwrap().1.lines().next().unwrap());
    let parts = upload.split(&boundary).skip(1).take_while(|part| !part.starts_with("--"));
    let parts: Vec<_> = parts.map(|part| part.split_once("\r\n\r\n").unwrap()).collect();
    let [(hash_head, hash), (_, ciphertext)] = parts[..] else { panic!("{} parts", parts.len()) };
    assert!(hash_head.contains("receipt_hash") && hash.len() == 64);
    assert!(ciphertext.starts_with("age-encryption.org/v1\n"));
    assert!(!sent.contains("merger-plans") && !sent.contains("[TRACE]"));
    ciphertext.to_owned()
}

/// `TRIAGE_REPORTS` names a folder of folders with more reports to load.
#[test]
#[ignore = "needs Chromium and `npm ci`"]
fn a_mornings_triage() {
    let github = GitHub::start();
    let server = github.server();
    github.notify(&server, github.open(&fixtures::report("faulty-06")));
    for (title, body) in [TWINS[0], TWINS[1], TWINS[1]] {
        github.notify(&server, github.open_titled(title, body));
    }
    for fixture in fixtures::reports().into_iter().chain(fixtures::traces()) {
        server.send(fixture.text).expect(201);
    }
    let files =
        |folder: std::path::PathBuf| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let more = std::env::var_os("TRIAGE_REPORTS")
        .into_iter()
        .flat_map(|folder| files(folder.into()))
        .flat_map(files);
    for path in more.filter(|path| path.extension().is_some_and(|extension| extension == "txt")) {
        server.send(std::fs::read(path).unwrap()).expect(201);
    }
    let error =
        |attribute, version: &str| with_version(&null_became_empty("acme_team.ops", attribute), version);
    for minor in 0..20 {
        server.paste(&error("motto", &format!("1.{}.0", minor % 4)));
    }
    server.paste(&error("slogan", "1.0.0"));
    output(walk("maintainer.js", &server.url).args([server.sign_in_path(), error("motto", "2.1.0")]), b"");
}
