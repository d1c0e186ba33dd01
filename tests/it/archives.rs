//! The members of an archive are read one by one, and stay their sender's.

use axum::response::IntoResponse;

use crate::support::fakes::{Fakes, null_became_empty, with_version};
use crate::support::github::GitHub;
use crate::support::packing::{self, gzip};
use crate::support::{Server, fixtures, items, string};

fn error(attribute: &str) -> Vec<u8> {
    null_became_empty(&format!("acme_team.{attribute}"), attribute).into_bytes()
}

#[track_caller]
fn assert_only_one_is_left_out(server: &Server, archive: Vec<u8>, reason: &str) {
    let report = server.send(archive).expect(201).json();
    let findings = items(&report["analysis"]["findings"]);
    let attributes: Vec<_> = findings.iter().map(|finding| &finding["attributes"][0]).collect();
    assert_eq!(attributes, ["first", "last"], "{reason}");
    assert_eq!(items(&report["parts"]).len(), 2, "{reason}");
    assert!(string(&report["notices"][0]).contains(reason), "{}", report["notices"]);
}

#[test]
fn an_unreadable_member_costs_no_other() {
    let server = Server::start();
    let cut = |bytes: Vec<u8>| bytes[..bytes.len() - 6].to_vec();
    let stranger = age::x25519::Identity::generate().to_public().to_string();
    for (member, reason) in [
        (Fakes::new(1).bytes(5000), "not text"),
        (cut(gzip(error("lost"))), "damaged"),
        (cut(packing::xz(error("lost"))), "damaged"),
        (cut(packing::zip(&[("a.log", error("lost"))])), "damaged"),
        (cut(packing::age(&server.recipient(), error("lost"))), "damaged"),
        (packing::age(&stranger, error("lost")), "another key"),
        (packing::age_armored(&stranger, error("lost")).into_bytes(), "another key"),
        (packing::zip(&[("tfplan", error("lost"))]), "saved plan"),
        (b"7z\xbc\xaf\x27\x1c\0\x04".to_vec(), "7z"),
        (gzip(gzip(gzip(error("lost")))), "3 layers"),
    ] {
        let files = [("a.log", error("first")), ("b", member), ("c.log", error("last"))];
        assert_only_one_is_left_out(&server, packing::zip(&files), reason);
        assert_only_one_is_left_out(&server, gzip(packing::tar(&files)), reason);
    }
}

#[test]
fn a_zip_member_that_fails_its_checksum_is_left_out_whole() {
    let mut archive =
        packing::zip(&[("a.log", error("first")), ("b.log", error("lost")), ("c.log", error("last"))]);
    let content = memchr::memmem::find(&archive, b"b.log").unwrap() + "b.log".len();
    archive[content + 100] ^= 1;
    assert_only_one_is_left_out(&Server::start(), archive, "damaged");
}

#[test]
fn an_archive_with_nothing_readable_is_refused_with_the_reason() {
    let error = tftriage::analyze(&packing::zip(&[("trace.7z", b"7z\xbc\xaf\x27\x1c\0\x04")])).unwrap_err();
    assert!(error.to_string().contains("packed with 7z"), "{error}");
}

#[test]
fn a_passer_bys_archive_is_not_the_authors() {
    let other_bug = fixtures::report("faulty-23");
    let files = [("issue", other_bug)];
    for archive in [packing::zip(&files), gzip(packing::tar(&files))] {
        let github = GitHub::start();
        github.hook(move |call, _| {
            call.uri.path().starts_with("/user-attachments/").then(|| archive.clone().into_response())
        });
        let server = github.server();
        let number = github.open(&with_version(&null_became_empty("acme_team.ops", "motto"), "1.0.0"));
        let link = format!("{}/user-attachments/files/1/logs", github.data().url);
        github.comment(number, "passer-by", &format!("Same here: {link}"));
        github.notify(&server, number);

        let comment = &github.bots_comments(number)[0];
        assert!(comment.contains("a different bug** (`resource_vanished`)"), "{comment}");
        assert_eq!(github.labels(number), ["cause/null_vs_empty", "owner/provider", "provider/acme"]);
    }
}
