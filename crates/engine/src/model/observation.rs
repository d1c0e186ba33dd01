//! What the parsers read from one message, in the form that every cause is tested against.

use super::address::{Address, Provider};
use super::analysis::{ApiError, Culprit, DumpKeys, Evidence, Stack};
use super::enums::{Cause, ErrorKind, Operation};
use crate::diff::{Leaf, Relation};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Observation {
    pub kind: ErrorKind,
    pub stage: Stage,
    pub extent: Extent,
    pub address: Option<Address>,
    pub resource_type: Option<String>,
    /// The resource type comes from a place where any text may stand, and so might be a file's name.
    pub is_type_guessed: bool,
    pub provider: Option<Provider>,
    /// The provider's name comes from a sentence.
    pub is_provider_guessed: bool,
    /// The top-level attributes that the message itself names.
    pub attributes: Vec<String>,
    pub symptom: Symptom,
    /// The most telling first.
    pub leaves: Vec<Leaf>,
    pub keys: Option<DumpKeys>,
    pub evidence: Vec<Evidence>,
    /// From a log record, which the console may repeat in full.
    pub is_echo: bool,
    pub context: Context,
}

/// What the rest of the report adds.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Context {
    pub operation: Option<Operation>,
    /// A function behind the attribute whose result can change between calls.
    pub impure_function: Option<String>,
    pub upstream: Upstream,
    /// A tolerated warning that explains an error.
    pub is_culprit: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub enum Upstream {
    #[default]
    NotKnown,
    /// A trace shows the resource's dependencies, and none of them explains the error.
    Cleared,
    /// The attribute refers to it.
    Referenced(Culprit),
    /// A trace shows that it changed during apply.
    Changed { culprit: Culprit, chain: Vec<String>, values_match: bool },
}

/// Which two states of a resource the message compares.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    /// The plan and the configuration.
    Plan,
    /// The saved plan and the one made again during apply.
    Replan,
    /// The plan and the result of applying it.
    Apply,
    /// The plan and the prior state.
    Drift,
    None,
}

/// How much of the message is there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Extent {
    /// Its name, in a sentence or a title.
    Mention,
    Headline,
    Cut,
    Whole,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Symptom {
    Unread,
    /// The leaves say it all.
    Values,
    ActionChanged {
        from: String,
        to: String,
    },
    /// A change in the first diff is not in the second.
    ChangeMissing {
        second_diff: SecondDiff,
    },
    /// A set's elements cannot be matched up.
    SetMismatch,
    ResourceAbsent,
    SensitiveDiffers,
    LeftUnknown,
    ContradictsConfig(Contradiction),
    BreaksSchema(&'static str),
    FunctionResultChanged,
    Panic(Stack),
    Failure(Failure),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum SecondDiff {
    Empty,
    HasOtherKeys,
    NotPasted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Contradiction {
    NotComputed,
    /// The values differ only in what is known about their unknowns.
    Refinement,
    Other,
}

/// An ordinary error diagnostic.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Failure {
    pub summary: String,
    pub error: ApiError,
    /// The causes that its wording, code and status speak for, the strongest first.
    pub signals: Vec<(Cause, u8)>,
}

impl Observation {
    pub fn new(kind: ErrorKind, stage: Stage, extent: Extent) -> Self {
        Self {
            kind,
            stage,
            extent,
            address: None,
            resource_type: None,
            is_type_guessed: false,
            provider: None,
            is_provider_guessed: false,
            attributes: Vec::new(),
            symptom: Symptom::Unread,
            leaves: Vec::new(),
            keys: None,
            evidence: Vec::new(),
            is_echo: false,
            context: Context::default(),
        }
    }

    pub fn set_address(&mut self, address: Option<Address>) {
        if let Some(address) = address {
            self.resource_type = Some(address.resource_type.clone());
            self.address = Some(address);
        }
    }

    pub fn set_leaves(&mut self, mut leaves: Vec<Leaf>) {
        leaves.sort_by_key(|leaf| leaf.relation);
        self.leaves = leaves;
    }

    pub fn name_attribute(&mut self, name: &str) {
        if super::path::is_identifier(name)
            && self.attributes.len() < 200
            && !self.attributes.iter().any(|known| known == name)
        {
            self.attributes.push(name.to_owned());
        }
    }

    pub fn demote_to_mention(&mut self) {
        self.extent = Extent::Mention;
        self.evidence.clear();
    }

    /// The leaf that decides the cause, where values do.
    pub fn lead(&self) -> Option<&Leaf> {
        self.leaves.first().filter(|_| self.symptom == Symptom::Values)
    }

    pub fn lead_in(&self, stages: &[Stage], relation: Relation) -> Option<&Leaf> {
        self.lead().filter(|leaf| stages.contains(&self.stage) && leaf.relation == relation)
    }

    pub fn stack(&self) -> Option<&Stack> {
        match &self.symptom {
            Symptom::Panic(stack) => Some(stack),
            _ => None,
        }
    }

    pub fn failure(&self) -> Option<&Failure> {
        match &self.symptom {
            Symptom::Failure(failure) => Some(failure),
            _ => None,
        }
    }

    pub fn culprit(&self) -> Option<&Culprit> {
        match &self.context.upstream {
            Upstream::Referenced(culprit) | Upstream::Changed { culprit, .. } => Some(culprit),
            Upstream::NotKnown | Upstream::Cleared => None,
        }
    }

    /// From the provider's address if the message has one, else from the resource type.
    pub fn provider(&self) -> Option<Provider> {
        let of_type =
            || self.resource_type.as_deref().filter(|_| self.kind != ErrorKind::Panic).map(Provider::of_type);
        self.provider.clone().or_else(of_type)
    }
}
