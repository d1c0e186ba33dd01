//! The catalog of fixed messages.

use std::collections::BTreeSet;

use tftriage_engine::{Cause, ErrorKind, Owner, catalog};

use crate::support::{analysis, finding, provider_error};

#[test]
fn each_example_yields_its_own_id() {
    let mut wrong = Vec::new();
    for message in catalog::all() {
        let findings = analysis(message.example()).findings;
        let is_own = matches!(&findings[..], [only] if only.message_id.as_deref() == Some(message.id)
            && (message.has_own_parser() || (only.cause, only.owner) == (message.cause, message.owner)));
        if !is_own {
            let found: Vec<_> = findings.iter().map(|finding| (&finding.message_id, finding.cause)).collect();
            wrong.push(format!("{}: {found:?}", message.id));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(catalog::all().len() > 1500);
}

#[test]
fn each_entry_has_an_id_of_its_own_and_whole_sentences() {
    let mut ids = BTreeSet::new();
    for message in catalog::all() {
        let id = message.id;
        assert!(
            id.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-'),
            "{id}"
        );
        assert!(ids.insert(id), "{id} is there twice");
        assert!(id.replace('-', "_").parse::<Cause>().is_err(), "`explain` would take {id} for a cause");
        let advice = message.general_advice();
        let needs_maintainer = matches!(message.owner, Owner::Provider | Owner::Sdk);
        assert!(!advice.reporter.is_empty() && (!needs_maintainer || !advice.maintainer.is_empty()), "{id}");
        for text in advice.reporter.iter().chain(&advice.maintainer).chain([&message.general_meaning()]) {
            assert!(
                text.ends_with('.') && !text.contains("{address}") && !text.contains("[[ "),
                "{id}: {text}"
            );
        }
    }
}

#[test]
fn a_sentence_that_says_whose_bug_it_is_settles_the_owner() {
    for (headline, detail, owner) in [
        (
            "Invalid Widget Value",
            "The value must be set. This is always an issue in the provider.",
            "provider",
        ),
        ("Invalid Widget Value", "This is always an issue with terraform-plugin-framework.", "sdk"),
        ("Widget went missing", "This is a bug in Terraform; please report it!", "core"),
        ("Widget went missing", "This is a bug in OpenTofu; please report it!", "core"),
        ("creating queue: 403 Forbidden", "This is a bug in the provider.", "environment"),
        (
            "the queue already exists",
            "I think this is a bug in the provider, or a bug in Terraform.",
            "configuration",
        ),
        ("expected response status to be one of [200 201], got 500", "", "unknown"),
        // The template for new providers adds this to every error of an API.
        (
            "Unable to Create",
            "Please report this issue to the provider developers. HTTP Error: 401 Unauthorized",
            "environment",
        ),
    ] {
        assert_eq!(finding(provider_error(headline, detail))["owner"], owner, "{detail}");
    }
}

#[test]
fn a_provider_may_borrow_a_short_headline_of_terraforms() {
    let borrowed =
        &analysis(provider_error("Invalid index", "The index must be one of the table's.")).findings[0];
    assert_eq!((borrowed.kind, &borrowed.message_id), (ErrorKind::ProviderError, &None));
    assert_eq!(finding("Error: Invalid index")["kind"], "core_error");
    assert_eq!(finding(provider_error("Invalid index name for this table", ""))["kind"], "provider_error");
}

#[test]
fn a_message_is_found_however_it_was_pasted() {
    let detail = "An unexpected error was encountered trying to build a value. This is always an error in the provider. \
        Please report the following to the provider developer:\n\nReceived unknown value, however the target type cannot \
        handle unknown values.\n\nPath: rules[2]";
    let whole = format!(
        "Error: Value Conversion Error\n\n  with acme_queue.jobs,\n  on main.tf line 4, in resource \"acme_queue\" \"jobs\":\n   \
         4: resource \"acme_queue\" \"jobs\" {{\n\n{detail}\n"
    );
    let id = finding(&whole)["message_id"].clone();
    assert_ne!(id, finding("Error: Value Conversion Error")["message_id"]);
    for text in [whole.replace('\n', " "), whole.replace("\n\n", "\n"), detail.to_owned()] {
        assert_eq!(finding(&text)["message_id"], id, "{text}");
    }
}

#[test]
fn a_message_that_has_no_prefix_is_found_without_one() {
    assert_eq!(
        finding("$ terraform workspace new staging\nWorkspace \"staging\" already exists\n")["cause"],
        "wrong_usage"
    );
}
