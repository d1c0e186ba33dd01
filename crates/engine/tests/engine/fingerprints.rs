//! Fingerprints join the reports of one bug, and keep different bugs apart.

use serde_json::Value;

use crate::support::{analysis, crash, finding, inconsistent_result, provider_error};

fn of_error(headline: &str, detail: &str) -> Value {
    finding(provider_error(headline, detail))["fingerprint"].clone()
}

#[test]
fn errors_that_differ_only_in_the_body_are_different_bugs() {
    for body in [
        r#"{"error":"TEXT"}"#,
        r#"{"errors":["TEXT"]}"#,
        r#"{"title":"Bad Request","detail":"TEXT"}"#,
        "TEXT",
    ] {
        let [one, same, other] =
            ["No queue with the id q-17", "No queue with the id q-4", "A built-in queue is fixed"].map(
                |text| {
                    of_error(
                        &format!(
                            "sending POST to /queues: 400 Bad Request. Response body: {}",
                            body.replace("TEXT", text)
                        ),
                        "",
                    )
                },
            );
        assert!(one == same && one != other, "{body}");
    }
}

#[test]
fn a_reworded_wrapper_keeps_the_fingerprint() {
    assert_eq!(
        of_error("error creating the queue (jobs): delay is out of range", ""),
        of_error("creating queue (mail): delay is out of range", "")
    );
}

#[test]
fn a_fixed_message_is_told_apart_by_its_field() {
    let at = |path: &str| {
        of_error(
            "Value Conversion Error",
            &format!(
                "Received unknown value, however the target type cannot handle unknown values. Path: {path}"
            ),
        )
    };
    assert_eq!(at("rules[0]"), at("rules[3]"));
    assert_ne!(at("rules[0]"), at("tags"));
}

#[test]
fn crashes_are_told_apart_by_function_and_caller_but_not_by_closure() {
    let of = |functions: &[&str]| finding(crash(functions))["fingerprint"].clone();
    let own = |name: &str| format!("example.com/terraform-provider-acme/web.{name}");
    assert_ne!(of(&[&own("functionAppCreate")]), of(&[&own("functionSlotDelete")]));
    assert_eq!(of(&[&own("appCreate.func1")]), of(&[&own("appCreate.func2.1")]));
    let client = "example.com/acme-go/api.(*Client).Do";
    assert_ne!(of(&[client, &own("appRead")]), of(&[client, &own("slotRead")]));
    assert!(!analysis(crash(&[])).findings[0].is_certain());
}

#[test]
fn a_finding_on_several_attributes_has_the_fingerprint_of_each() {
    let [first, last] = ["aaa", "zzz"]
        .map(|name| inconsistent_result(&format!(r#".{name}: was null, but now cty.StringVal("")"#)));
    let both = analysis(format!("{last}{first}")).findings;
    assert_eq!(both.len(), 1);
    let alone = [first, last].map(|text| analysis(text).findings.remove(0).fingerprint);
    assert!(both[0].fingerprints().eq(&alone));
}

#[test]
fn one_error_keeps_its_fingerprint_however_it_was_cut_or_joined() {
    let message =
        "creating queue: InvalidParameter: The queue \"NAME\" for NAME cannot have a delay of that length.";
    let whole = of_error(&message.replace("NAME", "jobs"), "");
    let message = message.replace("NAME", "mail");
    assert_eq!(of_error(&format!("{message} To learn more, see the guide."), ""), whole);
    assert_eq!(finding(format!("Error: {message} with acme_queue.mail,"))["fingerprint"], whole);
}
