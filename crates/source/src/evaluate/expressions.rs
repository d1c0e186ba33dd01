//! Evaluates names, selectors and operators.

use super::{Closure, Evaluator, ScopeId, Shape, Value};
use crate::go::{Imported, Syntax};

impl<'p> Evaluator<'p> {
    pub(super) fn expression(&mut self, syntax: Syntax<'p>, scope: ScopeId) -> Value<'p> {
        self.nested(|this| this.known_expression(syntax, scope)).unwrap_or(Value::Unknown)
    }

    /// Evaluates the expression in a field of a node. Of several results, it is the first.
    pub(super) fn operand(&mut self, syntax: Syntax<'p>, field: &str, scope: ScopeId) -> Value<'p> {
        syntax.field(field).map_or(Value::Unknown, |operand| self.expression(operand, scope).result(0))
    }

    fn known_expression(&mut self, syntax: Syntax<'p>, scope: ScopeId) -> Option<Value<'p>> {
        match syntax.kind() {
            "true" => Some(Value::Bool(true)),
            "false" => Some(Value::Bool(false)),
            "nil" => Some(Value::Zero),
            "int_literal" => syntax.text().parse().ok().map(Value::Number),
            "interpreted_string_literal" | "raw_string_literal" => syntax.string_content().map(Value::text),
            "identifier" | "type_identifier" => self.name(syntax, scope),
            "selector_expression" => self.selector(syntax, scope),
            "qualified_type" => {
                self.member(syntax, syntax.field("package")?.text(), syntax.field("name")?.text())
            }
            "index_expression" => self.index(syntax, scope),
            "call_expression" => self.call_expression(syntax, scope),
            "composite_literal" => self.composite(syntax.field("body")?, syntax.field("type"), scope),
            "literal_value" => self.composite(syntax, None, scope),
            "unary_expression" => self.unary(syntax, scope),
            "binary_expression" => self.binary(syntax, scope),
            "type_assertion_expression" => Some(self.assertion(syntax, scope)),
            "type_conversion_expression" => self.conversion(syntax, scope),
            "slice_expression" => {
                Some(self.operand(syntax, "operand", scope)).filter(|value| value.as_text().is_none())
            }
            "parenthesized_expression"
            | "variadic_argument"
            | "type_instantiation_expression"
            | "generic_type" => Some(self.expression(syntax.children().next()?, scope)),
            "func_literal" => Some(Value::Function(Closure {
                declaration: syntax.owner,
                literal: Some((syntax, scope)),
                receiver: None,
            })),
            _ => None,
        }
    }

    fn name(&mut self, syntax: Syntax<'p>, scope: ScopeId) -> Option<Value<'p>> {
        match self.variable(scope, syntax.text()) {
            Some(value) => Some(value.clone()),
            None => Some(self.global(syntax.owner.sibling(syntax.text())?)),
        }
    }

    fn member(&mut self, syntax: Syntax<'p>, package: &str, name: &str) -> Option<Value<'p>> {
        match syntax.owner.import(package)? {
            Imported::Own(folder) => Some(self.global(syntax.owner.program.find(folder, name)?)),
            Imported::Foreign(path) => {
                Some(Value::Symbol(format!("{}.{name}", path.rsplit('/').next()?).into()))
            }
        }
    }

    fn selector(&mut self, syntax: Syntax<'p>, scope: ScopeId) -> Option<Value<'p>> {
        let (operand, name) = (syntax.field("operand")?, syntax.field("field")?.text());
        if operand.kind() == "identifier"
            && self.variable(scope, operand.text()).is_none()
            && let Some(member) = self.member(syntax, operand.text(), name)
        {
            return Some(member);
        }
        let holder = self.expression(operand, scope).result(0);
        match &holder {
            Value::Zero => Some(Value::Zero),
            // A string with a type of its own is mostly turned back into a plain one.
            Value::Text(_) if name == "String" => Some(holder),
            _ if matches!(self.object(&holder)?.shape, Shape::Struct(..)) => {
                let known = self.get(&holder, name).or_else(|| self.method(&holder, name));
                known.or_else(|| self.unset_field(&holder, name)).or(Some(Value::Zero))
            }
            _ => None,
        }
    }

    /// Returns an element, and for a map whether it is there.
    fn index(&mut self, syntax: Syntax<'p>, scope: ScopeId) -> Option<Value<'p>> {
        let holder = self.operand(syntax, "operand", scope);
        if matches!(holder, Value::Function(_) | Value::Symbol(_)) {
            return Some(holder);
        }
        let index = self.operand(syntax, "index", scope);
        let element = match self.object(&holder).map(|object| &object.shape) {
            Some(Shape::List) => {
                return Some(
                    self.entries(&holder).get(usize::try_from(index.as_number()?).ok()?)?.value.clone(),
                );
            }
            Some(Shape::Map | Shape::Struct(..)) => self.get(&holder, &index.as_key()?),
            None if matches!(holder, Value::Zero) => None,
            Some(Shape::Call(_)) | None => return None,
        };
        let is_there = Value::Bool(element.is_some());
        Some(Value::Several([element.unwrap_or(Value::Zero), is_there].into()))
    }

    /// Returns the operand, and whether it has the type.
    fn assertion(&mut self, syntax: Syntax<'p>, scope: ScopeId) -> Value<'p> {
        let value = self.operand(syntax, "operand", scope);
        let fits = syntax.field("type").and_then(|ty| self.has_type(&value, ty));
        Value::Several([value, fits.map_or(Value::Unknown, Value::Bool)].into())
    }

    /// The grammar takes the call of a generic function with one argument for a conversion.
    fn conversion(&mut self, syntax: Syntax<'p>, scope: ScopeId) -> Option<Value<'p>> {
        let (function, argument) =
            (self.operand(syntax, "type", scope), self.operand(syntax, "operand", scope));
        Some(if matches!(function, Value::Function(_)) {
            self.call(&function, &[argument])
        } else {
            argument
        })
    }

    fn unary(&mut self, syntax: Syntax<'p>, scope: ScopeId) -> Option<Value<'p>> {
        let value = self.operand(syntax, "operand", scope);
        match syntax.field("operator")?.text() {
            "&" => Some(value),
            "*" => Some(self.copy(value)),
            "!" => value.as_bool().map(|truth| Value::Bool(!truth)),
            "-" => value.as_number()?.checked_neg().map(Value::Number),
            _ => None,
        }
    }

    fn binary(&mut self, syntax: Syntax<'p>, scope: ScopeId) -> Option<Value<'p>> {
        let (left, right) = (self.operand(syntax, "left", scope), self.operand(syntax, "right", scope));
        let either_is = |truth: bool| left.as_bool() == Some(truth) || right.as_bool() == Some(truth);
        let order = || Some(left.as_number()?.cmp(&right.as_number()?));
        let truth = match syntax.field("operator")?.text() {
            "+" => return add(&left, &right),
            "-" => return left.as_number()?.checked_sub(right.as_number()?).map(Value::Number),
            "&&" if either_is(false) => false,
            "&&" => left.as_bool()? && right.as_bool()?,
            "||" if either_is(true) => true,
            "||" => left.as_bool()? || right.as_bool()?,
            "==" => self.are_equal(&left, &right)?,
            "!=" => !self.are_equal(&left, &right)?,
            "<" => order()?.is_lt(),
            "<=" => order()?.is_le(),
            ">" => order()?.is_gt(),
            ">=" => order()?.is_ge(),
            _ => return None,
        };
        Some(Value::Bool(truth))
    }
}

pub(super) fn add<'p>(left: &Value<'p>, right: &Value<'p>) -> Option<Value<'p>> {
    match (left.as_number(), right.as_number()) {
        (Some(left), Some(right)) => left.checked_add(right).map(Value::Number),
        _ => Some(Value::text(&[left.as_text()?, right.as_text()?].concat())),
    }
}
