//! Makes one observation of the several forms in which one error appears.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diff;
use crate::model::enums::{ErrorKind, Operation};
use crate::model::leaf::{Leaf, Relation};
use crate::model::observation::{Extent, Observation, Symptom, Upstream};
use crate::model::path::{Path, Step};
use crate::model::stack::StackFrame;
use crate::model::value::Value;

/// The errors that other resources get when their plugin dies.
const AFTER_A_CRASH: [&str; 7] = [
    "Plugin did not respond",
    "Request cancelled",
    "Plugin error",
    "transport is closing",
    "connection is shut down",
    "unexpected EOF",
    "code = Unavailable",
];

/// Returns the observations without the repeats, fragments and consequences of others.
pub fn consolidate(mut observations: Vec<Observation>) -> Vec<Observation> {
    fold_into_crash(&mut observations);
    adopt_fragments(&mut observations);
    drop_wrappers(&mut observations);
    drop_weaker_forms(&mut observations);
    absorb_into_action_changes(&mut observations);
    join_reorderings(&mut observations);
    // The plan that is printed before an error is its context.
    if observations.iter().any(|observation| observation.kind.is_error()) {
        observations.retain(|observation| observation.kind != ErrorKind::UnexpectedDiff);
    }
    observations
}

/// Drops the errors that only follow from a crash, and gives the crash what they know.
fn fold_into_crash(observations: &mut Vec<Observation>) {
    if !observations.iter().any(|observation| observation.kind == ErrorKind::Panic) {
        return;
    }
    let follows = |observation: &mut Observation| {
        observation
            .ordinary_error()
            .is_some_and(|ordinary| AFTER_A_CRASH.iter().any(|words| ordinary.summary.contains(words)))
    };
    let bystanders: Vec<_> = observations.extract_if(.., follows).collect();
    let types: BTreeSet<_> =
        bystanders.iter().filter_map(|bystander| bystander.resource_type.as_ref()).collect();
    let only = bystanders.iter().find(|bystander| bystander.address.is_some() && types.len() == 1);
    let banner = observations
        .iter()
        .filter(|observation| observation.kind == ErrorKind::Panic && observation.extent == Extent::Headline)
        .find_map(|banner| banner.provider.clone());
    for crash in observations.iter_mut().filter(|observation| observation.kind == ErrorKind::Panic) {
        crash.provider = crash
            .provider
            .take()
            .or_else(|| banner.clone())
            .or_else(|| bystanders.iter().find_map(Observation::provider));
        if crash.address.is_none()
            && let Some(named) = only.or_else(|| named_by_stack(crash, &bystanders))
        {
            crash.context.operation = crash
                .context
                .operation
                .filter(|&own| own != Operation::Apply)
                .or(named.context.operation)
                .or(crash.context.operation);
            crash.set_address(named.address.clone());
            crash.is_type_guessed = named.is_type_guessed;
            crash.evidence.extend(named.evidence.iter().cloned());
        }
    }
}

/// Returns the bystander whose type the crashing functions or their files are named after.
fn named_by_stack<'o>(crash: &Observation, bystanders: &'o [Observation]) -> Option<&'o Observation> {
    let words = |frame: &StackFrame| format!("{}{}", frame.function, frame.location().unwrap_or_default());
    let symbols =
        crash.backtrace()?.key_frames().map(words).collect::<String>().to_lowercase().replace('_', "");
    let name =
        |bystander: &Observation| Some(bystander.resource_type.as_ref()?.split_once('_')?.1.replace('_', ""));
    let named = bystanders.iter().filter_map(|bystander| Some((name(bystander)?, bystander)));
    named
        .filter(|(name, _)| symbols.contains(name))
        .max_by_key(|(name, _)| name.len())
        .map(|(_, bystander)| bystander)
}

/// Drops the headline under which a function's inconsistent result is printed and logged.
fn drop_wrappers(observations: &mut Vec<Observation>) {
    if observations.iter().any(|observation| observation.kind == ErrorKind::ImpureFunction) {
        observations.retain(|observation| {
            !observation.ordinary_error().is_some_and(|ordinary| {
                ordinary.summary == "Error in function call"
                    && !ordinary.error.message.contains("Call to function")
            })
        });
    }
}

/// Drops what was guessed from one part about an error whose culprit a trace in another part names.
pub fn drop_guesses(observations: &mut Vec<Observation>) {
    let part = |observation: &Observation| observation.evidence.first().map(|evidence| evidence.part);
    let traced: Vec<_> = observations
        .iter()
        .filter(|observation| matches!(observation.context.upstream, Upstream::Changed { .. }))
        .map(|traced| (traced.kind, traced.resource_type.clone(), traced.attributes.clone(), part(traced)))
        .collect();
    observations.retain(|guess| {
        let is_same_error = traced.iter().any(|(kind, resource_type, attributes, own_part)| {
            guess.kind == *kind
                && (guess.address.is_none() || part(guess) != *own_part)
                && (guess.resource_type.is_none() || guess.resource_type == *resource_type)
                && guess.attributes.iter().all(|name| attributes.contains(name))
        });
        !is_same_error || matches!(guess.context.upstream, Upstream::Changed { .. } | Upstream::Cleared)
    });
}

/// Gives a paste that starts in mid-sentence the address that the errors after it still have.
fn adopt_fragments(observations: &mut [Observation]) {
    let mut named: FxHashMap<ErrorKind, Option<Observation>> = FxHashMap::default();
    for observation in observations.iter().filter(|observation| observation.resource_type.is_some()) {
        let only = named.entry(observation.kind).or_insert_with(|| Some(observation.clone()));
        only.take_if(|only| only.resource_type != observation.resource_type);
    }
    for fragment in observations
        .iter_mut()
        .filter(|observation| observation.resource_type.is_none() && observation.symptom != Symptom::Unread)
    {
        let is_consistency_error = matches!(
            fragment.kind,
            ErrorKind::InconsistentFinalPlan | ErrorKind::InconsistentResult | ErrorKind::InvalidPlan
        );
        if is_consistency_error && let Some(Some(whole)) = named.get(&fragment.kind) {
            fragment.set_address(whole.address.clone());
            fragment.provider = fragment.provider.take().or_else(|| whole.provider.clone());
        }
    }
}

/// Drops the mentions, headlines and log records of errors that the report holds in a fuller form.
fn drop_weaker_forms(observations: &mut Vec<Observation>) {
    let is_read = |observation: &Observation| {
        observation.symptom != Symptom::Unread || !observation.attributes.is_empty()
    };
    let resource = |observation: &Observation| {
        observation.address.as_ref().map(|address| (address.resource_type.clone(), address.name.clone()))
    };
    // Logs leave out what tells a provider's error from Terraform's own.
    let family = |observation: &Observation| {
        if observation.kind == ErrorKind::CoreError { ErrorKind::ProviderError } else { observation.kind }
    };

    let mut best_of_kind = FxHashMap::default();
    let mut types_with_address = FxHashSet::default();
    let (mut read, mut printed, mut printed_families) =
        (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
    for observation in observations.iter().filter(|observation| observation.extent != Extent::Mention) {
        let strength =
            (observation.resource_type.is_some() || is_read(observation), observation.extent.completeness());
        best_of_kind
            .entry(observation.kind)
            .and_modify(|best| *best = strength.max(*best))
            .or_insert(strength);
        types_with_address.extend(
            observation.address.as_ref().map(|address| (observation.kind, address.resource_type.clone())),
        );
        if is_read(observation) {
            read.insert((observation.kind, observation.address.clone()));
            if !observation.is_echo {
                printed.insert((family(observation), resource(observation)));
                printed_families.insert(family(observation));
            }
        }
    }
    // Terraform's record of an error has the address, and the provider's own record of it has none.
    let has_addressed_error = observations
        .iter()
        .any(|observation| family(observation) == ErrorKind::ProviderError && observation.address.is_some());
    let has_printed_error = best_of_kind.keys().any(|kind| kind.is_error());

    observations.retain(|observation| {
        let kind = observation.kind;
        if observation.extent == Extent::Mention {
            !has_printed_error && kind.has_known_name()
        } else if observation.is_echo
            && (printed.contains(&(family(observation), resource(observation)))
                || family(observation) == ErrorKind::ProviderError
                    && (printed_families.contains(&ErrorKind::ProviderError)
                        || observation.address.is_none() && has_addressed_error))
        {
            false
        } else if is_read(observation) {
            true
        } else if observation.address.is_some() {
            !read.contains(&(kind, observation.address.clone()))
        } else if let Some(resource_type) = &observation.resource_type {
            !types_with_address.contains(&(kind, resource_type.clone()))
        } else {
            best_of_kind.get(&kind) <= Some(&(false, observation.extent.completeness()))
        }
    });
}

/// Adds a resource's other errors to its change of action, with which every computed attribute changes.
fn absorb_into_action_changes(observations: &mut Vec<Observation>) {
    let is_action = |observation: &Observation| matches!(observation.symptom, Symptom::ActionChanged(_));
    let key = |observation: &Observation| Some((observation.kind, observation.address.clone()?));
    let changed: FxHashSet<_> =
        observations.iter().filter(|observation| is_action(observation)).filter_map(key).collect();
    let mut absorbed: FxHashMap<_, Vec<Observation>> = FxHashMap::default();
    for other in observations
        .extract_if(.., |other| !is_action(other) && key(other).is_some_and(|key| changed.contains(&key)))
    {
        absorbed.entry(key(&other)).or_default().push(other);
    }
    for action in observations.iter_mut().filter(|observation| is_action(observation)) {
        for other in absorbed.remove(&key(action)).unwrap_or_default() {
            other.attributes.iter().for_each(|name| action.name_attribute(name));
            action.leaves.extend(other.leaves);
            action.evidence.extend(other.evidence);
        }
    }
}

/// Makes one observation of a reordered list, which Terraform reports one position at a time.
fn join_reorderings(observations: &mut Vec<Observation>) {
    let list_of = |leaf: &Leaf| {
        let index = leaf.path.0.iter().position(|step| matches!(step, Step::Index(_)));
        index
            .into_iter()
            .chain(leaf.path.0.iter().rposition(|step| matches!(step, Step::Index(_))))
            .map(|index| Path(leaf.path.0[..index].to_vec()))
            .collect::<BTreeSet<_>>()
    };
    let mut lists: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (position, observation) in observations.iter().enumerate().filter(|(_, observation)| {
        observation.leaves.len() == 1 && observation.kind != ErrorKind::UnexpectedDiff
    }) {
        for list in observation.lead().map(list_of).unwrap_or_default() {
            let kind: &str = observation.kind.into();
            lists.entry((kind, observation.address.clone(), list)).or_default().push(position);
        }
    }

    let mut joined = BTreeSet::new();
    for ((.., list), mut positions) in lists {
        positions.sort_by_key(|&position| observations[position].leaves[0].path.clone());
        let leaves = || positions.iter().map(|&position| &observations[position].leaves[0]);
        let planned: Vec<_> = leaves().map(|leaf| leaf.planned.clone()).collect();
        let actual: Vec<_> = leaves().map(|leaf| leaf.actual.clone()).collect();
        let indexes: BTreeSet<_> = leaves().map(|leaf| leaf.path.0.get(list.0.len())).collect();
        let is_shown = !planned
            .iter()
            .chain(&actual)
            .any(|value| matches!(value, Value::Described(_) | Value::Unreadable));
        // Where only some positions were pasted, a value that moved from one to another shows it too.
        let planned_values: BTreeSet<_> =
            planned.iter().filter(|value| !value.is_empty() && !matches!(value, Value::Bool(_))).collect();
        let moved = actual.iter().filter(|value| planned_values.contains(value)).count();
        let is_reordered = diff::same_elements(&planned, &actual) || moved > 0 && moved * 2 >= actual.len();
        if indexes.len() < 2
            || !is_shown
            || !is_reordered
            || positions.iter().any(|position| joined.contains(position))
        {
            continue;
        }
        let evidence =
            positions.iter().flat_map(|&position| observations[position].evidence.clone()).collect();
        let first = &mut observations[positions[0]];
        first.evidence = evidence;
        first.leaves = vec![Leaf::new(list, Value::List(planned), Value::List(actual), Relation::Reordered)];
        joined.extend(positions[1..].iter().copied());
    }
    let mut position = 0..;
    observations.retain(|_| !position.next().is_some_and(|position| joined.contains(&position)));
}
