//! The cause `resource_vanished`: the resource vanished after it was written.

use super::rule::{Fit, LeftBehind, Rule, When};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep, Operation, Owner};
use crate::model::observation::Symptom;

pub static RULE: Rule = Rule {
    cause: Cause::ResourceVanished,
    title: "The resource vanished after it was written",
    explanation: "The provider created or updated the object, read it back, did not find it and told Terraform \
        that it is gone. Most often the API is eventually consistent and the read came too early; \
        otherwise the read looks under the wrong id. The object probably exists. After a create it is \
        not in the state, and after an update the prior state is kept.",
    summary: "{resource} was written, but the provider's read straight afterwards did not find it.",
    test: |observation| (observation.symptom == Symptom::ResourceAbsent).then_some(Fit::Proves),
    owner: |_| Owner::Provider,
    next_step: |observation| {
        if observation.operation().is_none_or(Operation::may_create) {
            NextStep::InspectState
        } else {
            NextStep::ApplyAgain
        }
    },
    needs: &[MissingInfo::ProviderVersion, MissingInfo::Trace],
    how_to_confirm: "A trace shows the read that followed the write, and the API's answer.",
    reporter: &[
        (
            When::During(Operation::Update),
            "The state is as it was before the update. Plan again: the refresh shows whether the object is \
             still there.",
        ),
        (When::Always, "Look in the remote system whether the change was made."),
    ],
    maintainer: &[
        (
            When::Always,
            "Retry the read after the write until the object is visible, and check that it looks under the id \
             that the write returned, through all pages of a list.",
        ),
        (
            When::Sdk,
            "Wrap that read in `retry.RetryContext`, and do not call `SetId(\"\")` while `IsNewResource()` is \
             true.",
        ),
        (When::Framework, "Call `RemoveResource` only in Read."),
    ],
    left_behind: Some(LeftBehind::Untracked),
    ..Rule::DEFAULTS
};
