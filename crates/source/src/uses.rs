//! Finds the code that puts an attribute into the state, and the code that takes it from the plan.

use rustc_hash::FxHashSet;
use tftriage_engine::pattern;

use crate::go::tokens::{TokenKind, tokens};
use crate::go::{Declaration, Kind, Syntax};
use crate::index::{Attribute, Resource};
use crate::reach::Reach;

pattern!(TAG = r#"(?m)^\s*(\w+)\s[^\n`]*`[^`\n]*tfsdk:"(\w+)""#);
pattern!(
    /// Code that makes a value of the framework.
    MAKES_VALUE = r"(?-u)[tT]ypes\.\w+[({]|Value(?:From|Must)\(|Null\(|(?:^|[ (,])\w+Value\(|\.New\w+Value\("
);

/// What code does with an attribute.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// It writes it, for the state or the plan.
    Stores,
    /// It reads it, mostly for a request.
    Reads,
}

/// A place that works with an attribute.
#[derive(Clone, Copy)]
pub struct Use<'p> {
    pub access: Access,
    pub declaration: Declaration<'p>,
    pub line: usize,
    /// How much of the attribute's block the function works with, from 0 to 1. That tells equal names apart.
    pub affinity: f64,
}

/// The field that holds an attribute in a framework model.
#[derive(Clone, Copy)]
pub struct ModelField<'p> {
    pub model: Declaration<'p>,
    pub name: &'p str,
    pub line: usize,
}

/// The spellings of an attribute in Go code.
#[derive(Default, Clone)]
pub struct Spellings {
    pub name: String,
    /// Its constant, and its model's field.
    pub identifiers: Vec<String>,
}

/// All that the code does with one attribute.
pub struct Uses<'p> {
    pub spellings: Spellings,
    pub field: Option<ModelField<'p>>,
    pub places: Vec<Use<'p>>,
}

impl Spellings {
    fn is_string(&self, content: &str) -> bool {
        content.rsplit('.').next() == Some(&self.name)
    }

    /// Returns whether a piece of code names the attribute.
    pub fn stand_in(&self, code: &str) -> bool {
        tokens(code).any(|token| match token.content() {
            Some(content) => self.is_string(content) || content.contains(&format!(":\"{}", self.name)),
            None => {
                self.identifiers.iter().any(|identifier| identifier == token.text)
                    || self.name.contains('_') && is_camel_case_of(token.text, &self.name)
            }
        })
    }
}

impl<'p> Uses<'p> {
    pub fn of(attribute: &Attribute<'p>, resource: &Resource<'p>, reach: &Reach<'p>) -> Self {
        let siblings: Vec<_> = resource.siblings(attribute).collect();
        let models: Vec<_> = reach
            .declarations
            .iter()
            .copied()
            .filter(|ty| ty.kind() == Kind::Type && ty.code().contains("tfsdk:"))
            .collect();
        let field = model_field(attribute, &siblings, &models);
        let identifiers = attribute.constant.into_iter().chain(field.map(|field| field.name));
        let spellings = Spellings {
            name: attribute.name().to_owned(),
            identifiers: identifiers.map(str::to_owned).collect(),
        };

        let mut places = Vec::new();
        for &function in reach.declarations.iter().filter(|function| function.kind() == Kind::Function) {
            if !spellings.stand_in(function.code()) {
                continue;
            }
            let finder = Finder {
                attribute,
                spellings: &spellings,
                field,
                model_variables: model_variables(function, &models),
            };
            let affinity = affinity(function, &siblings, field);
            for node in function.syntax().into_iter().flat_map(Syntax::descendants) {
                places.extend(finder.access(node).map(|access| Use {
                    access,
                    declaration: function,
                    line: node.line(),
                    affinity,
                }));
            }
        }
        // What a line reads only to store it again goes into no request.
        let stores: FxHashSet<_> = places
            .iter()
            .filter(|place| place.access == Access::Stores)
            .map(|place| (place.declaration, place.line))
            .collect();
        places.retain(|place| {
            place.access == Access::Stores || !stores.contains(&(place.declaration, place.line))
        });
        Self { spellings, field, places }
    }

    pub fn with(&self, access: Access) -> impl Iterator<Item = &Use<'p>> {
        self.places.iter().filter(move |place| place.access == access)
    }
}

/// Returns whether an identifier is a name such as `DailyLimit` or `GetDailyLimit` for `daily_limit`.
fn is_camel_case_of(identifier: &str, name: &str) -> bool {
    let identifier = identifier.trim_start_matches("Get").trim_start_matches("Set");
    let letters = name.bytes().filter(|&byte| byte != b'_');
    identifier.bytes().map(|byte| byte.to_ascii_lowercase()).eq(letters)
}

/// Returns the field with the attribute's tag, in the model that has most of its block's attributes.
fn model_field<'p>(
    attribute: &Attribute<'p>,
    siblings: &[&Attribute<'p>],
    models: &[Declaration<'p>],
) -> Option<ModelField<'p>> {
    let candidates = models.iter().filter_map(|&model| {
        let tags: Vec<_> = TAG.captures_iter(model.code()).collect();
        let name = tags.iter().find(|tag| &tag[2] == attribute.name())?.get(1)?;
        let shared =
            tags.iter().filter(|tag| siblings.iter().any(|sibling| sibling.name() == &tag[2])).count();
        let misfits = tags.len() + siblings.len() - 2 * shared;
        Some((misfits, ModelField { model, name: name.as_str(), line: model.line_at(name.start()) }))
    });
    candidates.min_by_key(|&(misfits, _)| misfits).map(|(_, field)| field)
}

fn affinity(function: Declaration<'_>, siblings: &[&Attribute<'_>], field: Option<ModelField<'_>>) -> f64 {
    let squash = |name: &str| name.replace('_', "").to_lowercase();
    let names: FxHashSet<_> =
        tokens(function.code()).map(|token| squash(token.content().unwrap_or(token.text))).collect();
    if siblings.is_empty() || field.is_some_and(|field| function.signature().contains(field.model.name())) {
        return 1.0;
    }
    let is_named =
        |sibling: &&&Attribute<'_>| names.contains(&squash(sibling.constant.unwrap_or(sibling.name())));
    siblings.iter().filter(is_named).count() as f64 / siblings.len() as f64
}

/// Returns the variables of a function that are declared with a model's type.
fn model_variables<'p>(function: Declaration<'p>, models: &[Declaration<'p>]) -> FxHashSet<&'p str> {
    let mut variables = FxHashSet::default();
    let mut names_on_line: Vec<&str> = Vec::new();
    for token in tokens(function.code()) {
        match (token.kind, token.text) {
            (TokenKind::Newline, _) | (_, "(") => names_on_line.clear(),
            (TokenKind::Name, name) if models.iter().any(|model| model.name() == name) => {
                variables.extend(names_on_line.drain(..))
            }
            (TokenKind::Name, name) => names_on_line.push(name),
            _ => {}
        }
    }
    variables
}

struct Finder<'f, 'p> {
    attribute: &'f Attribute<'p>,
    spellings: &'f Spellings,
    field: Option<ModelField<'p>>,
    model_variables: FxHashSet<&'p str>,
}

impl Finder<'_, '_> {
    /// Returns what a node does with the attribute, if it is the attribute's key or field.
    fn access(&self, node: Syntax<'_>) -> Option<Access> {
        let is_name = matches!(node.kind(), "identifier" | "field_identifier");
        if is_name && self.field.is_some_and(|field| field.name == node.text()) {
            return self.of_field(node);
        }
        let is_constant = is_name && self.attribute.constant == Some(node.text());
        let is_key =
            is_constant || node.string_content().is_some_and(|content| self.spellings.is_string(content));
        is_key.then(|| of_key(node))?
    }

    fn of_field(&self, name: Syntax<'_>) -> Option<Access> {
        let parent = name.parent()?;
        if parent.kind() == "literal_element" {
            let element = parent.parent()?;
            let (key, value) = element.key_and_value()?;
            let ty = element.parent()?.parent()?.field("type").and_then(Syntax::declared_type);
            let is_model = ty == self.field.map(|field| field.model) || MAKES_VALUE.is_match(value.text());
            return (key.text() == name.text() && is_model).then_some(Access::Stores);
        }
        let root = parent.field("operand")?.text().split(['.', '[']).next()?;
        let is_model = self.model_variables.contains(root);
        if let Some(assignment) = assignment_to(parent) {
            let value = assignment.field("right")?.text();
            // A method that copies its receiver's field into another model is building a request.
            let receiver =
                name.owner.syntax()?.list("receiver").first().and_then(|receiver| receiver.field("name"));
            if receiver.is_some_and(|receiver| value == format!("{}.{}", receiver.text(), name.text())) {
                return None;
            }
            return (is_model || MAKES_VALUE.is_match(value)).then_some(Access::Stores);
        }
        let user = parent.parent()?;
        match user.field("field").map(Syntax::text) {
            Some(method) if method.starts_with("Value") || method.ends_with("As") || method == "Elements" => {
                Some(Access::Reads)
            }
            None if is_model && user.kind() == "unary_expression" && user.text().starts_with('&') => {
                Some(Access::Stores)
            }
            None if is_model => Some(Access::Reads),
            _ => None,
        }
    }
}

/// Returns what code does with the attribute whose name it holds as a string or a constant.
fn of_key(key: Syntax<'_>) -> Option<Access> {
    let ancestors = std::iter::successors(key.parent(), |node| node.parent());
    for holder in ancestors.take(8) {
        match holder.kind() {
            "keyed_element" => {
                let map_type = holder.parent()?.parent()?.field("type").map_or("", Syntax::text);
                let holds_values =
                    ["interface{}", "any", "attr.Value", "]string"].iter().any(|end| map_type.ends_with(end));
                return (holds_values || map_type.is_empty() && !holder.text().contains("Type:"))
                    .then_some(Access::Stores);
            }
            "index_expression" => {
                return Some(if assignment_to(holder).is_some() { Access::Stores } else { Access::Reads });
            }
            "call_expression" => {
                let function = holder.field("function")?.text().rsplit('.').next()?;
                if function.starts_with("Set") {
                    return Some(Access::Stores);
                } else if function.starts_with("Get") || function.starts_with("HasChange") {
                    return Some(Access::Reads);
                } else if function == "Root" && holder.parent()?.kind() == "expression_list" {
                    // A path in a variable is used further down.
                    return key.owner.code().contains("GetAttribute(").then_some(Access::Reads);
                }
            }
            "statement_list" => break,
            _ => {}
        }
    }
    None
}

fn assignment_to(target: Syntax<'_>) -> Option<Syntax<'_>> {
    let list = target.parent()?;
    let statement = list.parent().filter(|statement| statement.kind() == "assignment_statement")?;
    (statement.field("left")?.text().as_ptr() == list.text().as_ptr()).then_some(statement)
}
