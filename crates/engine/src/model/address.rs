//! The addresses of resources and providers.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::path::{Path, is_identifier, segments};
use crate::redact::placeholder;

const MAX_ADDRESS_BYTES: usize = 2000;

static SOURCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)(?:/|^|")([\w-]{1,64})/([\w-]{1,64})(?:$|[\\"\]\s])|^(?:provider\.|\\?")?([a-z][a-z0-9-]{0,63})(?:$|[\\".])"#)
        .expect("a valid pattern")
});

/// The prefixes that tell a resource type in prose, such as `aws_vpc`, from an attribute, such as `tags_all`.
static WELL_KNOWN_PROVIDERS: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| include_str!("providers.txt").split_whitespace().collect());

pub fn is_well_known_provider(name: &str) -> bool {
    WELL_KNOWN_PROVIDERS.contains(name)
}

/// The address of a resource or a data source.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    /// The address as it was printed, with modules and instance keys.
    pub text: String,
    /// The type, with `data.` or `ephemeral.` where that applies.
    pub resource_type: String,
    pub name: String,
}

impl Address {
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_with_path(text).map(|(address, _)| address)
    }

    /// Reads an address and any path that is glued to it. Names may be self-redacted or elided.
    pub fn parse_with_path(text: &str) -> Option<(Self, Path)> {
        let text = without_wraps(text.get(..MAX_ADDRESS_BYTES).unwrap_or(text));
        let parts = segments(&text);
        let names: Vec<usize> = (0..parts.len()).filter(|&index| !parts[index].starts_with('[')).collect();
        let name_at = |position: usize| names.get(position).map(|&index| parts[index]);

        let mut position = 0;
        while name_at(position) == Some("module") {
            let name_is_elided =
                names.len() - position < 4 && name_at(position + 1).is_some_and(is_resource_type);
            position += if name_is_elided && names.len() - position == 3 { 1 } else { 2 };
        }
        if matches!(name_at(position), Some("output" | "local" | "var")) {
            return None;
        }
        let mode = name_at(position).filter(|mode| matches!(*mode, "data" | "ephemeral"));
        let type_position = match mode {
            Some(_) => position + 1,
            None => (position..names.len().min(position + 3))
                .find(|&at| name_at(at).is_some_and(is_resource_type))?,
        };
        let resource_type = name_at(type_position).filter(|name| is_identifier(&unmasked(name)))?;
        let name = name_at(type_position + 1);
        if name.is_none() && !text.contains('.') {
            return None;
        }

        let mut end = names.get(type_position + 1).map_or(parts.len(), |index| index + 1);
        end += usize::from(parts.get(end).is_some_and(|part| part.starts_with('[')));
        let join = |parts: &[&str]| {
            parts
                .iter()
                .flat_map(|part| [if part.starts_with('[') { "" } else { "." }, part])
                .collect::<String>()
        };
        let address = Self {
            text: join(&parts[..end]).trim_start_matches('.').to_owned(),
            resource_type: mode
                .map_or_else(|| resource_type.to_owned(), |mode| format!("{mode}.{resource_type}")),
            name: name.unwrap_or_default().to_owned(),
        };
        Some((address, Path::parse(&join(&parts[end..]))))
    }
}

/// Returns an address without instance keys, as the configuration and the dependency graph know it.
pub fn without_keys(address: &str) -> String {
    segments(address).into_iter().filter(|part| !part.starts_with('[')).collect::<Vec<_>>().join(".")
}

/// Returns whether a name has the shape `provider_thing`.
pub fn is_resource_type(name: &str) -> bool {
    let name = unmasked(name);
    name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.trim_end_matches('_').contains('_')
        && is_identifier(&name)
}

/// Puts a letter in the place of each placeholder, since a hidden word may be part of a name.
fn unmasked(name: &str) -> Cow<'_, str> {
    placeholder::replace_all(name, "x")
}

/// Removes white space and backticks, except inside a quoted key.
pub fn without_wraps(text: &str) -> String {
    let pieces = text.split('"').enumerate().map(|(index, piece)| match index % 2 {
        0 => piece.chars().filter(|c| !c.is_whitespace() && *c != '`').collect(),
        _ => piece.split_whitespace().collect::<Vec<_>>().join(" "),
    });
    pieces.collect::<Vec<String>>().join("\"")
}

/// A provider, with its namespace in the registry where that is known.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Provider {
    pub name: String,
    pub namespace: Option<String>,
}

impl Provider {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_ascii_lowercase(), namespace: None }
    }

    /// Reads `"aws"`, `HOST/NAMESPACE/aws` or `module.m.provider["HOST/NAMESPACE/aws"].alias`.
    pub fn parse(text: &str) -> Option<Self> {
        let text: String = text.chars().filter(|c| !c.is_whitespace() && *c != '`').collect();
        // A dash is Terraform's own sign for a namespace that is not known.
        let text = placeholder::replace_all(&text, "-");
        let source = SOURCE.captures_iter(&text).max_by_key(|source| source.get(2).is_some())?;
        let name = source.get(2).or(source.get(3))?.as_str();
        let namespace = source.get(1).map(|namespace| namespace.as_str().to_ascii_lowercase());
        let is_hidden = matches!(name, "provider" | "module" | "registry")
            || name.starts_with('-')
            || name.ends_with('-')
            || name.bytes().all(|byte| byte == b'x');
        if is_hidden {
            return None;
        }
        Some(Self { namespace: namespace.filter(|namespace| namespace != "-"), ..Self::named(name) })
    }

    /// Returns the provider whose name a resource type starts with.
    pub fn from_resource_type(resource_type: &str) -> Self {
        let bare = resource_type.rsplit('.').next().unwrap_or(resource_type);
        Self::named(bare.split('_').next().unwrap_or(bare))
    }

    /// Returns `NAMESPACE/NAME`, if the namespace is known.
    pub fn source(&self) -> Option<String> {
        self.namespace.as_ref().map(|namespace| format!("{namespace}/{}", self.name))
    }
}
