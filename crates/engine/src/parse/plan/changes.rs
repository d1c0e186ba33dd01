//! Picks from a resource's planned changes, in any plan format, those that start the rest.

use crate::model::address::Address;
use crate::model::analysis::Evidence;
use crate::model::enums::ErrorKind;
use crate::model::leaf::{Leaf, Relation};
use crate::model::observation::{Extent, Observation, Stage, Symptom};
use crate::model::path::Path;

/// Attributes that any change makes unknown.
const FOLLOWERS: [&str; 8] =
    ["id", "arn", "etag", "tags_all", "last_modified", "last_updated", "updated_at", "self_link"];

/// What a plan changes in one resource.
#[derive(Default)]
pub struct PlannedChanges {
    /// The changes, with the new value as `planned` and the one in the state as `actual`.
    pub leaves: Vec<Leaf>,
    /// The paths that force replacement.
    pub forcing: Vec<Path>,
    /// The lists that keep elements and gain more.
    pub grown_lists: Vec<Path>,
    /// Whether the resource is tainted, or replaced on request.
    pub is_deliberate: bool,
    pub is_cut: bool,
}

impl PlannedChanges {
    /// Returns an observation of the changes that the others follow from.
    pub fn observe(self, address: Option<Address>, evidence: Evidence) -> Observation {
        let forcing: std::collections::BTreeSet<Vec<&str>> =
            self.forcing.iter().map(|path| path.names().collect()).collect();
        let forced_attributes: std::collections::BTreeSet<&str> =
            self.forcing.iter().filter_map(Path::attribute).collect();
        let is_forced = |leaf: &Leaf| {
            let names: Vec<_> = leaf.path.names().collect();
            (1..=names.len()).any(|length| forcing.contains(&names[..length]))
        };
        let in_forced_attribute =
            |leaf: &Leaf| leaf.path.attribute().is_some_and(|name| forced_attributes.contains(name));
        let is_known = |leaf: &Leaf| leaf.relation != Relation::WasUnknown;
        let is_own = |leaf: &Leaf| leaf.path.attribute().is_some_and(|name| !FOLLOWERS.contains(&name));
        let tests: [&dyn Fn(&Leaf) -> bool; 7] = [
            &|leaf| is_forced(leaf) && is_known(leaf),
            &is_forced,
            &|leaf| in_forced_attribute(leaf) && is_known(leaf),
            &in_forced_attribute,
            &is_known,
            &is_own,
            &|_| true,
        ];
        let starts = tests.iter().find(|test| self.leaves.iter().any(test));
        let leaves: Vec<_> =
            self.leaves.iter().filter(|leaf| starts.is_some_and(|starts| starts(leaf))).cloned().collect();

        let mut observation = Observation::new(
            ErrorKind::UnexpectedDiff,
            Stage::Drift,
            if self.is_cut && leaves.is_empty() { Extent::Cut } else { Extent::Whole },
        );
        observation.set_address(address);
        let named = self.forcing.iter().chain(leaves.iter().map(|leaf| &leaf.path));
        named.filter_map(Path::attribute).for_each(|name| observation.name_attribute(name));
        observation.forces_replacement = !self.forcing.is_empty();
        // A provider that reads some elements back would read the new one too, so someone has added it.
        let grown: std::collections::BTreeSet<Vec<&str>> =
            self.grown_lists.iter().map(|list| list.names().collect()).collect();
        let is_added_element = |leaf: &Leaf| {
            leaf.relation == Relation::Removed && grown.contains(&leaf.path.names().collect::<Vec<_>>())
        };
        if !leaves.iter().all(is_added_element) && !self.is_deliberate {
            observation.symptom = Symptom::Values;
        }
        observation.set_leaves(leaves);
        observation.evidence.push(evidence);
        observation
    }
}
