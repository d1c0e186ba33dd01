//! The cause `provider_install`: a provider could not be installed.

use super::rule::{OnAccessProblem, Rule, When, Wording};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::ProviderInstall,
    title: "A provider could not be installed",
    explanation: "`terraform init` could not find, download, verify or start a provider: no version meets the \
        constraints, there is no build for this platform, or the lock file or signature does not \
        match.",
    summary: "A provider could not be installed or started.",
    wording: Wording { on_access_problem: OnAccessProblem::OfferAsAlternative, ..Wording::NONE },
    owner: |_| Owner::Environment,
    next_step: |_| NextStep::WillRecur,
    needs: &[MissingInfo::TerraformVersion],
    how_to_confirm: "A debug log of `terraform init` shows what the registry offered, and what went wrong.",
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
    ..Rule::DEFAULTS
};
