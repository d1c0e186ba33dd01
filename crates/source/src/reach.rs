//! The code that a resource's operations can get to, and how many calls away it is.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::go::tokens::{TokenKind, tokens};
use crate::go::{Declaration, Kind};
use crate::index::{Resource, Role};
use crate::words::{share, subject_words};

const MAX_DECLARATIONS: usize = 4000;
/// How many methods of one name a call may stand for. With more, the name says nothing.
const MAX_CANDIDATES: usize = 6;

/// The functions, types and values that a resource uses.
#[derive(Default)]
pub struct Reach<'p> {
    /// All of them, the nearest first.
    pub declarations: Vec<Declaration<'p>>,
    distances: FxHashMap<(Role, Declaration<'p>), usize>,
}

/// What a declaration's code names.
#[derive(Default)]
struct References<'p> {
    declarations: Vec<Declaration<'p>>,
    methods: FxHashSet<&'p str>,
}

/// The graph of references, as far as it has been followed.
struct Graph<'p> {
    order: Vec<Declaration<'p>>,
    references: FxHashMap<Declaration<'p>, References<'p>>,
    /// The provider's methods by their names.
    methods: FxHashMap<&'p str, Vec<Declaration<'p>>>,
    subject: Vec<String>,
}

impl<'p> Reach<'p> {
    pub fn of(resource: &Resource<'p>, provider: &str) -> Self {
        let mut graph = Graph {
            order: Vec::new(),
            references: FxHashMap::default(),
            methods: FxHashMap::default(),
            subject: subject_words(resource.type_name(), provider),
        };
        for method in
            resource.schema.program.declarations().filter(|method| method.name() != method.short_name())
        {
            graph.methods.entry(method.short_name()).or_default().push(method);
        }
        let functions = resource.operations.iter().map(|&(_, function)| function);
        let mut pending: Vec<_> =
            functions.chain(resource.origins.iter().copied()).chain([resource.schema]).collect();
        // Without types, a call is taken to mean the methods of that name whose receivers the code names.
        while !pending.is_empty() && graph.order.len() < MAX_DECLARATIONS {
            graph.follow(pending);
            pending = graph.order.iter().flat_map(|&caller| graph.methods_called(caller)).collect();
            pending.retain(|method| !graph.references.contains_key(method));
        }

        let mut distances = FxHashMap::default();
        for &(role, root) in &resource.operations {
            let mut queue = VecDeque::from([(root, 0)]);
            distances.insert((role, root), 0);
            while let Some((caller, distance)) = queue.pop_front() {
                let named =
                    graph.references.get(&caller).into_iter().flat_map(|own| own.declarations.clone());
                for callee in named.chain(graph.methods_called(caller)) {
                    distances.entry((role, callee)).or_insert_with(|| {
                        queue.push_back((callee, distance + 1));
                        distance + 1
                    });
                }
            }
        }
        Self { declarations: graph.order, distances }
    }

    /// Returns how many calls lie between an operation and a declaration.
    pub fn distance(&self, role: Role, declaration: Declaration<'p>) -> Option<usize> {
        self.distances.get(&(role, declaration)).copied()
    }

    pub fn nearest(&self, roles: &[Role], declaration: Declaration<'p>) -> Option<usize> {
        roles.iter().filter_map(|&role| self.distance(role, declaration)).min()
    }
}

impl<'p> Graph<'p> {
    fn follow(&mut self, roots: Vec<Declaration<'p>>) {
        let mut queue = VecDeque::from(roots);
        while let Some(next) = queue.pop_front().filter(|_| self.order.len() < MAX_DECLARATIONS) {
            self.references.entry(next).or_insert_with(|| {
                let references = references(next);
                queue.extend(&references.declarations);
                self.order.push(next);
                references
            });
        }
    }

    fn methods_called(&self, caller: Declaration<'p>) -> Vec<Declaration<'p>> {
        let mut called = Vec::new();
        for name in self.references.get(&caller).iter().flat_map(|own| &own.methods) {
            let is_reached = |method: &Declaration<'p>| {
                method.receiver().is_some_and(|ty| self.references.contains_key(&ty))
            };
            let mut candidates: Vec<_> =
                self.methods.get(name).into_iter().flatten().copied().filter(is_reached).collect();
            if candidates.len() > MAX_CANDIDATES {
                candidates.retain(|method| share(&self.subject, &subject_words(method.file(), "")) > 0.5);
            }
            called.extend(candidates);
        }
        called
    }
}

fn references(declaration: Declaration<'_>) -> References<'_> {
    let all: Vec<_> = tokens(declaration.code()).filter(|token| token.kind != TokenKind::Newline).collect();
    let text = |place: Option<usize>| place.and_then(|place| all.get(place)).map_or("", |token| token.text);
    let mut found = References::default();
    let mut seen = FxHashSet::from_iter([declaration]);
    for (place, token) in all.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Name) {
        let (before, after) = (text(place.checked_sub(1)), text(Some(place + 1)));
        let named = if before == "." && text(place.checked_sub(2)) != "." {
            let member = declaration.imported(text(place.checked_sub(2)), token.text);
            if member.is_none() && after == "(" && declaration.kind() != Kind::Type {
                found.methods.insert(token.text);
            }
            member
        } else {
            // A name before a colon is a field's, or a new variable's.
            declaration.sibling(token.text).filter(|_| after != ":")
        };
        found.declarations.extend(named.filter(|&named| seen.insert(named)));
    }
    found
}
