//! The cause `resource_vanished`: the resource vanished after it was written.

use super::rule::{Fit, Rule, When};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep, Owner};
use crate::model::observation::Symptom;

pub static RULE: Rule = Rule {
    cause: Cause::ResourceVanished,
    title: "The resource vanished after it was written",
    explanation: "The provider created or updated the object, read it back, did not find it and told \
        Terraform that it is gone. Most often the API is eventually consistent and the read came \
        too early; otherwise the read looks under the wrong id. The object probably exists, and is \
        not in the state.",
    summary: "{resource} was written, but the provider's read straight afterwards did not find it.",
    test: |observation| (observation.symptom == Symptom::ResourceAbsent).then_some(Fit::Proves),
    owner: |_| Owner::Provider,
    next_step: |_| NextStep::InspectState,
    needs: &[MissingInfo::ProviderVersion, MissingInfo::Trace],
    how_to_confirm: "A trace shows the read that followed the write, and the API's answer.",
    reporter: &[(
        When::Always,
        "Look for the object in the remote system. If it is there, try `terraform import \
             {address} ID` before you apply again, or you may get a duplicate.",
    )],
    maintainer: &[
        (
            When::Sdk,
            "Try wrapping the read after the write in `retry.RetryContext`, and do not call \
             `SetId(\"\")` while `IsNewResource()` is true.",
        ),
        (
            When::Framework,
            "Call `RemoveResource` only in Read. Try retrying the read in Create and Update until \
             the object is visible.",
        ),
    ],
    ..Rule::DEFAULTS
};
