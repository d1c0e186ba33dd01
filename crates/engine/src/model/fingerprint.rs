//! Fingerprints, which are equal for findings that are one bug, and the parts that they are made from.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

/// A digest that is equal for findings that are one bug.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[serde(transparent)]
pub struct Fingerprint(String);

impl Fingerprint {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// What a part of a fingerprint stands for. The names are stored and hashed, so none is ever changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum PartName {
    Cause,
    Kind,
    Provider,
    #[strum(serialize = "resource type")]
    ResourceType,
    Attribute,
    Stage,
    #[strum(serialize = "upstream type")]
    UpstreamType,
    #[strum(serialize = "upstream attribute")]
    UpstreamAttribute,
    Function,
    Caller,
    Action,
    Fault,
    Operation,
    Code,
    Field,
    Message,
    #[strum(serialize = "fixed message")]
    FixedMessage,
}

/// One part of a fingerprint. It is shown and stored as `name: value`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
struct Part {
    name: PartName,
    value: String,
}

impl fmt::Display for Part {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.name, self.value)
    }
}

impl From<Part> for String {
    fn from(part: Part) -> Self {
        part.to_string()
    }
}

impl TryFrom<String> for Part {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let (name, value) = text.split_once(": ").ok_or("a fingerprint's part has no name")?;
        let name = name.parse().map_err(|_| "a fingerprint's part has an unknown name")?;
        Ok(Self { name, value: value.to_owned() })
    }
}

/// The parts of one fingerprint, in the order in which they are hashed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct FingerprintParts(Vec<Part>);

impl FingerprintParts {
    /// Adds a part, unless its value is empty.
    pub(crate) fn push(&mut self, name: PartName, value: impl Into<String>) {
        let value = value.into();
        if !value.is_empty() {
            self.0.push(Part { name, value });
        }
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.0.iter_mut().map(|part| &mut part.value)
    }

    pub(crate) fn fingerprint(&self) -> Fingerprint {
        Fingerprint(hex::encode(&Sha256::digest(self.join("\n"))[..12]))
    }

    /// Returns the value of the part with this name.
    pub fn get(&self, name: PartName) -> Option<&str> {
        self.0.iter().find(|part| part.name == name).map(|part| part.value.as_str())
    }

    /// Returns the part that best tells this bug from others of its resource type.
    pub fn detail(&self) -> Option<&str> {
        use PartName::{Action, Attribute, Code, Fault, FixedMessage, Function, Message, UpstreamAttribute};
        [UpstreamAttribute, Attribute, Function, Action, Fault, Code, Message, FixedMessage]
            .into_iter()
            .find_map(|name| self.get(name))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns all parts as `name: value`, with a separator between them.
    pub fn join(&self, separator: &str) -> String {
        self.0.iter().map(Part::to_string).collect::<Vec<_>>().join(separator)
    }
}
