use super::rule::{Rule, When, by_signals};
use crate::model::enums::{Cause, MissingInfo, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::ProviderInstall,
    title: "A provider could not be installed",
    explanation: "terraform init could not find, download, verify or start a provider: no version meets the \
        constraints, there is no build for this platform, or the lock file or signature does not \
        match.",
    summary: "A provider could not be installed or started.",
    test: |observation| by_signals(observation, Cause::ProviderInstall),
    owner: |_| Owner::Environment,
    next_step: |_| NextStep::WillRecur,
    needs: &[MissingInfo::TerraformVersion],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[(
        When::Always,
        "Check the provider's `source` and version constraints and your access to the \
             registry, then try `terraform init -upgrade`.",
    )],
    maintainer: &[(
        When::Always,
        "This is the provider's only if a release lacks a build or has a bad signature or \
             checksum.",
    )],
};
