//! Finds and reads the resources of SDKv2 and its predecessors.

use memchr::memmem::Finder;
use tftriage_engine::pattern;

use super::resource::{Resource, Role};
use super::schema::{self, function_behind};
use super::{Mode, Registration, is_type_name};
use crate::evaluate::{Entry, Evaluator, Shape, Value};
use crate::go::tokens::tokens;
use crate::go::{Declaration, Program, Syntax};
use crate::inspection::Sdk;

/// How many wrappers may stand around a resource.
const MAX_WRAPPERS: usize = 3;
/// The starts of the fields that name a resource's functions.
const OPERATIONS: [(&str, Role); 6] = [
    ("Create", Role::Create),
    ("Read", Role::Read),
    ("Update", Role::Update),
    ("Delete", Role::Delete),
    ("CustomizeDiff", Role::Plan),
    ("MigrateState", Role::Upgrade),
];

pattern!(RESOURCE_MAP = r"(?-u)map\[string\]\*\w+\.Resource\{");

/// Returns the entries of all maps from names to resources.
pub(super) fn map_values(program: &Program) -> Vec<(String, Registration<'_>)> {
    let holders = program.declarations().filter(|declaration| RESOURCE_MAP.is_match(declaration.code()));
    let maps = holders.filter_map(Declaration::syntax).flat_map(Syntax::descendants).filter(|node| {
        node.kind() == "composite_literal"
            && node
                .field("type")
                .is_some_and(|ty| ty.kind() == "map_type" && ty.text().ends_with(".Resource"))
    });
    let mut evaluator = Evaluator::default();
    let entries = maps.flat_map(|map| map.list("body")).filter_map(Syntax::key_and_value);
    let registration = |(key, value)| {
        let name = evaluator.value_of(key).as_text().filter(|name| is_type_name(name))?.to_owned();
        Some((name, Registration::MapValue(value)))
    };
    entries.filter_map(registration).collect()
}

/// Returns the declarations that hold a string which looks like one of the provider's types.
pub(super) fn mentions<'p>(program: &'p Program, provider: &str) -> Vec<(String, Registration<'p>)> {
    let start = format!("\"{provider}_");
    let finder = Finder::new(&start);
    let is_candidate = |declaration: &Declaration<'_>| {
        finder.find(declaration.code().as_bytes()).is_some()
            && declaration.code().contains("Resource")
            && declaration.short_name() != "Metadata"
    };
    let mut found = Vec::new();
    for declaration in program.declarations().filter(is_candidate) {
        let strings = tokens(declaration.code()).filter(|token| token.text.starts_with(&start));
        let mut names: Vec<_> =
            strings.filter_map(|token| token.content()).filter(|name| is_type_name(name)).collect();
        names.sort_unstable();
        names.dedup();
        found.extend(names.into_iter().map(|name| (name.to_owned(), Registration::Mention(declaration))));
    }
    found
}

pub(super) fn from_expression<'p>(name: &str, expression: Syntax<'p>) -> Option<Resource<'p>> {
    let mut evaluator = Evaluator::default();
    let value = evaluator.value_of(expression).result(0);
    read(name, &mut evaluator, value, expression)
}

pub(super) fn from_function<'p>(name: &str, function: Declaration<'p>) -> Option<Resource<'p>> {
    let mut evaluator = Evaluator::default();
    let value = evaluator.global(function);
    let value = evaluator.call(&value, &[]).result(0);
    let mut resource = read(name, &mut evaluator, value, function.syntax()?.field("name")?)?;
    resource.origins.insert(0, function);
    Some(resource)
}

/// Reads the resources whose name stands as a key, or beside them in a call or a struct.
pub(super) fn from_mention<'p>(name: &str, declaration: Declaration<'p>) -> Vec<Resource<'p>> {
    if declaration.short_name() == "ResourceType" {
        return Vec::from_iter(typed(name, declaration));
    }
    let Some(syntax) = declaration.syntax() else { return Vec::new() };
    let from_string = |string: Syntax<'p>| {
        let mut ancestors = std::iter::successors(string.parent(), |node| node.parent());
        let holder = ancestors.find(|node| !matches!(node.kind(), "literal_element" | "argument_list"))?;
        match holder.kind() {
            "keyed_element" => {
                let (key, value) = holder.key_and_value()?;
                from_expression(name, if key.text() == string.text() { value } else { holder.parent()? })
            }
            "index_expression" => from_expression(name, *holder.parent()?.parent()?.list("right").first()?),
            "call_expression" => from_expression(name, holder).or_else(|| {
                // The resource may be in a local variable, which only the whole function shows.
                ancestors
                    .any(|node| node.kind() == "return_statement")
                    .then(|| from_function(name, declaration))?
            }),
            _ => None,
        }
    };
    syntax.descendants().filter(|node| node.string_content() == Some(name)).filter_map(from_string).collect()
}

/// Returns the `schema.Resource` that a value is, holds or makes.
fn unwrap<'p>(evaluator: &mut Evaluator<'p>, value: Value<'p>) -> Option<Value<'p>> {
    let mut level = vec![value];
    for _ in 0..=MAX_WRAPPERS {
        for value in std::mem::take(&mut level) {
            match (&value, evaluator.object(&value)) {
                (Value::Function(closure), _) if closure.declaration.signature().ends_with(".Resource") => {
                    level.push(evaluator.call(&value, &[]).result(0));
                }
                (_, Some(object)) if matches!(object.shape, Shape::Struct("Resource", None)) => {
                    return Some(value);
                }
                (_, Some(object)) => {
                    level.extend(object.entries.iter().take(20).map(|entry| entry.value.clone()))
                }
                _ => {}
            }
        }
    }
    None
}

fn read<'p>(
    name: &str,
    evaluator: &mut Evaluator<'p>,
    value: Value<'p>,
    registration: Syntax<'p>,
) -> Option<Resource<'p>> {
    let resource = unwrap(evaluator, value)?;
    let schema = evaluator.object(&resource)?.place?.owner;
    let fields: Vec<_> =
        evaluator.entries(&resource).iter().filter(|field| !matches!(field.value, Value::Zero)).collect();
    let role_of = |field: &Entry<'p>| {
        let key = field.key.as_deref()?;
        OPERATIONS.iter().find(|(start, _)| key.starts_with(start)).map(|&(_, role)| role)
    };
    let roles: Vec<_> = fields.iter().filter_map(|field| role_of(field)).collect();
    if roles.is_empty() {
        return None;
    }

    let importer = evaluator.get(&resource, "Importer").map(|importer| (Role::Import, importer));
    let upgraders = evaluator.get(&resource, "StateUpgraders").unwrap_or(Value::Zero);
    let upgrades =
        evaluator.entries(&upgraders).iter().map(|upgrader| (Role::Upgrade, upgrader.value.clone()));
    let functions = fields.iter().filter_map(|field| Some((role_of(field)?, field.value.clone())));
    let functions = functions.chain(importer).chain(upgrades);
    let operations =
        functions.filter_map(|(role, value)| Some((role, function_behind(evaluator, &value)?))).collect();
    let mode = if roles.contains(&Role::Create) || roles.contains(&Role::Delete) {
        Mode::Managed
    } else {
        Mode::Data
    };
    Some(Resource {
        resource_type: format!("{}{name}", mode.prefix()),
        sdk: Sdk::Sdkv2,
        schema,
        origins: innermost_call(registration).into_iter().chain([schema]).collect(),
        operations,
        attributes: schema::attributes(evaluator, &resource, schema),
    })
}

/// Returns the constructor in a registration such as `wrap(teams.Resource())`.
fn innermost_call(registration: Syntax<'_>) -> Option<Declaration<'_>> {
    let call = registration.descendants().filter(|node| node.kind() == "call_expression").last()?;
    let name = call.field("function")?.text();
    match name.split_once('.') {
        Some((package, name)) => registration.owner.imported(package, name),
        None => registration.owner.sibling(name),
    }
}

/// Reads a resource of a typed layer over SDKv2, as azurerm has it, from its `ResourceType` method.
fn typed<'p>(name: &str, method: Declaration<'p>) -> Option<Resource<'p>> {
    let ty = method.receiver()?;
    let schema = ty.method("Arguments")?;
    let mut evaluator = Evaluator::default();
    let receiver = evaluator.new_struct(ty);
    let mut attributes = Vec::new();
    for part in ["Arguments", "Attributes"] {
        let map = evaluator.call(&evaluator.method(&receiver, part)?, &[]);
        let entry = Entry { key: Some("Schema".into()), value: map, place: None };
        let holder = evaluator.new_object(Shape::Map, vec![entry], None);
        attributes.extend(schema::attributes(&mut evaluator, &holder, schema));
    }
    let operations = OPERATIONS.iter().filter_map(|&(name, role)| Some((role, ty.method(name)?))).collect();
    let mode = if ty.method("Create").is_some() { Mode::Managed } else { Mode::Data };
    let resource_type = format!("{}{name}", mode.prefix());
    Some(Resource { resource_type, sdk: Sdk::Other, schema, origins: vec![ty], operations, attributes })
}
