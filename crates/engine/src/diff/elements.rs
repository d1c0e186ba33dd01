//! Pairs the elements of two lists or sets.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Diff;
use crate::model::leaf::Relation;
use crate::model::path::{Path, Step};
use crate::model::value::Value;

/// How many unmatched elements each one is compared with, which keeps large sets linear.
const CANDIDATES: usize = 16;

impl Diff {
    pub(super) fn lists(&mut self, path: &Path, planned: &[Value], actual: &[Value]) {
        if is_reordering(planned, actual) {
            self.push(
                path,
                &Value::List(planned.to_vec()),
                &Value::List(actual.to_vec()),
                Relation::Reordered,
            );
        } else if planned.len() == actual.len() && !self.is_shuffled(planned, actual) {
            for (index, (one, other)) in planned.iter().zip(actual).enumerate() {
                self.values(&path.join(Step::Index(index)), one, other);
            }
        } else {
            self.sets(path, planned, actual);
        }
    }

    /// Returns whether the elements of a list in a document have moved, which would make every position differ.
    fn is_shuffled(&self, planned: &[Value], actual: &[Value]) -> bool {
        let moved = planned.iter().zip(actual).filter(|(one, other)| one != other).count();
        self.documents_open > 0 && without(planned, actual).len() < moved
    }

    pub(super) fn sets(&mut self, path: &Path, planned: &[Value], actual: &[Value]) {
        let mut unmatched: std::collections::VecDeque<_> = without(actual, planned).into();
        for element in without(planned, actual) {
            let scores =
                unmatched.iter().take(CANDIDATES).map(|candidate| likeness(element, candidate)).enumerate();
            let best =
                scores.rev().max_by_key(|&(_, score)| score).and_then(|(index, _)| unmatched.remove(index));
            self.values(path, element, best.unwrap_or(&Value::Absent));
        }
        for element in unmatched {
            self.values(path, &Value::Absent, element);
        }
    }
}

/// Returns whether two lists hold the same elements, in any order.
pub fn same_elements(one: &[Value], other: &[Value]) -> bool {
    one.len() == other.len() && without(one, other).is_empty()
}

/// Returns whether only the order of the elements differs.
pub fn is_reordering(planned: &[Value], actual: &[Value]) -> bool {
    same_elements(planned, actual) || known_fields_moved(planned, actual)
}

/// Returns whether objects are reordered, leaving aside the fields that the move makes unknown.
fn known_fields_moved(planned: &[Value], actual: &[Value]) -> bool {
    let fields = planned
        .iter()
        .filter_map(|element| if let Value::Map(fields) = element { Some(fields) } else { None });
    let unknown: FxHashSet<&String> = fields
        .flatten()
        .filter(|(_, value)| matches!(value, Value::Unknown(_)))
        .map(|(name, _)| name)
        .collect();
    if unknown.is_empty() {
        return false;
    }
    let known = |element: &Value| match element {
        Value::Map(fields) => Value::Map(
            fields
                .iter()
                .filter(|(name, _)| !unknown.contains(name))
                .map(|(name, value)| (name.clone(), value.clone()))
                .collect(),
        ),
        other => other.clone(),
    };
    let [planned, actual] = [planned, actual].map(|list| list.iter().map(known).collect::<Vec<_>>());
    planned != actual && same_elements(&planned, &actual)
}

/// Returns the elements that have no equal among the others, counting repeats.
fn without<'v>(elements: &'v [Value], others: &[Value]) -> Vec<&'v Value> {
    let mut counts: FxHashMap<&Value, usize> = FxHashMap::default();
    for other in others {
        *counts.entry(other).or_default() += 1;
    }
    let mut is_left = |element: &Value| match counts.get_mut(element) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => true,
    };
    elements.iter().filter(|element| is_left(element)).collect()
}

/// Returns a score that is higher the more two elements have in common.
fn likeness(one: &Value, other: &Value) -> usize {
    match (one, other) {
        (Value::Map(one), Value::Map(other)) => {
            let shared = one.iter().filter_map(|(key, field)| Some((field, other.get(key)?)));
            shared
                .map(
                    |(one, other)| {
                        if one == other && !one.is_empty() { 3 } else { usize::from(one.holds_unknown()) }
                    },
                )
                .sum()
        }
        _ => one.scalar().zip(other.scalar()).map_or(0, |(one, other)| {
            super::shapes::shared_start(&one.to_lowercase(), &other.to_lowercase())
        }),
    }
}
