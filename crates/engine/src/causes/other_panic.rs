use super::rule::{Fit, Rule, When, crash_next_step, crash_owner};
use crate::model::enums::{Cause, MissingInfo};
use crate::model::observation::Observation;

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
};

fn test(observation: &Observation) -> Option<Fit> {
    let message = observation.stack()?.message.as_ref()?;
    let others = [
        &super::nil_dereference::RULE,
        &super::type_assertion::RULE,
        &super::index_out_of_range::RULE,
        &super::concurrent_map_access::RULE,
    ];
    // A runtime error that is cut short may be any of those.
    let is_cut =
        message.starts_with("runtime error") && observation.extent < crate::model::observation::Extent::Whole;
    (!is_cut && others.iter().all(|rule| (rule.test)(observation).is_none())).then_some(Fit::Proves)
}
