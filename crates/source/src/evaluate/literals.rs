//! Evaluates composite literals, and resolves the types that they name.

use super::{Entry, Evaluator, ScopeId, Shape, Value};
use crate::go::Syntax;

/// How many aliases and named types are followed to a struct, a map or a list.
const MAX_ALIASES: usize = 5;
/// Fields of prose, which would have to be put together for nothing.
const SKIPPED_FIELDS: [&str; 2] = ["Description", "MarkdownDescription"];

/// Returns the shape of a type's values, and the type of their elements.
fn shape_of(ty: Syntax<'_>) -> Option<(Shape<'_>, Option<Syntax<'_>>)> {
    let mut ty = ty.bare_type();
    for _ in 0..MAX_ALIASES {
        match ty.kind() {
            "map_type" => return Some((Shape::Map, ty.field("value"))),
            "slice_type" | "array_type" | "implicit_length_array_type" => {
                return Some((Shape::List, ty.field("element")));
            }
            "struct_type" => return Some((Shape::Struct("", None), None)),
            _ => {}
        }
        let Some(declaration) = ty.declared_type() else {
            let (_, name) = ty.text().rsplit_once('.')?;
            return Some((Shape::Struct(name, None), None));
        };
        ty = declaration.syntax()?.field("type")?.bare_type();
        if ty.kind() == "struct_type" {
            return Some((Shape::Struct(declaration.name(), Some(declaration)), None));
        }
    }
    None
}

impl<'p> Evaluator<'p> {
    /// Returns an empty object of a type, if it is one that has parts.
    pub(super) fn empty(&mut self, ty: Syntax<'p>) -> Option<Value<'p>> {
        let (shape, _) = shape_of(ty)?;
        Some(self.new_object(shape, Vec::new(), Some(ty)))
    }

    /// Returns the value of a variable that is declared without one.
    pub(super) fn zero(&mut self, ty: Syntax<'p>) -> Value<'p> {
        let is_struct = ty.kind() != "pointer_type" && matches!(shape_of(ty), Some((Shape::Struct(..), _)));
        is_struct.then(|| self.empty(ty)).flatten().unwrap_or(Value::Zero)
    }

    /// Returns the zero value of a struct's field, and keeps it there for later changes.
    pub(super) fn unset_field(&mut self, holder: &Value<'p>, name: &str) -> Option<Value<'p>> {
        let has_name = |field: &Syntax<'p>| match field.field("name") {
            Some(own) => own.text() == name,
            None => {
                field.field("type").is_some_and(|ty| ty.bare_type().text().rsplit('.').next() == Some(name))
            }
        };
        let ty = self.object(holder)?.declared_type()?.fields().into_iter().find(has_name)?.field("type")?;
        // A type of another module may be an interface, whose zero value is `nil`.
        let value = ty.declared_type().map(|_| self.zero(ty))?;
        self.set(holder, Entry { key: Some(name.into()), value: value.clone(), place: None });
        Some(value)
    }

    /// Returns whether a value has a type, if that is known.
    pub(super) fn has_type(&self, value: &Value<'p>, ty: Syntax<'p>) -> Option<bool> {
        match (value, shape_of(ty)?.0) {
            (Value::Zero, _) => Some(false),
            (_, Shape::Struct(wanted, _)) => match self.object(value)?.shape {
                Shape::Struct(own, _) if own == wanted => Some(true),
                // A type of another module may be an interface, which the provider's own struct implements.
                Shape::Struct(_, None) => Some(false),
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn composite(
        &mut self,
        body: Syntax<'p>,
        ty: Option<Syntax<'p>>,
        scope: ScopeId,
    ) -> Option<Value<'p>> {
        let (shape, element_type) = ty.and_then(shape_of).unwrap_or((Shape::Struct("", None), None));
        let mut field_names = None;
        let mut entries = Vec::new();
        for (place, element) in body.children().enumerate() {
            let (key, key_syntax, value) = match (element.key_and_value(), &shape) {
                (Some((key, _)), Shape::Struct(..)) if SKIPPED_FIELDS.contains(&key.text()) => continue,
                (Some((key, value)), Shape::Struct(..)) if key.kind() == "identifier" => {
                    (Some(key.text().into()), Some(key), value)
                }
                (Some((key, value)), _) => (self.expression(key, scope).result(0).as_key(), Some(key), value),
                (None, Shape::Struct(_, Some(declaration))) => {
                    let names: &Vec<_> = field_names.get_or_insert_with(|| {
                        declaration.fields().into_iter().flat_map(|field| field.fields("name")).collect()
                    });
                    (names.get(place).map(|name| name.text().into()), None, element.children().next()?)
                }
                (None, _) => (None, None, element.children().next()?),
            };
            let value = if value.kind() == "literal_value" {
                self.nested(|this| this.composite(value, element_type, scope)).unwrap_or(Value::Unknown)
            } else {
                self.expression(value, scope).result(0)
            };
            entries.push(Entry { key, value, place: key_syntax });
        }
        Some(self.new_object(shape, entries, Some(body)))
    }
}
