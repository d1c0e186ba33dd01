//! Works out from two dumps and Terraform's reason which values differ.

use std::collections::BTreeSet;

use super::reason::Reason;
use crate::diff;
use crate::model::address::Address;
use crate::model::analysis::{Culprit, DumpKeys};
use crate::model::leaf::{Leaf, Relation};
use crate::model::observation::{Action, ActionChange, Extent, Observation, SecondDiff, Symptom, Upstream};
use crate::model::path::Path;
use crate::model::value::Value;
use crate::parse::legacy::flatmap;
use crate::parse::legacy::instance_diff::{InstanceDiff, offending_keys};
use crate::pattern;

pattern!(
    REFERENCE = r"(?-u)(?:^|[ (,{\[!?:=+-])((?:data\.)?[a-z][a-z0-9]*_\w+\.[\w-]+|module\.[\w-]+)(?:\.\*|\.[0-9]+)?\.([A-Za-z_]\w*)"
);

/// The two diffs of one error, and the keys on which they disagree.
struct Mismatch<'m> {
    reason: Option<&'m Reason>,
    one: &'m InstanceDiff,
    two: &'m InstanceDiff,
    /// The keys that the reason names. A dump may be cut before them.
    named: BTreeSet<&'m str>,
    /// The keys in the dumps that break the comparison.
    offending: BTreeSet<&'m str>,
}

/// Fills in the observation's symptom, leaves and keys.
pub fn explain(
    reason: Option<&Reason>,
    one: &InstanceDiff,
    two: &InstanceDiff,
    observation: &mut Observation,
) {
    let mismatch = Mismatch::new(reason, one, two);
    if mismatch.is_whole() {
        observation.extent = Extent::Whole;
        observation.keys = Some(mismatch.dump_keys());
    }
    let mut leaves = mismatch.leaves();
    observation.symptom = mismatch.symptom(&leaves);
    if observation.symptom == Symptom::Values {
        drop_unless_alone(&mut leaves, Relation::WasUnknown);
    }
    // Flat diffs cannot tell null from empty.
    drop_unless_alone(&mut leaves, Relation::NullVsEmpty);
    observation.set_leaves(leaves);
    if matches!(observation.symptom, Symptom::ChangeMissing { .. }) {
        observation.context.upstream =
            observation.leaves.iter().find_map(origin).map_or(Upstream::NotKnown, Upstream::Referenced);
    }
}

impl<'m> Mismatch<'m> {
    fn new(reason: Option<&'m Reason>, one: &'m InstanceDiff, two: &'m InstanceDiff) -> Self {
        let named: BTreeSet<&str> = match reason {
            Some(Reason::Missing(key)) => [key.as_str()].into(),
            Some(Reason::Extra(keys)) => keys.iter().map(String::as_str).collect(),
            Some(Reason::Replacement { .. } | Reason::NoDiff) | None => BTreeSet::new(),
        };
        let is_listed = |key: &&str| one.attributes.contains_key(*key) || two.attributes.contains_key(*key);
        let mut offending: BTreeSet<&str> = named.iter().copied().filter(is_listed).collect();
        if let Some(&Reason::Replacement { was_planned }) = reason {
            let (forcing, other) = if was_planned { (one, two) } else { (two, one) };
            let keys = forcing.attributes.keys().map(String::as_str);
            offending
                .extend(keys.filter(|key| forcing.forces_replacement(key) && !other.forces_replacement(key)));
        } else if one.is_whole && two.is_whole {
            offending.extend(offending_keys(one, two));
        }
        Self { reason, one, two, named, offending }
    }

    fn is_whole(&self) -> bool {
        self.one.is_whole && self.two.is_whole
    }

    fn dump_keys(&self) -> DumpKeys {
        let keys: BTreeSet<_> = self.one.attributes.keys().chain(self.two.attributes.keys()).collect();
        let (offending, benign) =
            keys.into_iter().cloned().partition(|key| self.offending.contains(key.as_str()));
        DumpKeys { offending, benign }
    }

    /// Compares whole attributes where both dumps allow it, and otherwise single keys.
    fn leaves(&self) -> Vec<Leaf> {
        if self.is_whole() {
            let leaves = compare_attributes(&self.offending, self.one, self.two);
            if !leaves.is_empty() {
                return leaves;
            }
        }
        self.offending.iter().filter_map(|key| single_key(key, self.one, self.two)).flatten().collect()
    }

    fn symptom(&self, leaves: &[Leaf]) -> Symptom {
        let action_changed = |from, to| Symptom::ActionChanged(ActionChange { from, to });
        match self.reason {
            Some(Reason::Replacement { was_planned: true }) => {
                action_changed(Action::Replace, Action::Update)
            }
            Some(Reason::Replacement { was_planned: false }) => {
                action_changed(Action::Update, Action::Replace)
            }
            Some(Reason::NoDiff) if !self.two.attributes.is_empty() => {
                action_changed(Action::NoOp, Action::Update)
            }
            Some(Reason::Extra(_)) if self.named.iter().any(|key| key.contains(".~")) => Symptom::SetMismatch,
            _ if !self.offending.is_empty() => self.symptom_of_keys(leaves),
            // The dump is cut before the key, but shows other elements of its set.
            _ if self.named.iter().any(|key| is_in_block(key) && self.shows_set_of(key)) => {
                Symptom::SetMismatch
            }
            _ => Symptom::Unread,
        }
    }

    fn symptom_of_keys(&self, leaves: &[Leaf]) -> Symptom {
        let Self { one, two, offending, .. } = self;
        let has_leaf = |relation| leaves.iter().any(|leaf| leaf.relation == relation);
        if self.is_whole() && is_rehashed(offending, one, two) {
            return if has_leaf(Relation::Replaced) { Symptom::Values } else { Symptom::SetMismatch };
        }
        if offending.iter().any(|key| !one.attributes.contains_key(*key)) {
            return Symptom::Values;
        }
        if two.is_whole {
            let second_diff =
                if two.attributes.is_empty() { SecondDiff::Empty } else { SecondDiff::HasOtherKeys };
            return Symptom::ChangeMissing { second_diff };
        }
        // An element that is missing under one hash may be there under another.
        if offending.iter().any(|key| key.split('.').any(flatmap::is_hash)) {
            let may_be_rehashed =
                has_leaf(Relation::WasUnknown) || offending.iter().any(|key| is_in_block(key));
            return if may_be_rehashed { Symptom::SetMismatch } else { Symptom::Unread };
        }
        Symptom::ChangeMissing { second_diff: SecondDiff::NotPasted }
    }

    /// Returns whether the first dump shows an element of the set that a key lies in.
    fn shows_set_of(&self, key: &str) -> bool {
        let set = flatmap::prefix_before(key, flatmap::is_hash);
        set.is_some_and(|set| self.one.keys_under(set).any(|key| !flatmap::is_count(key)))
    }
}

/// Drops the leaves with a relation that says little, unless there are no others.
fn drop_unless_alone(leaves: &mut Vec<Leaf>, relation: Relation) {
    if leaves.iter().any(|leaf| leaf.relation != relation) {
        leaves.retain(|leaf| leaf.relation != relation);
    }
}

/// Returns whether the key is a field of a set's element. A plain element has nothing that could change.
fn is_in_block(key: &str) -> bool {
    key.rsplit('.').skip(1).any(flatmap::is_hash)
}

fn compare_attributes(offending: &BTreeSet<&str>, one: &InstanceDiff, two: &InstanceDiff) -> Vec<Leaf> {
    let (planned, actual) = (one.outcome(two), two.outcome(one));
    let attributes: BTreeSet<&str> = offending.iter().map(|key| flatmap::attribute(key)).collect();
    attributes
        .into_iter()
        .flat_map(|name| {
            let [planned, actual] =
                [&planned, &actual].map(|outcome| outcome.get(name).unwrap_or(&Value::Absent));
            diff::compare(&Path::from_name(name), planned, actual)
        })
        .collect()
}

/// Returns what one key says on its own: a change that only one of the diffs makes.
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

/// Returns whether an element of the first diff is missing from the second, which has a new one in that set.
fn is_rehashed(offending: &BTreeSet<&str>, one: &InstanceDiff, two: &InstanceDiff) -> bool {
    let missing = offending.iter().filter(|key| one.attributes.contains_key(**key));
    let sets: BTreeSet<&str> =
        missing.filter_map(|key| flatmap::prefix_before(key, flatmap::is_hash)).collect();
    sets.into_iter().any(|set| {
        two.keys_under(set).any(|key| !one.attributes.contains_key(key) && !flatmap::is_count(key))
    })
}

/// Returns the resource that an unknown value was to come from.
fn origin(leaf: &Leaf) -> Option<Culprit> {
    let Value::Unknown(Some(expression)) = &leaf.planned else { return None };
    let reference = REFERENCE.captures(expression)?;
    let address =
        Address::parse(&reference[1]).map_or_else(|| reference[1].to_owned(), |address| address.text);
    Some(Culprit { address, attribute: Some(reference[2].to_owned()) })
}
