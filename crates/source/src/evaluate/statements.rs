//! Follows assignments, conditions and loops.

use super::expressions::add;
use super::{Entry, Evaluator, ScopeId, Value};
use crate::go::Syntax;

/// Where the code goes on after a statement.
pub(super) enum Flow<'p> {
    Next,
    Break,
    Continue,
    Return(Vec<Value<'p>>),
}

impl<'p> Evaluator<'p> {
    pub(super) fn statement(&mut self, syntax: Syntax<'p>, scope: ScopeId) -> Flow<'p> {
        self.nested(|this| this.known_statement(syntax, scope)).unwrap_or(Flow::Next)
    }

    fn known_statement(&mut self, syntax: Syntax<'p>, scope: ScopeId) -> Option<Flow<'p>> {
        match syntax.kind() {
            "block" | "expression_case" | "type_case" | "default_case" => {
                let scope = self.new_scope(Some(scope));
                let mut flows =
                    statements_of(syntax).into_iter().map(|statement| self.statement(statement, scope));
                return flows.find(|flow| !matches!(flow, Flow::Next));
            }
            "return_statement" => {
                let results: Vec<_> = syntax.children().flat_map(Syntax::children).collect();
                return Some(Flow::Return(match self.values(&results, scope).as_slice() {
                    [Value::Several(all)] if results[0].kind() == "call_expression" => all.to_vec(),
                    values => values.iter().map(|value| value.result(0)).collect(),
                }));
            }
            "break_statement" => return Some(Flow::Break),
            "continue_statement" => return Some(Flow::Continue),
            "if_statement" => return self.condition(syntax, scope),
            "for_statement" => return self.range(syntax, scope),
            "expression_switch_statement" | "type_switch_statement" => return self.switch(syntax, scope),
            "expression_statement" => drop(self.expression(syntax.children().next()?, scope)),
            "short_var_declaration" | "assignment_statement" => self.assignment(syntax, scope),
            "var_declaration" | "const_declaration" | "var_spec_list" => {
                syntax.children().for_each(|spec| drop(self.statement(spec, scope)));
            }
            "var_spec" | "const_spec" => self.variables(syntax, scope),
            _ => {}
        }
        None
    }

    fn values(&mut self, expressions: &[Syntax<'p>], scope: ScopeId) -> Vec<Value<'p>> {
        expressions.iter().map(|&expression| self.expression(expression, scope)).collect()
    }

    fn variables(&mut self, spec: Syntax<'p>, scope: ScopeId) {
        let values = self.values(&spec.list("value"), scope);
        for (place, name) in spec.fields("name").into_iter().enumerate() {
            let value = match spec.field("type") {
                Some(ty) if values.is_empty() => self.zero(ty),
                _ => assigned(&values, place),
            };
            self.declare(scope, name.text(), value);
        }
    }

    fn assignment(&mut self, syntax: Syntax<'p>, scope: ScopeId) {
        let values = self.values(&syntax.list("right"), scope);
        for (place, target) in syntax.list("left").into_iter().enumerate() {
            let mut value = assigned(&values, place);
            match syntax.field("operator").map(Syntax::text) {
                None => {
                    self.declare(scope, target.text(), value);
                    continue;
                }
                Some("=") => {}
                Some("+=") => value = add(&self.expression(target, scope), &value).unwrap_or(Value::Unknown),
                Some(_) => value = Value::Unknown,
            }
            self.assign(target, value, scope);
        }
    }

    fn assign(&mut self, target: Syntax<'p>, value: Value<'p>, scope: ScopeId) -> Option<()> {
        if target.kind() == "identifier" {
            match self.variable(scope, target.text()) {
                Some(variable) => *variable = value,
                None => drop(self.globals.insert(target.owner.sibling(target.text())?, value)),
            }
            return Some(());
        }
        // A change through `(*pointer)` must reach the object itself, and not a copy.
        let is_wrapper =
            |node: &Syntax<'p>| matches!(node.kind(), "parenthesized_expression" | "unary_expression");
        let holder = self
            .expression(target.field("operand")?.descendants().find(|node| !is_wrapper(node))?, scope)
            .result(0);
        match (target.field("field"), target.field("index")) {
            (Some(field), _) => {
                self.set(&holder, Entry { key: Some(field.text().into()), value, place: Some(field) })
            }
            (_, Some(index)) => {
                let key = self.expression(index, scope).result(0).as_key()?;
                // A key from a loop says nothing about where the element is written down.
                let is_variable = self.variable(scope, index.text()).is_some();
                self.set(&holder, Entry { key: Some(key), value, place: (!is_variable).then_some(index) });
            }
            (None, None) => *self.object_mut(&holder)? = self.object(&value)?.clone(),
        }
        Some(())
    }

    fn condition(&mut self, syntax: Syntax<'p>, outer: ScopeId) -> Option<Flow<'p>> {
        let scope = self.initialize(syntax, outer);
        let (then, otherwise) = (syntax.field("consequence")?, syntax.field("alternative"));
        // Where the condition is unknown, a branch that leaves is taken for the handling of an error.
        let is_taken = self.operand(syntax, "condition", scope).as_bool().unwrap_or_else(|| !leaves(then));
        Some(self.statement(if is_taken { then } else { otherwise? }, scope))
    }

    fn initialize(&mut self, syntax: Syntax<'p>, outer: ScopeId) -> ScopeId {
        let scope = self.new_scope(Some(outer));
        if let Some(initializer) = syntax.field("initializer") {
            self.statement(initializer, scope);
        }
        scope
    }

    fn range(&mut self, syntax: Syntax<'p>, outer: ScopeId) -> Option<Flow<'p>> {
        let clause = syntax.children().find(|child| child.kind() == "range_clause")?;
        let collection = self.operand(clause, "right", outer);
        let entries = self.known_entries(&collection)?.to_vec();
        self.steps += entries.len();
        for (place, entry) in (0..).zip(entries) {
            let scope = self.new_scope(Some(outer));
            let key = entry.key.map_or(Value::Number(place), Value::Text);
            for (name, value) in clause.list("left").into_iter().zip([key, entry.value]) {
                self.declare(scope, name.text(), value);
            }
            match self.statement(syntax.field("body")?, scope) {
                Flow::Next | Flow::Continue => {}
                Flow::Break => break,
                flow @ Flow::Return(_) => return Some(flow),
            }
        }
        None
    }

    fn switch(&mut self, syntax: Syntax<'p>, outer: ScopeId) -> Option<Flow<'p>> {
        let scope = self.initialize(syntax, outer);
        let value = if syntax.field("value").is_some() {
            self.operand(syntax, "value", scope)
        } else {
            Value::Bool(true)
        };
        for alias in syntax.list("alias") {
            self.declare(scope, alias.text(), value.clone());
        }
        let matching = syntax.children().filter(|child| child.kind().ends_with("_case")).find(|case| {
            let labels = self.values(&case.list("value"), scope);
            labels.iter().any(|label| self.are_equal(&label.result(0), &value) == Some(true))
                || case.fields("type").into_iter().any(|ty| self.has_type(&value, ty) == Some(true))
        });
        let case = matching.or_else(|| syntax.children().find(|child| child.kind() == "default_case"))?;
        Some(self.statement(case, scope)).filter(|flow| !matches!(flow, Flow::Break))
    }
}

fn statements_of(block: Syntax<'_>) -> Vec<Syntax<'_>> {
    block.children().filter(|child| child.kind() == "statement_list").flat_map(Syntax::children).collect()
}

fn leaves(block: Syntax<'_>) -> bool {
    statements_of(block).last().is_some_and(|last| {
        matches!(last.kind(), "return_statement" | "continue_statement" | "break_statement")
            || last.text().starts_with("panic(")
    })
}

/// Returns what the target at a place gets of an assignment's values.
fn assigned<'p>(values: &[Value<'p>], place: usize) -> Value<'p> {
    match values {
        [only] => only.result(place),
        _ => values.get(place).map_or(Value::Unknown, |value| value.result(0)),
    }
}
