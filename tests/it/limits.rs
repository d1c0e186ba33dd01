//! Each limit of docs/api.md, just under and just over, in a server whose memory and time are capped.

use std::io::{Read, Write, repeat};

use reqwest::Method;
use reqwest::blocking::Body;
use serde_json::Value;

use crate::support::fakes::{filler, inconsistent_result, null_became_empty};
use crate::support::packing::{self, gzip};
use crate::support::{ADMIN, Answer, Server, items, string};

const MIB: usize = 1 << 20;

/// `done`, or why it was refused or has failed.
fn outcome(server: &Server, body: impl Into<Vec<u8>>) -> String {
    let answer = server.send(body).json();
    let report = if answer["id"].is_string() { server.finished(&answer, "") } else { answer };
    [&report["detail"], &report["error"], &report["status"]]
        .into_iter()
        .find_map(Value::as_str)
        .unwrap()
        .to_owned()
}

#[track_caller]
fn assert_limit(server: &Server, [under, over]: [Vec<u8>; 2], reason: &str) {
    assert_eq!(outcome(server, under), "done");
    let refusal = outcome(server, over);
    assert!(refusal.contains(reason), "{refusal}");
}

#[test]
fn what_is_answered_within_the_request() {
    let server = Server::capped(&[]);
    server.send(&filler(MIB)[..MIB]).expect(201);
    server.send(&filler(MIB)[..=MIB]).expect(202);
}

#[test]
fn the_size_of_a_request() {
    let server = Server::capped(&[]);
    // Without a length, so that the server has to count.
    let send = |bytes: usize| {
        Answer::of(
            server.request(Method::POST, "/api/v1/reports").body(Body::new(repeat(b' ').take(bytes as u64))),
        )
    };
    send(256 * MIB + 1).expect(413);
    send(256 * MIB).expect(202);
}

#[test]
fn the_size_of_a_report_when_unpacked() {
    // Frames may follow one another, so one is packed and repeated.
    let (start, piece) =
        (packing::zstd(format!("Hello\n{}", " ".repeat(MIB - 6))), packing::zstd(" ".repeat(MIB)));
    let under = [start, piece.repeat(2047)].concat();
    assert_limit(&Server::capped(&[]), [under.clone(), [under, packing::zstd(" ")].concat()], "2 GiB");
}

#[test]
fn layers_files_and_the_age_header() {
    let server = Server::capped(&[]);
    assert_limit(
        &server,
        [3, 4].map(|layers| (0..layers).fold(b"Hello".to_vec(), |inner, _| gzip(inner))),
        "3 layers",
    );

    let files: Vec<_> = (0..101).map(|number| (format!("{number}.tf"), "locals {}")).collect();
    assert_limit(&server, [&files[1..], &files].map(packing::zip), "100 files");

    // Each recipient takes 98 bytes of the header, and age adds up to a few hundred of its own.
    let own: age::x25519::Recipient = server.recipient().parse().unwrap();
    let to_many = |count: usize| {
        let recipients = std::iter::repeat_n(&own as &dyn age::Recipient, count);
        let mut writer =
            age::Encryptor::with_recipients(recipients).unwrap().wrap_output(Vec::new()).unwrap();
        writer.write_all(b"Hello").unwrap();
        writer.finish().unwrap()
    };
    assert_limit(&server, [664, 669].map(to_many), "64 KiB");
}

#[test]
fn the_length_of_a_line() {
    let server = Server::capped(&[]);
    for (bytes, is_cut) in [(16 * MIB, false), (16 * MIB + 1, true)] {
        let text = format!(
            "{}\n{}",
            &"some words ".repeat(2 * MIB)[..bytes],
            null_became_empty("acme_team.ops", "note")
        );
        let report = server.finished(&server.send(gzip(text)).expect(202).json(), "");
        assert_eq!(report["analysis"]["findings"][0]["cause"], "null_vs_empty");
        let stored = server.get(&format!("/api/v1/reports/{}/text", string(&report["id"]))).body;
        assert_eq!(stored.contains("cut this line"), is_cut);
        assert_eq!(report["notices"].to_string().contains("Line 1 is longer than 16 MiB"), is_cut);
    }
}

#[test]
fn the_distinct_secrets_of_a_part() {
    let addresses = |count: u32| {
        gzip(
            (0..count)
                .map(|number| format!("{}\n", std::net::Ipv4Addr::from((11 << 24) + 2 * number + 1)))
                .collect::<String>(),
        )
    };
    assert_limit(&Server::capped(&[]), [1_000_000, 1_000_001].map(addresses), "1,000,000");
}

#[test]
fn the_text_that_is_indexed() {
    let server = Server::capped(&[]);
    server.paste(&format!("{} early late", &filler(64 << 10)[..(64 << 10) - " early".len()]));
    let matches =
        |word| items(&server.get_as(ADMIN, &format!("/api/v1/reports?q={word}")).json()["items"]).len();
    assert_eq!(["early", "late"].map(matches), [1, 0]);
}

#[test]
fn the_nesting_of_a_value_and_the_number_of_findings() {
    let server = Server::capped(&[]);
    for (depth, cause) in [(128, "value_normalized"), (129, "undetermined"), (20_000, "undetermined")] {
        let [planned, actual] = ["A", "a"].map(|leaf| {
            format!(
                "{}cty.StringVal({leaf:?}){}",
                "cty.ListVal([]cty.Value{".repeat(depth - 1),
                "})".repeat(depth - 1)
            )
        });
        let report = server
            .send(inconsistent_result("acme_team.ops", &format!(".tree: was {planned}, but now {actual}")))
            .json();
        let finding = &server.finished(&report, "")["analysis"]["findings"][0];
        assert_eq!([&finding["cause"], &finding["attributes"][0]], [cause, "tree"], "{depth}");
    }
    for (count, left_out) in [(1000, 0), (1001, 1)] {
        let text: String = (0..count)
            .map(|number| null_became_empty(&format!("acme_team.n{number}"), "note") + "\n")
            .collect();
        let analysis = &server.paste(&text)["analysis"];
        assert_eq!(
            (items(&analysis["findings"]).len(), analysis["findings_left_out"].as_u64().unwrap_or(0)),
            (1000, left_out)
        );
    }
}

#[test]
fn anonymous_submissions_of_which_large_ones_count_for_more() {
    let server = Server::capped(&[("TFTRIAGE_RATE_LIMIT", "30")]);
    server.send(" ".repeat(16 * MIB)).expect(202);
    for _ in 0..28 {
        // The minute must not end on a slow machine.
        server.sql("UPDATE submission_counts SET window_start = now()");
        server.send("Hello").expect(201);
    }
    server.send("Hello").expect(429);
}
