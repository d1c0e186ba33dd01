//! The suspects that follow from an attribute: its schema, and the code that stores, sends and plans it.

use tftriage_engine::{Cause, ErrorKind};

use super::{Vote, nearness};
use crate::advice::describe_flags;
use crate::case::{Case, Target};
use crate::index::Role;
use crate::inspection::Flag;
use crate::uses::{Access, Use};

/// How much less each further function of one kind counts. The best of each kind should stand near the top.
const FURTHER_FUNCTION: f64 = 0.7;

/// How often the fix of a cause is in each kind of code.
struct Weights {
    schema: f64,
    stores: f64,
    reads: f64,
    /// The attribute's own plan modifiers, and the resource's.
    plans: f64,
    model: f64,
}

fn weights(case: &Case<'_, '_>, target: &Target<'_, '_>) -> Weights {
    let row = |schema, stores, reads, plans| Weights { schema, stores, reads, plans, model: 0.0 };
    let Some(finding) = case.finding else { return row(0.9, 0.8, 0.8, 0.6) };
    let attribute = &target.attribute;
    let can_be_computed =
        !attribute.is(Flag::Computed) && !attribute.is(Flag::Block) && !attribute.is(Flag::Required);
    match (finding.kind, finding.cause) {
        (ErrorKind::Panic, _) => row(0.0, 0.5, 0.6, 0.3),
        _ if case.has_met_unknown() => Weights { model: 1.0, ..row(0.5, 0.3, 0.8, 1.1) },
        (_, Cause::ResponseUnreadable | Cause::ProviderDefect | Cause::SchemaViolation) => {
            Weights { model: 0.9, ..row(1.0, 1.0, 0.7, 0.6) }
        }
        (_, Cause::ValidationFailed | Cause::InvalidConfiguration) => row(1.0, 0.3, 0.7, 0.6),
        (ErrorKind::ProviderError | ErrorKind::CoreError, _) => row(0.65, 0.4, 0.9, 0.3),
        (_, Cause::PlanContradictsConfig) => row(1.0, 0.3, 0.2, 1.3),
        (_, Cause::StaleComputed | Cause::UnknownForcesChange | Cause::UpstreamValueChanged) => {
            row(1.1, 0.7, 0.3, 0.95)
        }
        (ErrorKind::InconsistentFinalPlan | ErrorKind::DiffsDidntMatch, _) => row(1.0, 0.6, 0.4, 1.1),
        (ErrorKind::UnexpectedDiff, _) => row(1.0, 0.9, 0.5, 0.9),
        (_, Cause::ServerDefault) if can_be_computed => row(1.05, 1.0, 0.3, 0.4),
        (_, Cause::ServerDefault | Cause::UnknownAfterApply) => row(0.9, 1.0, 0.3, 0.7),
        (_, Cause::ValueOverridden) if attribute.is(Flag::Default) => row(1.05, 1.0, 0.8, 0.6),
        (_, Cause::ValueDropped | Cause::ValueOverridden) => row(0.75, 1.0, 0.85, 0.5),
        _ => row(0.8, 1.0, 0.4, 0.5),
    }
}

pub fn votes<'p>(case: &Case<'_, 'p>) -> Vec<Vote<'p>> {
    let mut votes = Vec::new();
    for (place, target) in case.targets.iter().enumerate() {
        let certainty = if target.is_in_error { 1.0 } else { 0.7 } * 0.9_f64.powi(place as i32);
        votes.extend(
            of_target(case, target).into_iter().map(|vote| Vote { score: vote.score * certainty, ..vote }),
        );
    }
    votes.retain(|vote| vote.score > 0.0);
    votes
}

fn of_target<'p>(case: &Case<'_, 'p>, target: &Target<'_, 'p>) -> Vec<Vote<'p>> {
    let (attribute, weights) = (&target.attribute, weights(case, target));
    let path = &attribute.path;
    let mut votes = vec![Vote {
        declaration: attribute.declaration,
        line: attribute.line,
        score: weights.schema,
        reason: format!("The schema has `{path}` here. It is {}.", describe_flags(attribute)),
    }];
    // A block's attributes may be declared apart from it.
    let inside =
        case.resource.iter().flat_map(|own| &own.attributes).find(|inner| inner.parent() == Some(path));
    if let Some(inner) = inside.filter(|inner| inner.declaration != attribute.declaration) {
        let reason = format!("It declares the attributes in `{path}`.");
        votes.push(Vote {
            declaration: inner.declaration,
            line: inner.line,
            score: 0.8 * weights.schema,
            reason,
        });
    }
    for &modifier in &attribute.modifiers {
        let reason = format!("The schema has it change the plan of `{path}`.");
        votes.push(Vote { declaration: modifier, line: modifier.line(), score: weights.plans, reason });
    }
    if let Some(field) = target.uses.field {
        let reason = format!("The field `{}` holds `{path}`, and its type must fit every value.", field.name);
        // A model with the framework's types can hold null and unknown values.
        let is_plain = field.model.code_at(field.line).is_some_and(|code| !code.contains("ypes."));
        let score = weights.model * if is_plain { 1.3 } else { 0.6 };
        votes.push(Vote { declaration: field.model, line: field.line, score, reason });
    }

    for (access, weight) in [(Access::Stores, weights.stores), (Access::Reads, weights.reads)] {
        let mut own: Vec<Vote<'p>> = Vec::new();
        for place in target.uses.with(access) {
            if own.iter().all(|vote| vote.declaration != place.declaration) {
                own.push(of_use(
                    case,
                    place,
                    path,
                    if is_planning(case, place) { weights.plans } else { weight },
                ));
            }
        }
        own.sort_by(|one, other| other.score.total_cmp(&one.score));
        votes.extend(
            (0..)
                .zip(own)
                .map(|(place, vote)| Vote { score: vote.score * FURTHER_FUNCTION.powi(place), ..vote }),
        );
    }
    votes
}

fn is_planning<'p>(case: &Case<'_, 'p>, place: &Use<'p>) -> bool {
    let applies = case.reach.nearest(&[Role::Create, Role::Read, Role::Update], place.declaration).is_some();
    !applies && case.reach.distance(Role::Plan, place.declaration).is_some()
}

fn of_use<'p>(case: &Case<'_, 'p>, place: &Use<'p>, path: &str, weight: f64) -> Vote<'p> {
    let (reason, nearness) = match place.access {
        _ if is_planning(case, place) => (format!("It works with `{path}` while planning."), 1.0),
        Access::Stores => (format!("It puts `{path}` into the state."), nearness(case, place.declaration)),
        Access::Reads => (format!("It takes `{path}` from the plan."), nearness(case, place.declaration)),
    };
    Vote {
        declaration: place.declaration,
        line: place.line,
        score: weight * nearness * (0.8 + 0.2 * place.affinity.sqrt()),
        reason,
    }
}
