//! Reports as people write them: errors in sentences, pieces of plans, and versions in prose.

use serde_json::{Value, json};

use crate::support::{analyze, finding};

const ERROR: &str = "\n\nError: creating queue: 403 Forbidden\n\n  with acme_queue.jobs,\n";

#[test]
fn an_error_is_read_inside_a_sentence_and_without_its_headline() {
    for text in [
        "It answers \"Error: creating queue: 403 Forbidden\", every time.",
        "The apply ends with `Error: creating queue: 403 Forbidden` since Monday.",
        "All that I get is: Error: creating queue: 403 Forbidden",
        "```\ncreating queue: operation error: StatusCode: 403, api error AccessDenied: no\n```",
        "2026-03-02T10:00:00.000Z [ERROR] provider.terraform-provider-acme_v1.0.0: Response contains error diagnostic: \
         diagnostic_detail=\"\" diagnostic_severity=ERROR diagnostic_summary=\"creating queue: 403 Forbidden\" tf_rpc=ApplyResourceChange",
    ] {
        let found = finding(format!("{text}\n\nresource \"acme_queue\" \"jobs\" {{\n}}\n"));
        assert_eq!([&found["cause"], &found["resource_type"]], ["permission_denied", "acme_queue"], "{text}");
    }
    let twice = format!("It says \"Error: creating queue: 403 Forbidden\".{ERROR}");
    assert_eq!(finding(twice)["address"], "acme_queue.jobs");
    for text in [
        r#"I would expect "Error: Missing required argument"."#,
        r#"  "message": "Error: 403 Forbidden","#,
        r#"return fmt.Errorf("Error: not found")"#,
    ] {
        assert_eq!(analyze(text)["findings"], json!([]), "{text}");
    }
}

#[test]
fn a_plan_is_read_without_its_header() {
    let found = finding(
        "It always shows:\n\n      ~ region = \"eu-west\" -> \"EU-West\"\n        # (3 unchanged attributes hidden)\n    }\n",
    );
    assert_eq!([&found["cause"], &found["attributes"][0]], ["value_normalized", "region"]);
    assert_eq!(analyze("Changes to Outputs:\n  ~ region = \"a\" -> \"b\"\n")["findings"], json!([]));
}

#[test]
fn an_element_that_someone_added_is_no_dropped_value() {
    let found = finding(
        "-/+ resource \"acme_queue\" \"jobs\" {\n      ~ zones = [ # forces replacement\n            \"a\",\n          + \"b\",\n        ]\n    }\n",
    );
    assert_eq!(found["cause"], "undetermined");
    assert!(found["advice"]["maintainer"][0].to_string().contains("ForceNew"), "{found:#}");
}

#[test]
fn the_providers_version_is_read_wherever_it_stands() {
    let required = |entry: &str| {
        format!("terraform {{\n  required_providers {{\n    acme = {{\n{entry}\n    }}\n  }}\n}}")
    };
    for (text, version) in [
        (required("source = \"example/acme\"\nversion = \"= 2.3.1\""), json!("2.3.1")),
        (required("version = \"2.3.1\"\nsource = \"example/acme\""), json!("2.3.1")),
        (required("source = \"example/acme\"\nversion = \"~> 2.3.1\""), Value::Null),
        (
            required("source = \"example/acme\"\nversion = \"2.0.0\"") + "\n+ provider example/acme v2.3.1",
            json!("2.3.1"),
        ),
        (
            "provider \"registry.terraform.io/example/acme\" {\n  version     = \"2.3.1\"\n}".to_owned(),
            json!("2.3.1"),
        ),
        ("### Acme Terraform Provider Version\n\nv.2.3.1".to_owned(), json!("2.3.1")),
        ("- Provider version (ideally the latest): 2.3.1".to_owned(), json!("2.3.1")),
        ("A new queue, with provider 2.3.1.".to_owned(), json!("2.3.1")),
        ("I use provider version 2.3.1.".to_owned(), json!("2.3.1")),
        ("We are running provider v2.3.1.".to_owned(), json!("2.3.1")),
    ] {
        assert_eq!(finding(format!("{text}{ERROR}"))["provider_version"], version, "{text}");
    }
    let newer_state = "Error: Error loading state: state snapshot was created by Terraform v0.14.0, which is newer than current v0.12.1";
    assert_eq!(analyze(newer_state)["terraform"], Value::Null);
}

#[test]
fn a_regression_is_read_from_the_reporters_words() {
    for sentence in [
        "Terraform 1.5.7 here. It worked in 2.22, broke in 2.23.",
        "Works fine with provider version `2.22`; with `2.23`:",
        "After upgrading from v2.22 to v2.23 it fails.",
        "This has been broken since 2.23. Downgrading to 2.22 helps.",
        "It does not work with 2.23, but it worked with 2.22.",
    ] {
        let subject = &analyze(format!("{sentence}{ERROR}"))["subject"];
        assert_eq!(subject["regression"], json!({ "last_good": "2.22", "first_bad": "2.23" }), "{sentence}");
        assert_eq!(subject["provider_version"], "2.23", "{sentence}");
    }
    for sentence in [
        "It fails with 2.23.",
        "It never worked with 2.22.",
        "Downgrading to 2.22 did not help.",
        "I upgraded the module from 2.22 to 2.23.",
        "I am working with version 2.22.",
        "It worked with Terraform 1.5.7.",
        "I am working on a queue of 2.5 GB.",
    ] {
        assert_eq!(analyze(format!("{sentence}{ERROR}"))["subject"]["regression"], Value::Null, "{sentence}");
    }
}

#[test]
fn only_a_resource_type_becomes_the_subject() {
    for (text, resource_type) in [
        ("Support vault_v3 in the provider", Value::Null),
        ("Setting github_token has no effect", Value::Null),
        ("It ignores var.aws_queue_size", Value::Null),
        ("vault_mount ignores its options", json!("vault_mount")),
        (
            "### Affected Resource(s)\n\nhttps://registry.terraform.io/providers/example/acme/latest/docs/resources/job_queue",
            json!("acme_job_queue"),
        ),
        (
            "See https://registry.terraform.io/providers/hashicorp/aws/latest/docs/data-sources/subnet",
            json!("data.aws_subnet"),
        ),
    ] {
        assert_eq!(analyze(text)["subject"]["resource_type"], resource_type, "{text}");
    }
}

#[test]
fn a_bare_error_counts_where_the_text_around_it_names_a_resource() {
    let error = "\n\n    Error: the two networks are one\n";
    assert_eq!(
        finding(format!("Attaching networks to an aws_instance:{error}"))["resource_type"],
        "aws_instance"
    );
    assert_eq!(analyze(format!("Attaching networks:{error}"))["findings"], json!([]));
}

#[test]
fn a_message_of_several_paragraphs_runs_up_to_its_location() {
    let found = finding(
        "Error: writing queue: request failed.\n\nCode: 400. Errors:\n\n* path is already in use\n\n  with acme_queue.jobs,\n",
    );
    assert_eq!([&found["cause"], &found["error"]["message"]], ["already_exists", "path is already in use"]);
}

#[test]
fn a_regression_changes_the_owner_only_where_it_is_surely_the_providers() {
    let error = "\n\nError: creating queue: 400 Bad Request\n\n  with acme_queue.jobs,\n";
    for (words, owner) in [
        ("It worked with provider 2.22.0.", "provider"),
        ("+ provider example/acme v2.23.1\n\nIt worked in 2.22, broke in 2.23.", "provider"),
        ("+ provider example/acme v2.23.1\n\nIt works with 14.9 but fails with 15.4.", "unknown"),
    ] {
        assert_eq!(finding(format!("{words}{error}"))["owner"], owner, "{words}");
    }
}
