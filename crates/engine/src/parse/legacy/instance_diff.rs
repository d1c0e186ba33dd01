//! Parses the `InstanceDiff` dumps of Terraform 0.11 and earlier, and replays their comparison.

use std::collections::{BTreeMap, BTreeSet};

use super::flatmap;
use crate::model::value::Value;
use crate::parse::go::{self, Go};

/// The change of one flat key.
pub struct AttributeDiff {
    pub old: Value,
    pub new: Value,
    is_computed: bool,
    is_removed: bool,
    requires_new: bool,
}

/// The changes of one resource, by flat key.
#[derive(Default)]
pub struct InstanceDiff {
    pub attributes: BTreeMap<String, AttributeDiff>,
    /// Whether all of its attributes are there.
    pub is_whole: bool,
}

impl InstanceDiff {
    /// Reads the first dump in the text.
    pub fn parse(text: &str) -> Option<Self> {
        let dump =
            go::parse(text.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '.' | '`'))).value;
        let Go::Composite { type_name, .. } = &dump else { return None };
        if !type_name.ends_with("Diff") {
            return None;
        }
        let map = dump.field("Attributes")?;
        let attributes = map.items().iter().filter_map(|item| {
            let text = |name: &str| match item.value.field(name)? {
                Go::Text(text) if !text.cut => Some(text.content.as_str()),
                _ => None,
            };
            let flag = |name: &str| item.value.field(name).is_some_and(Go::is_true);
            let is_computed = flag("NewComputed");
            let diff = AttributeDiff {
                old: text("Old").map(|old| {
                    if old.contains("${") { Value::text(old) } else { flatmap::scalar(old, false) }
                })?,
                new: flatmap::scalar(text("New")?, is_computed),
                is_computed,
                is_removed: flag("NewRemoved"),
                requires_new: flag("RequiresNew"),
            };
            Some((item.key.clone().filter(|key| key != "id")?, diff))
        });
        let is_whole = matches!(map, Go::Composite { is_whole: true, .. } | Go::Call { .. });
        Some(Self { attributes: attributes.collect(), is_whole })
    }

    pub fn replaces(&self) -> bool {
        self.attributes.values().any(|diff| diff.requires_new)
    }

    pub fn forces_replacement(&self, key: &str) -> bool {
        self.attributes.get(key).is_some_and(|diff| diff.requires_new)
    }

    pub fn keys_under<'d>(&'d self, prefix: &'d str) -> impl Iterator<Item = &'d str> {
        let from = (std::ops::Bound::Included(prefix), std::ops::Bound::Unbounded);
        self.attributes
            .range::<str, _>(from)
            .map(|(key, _)| key.as_str())
            .take_while(move |key| key.starts_with(prefix))
    }

    /// Returns the resource as this diff would leave it. What only `other` changes keeps its prior value.
    pub fn outcome(&self, other: &Self) -> BTreeMap<String, Value> {
        let changed = self
            .attributes
            .iter()
            .filter(|(_, diff)| !diff.is_removed)
            .map(|(key, diff)| (key.as_str(), diff.new.clone()));
        let starts_afresh = self.replaces();
        let untouched = other.attributes.iter().filter(|(key, diff)| {
            !starts_afresh && !self.attributes.contains_key(*key) && diff.old != Value::text("")
        });
        flatmap::tree(changed.chain(untouched.map(|(key, diff)| (key.as_str(), diff.old.clone()))))
    }
}

/// Returns every key that breaks the comparison. Terraform itself stops at the first.
pub fn offending_keys<'d>(one: &'d InstanceDiff, two: &'d InstanceDiff) -> BTreeSet<&'d str> {
    let mut unexplained: BTreeSet<&str> = two.attributes.keys().map(String::as_str).collect();
    let mut offending = BTreeSet::new();
    let mut rehashed_sets = BTreeSet::new();
    let mut unknown_collection: Option<&str> = None;
    let replaces = one.replaces();
    for (key, diff) in &one.attributes {
        let is_in_both = unexplained.remove(key.as_str()) || two.attributes.contains_key(key);
        if unknown_collection.is_some_and(|prefix| key.starts_with(prefix)) || !is_in_both && diff.is_removed
        {
            continue;
        }
        let set =
            if is_in_both { None } else { flatmap::prefix_before(key, |segment| segment.starts_with('~')) };
        if let Some(set) = set
            && rehashed_sets.insert(set)
        {
            for key in
                two.keys_under(set).filter(|key| key[set.len()..].starts_with(|c: char| c.is_ascii_digit()))
            {
                unexplained.remove(key);
            }
        }
        if !(is_in_both || diff.is_computed || set.is_some() || flatmap::is_count(key) && replaces) {
            offending.insert(key.as_str());
        }
        if diff.is_computed && flatmap::is_count(key) {
            let prefix = &key[..key.len() - 1];
            unknown_collection = Some(prefix);
            for key in two.keys_under(prefix) {
                unexplained.remove(key);
            }
        }
    }
    offending.extend(unexplained);
    offending
}
