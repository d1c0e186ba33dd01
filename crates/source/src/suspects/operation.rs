//! The suspects that follow from the operation that failed.

use tftriage_engine::{Cause, ErrorKind};

use super::Vote;
use crate::case::{Case, Target};
use crate::go::Kind;
use crate::index::Role;
use crate::inspection::Flag;
use crate::uses::Access;
use crate::words::Words;

pub fn votes<'p>(case: &Case<'_, 'p>) -> Vec<Vote<'p>> {
    let (Some(resource), Some(finding)) = (&case.resource, case.finding) else { return provider_setup(case) };
    let weight = match (finding.kind, finding.cause) {
        (_, Cause::ResourceVanished) => 1.0,
        (ErrorKind::ProviderError | ErrorKind::CoreError, _) if case.roles()[0] == Role::Import => 1.2,
        (_, Cause::ValueDropped | Cause::ValueOverridden | Cause::UnknownAfterApply) => 0.8,
        (ErrorKind::ProviderError, _) => 0.75,
        _ => 0.6,
    };
    let roles: &[Role] =
        if finding.cause == Cause::StateUpgradeFailed { &[Role::Upgrade] } else { case.roles() };
    let mut votes = Vec::new();
    let functions = roles.iter().filter_map(|&role| Some((role, resource.operation(role)?)));
    for (place, (role, function)) in (0..).zip(functions) {
        let reason = format!(
            "It is the resource's {role}, which {} when this happened.",
            if roles.len() == 1 { "ran" } else { "may have run" }
        );
        votes.push(Vote {
            declaration: function,
            line: function.line(),
            score: weight * 0.8_f64.powi(place),
            reason,
        });
        if matches!(finding.cause, Cause::ValueDropped | Cause::ValueOverridden)
            && let Some(target) = case.targets.iter().find(|target| is_never_sent(case, target, role))
        {
            let reason = format!(
                "No code that {role} calls was seen to take `{}` from the plan.",
                target.attribute.path
            );
            votes.push(Vote {
                declaration: function,
                line: function.line(),
                score: 1.15 * 0.9_f64.powi(place),
                reason,
            });
        }
    }
    if case.targets.is_empty() {
        let reason = "It gives the resource's schema.".to_owned();
        votes.push(Vote { declaration: resource.schema, line: resource.schema.line(), score: 0.5, reason });
    }
    votes
}

/// Returns whether an operation leaves out an attribute that the configuration can set.
pub fn is_never_sent<'p>(case: &Case<'_, 'p>, target: &Target<'_, 'p>, role: Role) -> bool {
    let attribute = &target.attribute;
    let is_expected = match role {
        Role::Create => true,
        Role::Update => !attribute.is(Flag::ForceNew),
        _ => false,
    };
    let is_read =
        target.uses.with(Access::Reads).any(|place| case.reach.distance(role, place.declaration).is_some());
    // Where no attribute is seen to be read, the code works in a way that is not understood.
    let is_understood =
        target.uses.with(Access::Stores).next().is_some() || target.uses.with(Access::Reads).next().is_some();
    is_expected && is_understood && !is_read && (attribute.is(Flag::Optional) || attribute.is(Flag::Required))
}

/// Returns the provider's own set-up, for an error in a `provider` block.
fn provider_setup<'p>(case: &Case<'_, 'p>) -> Vec<Vote<'p>> {
    if case.resource.is_some()
        || !Words::of(case.report.excerpt.as_str()).has_start("in provider|with provider")
    {
        return Vec::new();
    }
    let is_setup = |function: &crate::go::Declaration<'p>| {
        let name = function.short_name().to_lowercase();
        let is_of_resource =
            name == "configure" && !function.signature().contains("provider.ConfigureRequest");
        function.kind() == Kind::Function
            && name.contains("configure")
            && !is_of_resource
            && function.code().contains("rr")
    };
    let is_in_setup_file =
        |file: &str| ["provider", "config"].iter().any(|name| crate::words::file_name(file).contains(name));
    let functions =
        case.program.declarations().filter(is_setup).filter(|function| is_in_setup_file(function.file()));
    let reason = "The error is in the provider's block, and this function configures the provider.";
    functions
        .take(3)
        .map(|function| Vote {
            declaration: function,
            line: function.line(),
            score: 0.7,
            reason: reason.to_owned(),
        })
        .collect()
}
