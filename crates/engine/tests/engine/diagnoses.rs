//! Consistency errors and crashes.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::fakes::{Fakes, changed, inconsistent_result, null_became_empty};
use crate::support::{analyze, finding, fixtures, items, string};

const FINAL_PLAN: &str = "Error: Provider produced inconsistent final plan\n\n\
    When expanding the plan for acme_job.nightly to include new values learned so far during apply, \
    provider \"acme\" produced an invalid new value for PROBLEM.\n";

fn result(problem: &str) -> Value {
    finding(inconsistent_result("acme_team.ops", problem))
}

fn fingerprint(text: &str) -> String {
    string(&finding(text)["fingerprint"]).to_owned()
}

#[test]
fn real_output_is_diagnosed_as_labelled() {
    for fixture in fixtures::reports() {
        let analysis = analyze(&fixture.text);
        let (found, labelled) = (items(&analysis["findings"]), items(&fixture.label["findings"]));
        assert_eq!(found.len(), labelled.len(), "{}: {analysis:#}", fixture.name);
        for (found, label) in found.iter().zip(labelled) {
            for field in ["kind", "provider", "resource_type", "attributes"] {
                assert_eq!(found[field], label[field], "{}: {field}", fixture.name);
            }
            let is_right = found["cause"] == label["cause"]
                || items(&label["also_acceptable"]).contains(&found["cause"]);
            assert!(is_right, "{}: {}", fixture.name, found["cause"]);
            if let Some(offending) = label["offending"].as_array() {
                let set = |keys: &[Value]| keys.iter().map(Value::to_string).collect::<BTreeSet<_>>();
                assert_eq!(set(items(&found["keys"]["offending"])), set(offending), "{}", fixture.name);
            }
        }
    }
}

#[test]
fn causes_follow_from_the_values() {
    let set = |one: &str, other: &str| {
        format!("cty.ListVal([]cty.Value{{cty.StringVal({one:?}), cty.StringVal({other:?})}})")
    };
    for (problem, cause) in [
        (".size: was null, but now cty.NumberIntVal(0)".to_owned(), "null_vs_empty"),
        (".tags: was cty.MapValEmpty(cty.String), but now null".to_owned(), "null_vs_empty"),
        (".tier: was null, but now cty.StringVal(\"standard\")".to_owned(), "server_default"),
        (".note: was cty.StringVal(\"hello\"), but now null".to_owned(), "value_dropped"),
        (changed("region", "West Europe", "westeurope"), "value_normalized"),
        (changed("cpu", "3000", "3k"), "value_normalized"),
        (changed("motto", "R&D", "R&amp;D"), "value_normalized"),
        (changed("status", "enabled", "disabled"), "value_overridden"),
        (changed("ttl", "1h", "60m0s"), "value_normalized"),
        (changed("policy", r#"{"a": 1, "b": 2}"#, r#"{"b":2,"a":1}"#), "value_normalized"),
        (changed("updated_at", "2026-01-01T10:00:00Z", "2026-02-01T11:00:00Z"), "stale_computed"),
        (changed("plan", "gold", "bronze"), "value_overridden"),
        (format!(".zones: was {}, but now {}", set("a", "b"), set("b", "a")), "order_changed"),
        (".keys: inconsistent values for sensitive attribute".to_owned(), "sensitive_mismatch"),
        ("Root object was present, but now absent".to_owned(), "resource_vanished"),
    ] {
        assert_eq!(result(&problem)["cause"], cause, "{problem}");
    }
}

#[test]
fn the_diff_descends_to_the_leaf() {
    let policy = |action: &str| json!({ "Statement": [{ "Effect": "Allow", "Action": action }] }).to_string();
    let values = |replicas: u8| format!("image: web\nscaling:\n  replicas: {replicas}\n  zone: a\n");
    let object = |port: u16| {
        format!(
            "cty.ObjectVal(map[string]cty.Value{{\"name\":cty.StringVal(\"web\"), \"port\":cty.NumberIntVal({port})}})"
        )
    };
    for (problem, leaf, planned, actual) in [
        (changed("policy", &policy("Get"), &policy("Put")), "Action", "\"Get\"", "\"Put\""),
        (changed("values", &values(2), &values(3)), "replicas", "2", "3"),
        (format!(".listener: was {}, but now {}", object(80), object(81)), "listener.port", "80", "81"),
    ] {
        let differences = result(&problem)["differences"].clone();
        assert_eq!(items(&differences).len(), 1, "{differences:#}");
        assert!(string(&differences[0]["path"]).ends_with(leaf), "{differences:#}");
        assert_eq!(
            (string(&differences[0]["planned"]), string(&differences[0]["actual"])),
            (planned, actual)
        );
    }
}

#[test]
fn a_shadow_graph_ignores_map_order_and_pointers_and_diffs_by_line() {
    let config = |pointer: &str, fields: [String; 2]| {
        format!(
            "&terraform.ResourceConfig{{ComputedKeys:[]string(nil), Raw:map[string]interface {{}}{{\"a\":\"b\"}}, Config:map[string]interface {{}}{{{}}}, raw:(*config.RawConfig)({pointer})}}",
            fields.join(", ")
        )
    };
    let template = |mode: &str| format!("\"template\":\"one\\nmode={mode}\\nthree\\n\"");
    let real = config("0xc420010000", [template("fast"), "\"size\":3".to_owned()]);
    let shadow = config("0xc420020000", ["\"size\":3".to_owned(), template("slow")]);
    let found = finding(format!(
        "Experimental feature failure! Please report a bug.\n\n1 error(s) occurred:\n\n\
         * shadow graph: ReadDataDiff \"data.template_file.init\" had unequal configs (real, then shadow):\n\n{real}\n\n{shadow}\n"
    ));
    assert_eq!(
        (string(&found["kind"]), items(&found["differences"]).len()),
        ("shadow_graph", 1),
        "{found:#}"
    );
    assert_eq!(found["differences"][0]["planned"], "\"mode=fast\"");
}

#[test]
fn a_headline_or_a_cut_error_is_not_diagnosed_with_confidence() {
    let whole = inconsistent_result("acme_team.ops", &changed("motto", "one two", "three four"));
    let cut = &whole[..whole.find("but now").unwrap()];
    for (text, missing) in [(whole.lines().next().unwrap(), "error_output"), (cut, "complete_error")] {
        let analysis = analyze(text);
        assert_eq!(analysis["findings"][0]["cause"], "undetermined");
        assert_eq!(analysis["findings"][0]["confidence"], "low");
        assert!(items(&analysis["missing"]).contains(&json!(missing)));
    }
}

#[test]
fn two_unrelated_placeholders_never_give_high_confidence() {
    let mut fakes = Fakes::new(1);
    let (one, other) = (fakes.password(), fakes.password());
    assert_ne!(result(&changed("password", &one, &other))["confidence"], "high");
    assert_eq!(result(&changed("password", &one, &one.to_uppercase()))["cause"], "value_normalized");
}

#[test]
fn one_error_in_several_forms_is_one_finding() {
    let console = null_became_empty("acme_team.ops", "description");
    let (summary, detail) = console["Error: ".len()..].split_once("\n\n").unwrap();
    let json = json!({
        "@level": "error", "@message": format!("Error: {summary}"), "@module": "terraform.ui", "type": "diagnostic",
        "diagnostic": { "severity": "error", "summary": summary, "detail": detail },
    });
    let log = format!("2026-03-02T10:00:00.000Z [ERROR] vertex \"acme_team.ops\" error: {summary}");
    assert_eq!(fingerprint(&format!("{log}\n{json}\n{console}")), fingerprint(&console));
    assert_eq!(fingerprint(&json.to_string()), fingerprint(&console));
    assert_eq!(fingerprint(&format!("level=error msg={console:?}")), fingerprint(&console));
}

#[test]
fn fingerprints_join_one_bug_and_keep_others_apart() {
    let rule = |address: &str, index: u8, planned: &str| {
        fingerprint(&inconsistent_result(
            address,
            &changed(&format!("rule[{index}].protocol"), planned, &planned.to_lowercase()),
        ))
    };
    assert_eq!(rule("acme_firewall.a", 0, "TCP"), rule("module.net.acme_firewall.b", 3, "UDP"));
    assert_ne!(rule("acme_firewall.a", 0, "TCP"), rule("acme_router.a", 0, "TCP"));
    assert_ne!(
        fingerprint(&null_became_empty("acme_team.a", "name")),
        fingerprint(&null_became_empty("acme_team.a", "note"))
    );

    let tags = |resource_type: &str, key: &str| {
        let text = FINAL_PLAN.replace("PROBLEM", &format!(".tags_all: new element {key:?} has appeared"));
        fingerprint(&text.replace("acme_job", resource_type).replace("acme", "aws"))
    };
    assert_eq!(tags("aws_vpc", "Name"), tags("aws_subnet", "Team"));
}

#[test]
fn a_crash_names_the_plugin_and_its_own_frames() {
    let crash = |message: &str, line: u16| {
        format!(
            "Error: Plugin did not respond\n\n  with acme_bucket.logs,\n  on main.tf line 3:\n\n\
             The plugin encountered an error, and failed to respond to the plugin.(*GRPCProvider).ApplyResourceChange call.\n\n\
             Stack trace from the terraform-provider-acme_v2.4.1 plugin:\n\n{message}\n\ngoroutine 51 [running]:\n\
             example.com/acme/terraform-provider-acme/internal/storage.flattenRules(0x0)\n\
             \texample.com/acme/terraform-provider-acme/internal/storage/bucket.go:{line} +0x1c\n\
             example.com/acme/terraform-provider-acme/internal/storage.resourceBucketRead(0xc000, {{0x1, 0x2}})\n\
             \texample.com/acme/terraform-provider-acme/internal/storage/bucket.go:90 +0x2c\n\
             github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema.(*Resource).read(0xc001)\n\
             \tgithub.com/hashicorp/terraform-plugin-sdk/v2@v2.30.0/helper/schema/resource.go:795 +0x11b\n\n\
             Error: The terraform-provider-acme_v2.4.1 plugin crashed!\n"
        )
    };
    for (message, cause) in [
        ("panic: runtime error: invalid memory address or nil pointer dereference", "nil_dereference"),
        ("panic: interface conversion: interface {} is nil, not string", "type_assertion"),
        ("panic: runtime error: index out of range [0] with length 0", "index_out_of_range"),
        ("fatal error: concurrent map writes", "concurrent_map_access"),
        ("panic: Invalid address to set", "other_panic"),
    ] {
        let found = finding(crash(message, 212));
        assert_eq!(
            [&found["cause"], &found["provider"], &found["provider_version"]],
            [cause, "acme", "2.4.1"]
        );
        assert!(string(&found["stack"]["frames"][0]["function"]).ends_with("flattenRules"));
        assert_eq!(fingerprint(&crash(message, 340)), found["fingerprint"]);
    }
    assert_eq!(analyze("The value was %!s(PANIC=String method: nil)")["findings"], json!([]));
}

#[test]
fn the_configuration_names_the_culprit_or_the_impure_function() {
    let report = |expression: &str| {
        let error = FINAL_PLAN.replace("PROBLEM", &changed("label", "blue", "green"));
        format!(
            "```hcl\nlocals {{\n  label = {expression}\n}}\n\nresource \"acme_job\" \"nightly\" {{\n  label = local.label\n}}\n```\n\n{error}"
        )
    };
    let upstream = finding(report("zeta_image.base.colour"));
    assert_eq!(upstream["culprit"], json!({ "address": "zeta_image.base", "attribute": "colour" }));
    assert_eq!([&upstream["cause"], &upstream["owner"]], ["upstream_value_changed", "upstream_provider"]);

    let impure = finding(report("file(\"label.txt\")"));
    assert_eq!([&impure["cause"], &impure["owner"]], ["input_changed", "configuration"]);
    assert!(!items(&analyze(report("1"))["missing"]).contains(&json!("configuration")));
}

#[test]
fn a_logged_graph_is_not_taken_for_the_reporters_words() {
    for package in ["terraform", "tofu"] {
        let log = format!(
            "2026-03-02T10:00:00.000Z [TRACE] Completed graph transform *{package}.RootTransformer with new graph:\n  \
             root - {package}.graphNodeRoot\n    aws_vpc.main - *{package}.NodePlannableResourceInstance\n  ------\n"
        );
        assert_eq!(analyze(&log)["subject"]["resource_type"], Value::Null);
        let told = analyze(format!("{log}\nMy aws_subnet is replaced each time.\n"));
        assert_eq!(told["subject"]["resource_type"], "aws_subnet");
    }
}

#[test]
fn escapes_bring_no_control_character_into_a_finding() {
    let in_json = json!({
        "@level": "error", "@message": "Error", "type": "diagnostic",
        "diagnostic": { "severity": "error", "summary": "creating queue: bad \u{1b}c and \0", "address": "acme_queue.jobs" },
    });
    let found = finding(in_json.to_string());
    assert_eq!(found["error"]["message"], "creating queue: bad \u{FFFD}c and \u{FFFD}");
    assert!(!found.to_string().contains("\\u00"), "{found}");
}

#[test]
fn a_crash_and_a_version_are_found_among_log_records() {
    let record = |message: &str| format!("2026-03-02T10:00:00.000Z [DEBUG] {message}\n");
    let plugin = |message: &str| record(&format!("provider.terraform-provider-acme_v2.4.1: {message}"));
    let analysis = analyze(
        [
            record("Terraform version: 1.9.2"),
            plugin("reading a queue"),
            plugin("panic: runtime error: index out of range [0] with length 0"),
            plugin("goroutine 5 [running]:"),
            plugin("example.com/acme/queues.firstRule(0x0)"),
        ]
        .concat(),
    );
    let found = &analysis["findings"][0];
    assert_eq!(
        [&analysis["terraform"]["version"], &found["provider_version"], &found["cause"]],
        ["1.9.2", "2.4.1", "index_out_of_range"]
    );
    assert_eq!(found["stack"]["frames"][0]["function"], "example.com/acme/queues.firstRule");
}
