//! What the parsers read from one message, in the form that every cause is tested against.

use super::address::{Address, Provider};
use super::analysis::{Culprit, DumpKeys, Evidence};
use super::enums::{ErrorKind, Operation, PluginSdk};
use super::fixed_message::FixedMessage;
use super::leaf::{Leaf, Relation};
use super::ordinary_error::OrdinaryError;
use super::stack::Backtrace;

const MAX_ATTRIBUTES: usize = 200;

/// One message of a report, taken apart.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Observation {
    pub kind: ErrorKind,
    pub stage: Stage,
    pub extent: Extent,
    pub address: Option<Address>,
    pub resource_type: Option<String>,
    /// Whether the resource type comes from a place where any text may stand, such as a file's name.
    pub is_type_guessed: bool,
    pub provider: Option<Provider>,
    /// Whether the provider's name comes from a sentence.
    pub is_provider_guessed: bool,
    /// The top-level attributes that the message itself names.
    pub attributes: Vec<String>,
    /// Whether those may as well be map keys or the names of outputs, as in a plan without its header.
    pub are_attributes_guessed: bool,
    pub symptom: Symptom,
    /// The values that differ, the most telling first.
    pub leaves: Vec<Leaf>,
    pub keys: Option<DumpKeys>,
    pub evidence: Vec<Evidence>,
    /// Whether it comes from a log record, which the console may repeat in full.
    pub is_echo: bool,
    /// Whether the plan marks the change as one that forces replacement.
    pub forces_replacement: bool,
    pub context: Context,
}

/// What the rest of the report adds to an observation.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Context {
    /// The operation that the run's progress, a stack or a fixed message shows.
    pub operation: Option<Operation>,
    /// The library that the report shows the resource to be written with.
    pub sdk: Option<PluginSdk>,
    /// Whether the report's configuration sets the attribute.
    pub is_configured: bool,
    /// Whether the reporter says that an earlier version of the provider worked.
    pub is_regression: bool,
    /// A function behind the attribute whose result can change between calls.
    pub impure_function: Option<String>,
    pub upstream: Upstream,
    /// Whether it is a tolerated warning that explains an error.
    pub is_culprit: bool,
}

/// What is known about the resource that a changed value came from.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub enum Upstream {
    #[default]
    NotKnown,
    /// A trace shows the resource's dependencies, and none of them explains the error.
    Cleared,
    /// The attribute refers to this resource.
    Referenced(Culprit),
    /// A trace shows that this resource changed during apply.
    Changed { culprit: Culprit, chain: Vec<String>, values_match: bool },
}

/// Which two states of a resource the message compares.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Extent {
    /// Only its name is there, in a sentence or a title.
    Mention,
    Headline,
    Cut,
    Whole,
}

/// What the message says went wrong.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Symptom {
    /// The part of the message that would say is missing or unreadable.
    Unread,
    /// Values differ, and the leaves say how.
    Values,
    ActionChanged(ActionChange),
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
    BreaksSchema(Breach),
    FunctionResultChanged,
    Panic(Backtrace),
    /// It is an ordinary error, which is known by its wording.
    Diagnostic(OrdinaryError),
}

/// The way in which a provider's answer breaks its schema or the plugin protocol.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Breach {
    WrongType,
    NullBlocks,
    NullResult,
    /// An object is planned for a destroy, or left after it.
    ObjectAfterDestroy,
    ReplacesMissingPath,
    WriteOnlyValue,
    Identity,
    Ephemeral,
}

/// What a "diffs didn't match" report shows of the diff that was made during apply.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum SecondDiff {
    Empty,
    HasOtherKeys,
    NotPasted,
}

/// The way in which a plan contradicts the configuration.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Contradiction {
    NotComputed,
    /// The values differ only in what is known about their unknowns.
    Refinement,
    /// A write-only attribute is planned with a value.
    WriteOnly,
    Other,
}

/// The action of a resource in the plan, and the one that it became during apply.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ActionChange {
    pub from: Action,
    pub to: Action,
}

/// What a plan does to a resource, by Terraform's own name for it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
pub enum Action {
    NoOp,
    Create,
    Read,
    Update,
    Delete,
    DeleteThenCreate,
    CreateThenDelete,
    /// A replacement whose order is not stated, as in Terraform 0.11.
    Replace,
    /// The message ends before it names the action.
    #[strum(serialize = "")]
    NotShown,
    /// The name is that of a newer release, or is cut short.
    #[strum(default)]
    Other(String),
}

impl Action {
    pub fn from_name(name: &str) -> Self {
        name.parse().unwrap_or_else(|_| Self::Other(name.to_owned()))
    }

    /// Returns whether it is a replacement that says which of its two steps comes first.
    pub fn is_ordered_replacement(&self) -> bool {
        match self {
            Self::DeleteThenCreate | Self::CreateThenDelete => true,
            Self::Other(name) => name.contains("Then"),
            Self::NoOp
            | Self::Create
            | Self::Read
            | Self::Update
            | Self::Delete
            | Self::Replace
            | Self::NotShown => false,
        }
    }
}

impl Extent {
    /// Returns a number that is higher the more of the message is there.
    pub fn completeness(self) -> u8 {
        match self {
            Self::Mention => 0,
            Self::Headline => 1,
            Self::Cut => 2,
            Self::Whole => 3,
        }
    }

    /// Returns whether the report has no more than the error's name.
    pub fn is_name_only(self) -> bool {
        match self {
            Self::Mention | Self::Headline => true,
            Self::Cut | Self::Whole => false,
        }
    }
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
            are_attributes_guessed: false,
            symptom: Symptom::Unread,
            leaves: Vec::new(),
            keys: None,
            evidence: Vec::new(),
            is_echo: false,
            forces_replacement: false,
            context: Context::default(),
        }
    }

    /// Sets the address and the resource type, if there is an address.
    pub fn set_address(&mut self, address: Option<Address>) {
        if let Some(address) = address {
            self.resource_type = Some(address.resource_type.clone());
            self.address = Some(address);
        }
    }

    pub fn set_leaves(&mut self, mut leaves: Vec<Leaf>) {
        leaves.sort_by_key(|leaf| leaf.relation.rank());
        self.leaves = leaves;
    }

    /// Records that the message names a top-level attribute.
    pub fn name_attribute(&mut self, name: &str) {
        if super::path::is_identifier(name)
            && self.attributes.len() < MAX_ATTRIBUTES
            && !self.attributes.iter().any(|known| known == name)
        {
            self.attributes.push(name.to_owned());
        }
    }

    pub fn demote_to_mention(&mut self) {
        self.extent = Extent::Mention;
        self.evidence.clear();
    }

    /// Returns the leaf that decides the cause, where values do.
    pub fn lead(&self) -> Option<&Leaf> {
        if self.symptom == Symptom::Values { self.leaves.first() } else { None }
    }

    /// Returns the deciding leaf if the stage is one of these and its values have this relation.
    pub fn lead_in(&self, stages: &[Stage], relation: Relation) -> Option<&Leaf> {
        self.lead().filter(|leaf| stages.contains(&self.stage) && leaf.relation == relation)
    }

    pub fn backtrace(&self) -> Option<&Backtrace> {
        match &self.symptom {
            Symptom::Panic(backtrace) => Some(backtrace),
            _ => None,
        }
    }

    pub fn ordinary_error(&self) -> Option<&OrdinaryError> {
        match &self.symptom {
            Symptom::Diagnostic(error) => Some(error),
            _ => None,
        }
    }

    pub fn fixed_message(&self) -> Option<&'static FixedMessage> {
        self.ordinary_error()?.fixed_message
    }

    /// Returns the operation that failed, by the best evidence that there is.
    pub fn operation(&self) -> Option<Operation> {
        let is_lookup = |name: &String| name.starts_with("data.") || name.starts_with("ephemeral.");
        if self.resource_type.as_ref().is_some_and(is_lookup) {
            return Some(Operation::Read);
        }
        if self.kind == ErrorKind::InvalidPlan {
            return Some(Operation::Plan);
        }
        // A create ends with a read, so "reading" in a message does not show a refresh.
        let stated = self.ordinary_error().and_then(|ordinary| ordinary.error.operation);
        self.context.operation.or(stated.filter(|&operation| operation != Operation::Read))
    }

    /// Returns the library behind the fault, where the error shows it.
    pub fn sdk(&self) -> Option<PluginSdk> {
        let is_legacy = matches!(
            self.kind,
            ErrorKind::DiffsDidntMatch | ErrorKind::ShadowGraph | ErrorKind::ToleratedInconsistency
        );
        // A trace names a culprit by its tolerated warning, which only SDKv2 gets.
        if is_legacy || matches!(self.context.upstream, Upstream::Changed { .. }) {
            return Some(PluginSdk::Sdkv2);
        }
        // From SDKv2, Terraform tolerates these two about an attribute. SDKv2 also sets what is left unknown to null.
        let is_about_attribute = matches!(self.kind, ErrorKind::InconsistentResult | ErrorKind::InvalidPlan)
            && !self.attributes.is_empty();
        if is_about_attribute || self.symptom == Symptom::LeftUnknown {
            return Some(PluginSdk::Framework);
        }
        let in_message = self.fixed_message().and_then(|message| message.source.sdk());
        in_message.or(self.backtrace().and_then(Backtrace::sdk)).or(self.context.sdk)
    }

    pub fn culprit(&self) -> Option<&Culprit> {
        match &self.context.upstream {
            Upstream::Referenced(culprit) | Upstream::Changed { culprit, .. } => Some(culprit),
            Upstream::NotKnown | Upstream::Cleared => None,
        }
    }

    /// Returns the provider that the message names, or else that of the resource type.
    pub fn provider(&self) -> Option<Provider> {
        if self.provider.is_some() || self.kind == ErrorKind::Panic {
            return self.provider.clone();
        }
        self.resource_type.as_deref().map(Provider::from_resource_type)
    }
}
