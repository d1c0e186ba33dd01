//! Provider errors, Terraform's own errors, plans, and reports with no error at all.

use serde_json::{Value, json};

use crate::support::{analyze, finding, items, string};

fn provider_error(message: &str) -> Value {
    finding(crate::support::provider_error(message, ""))
}

fn plan(verb: &str, lines: &str) -> String {
    format!(
        "Terraform will perform the following actions:\n\n  # acme_queue.jobs {verb}\n  ~ resource \"acme_queue\" \"jobs\" {{\n\
         {lines}\n        # (4 unchanged attributes hidden)\n    }}\n\nPlan: 0 to add, 1 to change, 0 to destroy.\n"
    )
}

#[test]
fn an_api_error_is_taken_apart() {
    let found = provider_error(
        "creating Queue (jobs): operation error Queues: CreateQueue, https response error StatusCode: 403, \
         RequestID: 6f1c, api error AccessDenied: not allowed to create queues",
    );
    let expected = json!({ "operation": "create", "http_status": 403, "code": "AccessDenied", "message": "not allowed to create queues" });
    assert_eq!(found["error"], expected);
    assert_eq!(
        [&found["kind"], &found["provider"], &found["resource_type"]],
        ["provider_error", "acme", "acme_queue"]
    );
}

#[test]
fn the_innermost_error_gives_the_cause_and_the_owner() {
    for (message, cause, owner) in [
        (
            "reading Queue: StatusCode: 400, ExpiredToken: The token has expired",
            "authentication",
            "environment",
        ),
        (
            "updating queue: googleapi: Error 403: The caller does not have permission, forbidden",
            "permission_denied",
            "environment",
        ),
        ("reading Queue (jobs) after creation: 404 Not Found", "not_found", "provider"),
        (
            "creating queue: 409 Conflict: a queue named jobs already exists",
            "already_exists",
            "configuration",
        ),
        (
            "reading queue: json: cannot unmarshal number into Go struct field Queue.size of type string",
            "response_unreadable",
            "provider",
        ),
        ("creating queue: unexpected status 429: slow down", "limit_reached", "environment"),
        (
            "creating queue: Post \"https://api.example.com/q\": dial tcp: lookup api.example.com: no such host",
            "network",
            "environment",
        ),
        (
            "creating queue: googleapi: Error 403: Quota exceeded for queues, forbidden",
            "limit_reached",
            "environment",
        ),
        (
            "creating queue: 409 Conflict: a dead-letter target is already configured",
            "already_exists",
            "configuration",
        ),
        ("waiting for queue: unexpected status 503 Service Unavailable", "remote_failure", "remote_service"),
        ("Error 1045: Access denied for user 'app' (using password: YES)", "authentication", "environment"),
        ("sql: Scan error on column index 2", "response_unreadable", "provider"),
    ] {
        let found = provider_error(message);
        assert_eq!([&found["cause"], &found["owner"]], [cause, owner], "{message}");
    }
    assert_eq!(provider_error("something odd happened")["cause"], "undetermined");
}

#[test]
fn an_error_is_read_without_its_headline_and_inside_other_programs_logs() {
    let error = "Error: creating queue:\ndial tcp: connection refused\n\n  with acme_queue.jobs,\n  on main.tf line 4:\n";
    let in_container: String = error
        .lines()
        .map(|line| format!("{}\n", json!({ "log": format!("{line}\n"), "stream": "stderr" })))
        .collect();
    for text in [error.split_once('\n').unwrap().1, &in_container] {
        let found = finding(text);
        assert_eq!([&found["cause"], &found["resource_type"]], ["network", "acme_queue"], "{text}");
    }
    assert_eq!(
        finding("message: 'create failed: [{0 creating queue: 404 Not Found  []}]'")["cause"],
        "not_found"
    );
    assert_eq!(analyze(error.replace("Error", "Warning"))["findings"], json!([]));
    assert_eq!(analyze("How do I avoid an inconsistent result after apply?")["findings"], json!([]));
}

#[test]
fn a_failed_delete_is_that_of_the_only_unfinished_resource() {
    let started = "acme_queue.jobs: Destroying... [id=1]\nacme_team.ops: Destroying... [id=2]\n";
    let error = "\nError: 409 Conflict: it is still in use\n";
    let one_left = format!("{started}acme_team.ops: Destruction complete after 1s\n{error}");
    let two_errors = analyze(format!("{one_left}\nError: 503 Service Unavailable: try again\n"));
    let addresses: Vec<_> = items(&two_errors["findings"]).iter().map(|found| &found["address"]).collect();
    assert_eq!(addresses, [&Value::Null; 2]);
    let again = analyze(format!("{one_left}{}", error.replace("in use", "in use, request 7f3a")));
    let addresses: Vec<_> = items(&again["findings"]).iter().map(|found| &found["address"]).collect();
    assert_eq!(addresses, ["acme_queue.jobs"], "{again}");
    let found = finding(one_left);
    assert_eq!([&found["address"], &found["error"]["operation"]], ["acme_queue.jobs", "delete"]);
    assert_eq!(finding(format!("{started}{error}"))["address"], Value::Null);
}

#[test]
fn the_next_step_tells_passing_faults_from_lasting_ones() {
    for (message, next_step) in [
        ("reading queue: read tcp: connection reset by peer", "apply_again"),
        ("reading queue: x509: certificate signed by unknown authority", "will_recur"),
        ("creating queue: StatusCode: 400, InvalidParameter: The role cannot be assumed", "apply_again"),
        ("creating queue: StatusCode: 400, InvalidParameter: The name is too long", "will_recur"),
    ] {
        assert_eq!(provider_error(message)["next_step"], next_step, "{message}");
    }
    assert_eq!(
        analyze("Error: Cannot find module 'x'\n    at load (node:internal/loader:1)")["findings"],
        json!([])
    );
}

#[test]
fn names_and_request_ids_do_not_split_a_group_but_messages_do() {
    let fingerprint = |name: &str, request: &str, message: &str| {
        let text = format!(
            "creating Queue ({name}): StatusCode: 400, RequestID: {request}, InvalidParameter: {message}"
        );
        provider_error(&text)["fingerprint"].clone()
    };
    let first = fingerprint("jobs", "0b9a-11", "Value 9000 for delay is out of range");
    assert_eq!(first, fingerprint("mail-prod", "77fe-2c", "Value 1200 for delay is out of range"));
    assert_ne!(first, fingerprint("jobs", "0b9a-11", "Encryption needs a key"));
}

#[test]
fn terraforms_own_errors_are_not_the_providers() {
    for (text, cause) in [
        ("Error: Cycle: acme_queue.a, acme_queue.b", "dependency_cycle"),
        (
            "Error: Error acquiring the state lock\n\nLock Info:\n  Operation: OperationTypeApply",
            "state_locked",
        ),
        (
            "Error: Invalid count argument\n\nThe \"count\" value depends on resource attributes that cannot be determined until apply.",
            "unknown_at_plan",
        ),
        (
            "Error: Unsupported argument\n\n  on main.tf line 2:\n\nAn argument named \"sise\" is not expected here.",
            "invalid_configuration",
        ),
        (
            "Error: Failed to query available provider packages\n\nCould not retrieve the list of available versions.",
            "provider_install",
        ),
        (
            "Error: Failed to download module\n\nCould not download module \"net\" source code.",
            "module_install",
        ),
        (
            "Error: local-exec provisioner error\n\nError running command 'false': exit status 1. Output:",
            "provisioner_failed",
        ),
        ("Error: Saved plan is stale\n\nThe given plan file can no longer be applied.", "stale_plan"),
    ] {
        let found = finding(text);
        assert_eq!([&found["kind"], &found["cause"]], ["core_error", cause], "{text}");
        assert_ne!(found["owner"], "provider");
    }
}

#[test]
fn a_plan_is_diagnosed_by_the_attribute_that_starts_the_change() {
    let update = "will be updated in-place";
    for (verb, lines, attribute, cause) in [
        (
            update,
            "      ~ region = \"eu-west\" -> \"EU-West\"\n      ~ etag   = \"a1\" -> (known after apply)",
            "region",
            "value_normalized",
        ),
        (update, "      - note = \"\" -> null", "note", "null_vs_empty"),
        (update, "      - tier = \"standard\" -> null", "tier", "server_default"),
        (
            update,
            "      ~ zones = [\n          - \"a\",\n            \"b\",\n          + \"a\",\n        ]",
            "zones",
            "order_changed",
        ),
        (
            update,
            "      ~ policy = jsonencode( # whitespace changes\n            {\n                a = 1\n            }\n        )",
            "policy",
            "value_normalized",
        ),
        (
            "must be replaced",
            "      ~ id   = \"q-1\" -> (known after apply)\n      ~ site = \"north\" -> (known after apply) # forces replacement",
            "site",
            "unknown_forces_change",
        ),
        (
            "must be replaced",
            "      ~ site = \"north\" # forces replacement -> (known after apply) # forces replacement",
            "site",
            "unknown_forces_change",
        ),
        (update, "      ~ size = 2 -> 4", "size", "undetermined"),
        (
            update,
            "      ~ revision = 5 -> (known after apply)\n      - login {\n          # sensitive\n        }\n      + login {\n          # sensitive\n        }",
            "login",
            "undetermined",
        ),
    ] {
        let text = plan(verb, lines);
        let flush: String = text.lines().map(|line| format!("{}\n", line.trim_start())).collect();
        for found in [finding(&text), finding(flush.replace("\n~ ", "\n! ")), finding(flush)] {
            assert_eq!([&found["kind"], &found["cause"]], ["unexpected_diff", cause], "{lines}");
            assert_eq!(found["attributes"], json!([attribute]));
        }
    }
}

#[test]
fn a_plan_before_an_error_or_one_that_only_creates_is_no_finding() {
    let failed = plan("will be updated in-place", "      ~ size = 2 -> 4")
        + "\nError: updating queue: 500 Internal Server Error\n";
    assert_eq!(finding(failed)["kind"], "provider_error");
    let creation = plan("will be created", "      + size = 2").replace("~ resource", "+ resource");
    assert_eq!(analyze(creation)["findings"], json!([]));
}

#[test]
fn an_issue_in_prose_gets_its_subject_and_no_finding() {
    let prose = "### Expected Behavior\n\nNo error, and an empty plan.\n\n### Actual Behavior\n\n\
        It fails with an error now and then, and once it seemed to panic. I did not keep the output.\n";
    for (sections, provider, resource_type, version, provider_version) in [
        (
            "### Terraform and AWS Provider Version\n\n```shell\nTerraform v1.9.5\n+ provider registry.terraform.io/hashicorp/aws v5.66.0\n```\n\n\
             ### Affected Resource(s) or Data Source(s)\n\n* `aws_sqs_queue`\n\n### Sample Terraform Configuration\n\n\
             ```hcl\nresource \"aws_kms_key\" \"k\" {}\nresource \"aws_sqs_queue\" \"q\" {}\n```",
            "aws",
            json!("aws_sqs_queue"),
            "1.9.5",
            json!("5.66.0"),
        ),
        (
            "### Terraform Core Version\n\n1.5.7\n\n### AWS Provider Version\n\n5.1.0\n\n### Affected Resource(s)\n\n* aws_xxx_yyy\n\n\
             ### Terraform Configuration Files\n\n```hcl\nresource \"aws_eip\" \"a\" {\n}\n```",
            "aws",
            json!("aws_eip"),
            "1.5.7",
            json!("5.1.0"),
        ),
        (
            "### Terraform Version\n\n1.8.0\n\n### AzureRM Provider Version\n\n4.3.0\n\n### Affected Resource(s)/Data Source(s)\n\n\
             azurerm_key_vault\n\n### Debug Output/Panic Output\n\n```shell\nN/A\n```",
            "azurerm",
            json!("azurerm_key_vault"),
            "1.8.0",
            json!("4.3.0"),
        ),
        (
            "### Terraform Version & Provider Version(s)\n\nTerraform v1.10.1\n+ provider registry.terraform.io/hashicorp/google v6.12.0\n\n\
             ### Affected Resource(s)\n\n<!-- such as google_compute_instance -->\ngoogle_sql_user",
            "google",
            json!("google_sql_user"),
            "1.10.1",
            json!("6.12.0"),
        ),
        (
            "### Terraform and Cloudflare provider version\n\nTerraform v1.7.0\n+ provider registry.terraform.io/cloudflare/cloudflare v4.20.0\n\n\
             ### Affected resource(s)\n\n_No response_\n\n### Panic output\n\n_No response_",
            "cloudflare",
            Value::Null,
            "1.7.0",
            json!("4.20.0"),
        ),
        (
            "### OpenTofu Version\n\n```shell\nOpenTofu v1.9.0\n```\n\n### OpenTofu Configuration Files\n\n\
             ```hcl\ndata \"http\" \"page\" {\n  url = var.url\n}\n```",
            "http",
            json!("data.http"),
            "1.9.0",
            Value::Null,
        ),
    ] {
        let analysis = analyze(format!("{sections}\n\n{prose}").replace('\n', "\r\n"));
        assert_eq!(analysis["findings"], json!([]), "{sections}");
        let subject = &analysis["subject"];
        assert_eq!((string(&subject["provider"]), &subject["resource_type"]), (provider, &resource_type));
        assert_eq!(
            (string(&analysis["terraform"]["version"]), &subject["provider_version"]),
            (version, &provider_version)
        );
        assert!(items(&analysis["missing"]).contains(&json!("error_output")));
    }
}
