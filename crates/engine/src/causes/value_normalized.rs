//! The cause `value_normalized`: the value came back in another spelling.

use super::rule::{Fit, Rule, When, recurs};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, Owner};
use crate::model::leaf::Relation;
use crate::model::observation::{Observation, Stage};

pub static RULE: Rule = Rule {
    cause: Cause::ValueNormalized,
    title: "The value came back in another spelling",
    explanation: "The value means the same, but is written differently: case, white space, the layout of \
        JSON or YAML, a trailing dot, another unit or time zone, or a short id against a full one. \
        The API normalised it, and the provider passed that on. Terraform compares exactly.",
    summary: "{attribute} of {resource} means the same on both sides, but is spelled differently.",
    test,
    owner: |_| Owner::Provider,
    next_step: recurs,
    needs: &[MissingInfo::ProviderVersion],
    how_to_confirm: "The API's documentation says whether the two spellings mean the same.",
    reporter: &[(When::Always, "Try writing {attribute} exactly as the API returns it.")],
    maintainer: &[
        (
            When::Sdk,
            "Give {attribute} a `DiffSuppressFunc` with `DiffSuppressOnRefresh`, and no \
             `StateFunc`.",
        ),
        (
            When::Framework,
            "Give {attribute} a `CustomType` with `StringSemanticEquals`; `jsontypes.Normalized` \
             and `timetypes` cover JSON and times.",
        ),
    ],
    priority: 90,
    ..Rule::DEFAULTS
};

fn test(observation: &Observation) -> Option<Fit> {
    let Relation::Respelled(spelling) = observation.lead()?.relation else { return None };
    // Between two plans the provider respells nothing: the value arrived that way.
    let is_certain = spelling.is_certain() && observation.stage != Stage::Replan;
    Some(if is_certain { Fit::Proves } else { Fit::Suggests })
}
