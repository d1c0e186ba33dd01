//! Finds and reads the resources of the plugin framework.

use rustc_hash::FxHashSet;

use super::resource::{Resource, Role};
use super::{Mode, Registration, is_type_name, schema};
use crate::evaluate::{Entry, Evaluator, Shape, Value};
use crate::go::{Declaration, Kind, Program};
use crate::inspection::Sdk;

/// Each mode with the provider's method that lists its types, and the package of its interface.
const MODES: [(Mode, &str, &str); 3] = [
    (Mode::Managed, "Resources", "resource.Resource"),
    (Mode::Data, "DataSources", "datasource.DataSource"),
    (Mode::Ephemeral, "EphemeralResources", "ephemeral.EphemeralResource"),
];
const OPERATIONS: [(&str, Role); 9] = [
    ("Create", Role::Create),
    ("Read", Role::Read),
    ("Open", Role::Read),
    ("Update", Role::Update),
    ("Delete", Role::Delete),
    ("ImportState", Role::Import),
    ("ModifyPlan", Role::Plan),
    ("ValidateConfig", Role::Validate),
    ("UpgradeState", Role::Upgrade),
];

/// How to get at a resource's struct.
#[derive(Clone, Copy)]
pub(super) enum Constructor<'p> {
    /// The element at a place in the list that a method of the provider returns.
    Listed(Declaration<'p>, usize),
    Function(Declaration<'p>),
    /// The struct itself, with no field set.
    Type(Declaration<'p>),
}

/// The types that the framework's part of a provider has.
#[derive(Default)]
pub(super) struct Registrations<'p> {
    pub provider_name: Option<String>,
    pub listed: Vec<(String, Registration<'p>)>,
    /// Those that no list was seen to hold. They are unused, or the list is built in a way that is not followed.
    pub unlisted: Vec<(String, Registration<'p>)>,
}

pub(super) fn registrations<'p>(program: &'p Program, module_name: Option<&str>) -> Registrations<'p> {
    let lists = |name: &'static str| {
        program
            .declarations()
            .filter(move |method| method.short_name() == name && method.signature().contains("[]func()"))
    };
    let own_name = MODES.iter().flat_map(|(_, list, _)| lists(list)).find_map(|list| {
        let mut evaluator = Evaluator::default();
        let provider = evaluator.new_struct(list.receiver()?);
        type_name(&mut evaluator, &provider, "")
    });
    let prefix = own_name.as_deref().or(module_name).unwrap_or_default();
    let mut found = Registrations {
        provider_name: prefix.split('_').next().filter(|name| !name.is_empty()).map(str::to_owned),
        ..Registrations::default()
    };

    for (mode, list_name, interface) in MODES {
        let mut seen = FxHashSet::default();
        let mut evaluator = Evaluator::default();
        let mut name_of = |evaluator: &mut Evaluator<'p>, value: &Value<'p>, constructor| {
            let name = full_name(prefix, &type_name(evaluator, value, prefix)?)?;
            seen.insert(name.clone()).then_some((name, Registration::Framework(mode, constructor)))
        };
        for list in lists(list_name) {
            for (place, function) in listed_functions(&mut evaluator, list).iter().enumerate() {
                let value = evaluator.call(function, &[]).result(0);
                found.listed.extend(name_of(&mut evaluator, &value, Constructor::Listed(list, place)));
            }
        }
        for constructor in other_constructors(program, interface) {
            let mut evaluator = Evaluator::default();
            if let Some((value, _)) = construct(&mut evaluator, &constructor) {
                // A struct that is only meant to be embedded has no suffix of its own.
                found.unlisted.extend(
                    name_of(&mut evaluator, &value, constructor)
                        .filter(|(name, _)| name != prefix && name.contains('_')),
                );
            }
        }
    }
    found
}

fn listed_functions<'p>(evaluator: &mut Evaluator<'p>, list: Declaration<'p>) -> Vec<Value<'p>> {
    let provider = list.receiver().map_or(Value::Unknown, |ty| evaluator.new_struct(ty));
    let method = evaluator.method(&provider, list.short_name()).unwrap_or(Value::Unknown);
    let functions = evaluator.call(&method, &[]);
    evaluator.entries(&functions).iter().map(|entry| entry.value.clone()).collect()
}

/// Returns the functions that return an interface, and then the structs that have its `Metadata`.
fn other_constructors<'p>(program: &'p Program, interface: &str) -> Vec<Constructor<'p>> {
    let (package, name) = interface.split_once('.').unwrap_or_default();
    let (result, request) = (format!("{package}.{name}"), format!("{package}.MetadataRequest"));
    let functions = program.declarations().filter(|function| {
        function.kind() == Kind::Function
            && function.name() == function.short_name()
            && function.signature().split_once("() ").is_some_and(|(_, returned)| returned.contains(&result))
    });
    let has_request =
        |method: &Declaration<'p>| method.short_name() == "Metadata" && method.signature().contains(&request);
    let types = program.declarations().filter(has_request).filter_map(Declaration::receiver);
    functions.map(Constructor::Function).chain(types.map(Constructor::Type)).collect()
}

/// Returns the struct, and the function that made it.
fn construct<'p>(
    evaluator: &mut Evaluator<'p>,
    constructor: &Constructor<'p>,
) -> Option<(Value<'p>, Option<Declaration<'p>>)> {
    let function = match *constructor {
        Constructor::Listed(list, place) => listed_functions(evaluator, list).into_iter().nth(place)?,
        Constructor::Function(function) => evaluator.global(function),
        Constructor::Type(ty) => return Some((evaluator.new_struct(ty), None)),
    };
    Some((evaluator.call(&function, &[]).result(0), schema::function_behind(evaluator, &function)))
}

/// Calls a method that answers in its last argument, and returns one field of the answer.
fn ask<'p>(
    evaluator: &mut Evaluator<'p>,
    receiver: &Value<'p>,
    method: &str,
    request: Value<'p>,
    field: &str,
) -> Option<Value<'p>> {
    let response = evaluator.new_object(Shape::Struct("", None), Vec::new(), None);
    let empty = evaluator.new_object(Shape::Struct("", None), Vec::new(), None);
    evaluator.set(&response, Entry { key: Some("Schema".into()), value: empty, place: None });
    let method = evaluator.method(receiver, method)?;
    evaluator.call(&method, &[Value::Unknown, request, response.clone()]);
    evaluator.get(&response, field)
}

fn type_name<'p>(evaluator: &mut Evaluator<'p>, value: &Value<'p>, prefix: &str) -> Option<String> {
    let field = Entry { key: Some("ProviderTypeName".into()), value: Value::text(prefix), place: None };
    let request = evaluator.new_object(Shape::Struct("", None), vec![field], None);
    let name = ask(evaluator, value, "Metadata", request, "TypeName")?;
    name.as_text().filter(|name| !name.is_empty()).map(str::to_owned)
}

/// Adds the provider's name to a bare suffix, as a wrapper would.
fn full_name(prefix: &str, name: &str) -> Option<String> {
    let provider = prefix.split('_').next()?;
    let name = if name.starts_with(provider) { name.to_owned() } else { format!("{provider}_{name}") };
    is_type_name(&name).then_some(name)
}

pub(super) fn read<'p>(name: &str, mode: Mode, constructor: &Constructor<'p>) -> Option<Resource<'p>> {
    let mut evaluator = Evaluator::default();
    let (outer, function) = construct(&mut evaluator, constructor)?;
    // A wrapper that all resources share may change the schema, but the operations that matter are inside it.
    let is_wrapped = |entry: &&Entry<'p>| {
        evaluator.object(&entry.value).is_some_and(|inner| entry.key.as_deref() != Some(inner.name()))
            && ["Metadata", "Schema"].iter().all(|method| evaluator.method(&entry.value, method).is_some())
    };
    let inner = evaluator.entries(&outer).iter().find(is_wrapped).map(|entry| entry.value.clone());
    let function = function.filter(|_| inner.is_none());
    let object = evaluator.object(inner.as_ref().unwrap_or(&outer))?;
    let (ty, maker) = (object.declared_type()?, object.place.map(|place| place.owner));
    let schema = ty.method("Schema").unwrap_or(ty);

    let value = ask(&mut evaluator, &outer, "Schema", Value::Unknown, "Schema").unwrap_or(Value::Unknown);
    Some(Resource {
        resource_type: format!("{}{name}", mode.prefix()),
        sdk: Sdk::Framework,
        schema,
        origins: function
            .filter(|function| function.receiver().is_none())
            .into_iter()
            .chain([ty])
            .chain(maker.filter(|maker| maker.receiver().is_none()))
            .collect(),
        operations: OPERATIONS.iter().filter_map(|&(name, role)| Some((role, ty.method(name)?))).collect(),
        attributes: schema::attributes(&mut evaluator, &value, schema),
    })
}
