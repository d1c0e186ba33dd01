//! The structural diff: descends two values to the leaves that differ.

mod documents;
mod elements;
mod render;
pub mod shapes;
mod spelling;

use std::collections::BTreeSet;

use crate::model::leaf::{Leaf, Relation, Spelling};
use crate::model::path::{Path, Step};
use crate::model::value::{Text, Value};

pub use elements::{is_reordering, same_elements};
pub use render::differences;

/// Returns the leaves in which two values at a path differ.
pub fn compare(path: &Path, planned: &Value, actual: &Value) -> Vec<Leaf> {
    let mut diff = Diff { leaves: Vec::new(), documents_open: 0 };
    diff.values(path, planned, actual);
    diff.leaves
}

struct Diff {
    leaves: Vec<Leaf>,
    documents_open: usize,
}

impl Diff {
    fn values(&mut self, path: &Path, planned: &Value, actual: &Value) {
        let relation = match (planned, actual) {
            (Value::Unknown(_), Value::Unknown(_))
            | (Value::Absent | Value::Null, Value::Absent | Value::Null) => return,
            (Value::Unreadable, _) | (_, Value::Unreadable) if !planned.is_empty() && !actual.is_empty() => {
                Relation::NotShown
            }
            (Value::Text(one), Value::Text(other)) if one.cut || other.cut => {
                return self.cut_texts(path, one, other);
            }
            _ if planned == actual => return,
            (Value::Unknown(_), _) => Relation::WasUnknown,
            (_, Value::Unknown(_)) => Relation::BecameUnknown,
            (Value::Unreadable, _) | (_, Value::Unreadable) => Relation::NotShown,
            (Value::Map(one), Value::Map(other)) => {
                let before = self.leaves.len();
                for key in one.keys().chain(other.keys()).collect::<BTreeSet<_>>() {
                    let step = key.parse().map_or_else(|_| Step::Name(key.clone()), Step::Index);
                    let [planned, actual] =
                        [one, other].map(|fields| fields.get(key).unwrap_or(&Value::Absent));
                    self.values(&path.join(step), planned, actual);
                }
                return self.join_replaced_key(path, before);
            }
            _ if planned.is_empty() && actual.is_empty() => Relation::NullVsEmpty,
            (Value::List(one), Value::List(other)) if !one.is_empty() && !other.is_empty() => {
                return self.lists(path, one, other);
            }
            (Value::Set(one) | Value::List(one), Value::Set(other) | Value::List(other))
                if !one.is_empty() && !other.is_empty() =>
            {
                return self.sets(path, one, other);
            }
            // `false` and `0` are choices as much as any other value is.
            (Value::Bool(_), Value::Bool(_)) => Relation::Replaced,
            (Value::Number(_), Value::Number(_)) if planned.is_empty() => Relation::Replaced,
            _ if planned.is_empty() => Relation::Added,
            _ if actual.is_empty() => Relation::Removed,
            (Value::Text(one), Value::Text(other)) if one.content == other.content => return,
            _ => match spelling::same_meaning(planned, actual) {
                Some(spelling) => Relation::Respelled(spelling),
                None if self.documents(path, planned, actual) => return,
                None => Relation::Replaced,
            },
        };
        self.push(path, planned, actual, relation);
    }

    /// Compares two texts of which one is cut short, as far as both are shown.
    fn cut_texts(&mut self, path: &Path, planned: &Text, actual: &Text) {
        let [one, other] = [planned, actual].map(|text| text.content.split_whitespace().collect::<String>());
        let relation = match (planned.cut, actual.cut) {
            (false, _) if one.is_empty() && !other.is_empty() => Relation::Added,
            (_, false) if other.is_empty() => Relation::Removed,
            _ if one.starts_with(&other) || other.starts_with(&one) => Relation::NotShown,
            // Two layouts of one document part early, and only the rest would tell.
            _ if one.starts_with(['{', '[']) && shapes::shared_start(&one, &other) < 24 => Relation::NotShown,
            _ => Relation::Replaced,
        };
        self.push(path, &Value::Text(planned.clone()), &Value::Text(actual.clone()), relation);
    }

    /// Compares two strings as JSON or YAML, and returns whether both are such documents.
    fn documents(&mut self, path: &Path, planned: &Value, actual: &Value) -> bool {
        const MAX_OPEN: usize = 3;
        if self.documents_open >= MAX_OPEN {
            return false;
        }
        let Some((one, other)) = documents::parse_both(planned, actual) else { return false };
        let before = self.leaves.len();
        self.documents_open += 1;
        self.values(path, &one, &other);
        self.documents_open -= 1;
        if self.leaves.len() == before {
            self.push(path, planned, actual, Relation::Respelled(Spelling::Layout));
        }
        true
    }

    /// Makes one leaf of a key that went and a key that came in the same map.
    fn join_replaced_key(&mut self, path: &Path, first: usize) {
        let is_child = |leaf: &Leaf| leaf.path.0.len() == path.0.len() + 1 && !leaf.in_document;
        if let [one, other] = &self.leaves[first..]
            && is_child(one)
            && is_child(other)
            && let (gone, new) = if one.actual == Value::Absent { (one, other) } else { (other, one) }
            && gone.actual == Value::Absent
            && new.planned == Value::Absent
            && gone.planned.scalar().is_some()
        {
            let keys = [gone, new].map(|leaf| Value::text(leaf.path.last_name()));
            let relation =
                spelling::same_meaning(&keys[0], &keys[1]).map_or(Relation::KeyReplaced, Relation::Respelled);
            self.leaves.truncate(first);
            self.push(path, &keys[0], &keys[1], relation);
        }
    }

    fn push(&mut self, path: &Path, planned: &Value, actual: &Value, relation: Relation) {
        let leaf = Leaf::new(path.clone(), planned.clone(), actual.clone(), relation);
        self.leaves.push(Leaf { in_document: self.documents_open > 0, ..leaf });
    }
}
