//! Works out the constant values in Go code, such as a type's name or a schema.
//!
//! Providers build those with helpers, loops and later changes, which no pattern of syntax can follow. So this
//! walks the syntax as a compiler folds constants. It has no effect outside itself, and a budget of steps. All that
//! depends on input or on another module is [`Value::Unknown`].

mod builtins;
mod calls;
mod expressions;
mod literals;
mod statements;
mod value;

use rustc_hash::FxHashMap;

use crate::go::{Declaration, Kind, Syntax};
pub use value::{Closure, Entry, Object, Shape, Value};

const MAX_STEPS: usize = 1_500_000;
/// The deepest nesting of expressions, statements and calls, which a thread's stack must hold.
const MAX_DEPTH: usize = 160;

/// The variables of one block.
struct Scope<'p> {
    parent: Option<ScopeId>,
    variables: Vec<(&'p str, Value<'p>)>,
}

/// A handle on a [`Scope`].
#[derive(Clone, Copy)]
pub struct ScopeId(usize);

/// The state of one evaluation. Values refer to it by handles, so that those which refer to each other are freed too.
#[derive(Default)]
pub struct Evaluator<'p> {
    objects: Vec<Object<'p>>,
    scopes: Vec<Scope<'p>>,
    globals: FxHashMap<Declaration<'p>, Value<'p>>,
    steps: usize,
    depth: usize,
}

impl<'p> Evaluator<'p> {
    /// Returns the value of an expression, with the local variables around it unknown.
    pub fn value_of(&mut self, expression: Syntax<'p>) -> Value<'p> {
        let scope = self.new_scope(None);
        self.expression(expression, scope)
    }

    /// Returns the value of a package's function, variable or constant.
    pub fn global(&mut self, declaration: Declaration<'p>) -> Value<'p> {
        if declaration.kind() == Kind::Function {
            return Value::Function(Closure { declaration, literal: None, receiver: None });
        }
        if let Some(value) = self.globals.get(&declaration) {
            return value.clone();
        }
        // A constant of an enumeration has no value here, but is still equal only to itself.
        let by_name = Value::Symbol(declaration.name().into());
        self.globals.insert(declaration, by_name.clone());
        let expression = declaration.syntax().and_then(|spec| spec.field("value")?.children().next());
        let value = match expression.map(|expression| self.value_of(expression)) {
            Some(Value::Unknown) | None => by_name,
            Some(value) => value,
        };
        self.globals.insert(declaration, value.clone());
        value
    }

    /// Returns whether the budget is used up, so that values may be missing.
    pub fn is_exhausted(&self) -> bool {
        self.steps > MAX_STEPS
    }

    /// Does one step of nested work, unless the budget is used up.
    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.is_exhausted() || self.depth >= MAX_DEPTH {
            return None;
        }
        self.steps += 1;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn new_scope(&mut self, parent: Option<ScopeId>) -> ScopeId {
        self.scopes.push(Scope { parent, variables: Vec::new() });
        ScopeId(self.scopes.len() - 1)
    }

    fn declare(&mut self, scope: ScopeId, name: &'p str, value: Value<'p>) {
        self.scopes[scope.0].variables.push((name, value));
    }

    fn variable(&mut self, scope: ScopeId, name: &str) -> Option<&mut Value<'p>> {
        let mut scopes = std::iter::successors(Some(scope), |scope| self.scopes[scope.0].parent);
        let (scope, place) = scopes.find_map(|scope| {
            Some((scope, self.scopes[scope.0].variables.iter().rposition(|(own, _)| *own == name)?))
        })?;
        Some(&mut self.scopes[scope.0].variables[place].1)
    }

    /// Returns the values of the variables that a function literal can see.
    pub fn captured(&self, closure: &Closure<'p>) -> impl Iterator<Item = &Value<'p>> {
        let innermost = closure.literal.map(|(_, scope)| scope);
        let scopes = std::iter::successors(innermost, |scope| self.scopes[scope.0].parent);
        let is_used =
            move |name: &str| closure.literal.is_some_and(|(literal, _)| literal.text().contains(name));
        let variables = scopes.flat_map(|scope| &self.scopes[scope.0].variables);
        variables.filter(move |(name, _)| is_used(name)).map(|(_, value)| value)
    }
}
