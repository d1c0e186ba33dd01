//! Follows calls into the provider's own functions and methods.

use super::statements::Flow;
use super::{Closure, Entry, Evaluator, ScopeId, Shape, Value};
use crate::go::Syntax;

impl<'p> Evaluator<'p> {
    /// Returns a struct's method, bound to the struct that declares it.
    pub fn method(&self, value: &Value<'p>, name: &str) -> Option<Value<'p>> {
        let holders = self.with_embedded(value);
        let declaration =
            holders.iter().find_map(|holder| self.object(holder)?.declared_type()?.method(name))?;
        let declares = |holder: &&Value<'p>| {
            self.object(holder).is_some_and(|object| object.declared_type() == declaration.receiver())
        };
        let &Value::Object(receiver) = holders.iter().find(declares).unwrap_or(value) else { return None };
        Some(Value::Function(Closure { declaration, literal: None, receiver: Some(receiver) }))
    }

    pub(super) fn call_expression(&mut self, syntax: Syntax<'p>, scope: ScopeId) -> Option<Value<'p>> {
        let (callee, argument_syntax) = (syntax.field("function")?, syntax.list("arguments"));
        if matches!(callee.text(), "make" | "new") {
            return self.empty(*argument_syntax.first()?);
        }
        let mut arguments = Vec::new();
        for argument in argument_syntax {
            let value = self.expression(argument, scope).result(0);
            let is_list = self.object(&value).is_some_and(|object| matches!(object.shape, Shape::List));
            if argument.kind() == "variadic_argument" && (is_list || matches!(value, Value::Zero)) {
                self.steps += self.entries(&value).len();
                arguments.extend(self.entries(&value).iter().map(|entry| entry.value.clone()));
            } else {
                arguments.push(value);
            }
        }
        if callee.declared_type().is_some() {
            return arguments.pop();
        }
        match self.expression(callee, scope).result(0) {
            function @ Value::Function(_) => Some(self.call(&function, &arguments)),
            text @ Value::Text(_) => Some(text),
            Value::Symbol(name) => self.builtin(&name, &arguments).or_else(|| {
                let entries = arguments.into_iter().map(Entry::element).collect();
                Some(self.new_object(Shape::Call(name), entries, Some(syntax)))
            }),
            _ => self.builtin(callee.text(), &arguments),
        }
    }

    /// Returns what a function gives for these arguments. Those that are left out are unknown.
    pub fn call(&mut self, function: &Value<'p>, arguments: &[Value<'p>]) -> Value<'p> {
        let Value::Function(closure) = function else { return Value::Unknown };
        self.nested(|this| this.enter(closure, arguments)).unwrap_or(Value::Unknown)
    }

    fn enter(&mut self, closure: &Closure<'p>, arguments: &[Value<'p>]) -> Option<Value<'p>> {
        let (function, outer) = match closure.literal {
            Some((literal, scope)) => (literal, Some(scope)),
            None => (closure.declaration.syntax()?, None),
        };
        let scope = self.new_scope(outer);
        for name in function.list("receiver").into_iter().filter_map(|receiver| receiver.field("name")) {
            self.declare(scope, name.text(), closure.receiver.map_or(Value::Unknown, Value::Object));
        }
        self.bind_parameters(function, arguments, scope);
        let mut result_names = Vec::new();
        for result in
            function.list("result").into_iter().filter(|node| node.kind() == "parameter_declaration")
        {
            for name in result.fields("name") {
                let zero = self.zero(result.field("type")?);
                self.declare(scope, name.text(), zero);
                result_names.push(name.text());
            }
        }

        let mut results = match self.statement(function.field("body")?, scope) {
            Flow::Return(results) if !results.is_empty() => results,
            _ => result_names.iter().filter_map(|name| self.variable(scope, name).cloned()).collect(),
        };
        if results.len() > 1 { Some(Value::Several(results.into())) } else { results.pop() }
    }

    fn bind_parameters(&mut self, function: Syntax<'p>, arguments: &[Value<'p>], scope: ScopeId) {
        let mut arguments = arguments.iter().cloned();
        for parameter in function.list("parameters") {
            let names = parameter.fields("name");
            if names.is_empty() {
                arguments.next();
            }
            for name in names {
                let value = if parameter.kind() == "variadic_parameter_declaration" {
                    self.new_object(Shape::List, arguments.by_ref().map(Entry::element).collect(), None)
                } else {
                    arguments.next().unwrap_or(Value::Unknown)
                };
                self.declare(scope, name.text(), value);
            }
        }
    }
}
