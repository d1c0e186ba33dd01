//! Reads the attributes and their flags from the value of a schema, in either SDK.

use super::resource::Attribute;
use crate::evaluate::{Entry, Evaluator, Value};
use crate::go::{Declaration, Syntax};
use crate::inspection::Flag;

/// Schemas that nest themselves, such as those of rule statements, would have millions of paths.
const MAX_ATTRIBUTES: usize = 30_000;
const MAX_NESTING: usize = 16;
/// How many wrappers around a function are looked through.
const MAX_WRAPPERS: usize = 4;

/// The fields that are flags when they are true.
const SWITCHES: [(&str, Flag); 6] = [
    ("Required", Flag::Required),
    ("Optional", Flag::Optional),
    ("Computed", Flag::Computed),
    ("Sensitive", Flag::Sensitive),
    ("WriteOnly", Flag::WriteOnly),
    ("ForceNew", Flag::ForceNew),
];
/// The fields that are flags when they are set.
const SETTINGS: [(&str, Flag); 8] = [
    ("Default", Flag::Default),
    ("DefaultFunc", Flag::Default),
    ("DiffSuppressFunc", Flag::DiffSuppressFunc),
    ("DiffSuppressOnRefresh", Flag::DiffSuppressOnRefresh),
    ("CustomType", Flag::CustomType),
    ("Validators", Flag::Validated),
    ("ValidateFunc", Flag::Validated),
    ("ValidateDiagFunc", Flag::Validated),
];
/// The framework's own plan modifiers.
const MODIFIERS: [(&str, Flag); 3] = [
    (".RequiresReplace", Flag::ForceNew),
    (".UseStateForUnknown", Flag::UseStateForUnknown),
    (".UseNonNullStateForUnknown", Flag::UseNonNullStateForUnknown),
];
const MODIFIER_TYPES: [&str; 12] = [
    "String", "Bool", "Int64", "Int32", "Float64", "Float32", "Number", "List", "Set", "Map", "Object",
    "Dynamic",
];

/// Returns the attributes of a framework schema or an SDKv2 resource. `origin` is the function that gave it.
pub fn attributes<'p>(
    evaluator: &mut Evaluator<'p>,
    schema: &Value<'p>,
    origin: Declaration<'p>,
) -> Vec<Attribute<'p>> {
    // Level by level, so that the limit cuts the deepest attributes and no top-level one.
    let mut attributes = Vec::new();
    let mut level = vec![(String::new(), schema.clone())];
    for _ in 0..MAX_NESTING {
        for (prefix, holder) in std::mem::take(&mut level) {
            for entry in members(evaluator, &holder).into_iter().take(MAX_ATTRIBUTES - attributes.len()) {
                let Some(name) = &entry.key else { continue };
                let path = format!("{prefix}{name}");
                level.push((format!("{path}."), entry.value.clone()));
                attributes.push(read(evaluator, path, &entry, origin));
            }
        }
    }
    attributes
}

fn members<'p>(evaluator: &mut Evaluator<'p>, holder: &Value<'p>) -> Vec<Entry<'p>> {
    let inner = ["NestedObject", "Elem"].iter().find_map(|field| evaluator.get(holder, field));
    let holder = inner.as_ref().unwrap_or(holder);
    let mut maps: Vec<_> =
        ["Schema", "Attributes", "Blocks"].iter().filter_map(|field| evaluator.get(holder, field)).collect();
    if let Some(function @ Value::Function(_)) = evaluator.get(holder, "SchemaFunc") {
        maps = vec![evaluator.call(&function, &[])];
    }
    maps.iter().flat_map(|map| evaluator.entries(map)).cloned().collect()
}

fn read<'p>(
    evaluator: &Evaluator<'p>,
    path: String,
    entry: &Entry<'p>,
    origin: Declaration<'p>,
) -> Attribute<'p> {
    let object = evaluator.object(&entry.value);
    let field = |name: &str| evaluator.get(&entry.value, name).filter(|value| !matches!(value, Value::Zero));
    let switches = SWITCHES.iter().filter(|(name, _)| matches!(field(name), Some(Value::Bool(true))));
    let settings = SETTINGS.iter().filter(|(name, _)| field(name).is_some());
    let mut flags: Vec<_> = switches.chain(settings).map(|&(_, flag)| flag).collect();

    let mut modifiers: Vec<_> = ["DiffSuppressFunc", "StateFunc", "Set"]
        .iter()
        .filter_map(|name| function_behind(evaluator, &field(name)?))
        .collect();
    let plan_modifiers = field("PlanModifiers").unwrap_or(Value::Zero);
    for Entry { value, .. } in evaluator.entries(&plan_modifiers) {
        let Some(modifier) = evaluator.object(value) else { continue };
        flags.extend(
            MODIFIERS.iter().filter(|(name, _)| modifier.name().contains(name)).map(|&(_, flag)| flag),
        );
        let method = modifier
            .declared_type()
            .and_then(|ty| MODIFIER_TYPES.iter().find_map(|name| ty.method(&format!("PlanModify{name}"))));
        modifiers.extend(method.or_else(|| function_behind(evaluator, value)));
    }
    let type_name = match field("Type") {
        Some(Value::Symbol(name)) => name.rsplit('.').next().unwrap_or_default().to_owned(),
        _ => object.map(|object| object.name().to_owned()).unwrap_or_default(),
    };
    if type_name.ends_with("Block") {
        flags.push(Flag::Block);
    }
    flags.dedup();

    // The flags are what a maintainer changes, so a helper that holds them counts before the key that calls it.
    let literal = object.and_then(|object| object.place);
    let is_in_key_function = |key: &Syntax<'p>| literal.is_none_or(|literal| literal.owner == key.owner);
    let place = entry.place.filter(is_in_key_function).or(literal);
    let constant = entry.place.filter(|key| key.string_content().is_none());
    Attribute {
        path,
        flags,
        type_name,
        declaration: place.map_or(origin, |place| place.owner),
        line: place.map_or(origin.line(), Syntax::line),
        constant: constant.and_then(|key| key.text().trim_end_matches(')').rsplit(['.', '(']).next()),
        modifiers,
    }
}

/// Returns the provider's function that a value stands for, looking through wrappers such as `withClient(read)`.
pub fn function_behind<'p>(evaluator: &Evaluator<'p>, value: &Value<'p>) -> Option<Declaration<'p>> {
    let is_function = |value: &&Value<'p>| matches!(value, Value::Function(_));
    let inner = |value: &Value<'p>| match value {
        Value::Function(closure) => evaluator.captured(closure).find(is_function).cloned(),
        _ => evaluator.entries(value).iter().map(|entry| &entry.value).find(is_function).cloned(),
    };
    match std::iter::successors(Some(value.clone()), inner).take(MAX_WRAPPERS).last()? {
        Value::Function(closure) => Some(closure.declaration),
        _ => None,
    }
}
