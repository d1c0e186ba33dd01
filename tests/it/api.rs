//! Submitting, reading and listing reports.

use reqwest::Method;
use reqwest::blocking::multipart::Form;
use serde_json::{Value, json};

use crate::support::fakes::{Fakes, filler, null_became_empty};
use crate::support::packing::{self, file};
use crate::support::{ADMIN, Answer, Server, analyze, fixtures, items, output, string};

fn receipt_key(report: &Value) -> &str {
    string(&report["receipt_url"]).rsplit('/').next().unwrap()
}

#[test]
fn every_way_of_sending_gives_the_offline_analysis() {
    let server = Server::start();
    let text = fixtures::report("legacy-06");
    let answers = [
        Answer::of(server.request(Method::POST, "/api/v1/reports").json(&json!({ "text": text }))),
        server.send_form("/api/v1/reports", Form::new().text("text", text.clone())),
        server.send_form("/api/v1/reports", Form::new().part("file", file("misnamed.age", text.clone()))),
        server.send(text.clone()),
        server.send(packing::gzip(&text)),
        server.send(packing::zstd(&text)),
        server.send(packing::zip(&[("apply.log", &text)])),
        server.send(packing::gzip(packing::tar(&[("apply.log", &text)]))),
        server.send(packing::utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)),
    ];
    let group_ids = answers[0].json()["group_ids"].clone();
    assert_eq!(items(&group_ids).len(), 1);
    for answer in answers {
        let answer = answer.expect(201);
        let stored = server.get(answer.header("location")).expect(200).json();
        assert_eq!(stored["analysis"], analyze(&text));
        assert_eq!(stored["group_ids"], group_ids);
        server.get(string(&stored["url"])).expect(200);
    }
}

#[test]
fn a_large_text_is_queued_and_keeps_its_line_numbers() {
    let server = Server::start();
    let text = filler(2 << 20) + &null_became_empty("acme_team.ops", "description");
    let queued = server.send(text.clone()).expect(202).json();
    assert_eq!((&queued["status"], &queued["analysis"]), (&json!("queued"), &Value::Null));

    let report = server.finished(&queued, "");
    let line = report["analysis"]["findings"][0]["evidence"][0]["line"].as_u64().unwrap();
    assert!(line > filler(2 << 20).lines().count() as u64);
    assert!(server.get(&format!("/api/v1/reports/{}/text", string(&report["id"]))).body == text);
}

#[test]
fn text_without_an_error_is_a_report_that_says_what_to_paste() {
    let server = Server::start();
    let report = server.paste("My aws_iam_role stopped working yesterday.");
    assert_eq!(report["analysis"]["findings"], json!([]));
    assert_eq!(report["analysis"]["missing"][0], "error_output");
    assert!(server.get(string(&report["url"])).select(".empty")[0].contains("Paste"));
}

#[test]
fn lists_filter_and_page() {
    let server = Server::start();
    for address in ["acme_team.a", "acme_team.b", "acme_user.c", "zeta_user.d"] {
        server.paste(&null_became_empty(address, "display_name"));
    }
    server.paste(&fixtures::report("faulty-23"));
    let list = |path: &str| server.get_as(ADMIN, &format!("/api/v1/{path}")).expect(200).json();
    for (query, reports, groups) in [
        ("", 5, 4),
        ("provider=acme", 3, 2),
        ("resource_type=acme_team", 2, 1),
        ("cause=resource_vanished", 1, 1),
        ("q=display_name&provider=zeta", 1, 1),
        ("q=unheard", 0, 0),
    ] {
        assert_eq!(items(&list(&format!("reports?{query}"))["items"]).len(), reports, "{query}");
        assert_eq!(items(&list(&format!("groups?{query}"))["items"]).len(), groups, "{query}");
    }
    for name in ["reports", "groups"] {
        let first = list(&format!("{name}?limit=3"));
        let second = list(&format!("{name}?limit=3&cursor={}", string(&first["next"])));
        assert_eq!([items(&first["items"]), items(&second["items"])].concat(), items(&list(name)["items"]));
        assert_eq!(second["next"], Value::Null);
    }
}

#[test]
fn a_repeated_log_line_is_found_by_each_of_its_times() {
    let server = Server::start();
    server.paste("2024-03-01T10:41:07.000Z [ERROR] no answer\n2024-03-01T10:52:19.000Z [ERROR] no answer\n");
    for (time, reports) in [("41:07", 1), ("52:19", 1), ("58:33", 0)] {
        let found = server.get_as(ADMIN, &format!("/api/v1/reports?q=answer+{time}")).expect(200).json();
        assert_eq!(items(&found["items"]).len(), reports, "{time}");
    }
}

#[test]
fn a_receipt_adds_to_its_report_and_deletes_it() {
    let server = Server::start();
    let report = server.paste(&null_became_empty("acme_team.ops", "description"));
    let other = server.paste("Something else.");
    let path = format!("/api/v1/reports/{}", string(&report["id"]));
    let add = |key| {
        let request = server.request(Method::POST, &format!("{path}/files")).bearer_auth(key);
        Answer::of(
            request.body("Terraform v1.9.2\non linux_amd64\n+ provider example.com/acme/acme v2.1.0\n"),
        )
    };
    let delete = |key| Answer::of(server.request(Method::DELETE, &path).bearer_auth(key));

    add(receipt_key(&other)).expect(401);
    add(receipt_key(&report)).expect(202);
    let analysis = &server.finished(&report, "")["analysis"];
    assert_eq!(analysis["terraform"]["version"], "1.9.2");
    assert_eq!(analysis["findings"][0]["provider_version"], "2.1.0");

    delete(receipt_key(&other)).expect(401);
    assert_eq!(server.blob_count(), 1);
    delete(receipt_key(&report)).expect(204);
    server.get(&path).expect(404);
    assert_eq!(server.blob_count(), 0);
    assert_eq!(server.sql("SELECT DISTINCT report_id::text FROM chunks"), [string(&other["id"])]);
}

#[test]
fn a_bad_addition_costs_nothing_else() {
    let server = Server::start();
    let error = null_became_empty("acme_team.ops", "description");
    let report = server.send(filler(6 << 20) + &error).expect(202).json();
    for addition in [vec![0; 500], b"Terraform v1.9.2".to_vec(), vec![0; 500]] {
        let request =
            server.request(Method::POST, &format!("/api/v1/reports/{}/files", string(&report["id"])));
        Answer::of(request.bearer_auth(receipt_key(&report)).body(addition)).expect(202);
    }
    let after = server.finished(&report, "");
    assert_eq!(after["analysis"]["findings"][0]["cause"], "null_vs_empty");
    assert_eq!(after["analysis"]["terraform"]["version"], "1.9.2");
    assert!(string(&after["notices"][0]).contains("not text"));
}

#[test]
fn anonymous_submissions_are_limited() {
    let server = Server::with(&[("TFTRIAGE_RATE_LIMIT", "2")]);
    server.paste("one");
    server.paste("two");
    let refused = server.send("three").expect(429);
    assert!((1..=60).contains(&refused.header("retry-after").parse::<u32>().unwrap()));
    let form = server.send_form("/", Form::new().text("text", "typed with care")).expect(429);
    assert_eq!(form.select("textarea"), ["typed with care"]);
    Answer::of(server.request(Method::POST, "/api/v1/reports").bearer_auth(ADMIN).body("four")).expect(201);
}

/// Posts to the API with curl, which reads `@-` from its input.
fn curl(server: &Server, arguments: &[&str], input: impl AsRef<[u8]>) -> Value {
    let mut curl = std::process::Command::new("curl");
    curl.args(["--silent", "--fail-with-body", "--noproxy", "*"]).args(arguments);
    let answer = output(curl.arg(format!("{}/api/v1/reports", server.url)), input.as_ref());
    server.finished(&serde_json::from_slice(&answer).unwrap(), "")
}

fn stored_text(server: &Server, report: &Value) -> String {
    server.get(&format!("/api/v1/reports/{}/text", string(&report["id"]))).expect(200).body
}

#[test]
fn a_form_encoded_body_gives_the_same_result_as_the_clean_text() {
    let server = Server::start();
    let password = Fakes::new(1).password();
    let error = null_became_empty("acme_team.ops", "note");
    let clean = format!("{error}\npassword = \"{password}\"\n1+1 is 100% «two» && a%20b\n");
    let expected = server.paste(&clean);
    assert!(!stored_text(&server, &expected).contains(&password));
    let assert_same = |report: Value| {
        assert_eq!(stored_text(&server, &report), stored_text(&server, &expected));
        assert_eq!(report["analysis"], expected["analysis"]);
    };
    for argument in ["@-", "text@-", "file@-", "log@-", &format!("={clean}"), &clean] {
        assert_same(curl(&server, &["--data-urlencode", argument], &clean));
    }
    assert_same(curl(&server, &["--data-urlencode", "@-"], packing::gzip(&clean)));
    assert_same(curl(&server, &["--data-binary", "@-"], &clean));
    assert_same(curl(&server, &["--data-binary", "@-"], packing::gzip(&clean)));

    let fields = ["-d", "title=It fails at Initech", "--data-urlencode", "text@-", "-d", "hide=Initech"];
    let title = curl(&server, &fields, &clean)["title"].clone();
    assert!(string(&title).starts_with("It fails at ") && !string(&title).contains("Initech"), "{title}");

    // Its escapes straddle the pieces in which it arrives.
    let large = filler(2 << 20) + &error;
    assert!(stored_text(&server, &curl(&server, &["--data-urlencode", "text@-"], &large)) == large);
}

#[test]
fn a_body_that_only_has_a_forms_type_is_not_decoded() {
    let server = Server::start();
    for plain in ["1+1 is 100% two", "sum=1+1&other=%41", "text=1+1 is two", "title=nothing"] {
        assert_eq!(stored_text(&server, &curl(&server, &["-d", "@-"], plain)).trim_end(), plain);
    }
    let joined = curl(&server, &["-d", "@-"], null_became_empty("acme_team.ops", "note"));
    assert_eq!(joined["analysis"]["findings"][0]["cause"], "null_vs_empty");

    // curl takes the text's first word for a field's name, and that word is what marks the secret.
    let password = Fakes::new(1).password();
    let report = curl(&server, &["--data-urlencode", &format!("password={password}\nIt fails.\n")], "");
    let text = stored_text(&server, &report);
    assert!(text.ends_with("\nIt fails.\n") && !text.contains(&password), "{text}");
}
