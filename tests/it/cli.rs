//! The offline commands, and `submit`.

use std::fs;

use age::secrecy::ExposeSecret;
use serde_json::Value;

use crate::support::fakes::{Fakes, changed, error_with_account, inconsistent_result};
use crate::support::{ADMIN, Server, analyze, fixtures, output, packing, run, string, text, tftriage};

#[test]
fn json_is_one_line_for_each_input_that_can_be_read() {
    let paths = ["reports/faulty-01.txt", "absent.txt", "traces/trace-01.log.gz"].map(fixtures::path);
    let output = run(tftriage().args(["analyze", "--format", "json"]).args(paths), b"");
    let lines: Vec<Value> =
        text(&output.stdout).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines, [analyze(fixtures::report("faulty-01")), analyze(fixtures::trace("trace-01"))]);
    assert!(text(&output.stderr).contains("absent.txt"));
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn the_exit_status_tells_read_from_unreadable_from_misused() {
    let status =
        |arguments: &[&str], input: &[u8]| run(tftriage().args(arguments), input).status.code().unwrap();
    assert_eq!(status(&["analyze"], b"No error here."), 0);
    assert_eq!(status(&["analyze"], b""), 1);
    assert_eq!(status(&["redact"], &[0; 100]), 1);
    assert_eq!(status(&["analyze", "--format", "yaml"], b""), 2);
    assert_eq!(status(&["explain", "gremlins"], b""), 2);
}

#[test]
fn values_stay_text_in_a_terminal_and_in_markdown() {
    let error = inconsistent_result("acme_team.ops", &changed("motto", "a|b `c` @someone", "MARK"))
        .replace("MARK", r"\x1b]0;title\x07");
    let printed = |format| text(&output(tftriage().args(["analyze", "--format", format]), error.as_bytes()));
    assert!(printed("text").contains("motto") && !printed("text").contains(['\x1b', '\x07']));
    assert!(printed("markdown").contains(r#"`` "a\|b `c` @someone" ``"#), "{}", printed("markdown"));
}

#[test]
fn redact_prints_the_text_and_counts_by_kind() {
    let account = Fakes::new(1).account_id();
    let identity = age::x25519::Identity::generate();
    let key_file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&key_file, format!("# mine\r\n{}\r\n", identity.to_string().expose_secret())).unwrap();
    let encrypted =
        packing::age(&identity.to_public().to_string(), packing::gzip(error_with_account(&account)));

    let output = run(tftriage().args(["redact", "--identity"]).arg(key_file.path()), &encrypted);
    assert_eq!(text(&output.stdout), error_with_account("«aws_account_id-1»"));
    assert_eq!(text(&output.stderr), "aws_account_id: 1\n");
    assert!(text(&run(tftriage().arg("redact"), &encrypted).stderr).contains("--identity"));
}

#[test]
fn submit_sends_what_the_dry_run_shows() {
    let server = Server::start();
    let account = Fakes::new(2).account_id();
    let submit = |flags: &[&str]| {
        let mut command = tftriage();
        command.args(["submit", "--server", &server.url, "--hide", "payroll", "-"]).args(flags);
        text(&output(&mut command, error_with_account(&account).as_bytes()))
    };
    let preview = submit(&["--dry-run"]);
    assert!(preview.contains("Ledger") && !preview.contains(&account) && !preview.contains("payroll"));
    assert_eq!(server.sql("SELECT count(*)::text FROM reports"), ["0"]);

    let printed = submit(&[]);
    let links: Vec<_> = printed.split_whitespace().filter(|word| word.starts_with(&server.url)).collect();
    assert!(printed.contains("value_normalized"));
    assert!(!server.get(links[0]).expect(200).body.contains("Ledger"));
    assert!(server.get(links[1]).expect(200).body.contains("Ledger"));
    let id = string(&server.get_as(ADMIN, "/api/v1/reports").json()["items"][0]["id"]).to_owned();
    assert!(preview.ends_with(&server.get_as(ADMIN, &format!("/api/v1/reports/{id}/text")).body));
}
