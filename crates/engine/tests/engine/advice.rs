//! The owner, the next step and the advice are true of the situation that they are given in.

use std::collections::BTreeSet;

use serde_json::Value;
use strum::IntoEnumIterator;
use tftriage_engine::{Cause, Owner, Product, catalog};

use crate::support::{analysis, analyze, crash, finding, inconsistent_result, provider_error};

const CREATING: &str = "acme_queue.jobs: Creating...\n";
const MODIFYING: &str = "acme_queue.jobs: Refreshing state... [id=1]\nacme_queue.jobs: Modifying... [id=1]\n";
const DESTROYING: &str = "acme_queue.jobs: Destroying... [id=1]\n";
const REFRESHING: &str = "acme_queue.jobs: Refreshing state... [id=1]\n";
const VANISHED: &str = "Root object was present, but now absent";
const NOW_EMPTY: &str = r#".note: was null, but now cty.StringVal("")"#;

fn advice(finding: &Value, whose: &str) -> String {
    finding["advice"][whose].to_string()
}

#[test]
fn the_next_step_and_its_command_follow_from_the_operation() {
    let provisioner =
        provider_error("local-exec provisioner error", "Error running command 'x': exit status 3.");
    let defect =
        provider_error("Invalid Object Attribute Type", "This is always an issue with the provider.");
    let stopped = provider_error(
        "Plugin did not respond",
        "It failed to respond to the plugin6.(*GRPCProvider).ApplyResourceChange call.",
    );
    for (progress, error, next_step, command) in [
        (CREATING, stopped.clone(), "inspect_state", Some("import")),
        (MODIFYING, stopped, "unknown", None),
        (CREATING, inconsistent_result(NOW_EMPTY), "inspect_state", Some("untaint")),
        (REFRESHING, inconsistent_result(NOW_EMPTY), "inspect_state", Some("untaint")),
        (MODIFYING, inconsistent_result(NOW_EMPTY), "will_recur", None),
        (CREATING, inconsistent_result(VANISHED), "inspect_state", Some("import")),
        (MODIFYING, inconsistent_result(VANISHED), "apply_again", None),
        (
            "  # acme_queue.jobs will be updated in-place\n\n",
            inconsistent_result(VANISHED),
            "apply_again",
            None,
        ),
        (CREATING, provisioner.clone(), "inspect_state", Some("untaint")),
        (DESTROYING, provisioner, "will_recur", None),
        (CREATING, defect.clone(), "inspect_state", Some("import")),
        (REFRESHING, defect, "will_recur", None),
        (CREATING, provider_error("context deadline exceeded", ""), "inspect_state", Some("import")),
        (REFRESHING, provider_error("context deadline exceeded", ""), "apply_again", None),
        (MODIFYING, provider_error("409 Conflict: the name already exists", ""), "will_recur", None),
    ] {
        let found = finding(format!("{progress}{error}"));
        let text = advice(&found, "reporter");
        let named = ["untaint", "import"]
            .into_iter()
            .find(|name| text.contains(&format!("`terraform {name} acme_queue.jobs")));
        assert_eq!((found["next_step"].as_str().unwrap(), named), (next_step, command), "{progress}{error}");
    }
}

#[test]
fn a_crash_leaves_something_to_inspect_only_in_a_create() {
    let sdk = "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema.(*Resource).";
    for (caller, next_step) in [("create", "inspect_state"), ("update", "will_recur"), ("read", "will_recur")]
    {
        let found = finding(crash(&[
            "example.com/terraform-provider-acme/queues.flattenCreatedAt",
            "example.com/terraform-provider-acme/queues.queueRead",
            &format!("{sdk}{caller}"),
        ]));
        assert_eq!([&found["next_step"], &found["operation"], &found["sdk"]], [next_step, caller, "sdkv2"]);
    }
}

#[test]
fn a_correction_brings_the_owner_and_the_next_step_of_its_cause() {
    let stale = inconsistent_result(r#".etag: was cty.StringVal("1"), but now cty.StringVal("2")"#);
    let found = analysis(stale).findings.remove(0);
    for (cause, owner, next_step) in [
        (Cause::ResourceVanished, "provider", "inspect_state"),
        (Cause::Authentication, "environment", "will_recur"),
        (Cause::Undetermined, "unknown", "unknown"),
    ] {
        let mut corrected = found.clone();
        corrected.correct(Some(cause), None, Product::Terraform);
        assert_eq!((corrected.owner.into(), corrected.next_step.into()), (owner, next_step), "{cause}");
    }
    let mut corrected = found;
    corrected.correct(Some(Cause::ResourceVanished), Some(Owner::Sdk), Product::Opentofu);
    assert_eq!(corrected.owner, Owner::Sdk);
    assert!(
        corrected.advice.reporter[0].contains("`tofu import acme_queue.jobs ID`"),
        "{:?}",
        corrected.advice
    );
}

#[test]
fn only_the_sdk_that_the_message_shows_gets_advice() {
    let tolerated = "2026-03-02T10:00:00.000Z [WARN]  Provider \"acme\" produced an unexpected new value for acme_queue.jobs, \
        but we are tolerating it because it is using the legacy plugin SDK.\n    The following problems may be the cause of \
        any confusing errors from downstream operations:\n      - .note: was null, but now cty.StringVal(\"\")\n";
    for (text, has_sdk, has_framework) in [
        (inconsistent_result(NOW_EMPTY), false, true),
        (tolerated.to_owned(), true, false),
        (inconsistent_result(VANISHED), true, true),
    ] {
        let advice = advice(&finding(&text), "maintainer");
        assert_eq!(
            (advice.contains("SDKv2:"), advice.contains("framework:")),
            (has_sdk, has_framework),
            "{text}"
        );
    }
}

#[test]
fn users_of_opentofu_are_told_of_tofu() {
    let found = finding("OpenTofu v1.9.0\n\nError: Module not installed");
    let text = format!("{}{}", found["summary"], found["advice"]);
    assert!(
        text.contains("`tofu init") && !text.contains("Terraform") && !text.contains("`terraform "),
        "{text}"
    );
    // Its graph command stops at the cycle that it should draw.
    let draws = ["Terraform", "OpenTofu"].map(|product| {
        advice(&finding(format!("{product} v1.9.0\n\nError: Cycle: acme_queue.a, acme_queue.b")), "reporter")
            .contains("-draw-cycles")
    });
    assert_eq!(draws, [true, false]);
}

#[test]
fn a_name_that_is_unknown_leaves_no_hole() {
    let found = finding("panic: interface conversion: interface {} is bool, not string");
    assert_eq!(
        found["summary"],
        "A type assertion failed: `interface conversion: interface {} is bool, not string`."
    );
    assert_eq!(found["owner"], "unknown");
    let advice = advice(&finding("Error: creating queue: 409 Conflict: it already exists"), "reporter");
    assert!(advice.contains("`terraform import`"), "{advice}");
}

#[test]
fn what_people_configure_is_no_spelling_and_no_stale_value() {
    for (problem, cause) in [
        (r#".engine_version: was cty.StringVal("1.30"), but now cty.StringVal("1.3")"#, "value_overridden"),
        (r#".ratio: was cty.StringVal("1.0"), but now cty.StringVal("1")"#, "value_normalized"),
        (r#".hash_key: was cty.StringVal("a"), but now cty.StringVal("b")"#, "value_overridden"),
        (r#".last_name: was cty.StringVal("a"), but now cty.StringVal("b")"#, "value_overridden"),
        (".serial_port_count: was cty.NumberIntVal(1), but now cty.NumberIntVal(2)", "value_overridden"),
        (r#".content_hash: was cty.StringVal("a"), but now cty.StringVal("b")"#, "stale_computed"),
        (r#".lastUpdatedBy: was cty.StringVal("a"), but now cty.StringVal("b")"#, "stale_computed"),
    ] {
        assert_eq!(finding(inconsistent_result(problem))["cause"], cause, "{problem}");
    }
    let error = inconsistent_result(".revision: was cty.NumberIntVal(1), but now cty.NumberIntVal(2)");
    let configured = format!("resource \"acme_queue\" \"jobs\" {{\n  revision = 1\n}}\n\n{error}");
    assert_eq!(
        [&finding(error)["cause"], &finding(configured)["cause"]],
        ["stale_computed", "value_overridden"]
    );
}

#[test]
fn no_owner_is_named_that_the_error_does_not_show() {
    for (message, owner) in [
        ("creating queue: 500 Internal Server Error", "unknown"),
        ("creating queue: 503 Service Unavailable", "remote_service"),
        ("waiting for queue: unexpected state 'FAILED', wanted target 'READY'", "unknown"),
        ("waiting for queue: unexpected state 'WARMING', wanted target 'READY'", "provider"),
        ("creating queue: 400 Bad Request: unknown field \"delay\"", "provider"),
        ("creating queue: status code=200 OK", "provider"),
        ("Queue \"jobs\" is invalid: spec: Forbidden: the kind cannot change", "unknown"),
        ("parsing the id: unexpected format", "unknown"),
    ] {
        assert_eq!(finding(provider_error(message, ""))["owner"], owner, "{message}");
    }
}

#[test]
fn one_error_gives_one_finding() {
    let further =
        "\ngoroutine 9 [running]:\nexample.com/terraform-provider-acme/queues.list(0x0)\n\tlist.go:3 +0x1\n";
    assert_eq!(
        finding(crash(&["example.com/terraform-provider-acme/queues.read"]) + further)["kind"],
        "panic"
    );
    let logged =
        "2026-03-02T10:00:00.000Z [ERROR] vertex \"acme_queue.jobs\" error: Error in function call\n";
    let printed = provider_error(
        "Error in function call",
        "Call to function \"file\" failed: function returned an inconsistent result.",
    );
    assert_eq!(finding(format!("{logged}{printed}"))["kind"], "impure_function");
}

#[test]
fn the_trace_of_a_successful_run_says_so_and_folds_its_warnings_away() {
    let trace = crate::support::fixtures::trace("trace-01");
    let before_the_error = &trace[..trace.find("[ERROR] vertex").unwrap()];
    let before_the_error = &before_the_error[..before_the_error.rfind('\n').unwrap()];
    let whole = analysis(format!(
        "{before_the_error}\nApply complete! Resources: 4 added, 0 changed, 0 destroyed.\n"
    ));
    assert!(whole.run_succeeded && whole.findings.len() > 1);
    assert!(whole.without_findings().unwrap().starts_with("This run succeeded."));
    assert_eq!(analyze(format!("Apply complete!\n{trace}"))["run_succeeded"], false);
}

/// `scripts/advice/check` runs each listed command on real Terraform and OpenTofu.
#[test]
fn advice_names_only_commands_that_are_checked() {
    let of_causes = Cause::iter().map(Cause::rule).flat_map(|rule| {
        let advice = rule.general_advice();
        [advice.reporter, advice.maintainer, vec![rule.general_how_to_confirm()]]
    });
    let of_messages = catalog::all()
        .iter()
        .map(|message| message.general_advice())
        .flat_map(|advice| [advice.reporter, advice.maintainer]);
    let texts: Vec<_> = of_causes.chain(of_messages).flatten().collect();
    let spans = texts.iter().flat_map(|text| text.split('`').skip(1).step_by(2));
    let commands = spans.filter_map(|span| span.strip_prefix("terraform ").or(span.strip_prefix("tofu ")));
    let named: BTreeSet<_> = commands.filter(|command| !command.starts_with('{')).collect();
    let listed =
        include_str!("../../../../scripts/advice/commands.txt").lines().filter(|line| !line.starts_with('#'));
    assert_eq!(named, listed.collect());
}

#[test]
fn an_inner_error_that_is_nil_hides_no_message() {
    for nil in [". last error: %!s(<nil>)", ", last error: <nil>", ": %!w(<nil>)"] {
        let [one, other] = ["WARMING", "QUEUED"].map(|state| {
            let message =
                format!("waiting for queue: unexpected state '{state}', wanted target 'READY'{nil}");
            finding(provider_error(&message, ""))
        });
        assert!(
            one["error"]["message"].as_str().unwrap().ends_with("'WARMING', wanted target 'READY'"),
            "{one}"
        );
        assert_eq!(one["cause"], other["cause"]);
        let message = format!("waiting for a backup: unexpected state 'WARMING', wanted target 'READY'{nil}");
        assert_ne!(one["fingerprint"], finding(provider_error(&message, ""))["fingerprint"]);
    }
}

#[test]
fn setting_an_attribute_is_no_update() {
    let found =
        finding(provider_error("error setting rules: Invalid address to set: []string{\"rules\"}", ""));
    assert!(found["error"]["operation"].is_null(), "{found}");
}
