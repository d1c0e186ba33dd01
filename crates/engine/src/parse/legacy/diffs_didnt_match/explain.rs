//! From two dumps and Terraform's reason to the values that differ.

use std::collections::BTreeSet;

use super::Reason;
use crate::diff::{self, Leaf, Relation};
use crate::model::address::Address;
use crate::model::analysis::{Culprit, DumpKeys};
use crate::model::observation::{Extent, Observation, SecondDiff, Symptom, Upstream};
use crate::model::path::Path;
use crate::model::value::Value;
use crate::parse::legacy::flatmap;
use crate::parse::legacy::instance_diff::{InstanceDiff, offending_keys};
use crate::parse::pattern;

pattern!(
    REFERENCE = r"(?-u)(?:^|[ (,{\[!?:=+-])((?:data\.)?[a-z][a-z0-9]*_\w+\.[\w-]+|module\.[\w-]+)(?:\.\*|\.[0-9]+)?\.([A-Za-z_]\w*)"
);

pub(crate) fn explain(
    reason: Option<&Reason>,
    one: &InstanceDiff,
    two: &InstanceDiff,
    observation: &mut Observation,
) {
    let are_whole = one.is_whole && two.is_whole;
    let named: BTreeSet<&str> = match reason {
        Some(Reason::Missing(key)) => [key.as_str()].into(),
        Some(Reason::Extra(keys)) => keys.iter().map(String::as_str).collect(),
        _ => BTreeSet::new(),
    };
    let is_listed = |key: &&str| one.attributes.contains_key(*key) || two.attributes.contains_key(*key);
    let mut offending: BTreeSet<&str> = named.iter().copied().filter(is_listed).collect();
    if let Some(&Reason::Replacement { was_planned }) = reason {
        let (forcing, other) = if was_planned { (one, two) } else { (two, one) };
        let forces = |diff: &InstanceDiff, key: &str| {
            diff.attributes.get(key).is_some_and(|attribute| attribute.requires_new)
        };
        offending.extend(
            forcing
                .attributes
                .keys()
                .map(String::as_str)
                .filter(|key| forces(forcing, key) && !forces(other, key)),
        );
    } else if are_whole {
        offending.extend(offending_keys(one, two));
    }
    if are_whole {
        observation.extent = Extent::Whole;
        let keys: BTreeSet<&str> =
            one.attributes.keys().chain(two.attributes.keys()).map(String::as_str).collect();
        let (offending, benign) =
            keys.into_iter().map(str::to_owned).partition(|key| offending.contains(key.as_str()));
        observation.keys = Some(DumpKeys { offending, benign });
    }

    let is_extra = |key: &&str| !one.attributes.contains_key(*key);
    let mut leaves = match are_whole {
        true => compare_attributes(&offending, one, two),
        false => offending.iter().filter_map(|key| single_key(key, one, two)).flatten().collect(),
    };
    let has_known_change = leaves.iter().any(|leaf| leaf.relation == Relation::Replaced);
    let is_rehashed = is_rehashed(&offending, one, two);
    let is_in_shown_set = |key: &str| {
        let set = flatmap::prefix_before(key, flatmap::is_hash);
        set.is_some_and(|set| one.keys_under(set).any(|key| !flatmap::is_count(key)))
    };
    observation.symptom = match reason {
        Some(&Reason::Replacement { was_planned }) => {
            let [from, to] =
                if was_planned { ["Replace", "Update"] } else { ["Update", "Replace"] }.map(str::to_owned);
            Symptom::ActionChanged { from, to }
        }
        Some(Reason::NoDiff) if !two.attributes.is_empty() => {
            Symptom::ActionChanged { from: "NoOp".to_owned(), to: "Update".to_owned() }
        }
        Some(Reason::Extra(_)) if named.iter().any(|key| key.contains(".~")) => Symptom::SetMismatch,
        // The dump is cut before the key, but shows other elements of its set.
        _ if offending.is_empty() && named.iter().any(|key| is_in_block(key) && is_in_shown_set(key)) => {
            Symptom::SetMismatch
        }
        _ if offending.is_empty() => Symptom::Unread,
        _ if is_rehashed && !has_known_change && are_whole => Symptom::SetMismatch,
        _ if is_rehashed && are_whole || offending.iter().any(is_extra) => Symptom::Values,
        _ if two.is_whole && two.attributes.is_empty() => {
            Symptom::ChangeMissing { second_diff: SecondDiff::Empty }
        }
        _ if two.is_whole => Symptom::ChangeMissing { second_diff: SecondDiff::HasOtherKeys },
        // An element that is missing under one hash may be there under another.
        _ if offending.iter().any(|key| key.split('.').any(flatmap::is_hash)) => {
            let was_unknown = leaves.iter().any(|leaf| leaf.relation == Relation::WasUnknown);
            if was_unknown || offending.iter().any(|key| is_in_block(key)) {
                Symptom::SetMismatch
            } else {
                Symptom::Unread
            }
        }
        _ => Symptom::ChangeMissing { second_diff: SecondDiff::NotPasted },
    };

    if observation.symptom == Symptom::Values
        && leaves.iter().any(|leaf| leaf.relation != Relation::WasUnknown)
    {
        leaves.retain(|leaf| leaf.relation != Relation::WasUnknown);
    }
    // Flat diffs cannot tell null from empty.
    if leaves.iter().any(|leaf| leaf.relation != Relation::NullVsEmpty) {
        leaves.retain(|leaf| leaf.relation != Relation::NullVsEmpty);
    }
    observation.set_leaves(leaves);
    if matches!(observation.symptom, Symptom::ChangeMissing { .. }) {
        observation.context.upstream =
            observation.leaves.iter().find_map(origin).map_or(Upstream::NotKnown, Upstream::Referenced);
    }
}

/// Whether the key is a field of a set's element. A plain element has nothing that could change.
fn is_in_block(key: &str) -> bool {
    key.rsplit('.').skip(1).any(flatmap::is_hash)
}

fn compare_attributes(offending: &BTreeSet<&str>, one: &InstanceDiff, two: &InstanceDiff) -> Vec<Leaf> {
    let (planned, actual) = (one.outcome(two), two.outcome(one));
    let attributes: BTreeSet<&str> = offending.iter().map(|key| flatmap::attribute(key)).collect();
    let leaves: Vec<_> = attributes
        .into_iter()
        .flat_map(|name| {
            let [planned, actual] =
                [&planned, &actual].map(|outcome| outcome.get(name).unwrap_or(&Value::Absent));
            diff::compare(&Path::of(name), planned, actual)
        })
        .collect();
    match leaves.is_empty() {
        true => offending.iter().filter_map(|key| single_key(key, one, two)).flatten().collect(),
        false => leaves,
    }
}

/// What one key says on its own: a change that only one of the diffs makes.
fn single_key(key: &str, one: &InstanceDiff, two: &InstanceDiff) -> Option<Vec<Leaf>> {
    let names: Vec<_> = key
        .split('.')
        .filter(|segment| !flatmap::is_hash(segment) && !matches!(*segment, "#" | "%"))
        .collect();
    let path = Path::parse(
        &names
            .iter()
            .map(|name| name.parse::<u16>().map_or_else(|_| format!(".{name}"), |index| format!("[{index}]")))
            .collect::<String>(),
    );
    match one.attributes.get(key) {
        Some(planned) => Some(diff::compare(&path, &planned.new, &planned.old)),
        None => two.attributes.get(key).map(|actual| diff::compare(&path, &actual.old, &actual.new)),
    }
}

/// Whether an element of the first diff is missing from the second, which has a new one in that set.
fn is_rehashed(offending: &BTreeSet<&str>, one: &InstanceDiff, two: &InstanceDiff) -> bool {
    let missing = offending.iter().filter(|key| one.attributes.contains_key(**key));
    let sets: BTreeSet<&str> =
        missing.filter_map(|key| flatmap::prefix_before(key, flatmap::is_hash)).collect();
    sets.into_iter().any(|set| {
        two.keys_under(set).any(|key| !one.attributes.contains_key(key) && !flatmap::is_count(key))
    })
}

/// The resource that an unknown value was to come from.
fn origin(leaf: &Leaf) -> Option<Culprit> {
    let Value::Unknown(Some(expression)) = &leaf.planned else { return None };
    let reference = REFERENCE.captures(expression)?;
    let address =
        Address::parse(&reference[1]).map_or_else(|| reference[1].to_owned(), |address| address.text);
    Some(Culprit { address, attribute: Some(reference[2].to_owned()) })
}
