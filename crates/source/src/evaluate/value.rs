//! The values that an evaluation works with.

use std::rc::Rc;

use super::{Evaluator, ScopeId};
use crate::go::{Declaration, Syntax};

const MAX_TEXT_BYTES: usize = 1000;
/// How deep embedded structs are searched for a field.
const MAX_EMBEDDING: usize = 4;

/// What is known of a Go value.
#[derive(Clone)]
pub enum Value<'p> {
    Unknown,
    /// `nil`, or the zero value of any type.
    Zero,
    Bool(bool),
    Number(i64),
    Text(Rc<str>),
    /// Something that is known only by its name, such as `schema.TypeString`.
    Symbol(Rc<str>),
    Object(ObjectId),
    Function(Closure<'p>),
    /// The results of a call that has several.
    Several(Rc<[Value<'p>]>),
}

/// A function as a value.
#[derive(Clone, Copy)]
pub struct Closure<'p> {
    /// The function, or the declaration that the literal stands in.
    pub declaration: Declaration<'p>,
    pub(super) literal: Option<(Syntax<'p>, ScopeId)>,
    pub(super) receiver: Option<ObjectId>,
}

/// A handle on an [`Object`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ObjectId(usize);

/// A value with parts. A pointer to one is the same object.
#[derive(Clone)]
pub struct Object<'p> {
    pub shape: Shape<'p>,
    pub entries: Vec<Entry<'p>>,
    /// The code that made it.
    pub place: Option<Syntax<'p>>,
}

/// What kind of parts an object has.
#[derive(Clone)]
pub enum Shape<'p> {
    /// A struct, with its type's name, and its declaration if that is the provider's own.
    Struct(&'p str, Option<Declaration<'p>>),
    Map,
    List,
    /// The result of another module's function, by that function's name. Its entries are the arguments.
    Call(Rc<str>),
}

/// A field, an element or an argument.
#[derive(Clone)]
pub struct Entry<'p> {
    pub key: Option<Rc<str>>,
    pub value: Value<'p>,
    /// The code of its key.
    pub place: Option<Syntax<'p>>,
}

impl<'p> Entry<'p> {
    pub(super) fn element(value: Value<'p>) -> Self {
        Self { key: None, value, place: None }
    }
}

impl<'p> Object<'p> {
    /// Returns the name of a struct's type, or of the function whose result it is.
    pub fn name(&self) -> &str {
        match &self.shape {
            Shape::Struct(name, _) => name,
            Shape::Call(name) => name,
            Shape::Map | Shape::List => "",
        }
    }

    pub fn declared_type(&self) -> Option<Declaration<'p>> {
        if let Shape::Struct(_, declaration) = self.shape { declaration } else { None }
    }
}

impl<'p> Value<'p> {
    pub fn text(text: &str) -> Self {
        if text.len() > MAX_TEXT_BYTES { Self::Unknown } else { Self::Text(text.into()) }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Zero => Some(""),
            _ => None,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Self::Bool(truth) => Some(*truth),
            Self::Zero => Some(false),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<i64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Zero => Some(0),
            _ => None,
        }
    }

    /// Returns it as the key of a map.
    pub(super) fn as_key(&self) -> Option<Rc<str>> {
        match self {
            Self::Text(text) | Self::Symbol(text) => Some(Rc::clone(text)),
            Self::Number(number) => Some(number.to_string().into()),
            _ => None,
        }
    }

    /// Returns one of a call's results.
    pub fn result(&self, place: usize) -> Self {
        match self {
            Self::Several(results) => results.get(place).cloned().unwrap_or(Self::Unknown),
            _ if place == 0 => self.clone(),
            _ => Self::Unknown,
        }
    }
}

impl<'p> Evaluator<'p> {
    pub fn new_object(
        &mut self,
        shape: Shape<'p>,
        entries: Vec<Entry<'p>>,
        place: Option<Syntax<'p>>,
    ) -> Value<'p> {
        self.steps += entries.len();
        self.objects.push(Object { shape, entries, place });
        Value::Object(ObjectId(self.objects.len() - 1))
    }

    /// Returns a struct of the provider's with no field set.
    pub fn new_struct(&mut self, declaration: Declaration<'p>) -> Value<'p> {
        self.new_object(Shape::Struct(declaration.name(), Some(declaration)), Vec::new(), None)
    }

    pub fn object(&self, value: &Value<'p>) -> Option<&Object<'p>> {
        if let Value::Object(id) = value { self.objects.get(id.0) } else { None }
    }

    pub(super) fn object_mut(&mut self, value: &Value<'p>) -> Option<&mut Object<'p>> {
        if let Value::Object(id) = value { self.objects.get_mut(id.0) } else { None }
    }

    pub fn entries(&self, value: &Value<'p>) -> &[Entry<'p>] {
        self.object(value).map_or(&[], |object| &object.entries)
    }

    /// Returns a struct and those that are embedded in it, the outermost first.
    pub(super) fn with_embedded(&self, value: &Value<'p>) -> Vec<Value<'p>> {
        let is_embedded = |entry: &&Entry<'p>| {
            self.object(&entry.value).is_some_and(|inner| entry.key.as_deref() == Some(inner.name()))
        };
        let mut all = vec![value.clone()];
        for place in 0..MAX_EMBEDDING {
            let Some(outer) = all.get(place).cloned() else { break };
            if self.object(&outer).is_some_and(|object| object.declared_type().is_some()) {
                all.extend(self.entries(&outer).iter().filter(is_embedded).map(|entry| entry.value.clone()));
            }
        }
        all
    }

    /// Returns a field or a map's element, if it is set.
    pub fn get(&self, value: &Value<'p>, key: &str) -> Option<Value<'p>> {
        self.with_embedded(value).iter().find_map(|holder| {
            let entry = self.entries(holder).iter().find(|entry| entry.key.as_deref() == Some(key))?;
            Some(entry.value.clone())
        })
    }

    pub fn set(&mut self, target: &Value<'p>, entry: Entry<'p>) {
        self.steps += self.entries(target).len() / 32;
        let Some(object) = self.object_mut(target) else { return };
        match object.entries.iter_mut().find(|own| own.key.is_some() && own.key == entry.key) {
            Some(own) => *own = entry,
            None => object.entries.push(entry),
        }
    }

    /// Returns a new object with the same parts. Any other value is its own copy.
    pub(super) fn copy(&mut self, value: Value<'p>) -> Value<'p> {
        match self.object(&value).cloned() {
            Some(Object { shape, entries, place }) => self.new_object(shape, entries, place),
            None => value,
        }
    }

    /// Returns whether two values are equal, if that is known.
    pub(super) fn are_equal(&self, one: &Value<'p>, other: &Value<'p>) -> Option<bool> {
        match (one, other) {
            (Value::Zero, value) | (value, Value::Zero) => match value {
                Value::Zero => Some(true),
                Value::Bool(truth) => Some(!truth),
                Value::Number(number) => Some(*number == 0),
                Value::Text(text) => Some(text.is_empty()),
                Value::Function(_) => Some(false),
                Value::Object(_) => (!matches!(self.object(value)?.shape, Shape::Call(_))).then_some(false),
                Value::Unknown | Value::Symbol(_) | Value::Several(_) => None,
            },
            (Value::Bool(one), Value::Bool(other)) => Some(one == other),
            (Value::Number(one), Value::Number(other)) => Some(one == other),
            (Value::Text(one), Value::Text(other)) | (Value::Symbol(one), Value::Symbol(other)) => {
                Some(one == other)
            }
            _ => None,
        }
    }
}
