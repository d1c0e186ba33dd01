//! What an operator sets and watches.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::time::Duration;

use reqwest::Method;
use serde_json::Value;

use crate::support::fakes::{filler, null_became_empty};
use crate::support::{ADMIN, Answer, Server, eventually, output, string, text, tftriage};

#[test]
fn a_full_queue_refuses_only_what_would_wait_and_a_worker_empties_it() {
    let web = Server::with(&[("TFTRIAGE_ROLE", "web"), ("TFTRIAGE_MAX_QUEUE", "1")]);
    let queued = web.send(filler(1 << 20)).expect(202).json();
    assert_eq!(web.send(filler(1 << 20)).expect(503).header("retry-after"), "30");
    web.paste("Some text");
    assert!(web.get_as(ADMIN, "/metrics").body.contains("tftriage_queue_depth{queue=\"small\"} 1"));

    let worker =
        web.replica(&[("TFTRIAGE_ROLE", "worker"), ("TFTRIAGE_DATA_DIR", web.data.to_str().unwrap())]);
    worker.get("/readyz").expect(200);
    worker.send("Some text").expect(404);
    assert_eq!(web.finished(&queued, "")["status"], "done");
    web.send(filler(1 << 20)).expect(202);
}

#[test]
fn past_the_quota_reports_are_refused_and_can_still_be_read() {
    let host = Server::with(&[("TFTRIAGE_QUOTA_MIB", "1000")]);
    let report = host.paste("Some text");
    let server = host.replica(&[("TFTRIAGE_QUOTA_MIB", "1")]);
    let refused = server.send("More text").expect(503);
    assert!(refused.body.contains("quota") && refused.header("retry-after") == "30");
    assert_eq!(server.finished(&report, "")["status"], "done");
}

#[test]
fn only_a_trusted_proxy_says_who_the_client_is() {
    for (trusted, expected) in
        [("10.0.0.0/8", [201, 429, 429, 429]), ("10.0.0.0/8,127.0.0.1", [201, 201, 429, 429])]
    {
        let server = Server::with(&[("TFTRIAGE_RATE_LIMIT", "1"), ("TFTRIAGE_TRUSTED_PROXIES", trusted)]);
        let statuses =
            ["192.0.2.1", "192.0.2.2", "192.0.2.3, 192.0.2.1", "192.0.2.2, 10.1.1.1"].map(|hops| {
                Answer::of(
                    server
                        .request(Method::POST, "/api/v1/reports")
                        .header("x-forwarded-for", hops)
                        .body("Hello"),
                )
                .status
            });
        assert_eq!(statuses, expected, "{trusted}");
    }
}

#[test]
fn a_flood_at_two_replicas_is_counted_exactly_for_each_client() {
    let settings = [("TFTRIAGE_RATE_LIMIT", "5"), ("TFTRIAGE_TRUSTED_PROXIES", "127.0.0.1")];
    let first = Server::with(&settings);
    let second = first.replica(&settings);
    let statuses = std::thread::scope(|scope| {
        let send = |(server, client): (&Server, &str)| {
            let request = server.request(Method::POST, "/api/v1/reports").header("x-forwarded-for", client);
            scope.spawn(|| Answer::of(request.body("Hello")).status)
        };
        let floods = [("192.0.2.1", 14), ("192.0.2.2", 3), ("192.0.2.3", 6)].map(|(client, count)| {
            [&first, &second].into_iter().cycle().zip(vec![client; count]).map(send).collect::<Vec<_>>()
        });
        floods.map(|flood| flood.into_iter().map(|sending| sending.join().unwrap()).collect::<Vec<_>>())
    });
    let tally = |statuses: Vec<u16>| {
        [201, 429].map(|wanted| statuses.iter().filter(|&&status| status == wanted).count())
    };
    assert_eq!(statuses.map(tally), [[5, 9], [3, 0], [5, 1]]);
}

#[test]
fn a_client_that_stalls_is_dropped() {
    let server = Server::with(&[("TFTRIAGE_CLIENT_TIMEOUT", "1")]);
    for sent in [
        "",
        "POST /api/v1/reports HTTP/1.1\r\nHo",
        "POST /api/v1/reports HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\nHello",
    ] {
        let mut socket = server.socket();
        socket.set_read_timeout(Some(Duration::from_mins(2))).unwrap();
        socket.write_all(sent.as_bytes()).unwrap();
        let answer = std::io::read_to_string(socket).unwrap();
        assert_eq!(answer.starts_with("HTTP/1.1 400"), sent.ends_with("Hello"), "{answer}");
    }
    assert_eq!(server.sql("SELECT count(*)::text FROM reports"), ["0"]);
}

/// Sends the head of a request with a body of 200 MB.
fn begin_upload(server: &Server, path: &str, content_type: &str) -> TcpStream {
    let mut socket = server.socket();
    socket.set_read_timeout(Some(Duration::from_mins(2))).unwrap();
    let head = format!(
        "POST {path} HTTP/1.1\r\nHost: a\r\nContent-Type: {content_type}\r\nContent-Length: 200000000\r\n\r\n"
    );
    socket.write_all(head.as_bytes()).unwrap();
    socket
}

/// Keeps sending a piece, 20 times a second, and gives the first line of the answer.
fn answer_while_sending(socket: &TcpStream, piece: &[u8]) -> String {
    let mut line = String::new();
    let mut writer = socket;
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while writer.write_all(piece).is_ok() {
                std::thread::sleep(Duration::from_millis(50));
            }
        });
        BufReader::new(socket).read_line(&mut line).ok();
        socket.shutdown(std::net::Shutdown::Both).ok();
    });
    line
}

#[test]
fn a_body_that_trickles_or_never_ends_meets_its_deadline() {
    let server = Server::with(&[("TFTRIAGE_CLIENT_TIMEOUT", "2")]);
    for (path, content_type) in [
        ("/api/v1/reports", "text/plain"),
        ("/api/v1/reports", "application/json"),
        ("/", "multipart/form-data; boundary=b"),
        ("/webhooks/github", "application/json"),
    ] {
        let answer = answer_while_sending(&begin_upload(&server, path, content_type), b"a");
        assert!(answer.starts_with("HTTP/1.1 408"), "{path} as {content_type}: {answer}");
    }
    let strict = server.replica(&[("TFTRIAGE_BODY_TIMEOUT", "2")]);
    let answer = answer_while_sending(&begin_upload(&strict, "/api/v1/reports", "text/plain"), &[b'a'; 4096]);
    assert!(answer.starts_with("HTTP/1.1 408"), "{answer}");
    assert_eq!(server.sql("SELECT count(*)::text FROM reports"), ["0"]);
}

#[test]
fn slow_senders_of_large_bodies_hold_up_no_other() {
    let server = Server::with(&[("TFTRIAGE_CLIENT_TIMEOUT", "600")]);
    let mut stalled = Vec::new();
    for path in ["/api/v1/reports", "/webhooks/github"].repeat(2) {
        let mut socket = begin_upload(&server, path, "application/json");
        socket.write_all(&vec![b' '; 3 << 20]).unwrap();
        stalled.push(socket);
    }
    let request = server.request(Method::POST, "/api/v1/reports").timeout(Duration::from_mins(2));
    Answer::of(request.json(&serde_json::json!({ "text": filler(3 << 20) }))).expect(202);
}

#[test]
fn a_form_past_the_rate_limit_is_refused_before_its_file_arrives() {
    let server = Server::with(&[("TFTRIAGE_RATE_LIMIT", "1")]);
    server.paste("Some text");
    let mut socket = begin_upload(&server, "/", "multipart/form-data; boundary=b");
    socket.write_all(b"--b\r\nContent-Disposition: form-data; name=file; filename=a\r\n\r\n").unwrap();
    socket.write_all(&vec![b'a'; 4 << 20]).unwrap();
    let answer = answer_while_sending(&socket, b"a");
    assert!(answer.starts_with("HTTP/1.1 429"), "{answer}");
}

#[test]
fn storage_is_capped_unless_the_operator_lifts_the_cap() {
    let server = Server::start();
    server.sql("INSERT INTO uploads (id, size, is_paste, expires_at) VALUES (gen_random_uuid(), 10240::bigint << 20, false, now() + interval '1 day')");
    assert!(server.send("Some text").expect(503).body.contains("quota"));
    server.replica(&[("TFTRIAGE_QUOTA_MIB", "0")]).paste("Some text");
}

#[test]
fn a_client_that_stops_reading_is_dropped() {
    let server = Server::with(&[("TFTRIAGE_CLIENT_TIMEOUT", "1")]);
    let report = server.paste(&filler(900_000));
    let request = format!("GET /api/v1/reports/{}/text HTTP/1.1\r\nHost: a\r\n\r\n", string(&report["id"]));
    let mut socket = server.socket();
    // The answers are more than the sockets' buffers hold.
    socket.write_all(request.repeat(60).as_bytes()).unwrap();
    eventually("the connection's end", || socket.write_all(b"\r\n").err());
}

#[test]
fn logs_and_metrics_name_the_route_and_never_the_report() {
    let server = Server::start();
    let report = server.paste(&null_became_empty("acme_team.ops", "note"));
    let answer = server.get(string(&report["receipt_url"])).expect(200);
    let lines: Vec<Value> = server.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let line = lines.iter().find(|line| line["request_id"] == answer.header("x-request-id")).unwrap();
    assert!(line["route"] == "/reports/{id}/receipt/{key}" && line["status"] == 200);

    let metrics = server.get_as(ADMIN, "/metrics").expect(200).body;
    for sample in [
        r#"tftriage_requests_total{method="POST",route="/api/v1/reports",status="201"} 1"#,
        r#"tftriage_verdicts_total{kind="inconsistent_result",cause="null_vs_empty"} 1"#,
        r#"tftriage_queue_age_seconds{queue="bot"} 0"#,
    ] {
        assert!(metrics.contains(sample), "{metrics}");
    }
    assert!(!(metrics + &server.log()).contains(string(&report["id"])));
}

#[test]
fn every_setting_has_a_flag_and_a_variable_and_is_in_the_manual() {
    let help = text(&output(tftriage().args(["serve", "-h"]), b""));
    let manual = include_str!("../../docs/operations.md");
    let settings: Vec<_> = help.split("\n      --").skip(1).collect();
    assert!(settings.len() > 20, "{help}");
    for setting in settings {
        let flag = setting.split_whitespace().next().unwrap();
        let variable = setting.split_once("[env:").and_then(|(_, rest)| rest.trim().split(['=', ']']).next());
        let regular = format!("TFTRIAGE_{}", flag.to_uppercase().replace('-', "_"));
        assert!(variable == Some(&regular) || variable == Some("DATABASE_URL"), "{setting}");
        assert!(manual.contains(&format!("`--{flag}`")), "{flag}");
    }
}
