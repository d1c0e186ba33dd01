//! Reads the dependency graph that a trace logs.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::address::without_keys;

const MAX_EDGES: usize = 500_000;

/// A dependency graph whose nodes are addresses without instance keys.
#[derive(Debug, Clone, Default)]
pub struct Dependencies {
    /// Each resource's transitive resource dependencies.
    attached: FxHashMap<String, BTreeSet<String>>,
    /// Direct references, through locals, variables and outputs too.
    references: FxHashMap<String, BTreeSet<String>>,
    edge_count: usize,
    /// The hashes of the lines so far. A trace repeats them for each graph that it builds.
    lines_seen: FxHashSet<u64>,
}

impl Dependencies {
    /// Takes a log message, and tells whether it was about dependencies.
    pub fn read(&mut self, message: &str) -> bool {
        let (edges, (node, list)) =
            if let Some(rest) = message.strip_prefix("AttachDependenciesTransformer: ") {
                (&mut self.attached, rest.split_once(" depends on [").unwrap_or_default())
            } else if let Some(rest) = message.strip_prefix("ReferenceTransformer: \"") {
                (&mut self.references, rest.split_once("\" references: [").unwrap_or_default())
            } else {
                return false;
            };
        let hash = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, message);
        if self.edge_count < MAX_EDGES && self.lines_seen.insert(hash) && !node.contains("(destroy") {
            let Some(node) = nodes(&node.replace("\\\"", "\"")).next() else { return true };
            let targets = edges.entry(node).or_default();
            self.edge_count += 1 + nodes(list.strip_suffix(']').unwrap_or(list))
                .filter(|target| targets.insert(target.clone()))
                .count();
        }
        true
    }

    pub fn merge(&mut self, other: &Self) {
        for (edges, others) in
            [(&mut self.attached, &other.attached), (&mut self.references, &other.references)]
        {
            for (node, targets) in others {
                edges.entry(node.clone()).or_default().extend(targets.iter().cloned());
            }
        }
    }

    /// Returns all that a resource depends on, or `None` if the trace does not list the resource.
    pub fn upstream_of(&self, address: &str) -> Option<Upstreams<'_>> {
        let node = without_keys(address);
        let (start, _) = self.attached.get_key_value(&node).or(self.references.get_key_value(&node))?;
        let mut next_hops = FxHashMap::default();
        let mut queue = VecDeque::from([start.as_str()]);
        while let Some(node) = queue.pop_front() {
            for target in self.references.get(node).into_iter().flatten().filter(|target| *target != start) {
                next_hops.entry(target.as_str()).or_insert_with(|| {
                    queue.push_back(target);
                    node
                });
            }
        }
        for target in self.attached.get(start).into_iter().flatten() {
            next_hops.entry(target.as_str()).or_insert(start);
        }
        Some(Upstreams { next_hops })
    }
}

/// All that one resource depends on.
pub struct Upstreams<'d> {
    /// For each dependency, the node that refers to it on the shortest way from the resource.
    next_hops: FxHashMap<&'d str, &'d str>,
}

impl Upstreams<'_> {
    /// Returns the nodes between a dependency and the resource, or `None` if it is no dependency.
    pub fn between(&self, address: &str) -> Option<Vec<String>> {
        let first = *self.next_hops.get(without_keys(address).as_str())?;
        let hops = std::iter::successors(Some(first), |node| self.next_hops.get(node).copied());
        let mut nodes: Vec<_> = hops.take(self.next_hops.len() + 1).map(str::to_owned).collect();
        nodes.pop();
        Some(nodes)
    }
}

/// Splits `a.b["x y"] (expand) c.d` at spaces, and drops keys and suffixes.
fn nodes(list: &str) -> impl Iterator<Item = String> + '_ {
    let (mut in_string, mut in_suffix) = (false, false);
    let names = list.split(move |c: char| {
        in_string ^= c == '"';
        in_suffix = !in_string && (in_suffix || c == '(') && c != ')';
        c == ' ' && !in_string && !in_suffix
    });
    names.filter(|name| !name.is_empty() && !name.starts_with('(')).map(without_keys)
}
