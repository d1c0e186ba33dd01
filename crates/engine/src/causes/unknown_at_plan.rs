//! The cause `unknown_at_plan`: a count depends on an unknown value.

use super::rule::{Rule, When, Wording, weight};
use crate::model::cause::Cause;
use crate::model::enums::{NextStep, Owner};
use crate::model::ordinary_error::ErrorText;
use crate::tokenize;

pub static RULE: Rule = Rule {
    cause: Cause::UnknownAtPlan,
    title: "A count depends on an unknown value",
    explanation: "Terraform must know the instances of a resource when it plans, so count and the keys of \
        for_each cannot depend on values that are known only after apply.",
    summary: "`count` or `for_each` depends on a value that is unknown until apply.",
    wording: Wording { claims_core_error, ..Wording::NONE },
    owner: |_| Owner::Configuration,
    next_step: |_| NextStep::WillRecur,
    needs: &[],
    how_to_confirm: "The configuration shows whether `count` or `for_each` uses what another resource computes.",
    reporter: &[(
        When::Always,
        "Use keys that are written in the configuration, and keep unknown values for the \
             map's values. Or apply their source first with `-target`.",
    )],
    maintainer: &[(
        When::Always,
        "Terraform itself raised this, so it does not belong in a provider's tracker. It \
             works as designed; a module can avoid it by taking a map or a flag.",
    )],
    ..Rule::DEFAULTS
};

/// Claims an invalid configuration whose detail blames an unknown value. The headlines are the same.
fn claims_core_error(error: &ErrorText, by_headline: Option<Cause>) -> Option<u8> {
    if by_headline != Some(Cause::InvalidConfiguration) {
        return None;
    }
    let text = tokenize::words(&error.text);
    let phrases = ["cannot be determined until apply", "known only after apply", "cannot be computed"];
    if !phrases.iter().any(|phrase| text.contains(phrase)) {
        return None;
    }
    let headline = format!(" {} ", error.headline);
    let is_about_count = [" count ", " for each ", " import id "].iter().any(|word| headline.contains(word));
    Some(if is_about_count { weight::CERTAIN } else { weight::LIKELY })
}
