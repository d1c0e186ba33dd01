//! The service gives one answer for one error, on its pages, in its lists and in the API.

use reqwest::Method;
use reqwest::blocking::multipart::Form;
use serde_json::json;

use crate::support::fakes::null_became_empty;
use crate::support::packing::{self, file};
use crate::support::{ADMIN, Server, fixtures, items, output, string, text};

#[test]
fn the_culprit_in_an_encrypted_trace_replaces_the_guess_of_the_paste_for_everyone() {
    let server = Server::start();
    let trace = fixtures::trace("trace-01");
    let paste = &trace[trace.rfind("Error: Provider produced inconsistent final plan").unwrap()..];
    let paste: String = paste.lines().take(12).map(|line| format!("{line}\n")).collect();
    let guess = &server.paste(&paste)["analysis"]["findings"][0];
    assert_ne!(guess["confidence"], "high");

    let form =
        Form::new().text("text", paste).part("file", file("a", packing::age(&server.recipient(), &trace)));
    let report = server.send_form("/api/v1/reports", form).json();
    for token in ["", ADMIN] {
        let seen = server.finished(&report, token);
        let errors =
            items(&seen["analysis"]["findings"]).iter().filter(|found| found["kind"] == guess["kind"]);
        let answers: Vec<_> = errors
            .map(|found| [&found["cause"], &found["confidence"], &found["culprit_resource_type"]])
            .collect();
        assert_eq!(answers, [["upstream_value_changed", "high", "quarry_database"]], "{seen:#}");
    }
    let page = server.get(&format!("/reports/{}", string(&report["id"]))).expect(200);
    let cards = page.select(".finding");
    assert_eq!(cards.iter().filter(|card| card.contains("Inconsistent final plan")).count(), 1);
    assert!(cards[0].contains("quarry_database") && !cards.concat().contains("quarry_database.orders"));
}

#[test]
fn a_report_on_two_attributes_meets_those_on_either_without_joining_them() {
    let server = Server::start();
    let [first, last] = ["aaa", "zzz"].map(|name| null_became_empty("acme_team.ops", name));
    let both = server.paste(&format!("{first}\n{last}"));
    let [first, last] = [first, last].map(|text| server.paste(&text)["group_ids"][0].clone());
    assert_ne!(first, last);
    assert_eq!(both["group_ids"], json!([first, last]));

    let both_last = server.paste(&format!(
        "{}\n{}",
        null_became_empty("acme_team.a", "aaa"),
        null_became_empty("acme_team.a", "zzz")
    ));
    assert_eq!(both_last["group_ids"], both["group_ids"]);
    let group = server.get_as(ADMIN, &format!("/api/v1/groups/{last}")).json();
    assert_eq!(group["report_count"], 3);
    assert!(items(&group["fingerprint_parts"]).contains(&json!("attribute: zzz")), "{group:#}");
    assert_eq!(items(&server.get_as(ADMIN, "/api/v1/reports").json()["items"]).len(), 4);
}

#[test]
fn a_corrected_cause_brings_its_owner_to_the_report_and_the_group() {
    let server = Server::start();
    let report = server.paste(&null_became_empty("acme_team.ops", "motto"));
    let group =
        server.call(Method::PATCH, "/api/v1/groups/1", json!({ "corrected_cause": "authentication" })).json();
    let finding = &server.finished(&report, "")["analysis"]["findings"][0];
    assert_eq!(
        [&group["owner"], &finding["owner"], &finding["next_step"]],
        ["environment", "environment", "will_recur"]
    );
}

#[test]
fn a_fixed_message_links_to_a_page_with_the_text_of_explain() {
    let server = Server::start();
    let report = server.paste("Error: Invalid \"each\" attribute\n");
    let id = string(&report["analysis"]["findings"][0]["message_id"]);
    let link = format!("/messages/{id}");
    assert!(
        server
            .get(&format!("/reports/{}", string(&report["id"])))
            .attributes(".facts a", "href")
            .contains(&link)
    );
    assert!(server.get("/messages?q=invalid+EACH").attributes("main li a", "href").contains(&link));

    let squeezed = |text: &str| text.replace([' ', '\n', '`'], "");
    let printed = squeezed(&text(&output(server.command().args(["explain", id]), b"")));
    assert!(printed.contains(&squeezed(&server.get(&link).expect(200).select(".advice li")[0])));
    server.get("/messages/no-such-message").expect(404);
    assert_eq!(server.get("/messages?q=%FF%00zzzz").expect(200).select("main li").len(), 0);
}

#[test]
fn a_verdict_has_no_name_or_number_that_was_only_guessed_at() {
    let server = Server::start();
    let plan = "aws_instance works with 12.5 but fails at 847.23\n\n      ~ globex_merger = \"a\" -> \"A\"\n";
    let report = server.send(packing::age(&server.recipient(), plan)).json();
    assert_eq!(report["analysis"]["findings"][0]["cause"], "value_normalized");
    assert!(
        !report["analysis"].to_string().contains("globex") && !report["analysis"].to_string().contains("847")
    );
}
