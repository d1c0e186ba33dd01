//! The cause `provider_defect`: the provider's code breaks a rule.

use super::rule::{Rule, When, Wording, recurs_unless_in_create};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::ProviderDefect,
    title: "The provider's code breaks a rule",
    explanation: "The plugin framework, SDKv2 or Terraform checks what a provider does, and says in a fixed \
        message that its code is wrong: a faulty schema, a value of the wrong type, or a call that is \
        not allowed.",
    summary: "The provider's code[[ for {resource}]] breaks a rule of its SDK or of Terraform.",
    owner: |_| Owner::Provider,
    next_step: recurs_unless_in_create,
    needs: &[MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "The whole error names the rule that was broken.",
    reporter: &[(
        When::Always,
        "Try the newest version of the provider, and report the whole error to it if it stays.",
    )],
    maintainer: &[(
        When::Always,
        "Search the source of the framework or SDK for the headline: the check that raises it shows what \
             it refused.",
    )],
    wording: Wording {
        // The template for new providers says this after every error of an API, so it is only a hint.
        phrases: &[(
            4,
            "report * to the provider developer|report * to the provider developers|reported to the provider",
        )],
        ..Wording::NONE
    },
    ..Rule::DEFAULTS
};
