//! Leads from a resource type's name to its code.

mod framework;
mod resource;
mod schema;
mod sdkv2;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tftriage_engine::pattern;

use crate::go::{Declaration, Program, Syntax};
use framework::Constructor;
pub use resource::{Attribute, Resource, Role};

pattern!(
    /// A comment from which a generator writes the registration, as in the aws provider.
    ANNOTATION = r#"@(SDK|Framework)(Resource|DataSource)\("([a-z0-9_]+)""#
);
pattern!(MODULE_NAME = r"terraform-provider-([a-z0-9-]+)");

/// A place that may register a type. Only following it shows whether it does.
#[derive(Clone)]
enum Registration<'p> {
    /// The value in a map from names to SDKv2 resources.
    MapValue(Syntax<'p>),
    /// A function that returns an SDKv2 resource.
    Function(Declaration<'p>),
    /// A declaration that holds the name as a string.
    Mention(Declaration<'p>),
    Framework(Mode, Constructor<'p>),
}

/// What a configuration can do with a type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Mode {
    Managed,
    Data,
    Ephemeral,
}

impl Mode {
    /// Returns what stands before the type's name in an address.
    fn prefix(self) -> &'static str {
        match self {
            Self::Managed => "",
            Self::Data => "data.",
            Self::Ephemeral => "ephemeral.",
        }
    }
}

/// The types that a provider registers. A type's code is read when it is asked for.
pub struct Index<'p> {
    pub program: &'p Program,
    /// The provider's name as its types start with it, and then as its module has it.
    names: Vec<String>,
    /// The registrations of each name, those that the provider lists first.
    registrations: BTreeMap<String, Vec<Registration<'p>>>,
}

impl<'p> Index<'p> {
    /// Returns `None` if the code registers no type.
    pub fn new(program: &'p Program) -> Option<Self> {
        let module = program.module.as_deref().unwrap_or_default().to_lowercase();
        let module_name = MODULE_NAME.captures(&module).map(|found| found[1].to_owned());
        let frameworks = framework::registrations(program, module_name.as_deref());
        let mut found = sdkv2::map_values(program);
        found.extend(frameworks.listed);
        found.extend(annotations(program));

        let name = most_common_prefix(&found).or_else(|| module_name.clone()).or(frameworks.provider_name)?;
        found.extend(sdkv2::mentions(program, &name));
        found.extend(frameworks.unlisted);
        let mut registrations = BTreeMap::<_, Vec<_>>::new();
        for (type_name, registration) in found {
            registrations.entry(type_name).or_default().push(registration);
        }
        let names = std::iter::once(name).chain(module_name).collect();
        (!registrations.is_empty()).then_some(Self { program, names, registrations })
    }

    pub fn provider(&self) -> &str {
        &self.names[0]
    }

    pub fn is_provider(&self, name: &str) -> bool {
        self.names.iter().any(|own| own.eq_ignore_ascii_case(name))
    }

    /// Returns the names that may be types, without a mode.
    pub fn type_names(&self) -> impl Iterator<Item = &str> {
        self.registrations.keys().map(String::as_str)
    }

    /// Returns the resource, the data source and the ephemeral resource that have a name.
    pub fn all_named(&self, name: &str) -> Vec<Resource<'p>> {
        let mut resources: Vec<Resource<'p>> = Vec::new();
        for registration in self.registrations.get(name).into_iter().flatten() {
            let candidates = match registration {
                Registration::MapValue(value) => Vec::from_iter(sdkv2::from_expression(name, *value)),
                Registration::Function(function) => Vec::from_iter(sdkv2::from_function(name, *function)),
                Registration::Mention(declaration) => sdkv2::from_mention(name, *declaration),
                Registration::Framework(mode, constructor) => {
                    Vec::from_iter(framework::read(name, *mode, constructor))
                }
            };
            for candidate in candidates {
                if resources.iter().all(|earlier| earlier.resource_type != candidate.resource_type) {
                    resources.push(candidate);
                }
            }
        }
        resources.sort_by_key(|resource| resource.resource_type.len());
        resources
    }

    /// Returns the code of a type such as `acme_team` or `data.acme_team`.
    pub fn resource(&self, resource_type: &str) -> Option<Resource<'p>> {
        let name = resource_type.rsplit('.').next()?;
        self.all_named(name).into_iter().find(|resource| resource.resource_type == resource_type)
    }
}

fn annotations(program: &Program) -> Vec<(String, Registration<'_>)> {
    let mut found = Vec::new();
    for function in program.declarations().filter(|declaration| declaration.comment().contains('@')) {
        for annotation in ANNOTATION.captures_iter(function.comment()) {
            let mode = if &annotation[2] == "Resource" { Mode::Managed } else { Mode::Data };
            let registration = match &annotation[1] {
                "SDK" => Registration::Function(function),
                _ => Registration::Framework(mode, Constructor::Function(function)),
            };
            found.push((annotation[3].to_owned(), registration));
        }
    }
    found
}

fn most_common_prefix(found: &[(String, Registration<'_>)]) -> Option<String> {
    let mut counts = FxHashMap::<&str, usize>::default();
    for (name, _) in found {
        *counts.entry(name.split('_').next()?).or_default() += 1;
    }
    counts.into_iter().max_by_key(|&(prefix, count)| (count, prefix)).map(|(prefix, _)| prefix.to_owned())
}

fn is_type_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase())
        && !name.ends_with('_')
        && !name.contains("__")
        && name
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"_-".contains(&byte))
}
