//! Whatever cannot be read gets an error that names the cause and the way out.

use std::io::{Read, Write};

use reqwest::Method;
use reqwest::blocking::multipart::Form;

use crate::support::fakes::{Fakes, filler, null_became_empty};
use crate::support::packing::{self, file, gzip};
use crate::support::{ADMIN, Answer, Server, fixtures, string};

fn half(bytes: Vec<u8>) -> Vec<u8> {
    bytes[..bytes.len() / 2].to_vec()
}

#[test]
fn unreadable_files_are_refused_by_cause() {
    let server = Server::start();
    let text = fixtures::report("legacy-01");
    let stranger = age::x25519::Identity::generate().to_public().to_string();
    let mut passphrase = age::scrypt::Recipient::new(Fakes::new(1).password().into());
    passphrase.set_work_factor(2);
    let many: Vec<_> = (0..101).map(|number| (format!("{number}.tf"), "locals {}")).collect();
    let armored = packing::age_armored(&server.recipient(), &text);
    for (body, code, way_out) in [
        (Vec::new(), "empty", "Paste the error"),
        (b" \r\n\t\n".to_vec(), "empty", "Paste the error"),
        (Fakes::new(1).bytes(5000), "not_text", "terraform show"),
        (half(gzip(&text)), "damaged", "Pack the file again"),
        (half(packing::zstd(&text)), "damaged", "Pack the file again"),
        (half(packing::zip(&[("a.log", &text)])), "damaged", "Pack the file again"),
        (half(packing::age(&server.recipient(), &text)), "damaged", "Encrypt it again"),
        (half(armored.into_bytes()), "damaged", "Encrypt it again"),
        (packing::age(&stranger, &text), "wrong_key", "/keys/age"),
        (age::encrypt(&passphrase, text.as_bytes()).unwrap(), "passphrase", "/keys/age"),
        (gzip(gzip(gzip(gzip(&text)))), "too_large", "3 layers"),
        (packing::zip(&many), "too_large", "100 files"),
    ] {
        let answer = server.send(body.clone()).expect(422);
        assert_eq!(answer.header("content-type"), "application/problem+json");
        assert_eq!(answer.json()["code"], code);
        assert!(string(&answer.json()["detail"]).contains(way_out), "{}", answer.body);

        let form = Form::new().text("title", "My <title>");
        let page = server.send_form("/", form.part("file", file("trace", body))).expect(422);
        assert!(page.select("[role=alert]")[0].contains(way_out));
        assert_eq!(page.attributes("[name=title]", "value"), ["My <title>"]);
    }
    assert_eq!(server.sql("SELECT count(*)::text FROM reports"), ["0"]);
}

#[test]
fn a_refused_form_keeps_what_was_typed() {
    let server = Server::start();
    let page =
        server.send_form("/", Form::new().text("text", "\n</textarea> typed").text("hide", "x")).expect(422);
    assert_eq!(page.select("textarea"), ["\n</textarea> typed"]);
}

#[test]
fn an_unreadable_file_costs_the_other_parts_nothing() {
    let server = Server::start();
    // The larger screenshot makes the report queue.
    for size in [5000, 2 << 20] {
        let screenshot = [b"\x89PNG\r\n\x1a\n".to_vec(), Fakes::new(2).bytes(size)].concat();
        let form = Form::new().text("text", crate::support::fakes::null_became_empty("acme_team.a", "note"));
        let sent =
            server.send_form("/api/v1/reports", form.part("file", file("screen.png", screenshot))).json();
        let report = server.finished(&sent, "");
        assert_eq!(report["analysis"]["findings"][0]["cause"], "null_vs_empty");
        assert!(string(&report["notices"][0]).starts_with("The file screen.png was left out."), "{report:#}");
    }
}

#[test]
fn a_queued_file_that_is_cut_short_fails_with_the_reason() {
    let server = Server::start();
    let queued = server.send(half(packing::age(&server.recipient(), filler(4 << 20)))).expect(202).json();
    let report = server.finished(&queued, "");
    assert_eq!(report["status"], "failed");
    assert!(string(&report["error"]).contains("damaged or cut short"));
    assert!(server.get(string(&report["url"])).select("[role=alert]")[0].contains("Encrypt it again"));
}

#[test]
fn a_request_past_the_limit_is_refused_before_its_body() {
    let server = Server::start();
    let mut socket = server.socket();
    let length = (256 << 20) + 1;
    write!(
        socket,
        "POST /api/v1/reports HTTP/1.1\r\nHost: a\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n"
    )
    .unwrap();
    let mut answer = String::new();
    socket.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 413") && answer.contains("Compress the trace"), "{answer}");
}

#[test]
fn malformed_requests_are_problems_that_quote_nothing() {
    let server = Server::start();
    let post = |media_type: &str, body: &str| {
        Answer::of(
            server
                .request(Method::POST, "/api/v1/reports")
                .header("content-type", media_type)
                .body(body.to_owned()),
        )
    };
    for (answer, status) in [
        (post("application/json", "{\"text\": [\"marker\"]}"), 400),
        (post("application/json", "{\"text\": \"marker"), 400),
        (post("multipart/form-data", "marker"), 400),
        (post("multipart/form-data; boundary=b", "--b\r\nmarker"), 400),
        (server.get("/api/v1/reports/marker"), 404),
        (server.get("/api/v1/marker"), 404),
        (server.get_as(ADMIN, "/api/v1/reports?limit=marker"), 400),
        (server.get_as(ADMIN, "/api/v1/reports?cursor=marker"), 400),
        (server.get_as(ADMIN, "/api/v1/groups?cause=marker"), 400),
        (Answer::of(server.request(Method::PUT, "/api/v1/reports")), 405),
    ] {
        let answer = answer.expect(status);
        assert_eq!(answer.json()["status"], status);
        assert!(!answer.body.contains("marker"), "{}", answer.body);
    }
}

#[test]
fn nul_and_invalid_bytes_are_harmless_everywhere() {
    let server = Server::start();
    let text = null_became_empty("acme_team.ops", "description");
    let escaped = text.replace("(\"\")", r#"("a\u0000b\x00")"#);
    let form = Form::new()
        .text("title", "a\0b")
        .text("text", escaped)
        .part("file", file("a.log", [b"\0\xff\xc3\n", text.as_bytes()].concat()));
    let report = server.send_form("/api/v1/reports", form).expect(201).json();
    server.get(string(&report["url"])).expect(200);
    server.paste(r#"{"@level":"error","diagnostic":{"severity":"error","summary":"creating a\u0000b: AccessDenied"},"type":"diagnostic"}"#);
    let name = Fakes::new(1).of("abcdefghijklmnopqrstuvwxyz", 4000);
    server.paste(&format!("### Affected Resource(s)\n\naws_{name}\n\nresource \"aws_{name}\" \"a\" {{\n}}"));
    server.get_as(ADMIN, "/api/v1/reports?q=%00'%22:*&provider=%00").expect(200);
}

#[test]
fn a_mention_of_armor_takes_nothing_with_it() {
    let text = "It starts -----BEGIN PGP MESSAGE-----\n\nError: Cycle: a_b.c, a_b.d\n".repeat(150);
    assert_eq!(crate::support::finding(text)["cause"], "dependency_cycle");
}

#[test]
fn an_endless_name_in_a_tar_file_is_refused() {
    let error = tftriage::analyze(&packing::tar(&[(&"a".repeat(1 << 20), "Hello")])).unwrap_err();
    assert!(error.to_string().contains("damaged"));
}
