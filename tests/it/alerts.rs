//! Alerts: their history, their feed and their webhook.

use std::sync::{Arc, Mutex};

use aws_lc_rs::hmac;
use nix::sys::signal::Signal;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::fakes::{null_became_empty, with_version};
use crate::support::github::GitHub;
use crate::support::stub::{self, reply};
use crate::support::{ADMIN, Server, eventually, items, packing, string};

const SECRET: &str = "alert-secret-for-tests";
const CRASH: &str = "Stack trace from the terraform-provider-acme_v1.0.0 plugin:\n\n\
    panic: runtime error: invalid memory address or nil pointer dereference\n\ngoroutine 7 [running]:\n\
    example.com/terraform-provider-acme/internal.readPayroll(0x0)\n\t/src/internal/payroll.go:12 +0x1d\n";

#[test]
fn each_alert_goes_out_once_signed_and_outlasts_a_restart() {
    // It refuses everything while it holds `None`.
    let received: Arc<Mutex<Option<Vec<Value>>>> = Arc::default();
    let sink = Arc::clone(&received);
    let url = stub::serve(move |call| {
        let signature = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, SECRET.as_bytes()), &call.body);
        let is_signed =
            call.header("x-tftriage-signature-256") == format!("sha256={}", hex::encode(signature));
        match sink.lock().unwrap().as_mut().filter(|_| is_signed) {
            Some(bodies) => bodies.push(serde_json::from_slice(&call.body).unwrap()),
            None => return reply(503, json!({})),
        }
        reply(200, json!({}))
    });
    let url = format!("{url}/hooks/unguessable");
    let github = GitHub::start();
    let mut server = github.with_settings(|forge| {
        Server::with(&[forge, &[("TFTRIAGE_ALERT_URL", &url), ("TFTRIAGE_ALERT_SECRET", SECRET)]].concat())
    });

    let crash = server.send(packing::age_armored(&server.recipient(), CRASH)).expect(201).json();
    let error = |version: &str| with_version(&null_became_empty("acme_team.payroll", "motto"), version);
    let group = server.paste(&error("1.0.0"))["group_ids"][0].clone();
    server.call(
        Method::PATCH,
        &format!("/api/v1/groups/{group}"),
        json!({ "status": "fixed", "fixed_in": "2.0.0" }),
    );
    for _ in 0..2 {
        server.paste(&error("2.1.0"));
    }
    github.data().is_private = true;
    for is_recent in [false, true] {
        let number =
            github.open_titled("Bug: the payroll of acme_door is broken since 2.3.0", "It worked in 2.2.0.");
        if is_recent {
            github.set(number, "created_at", json!(chrono::Utc::now()));
        }
        github.notify(&server, number);
    }
    let history = |server: &Server| server.get_as(ADMIN, "/alerts").expect(200);
    eventually("four refusals", || (history(&server).select(".alerts .error").len() == 4).then_some(()));

    server.stop(Signal::SIGKILL);
    *received.lock().unwrap() = Some(Vec::new());
    server.restart(Signal::SIGTERM);
    server.sql("UPDATE jobs SET due_at = now(), claimed_until = now()");
    server.send(CRASH).expect(201);
    eventually("the webhook", || {
        (history(&server).body.matches("Sent to the webhook").count() == 4).then_some(())
    });
    let bodies = received.lock().unwrap().clone().unwrap();
    let mut titles: Vec<_> =
        bodies.iter().map(|body| string(&body["text"]).lines().next().unwrap()).collect();
    titles.sort();
    assert_eq!(
        titles,
        [
            "A fixed bug may be back in acme_team: null on one side, empty on the other",
            "A new crash in the acme provider: nil pointer",
            "An issue reports a regression in acme_door: worked in 2.2.0, fails in 2.3.0",
            "More and more reports of a bug in acme_team: null on one side, empty on the other",
        ]
    );
    assert_eq!(items(&server.get_as(ADMIN, "/api/v1/alerts").json()["items"]).len(), 4);

    let feed_url = history(&server).select("#feed").concat();
    let feed = server.get(&feed_url).expect(200);
    assert!(
        feed.header("content-type").starts_with("application/atom+xml") && feed.select("entry").len() == 4
    );
    let told = format!("{}{bodies:?}", feed.body).to_lowercase();
    assert!(
        ["payroll", "/issues/", string(&crash["id"])].iter().all(|private| !told.contains(private)),
        "{told}"
    );
    assert!(!format!("{}{}", server.at_rest(), history(&server).body).contains("unguessable"));
    server.call(Method::POST, "/alerts/feed", json!({})).expect(303);
    server.get(&feed_url).expect(404);
    server.get(&history(&server).select("#feed").concat()).expect(200);
}
