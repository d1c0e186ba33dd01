//! The cause `other_panic`: a crash that no other cause describes.

use strum::IntoEnumIterator;

use super::rule::{Fit, Grouping, Rule, When, crash_next_step, crash_owner};
use crate::model::cause::Cause;
use crate::model::enums::MissingInfo;
use crate::model::observation::{Extent, Observation};

pub static RULE: Rule = Rule {
    cause: Cause::OtherPanic,
    title: "Crash",
    explanation: "Terraform or a plugin panicked with a message of its own: an assumption in the code did \
        not hold.",
    summary: "An assumption failed in {frame}.",
    test,
    owner: crash_owner,
    next_step: crash_next_step,
    needs: &[MissingInfo::TerraformVersion, MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "The whole stack trace shows the message and the line.",
    reporter: &[(When::Always, "Try the newest release of what crashed, or the last one that worked.")],
    maintainer: &[(
        When::Always,
        "Start from {frame} and the panic's message. Try returning a diagnostic where the \
             code panics.",
    )],
    grouping: Grouping::ByPanicMessage,
    ..Rule::DEFAULTS
};

fn test(observation: &Observation) -> Option<Fit> {
    let message = observation.backtrace()?.message.as_ref()?;
    // A runtime error that is cut short may be of any kind.
    let is_cut = message.starts_with("runtime error") && observation.extent != Extent::Whole;
    let mut others = Cause::iter().filter(|&cause| cause != Cause::OtherPanic);
    (!is_cut && others.all(|cause| (cause.rule().test)(observation).is_none())).then_some(Fit::Proves)
}
