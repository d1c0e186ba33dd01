//! What one part of a report gives away goes from the others and from the title.

use reqwest::Method;
use reqwest::blocking::multipart::Form;
use serde_json::Value;

use crate::support::fakes::{Fakes, changed, filler, inconsistent_result};
use crate::support::packing::{self, file, receipt_hash, with_receipt};
use crate::support::{ADMIN, Answer, Server, fixtures, output, redact, string, text, tftriage};

/// An error that shows a password under a name that says nothing, and the file that gives it away.
fn error_and_configuration(password: &str) -> (String, String) {
    let error = inconsistent_result("acme_database.main", &changed("description", password, ""));
    (error, format!("db_password = \"{password}\"\n"))
}

/// The report as a maintainer gets it, with its text.
fn everything(server: &Server, report: &Value) -> String {
    let report = server.finished(report, ADMIN);
    assert_eq!(report["status"], "done");
    let text = server.get_as(ADMIN, &format!("/api/v1/reports/{}/text", string(&report["id"]))).expect(200);
    format!("{report}{}", text.body)
}

fn add(server: &Server, report: &Value, form: Form) {
    let key = string(&report["receipt_url"]).rsplit('/').next().unwrap();
    let request = server.request(Method::POST, &format!("/api/v1/reports/{}/files", string(&report["id"])));
    Answer::of(request.bearer_auth(key).multipart(form)).expect(202);
    server.finished(report, key);
}

#[test]
fn the_files_of_an_archive_share_their_secrets_in_either_order() {
    let password = Fakes::new(1).password();
    let (error, configuration) = error_and_configuration(&password);
    assert!(redact(&error).contains(&password));
    for files in [[("a", &error), ("b", &configuration)], [("a", &configuration), ("b", &error)]] {
        assert_eq!(redact(packing::tar(&files)).matches("«password-1»").count(), 2);
    }
}

#[test]
fn a_file_that_is_added_later_shares_secrets_with_the_earlier_ones() {
    let server = Server::start();
    let mut fakes = Fakes::new(2);
    for is_error_first in [true, false] {
        let password = fakes.password();
        let (error, configuration) = error_and_configuration(&password);
        let (first, later) = if is_error_first { (error, configuration) } else { (configuration, error) };
        let form = Form::new().text("text", first).text("title", format!("Lost {password}"));
        let report = server.send_form("/api/v1/reports", form).expect(201).json();
        add(&server, &report, Form::new().text("text", later));
        let seen = everything(&server, &report);
        assert!(seen.contains("Lost «password-1»") && !seen.contains(&password), "{seen}");
    }
}

#[test]
fn secrets_cross_a_ciphertexts_edge_only_for_its_proven_author() {
    let server = Server::start();
    let password = Fakes::new(3).password();
    let (error, configuration) = error_and_configuration(&password);
    for (clear, encrypted) in [(&error, &configuration), (&configuration, &error)] {
        for (key, is_proven) in [("authors-key", true), ("another-key", false)] {
            let sealed = with_receipt(&server.recipient(), "authors-key", encrypted);
            let form = Form::new().text("receipt_hash", receipt_hash(key)).text("text", clear.clone());
            let report = server.send_form("/api/v1/reports", form.part("file", file("a", sealed))).json();
            assert_eq!(everything(&server, &report).contains(&password), !is_proven);
        }
    }
}

#[test]
fn words_to_hide_reach_a_proven_ciphertext_and_say_so_where_they_cannot() {
    let server = Server::start();
    for (key, is_proven) in [("authors-key", true), ("another-key", false)] {
        let sealed = with_receipt(&server.recipient(), "authors-key", "Sent by Initech");
        let form = Form::new().text("receipt_hash", receipt_hash(key)).text("hide", "initech");
        let report = server.send_form("/api/v1/reports", form.part("file", file("a", sealed))).json();
        assert_eq!(everything(&server, &report).contains("Sent by «custom-1»"), is_proven);
        assert_eq!(report["notices"].to_string().contains("The words to hide were not applied"), !is_proven);
    }
}

#[test]
fn the_notice_of_an_unreadable_file_loses_what_the_other_parts_give_away() {
    let server = Server::start();
    let mut fakes = Fakes::new(5);
    let password = fakes.password();
    let form = Form::new().text("text", format!("db_password = \"{password}\"\n"));
    let form = form.part("file", file(&format!("{password}.png"), fakes.bytes(5000)));
    let report = server.send_form("/api/v1/reports", form).expect(201).json();
    assert!(
        string(&report["notices"][0]).starts_with("The file «password-1».png was left out."),
        "{report:#}"
    );
    assert!(!report.to_string().contains(&password));
}

#[test]
fn a_title_is_withheld_until_it_is_clean() {
    let server = Server::start();
    let password = Fakes::new(4).password();
    let form =
        |bytes: Vec<u8>| Form::new().text("title", format!("Lost {password}")).part("file", file("a", bytes));
    let trace = format!("{}password = \"{password}\"\n", filler(2 << 20));

    let queued = server.send_form("/api/v1/reports", form(trace.clone().into_bytes())).expect(202).json();
    assert_eq!(queued["title"], Value::Null);
    assert_eq!(server.finished(&queued, "")["title"], "Lost «password-1»");

    let mut damaged = packing::age(&server.recipient(), trace);
    damaged.pop();
    let failed =
        server.finished(&server.send_form("/api/v1/reports", form(damaged)).expect(202).json(), ADMIN);
    assert_eq!((string(&failed["status"]), &failed["title"]), ("failed", &Value::Null));
    assert!(!server.at_rest().contains(&password));
}

#[test]
fn a_hidden_word_inside_an_address_keeps_the_culprit() {
    for trace in fixtures::traces() {
        let culprits = |words: &[&str]| {
            let mut command = tftriage();
            command.args(["analyze", "--format", "json"]).args(words);
            let analysis: Value =
                serde_json::from_str(&text(&output(&mut command, trace.text.as_bytes()))).unwrap();
            analysis["findings"][0]["culprit"].clone()
        };
        let plain = culprits(&[]);
        let Some(address) = plain["address"].as_str() else { continue };
        let resource_type = address.rsplit('.').nth(1).unwrap();
        for word in [resource_type.split('_').next().unwrap(), resource_type.rsplit('_').next().unwrap()] {
            let hidden = culprits(&["--hide", word]);
            assert_eq!(
                hidden["address"],
                address.replace(word, "«custom-1»"),
                "{} without {word}",
                trace.name
            );
        }
    }
}
