//! Chooses the parts of a finding's fingerprint. Names, values, versions and wording have no part in it.

use std::collections::BTreeSet;

use crate::causes::rule::{Grouping, Rule, is_core_bug};
use crate::model::address::Address;
use crate::model::enums::ErrorKind;
use crate::model::fingerprint::{FingerprintParts, PartName};
use crate::model::fixed_message::FixedMessage;
use crate::model::observation::{Action, ActionChange, Contradiction, Observation, Stage, Symptom, Upstream};
use crate::model::ordinary_error::OrdinaryError;
use crate::model::stack::{Backtrace, StackFrame, short_name};
use crate::pattern;
use crate::tokenize;

/// Attributes that a provider adds to all its resources through shared code.
const PROVIDER_WIDE: [&str; 7] = [
    "tags_all",
    "effective_labels",
    "terraform_labels",
    "effective_annotations",
    "default_tags",
    "labels_all",
    "timeouts",
];
const MESSAGE_WORDS: usize = 12;
const MIN_SENTENCE_WORDS: usize = 8;
const MAX_ATTRIBUTES: usize = 8;
/// The words that come and go when a provider rewords its errors.
const FILLERS: [&str; 9] = ["a", "an", "the", "error", "failed", "unable", "to", "while", "when"];

pattern!(CLOSURE = r"\.(?:func|gowrap|deferwrap)[0-9]");
pattern!(
    /// Quoted and bracketed names, placeholders, and words with digits or separators in them.
    VARIABLE = r#""[^"]*"|'[^' ]*'|`[^`]*`|\([^()]*\)|\[[^\[\]]*\]|«[^»]*»|\S*[0-9/@]\S*|\S+[a-zA-Z][_.:-][a-zA-Z]\S*"#
);
pattern!(
    /// A bare name after the noun that introduces it.
    NAMED = r"(?-u)\b(name|named|called|id|ID|role|user|bucket|group|secret|table|key|project|namespace|cluster|policy|queue|function|repository) [a-z]+ (cannot|does|already|is|was|not|has|in)\b"
);
pattern!(
    /// A quoted attribute or header, which says which check failed.
    FIELD = r#"["'`]([a-z]+(?:_[a-z0-9]+)+)["'`]|(?i:parameter|field|attribute|argument|property) (?:["'`]([A-Za-z][A-Za-z0-9_.]*)|([A-Za-z][a-z0-9]*[A-Z_.][A-Za-z0-9_.]*[A-Za-z0-9]))"#
);

/// Returns what an observation's fingerprints are made from. It has one for each attribute that it names.
pub fn all(observation: &Observation, rule: &Rule) -> Vec<FingerprintParts> {
    let mut all = Vec::new();
    for attribute in attributes(observation).into_iter().take(MAX_ATTRIBUTES) {
        let mut builder =
            Builder { observation, grouping: rule.grouping, attribute, parts: FingerprintParts::default() };
        builder.parts.push(PartName::Cause, rule.cause.name());
        builder.add_symptom();
        if !all.contains(&builder.parts) {
            all.push(builder.parts);
        }
    }
    all
}

/// Returns the attributes that the cause was judged by, in alphabetical order, or else one empty name.
fn attributes(observation: &Observation) -> BTreeSet<&str> {
    // A plan lists all that changes, and only the changes that are like the first have its cause.
    let lead = observation.lead().filter(|_| observation.stage == Stage::Drift);
    let leaves =
        observation.leaves.iter().filter(|leaf| lead.is_none_or(|lead| lead.relation == leaf.relation));
    let mut attributes: BTreeSet<_> = observation.attributes.iter().map(String::as_str).collect();
    if lead.is_some() || attributes.is_empty() {
        attributes = leaves.filter_map(|leaf| leaf.path.attribute()).collect();
    }
    if attributes.is_empty() {
        attributes.insert("");
    }
    attributes
}

struct Builder<'o> {
    observation: &'o Observation,
    grouping: Grouping,
    attribute: &'o str,
    parts: FingerprintParts,
}

impl Builder<'_> {
    fn add_symptom(&mut self) {
        let observation = self.observation;
        let function = observation.context.impure_function.as_deref();
        match &observation.symptom {
            Symptom::Panic(backtrace) => self.add_crash(backtrace),
            Symptom::Diagnostic(error) => match error.fixed_message {
                Some(message) => self.add_fixed_message(message, error),
                None => self.add_other_error(error),
            },
            Symptom::ActionChanged(change) => self.add_action_change(change),
            Symptom::ContradictsConfig(Contradiction::Refinement) => {
                self.parts.push(PartName::Fault, "refined unknown values");
            }
            // One missing `Computed` rarely comes alone, and which ones show depends on the configuration.
            Symptom::ContradictsConfig(Contradiction::NotComputed) => {
                self.add_resource();
                self.parts.push(PartName::Fault, "not computed");
            }
            _ if observation.kind == ErrorKind::ShadowGraph && function.is_some() => {
                self.parts.push(PartName::Kind, observation.kind.to_string());
                self.parts.push(PartName::Function, function.unwrap_or_default());
            }
            Symptom::FunctionResultChanged => {
                self.parts.push(PartName::Function, function.unwrap_or_default())
            }
            _ => self.add_changed_value(),
        }
    }

    fn provider(&self) -> Option<String> {
        self.observation.provider().map(|provider| provider.name.trim_end_matches("-beta").to_owned())
    }

    fn add_provider(&mut self) {
        self.parts.push(PartName::Provider, self.provider().unwrap_or_default());
    }

    fn add_resource(&mut self) {
        match &self.observation.resource_type {
            Some(resource_type) => self.parts.push(PartName::ResourceType, resource_type),
            None => self.add_provider(),
        }
    }

    fn add_crash(&mut self, backtrace: &Backtrace) {
        self.parts.push(PartName::Provider, self.provider().unwrap_or_else(|| "core".to_owned()));
        let frame = backtrace.frame_at_fault();
        self.parts.push(PartName::Function, frame.map(stable_name).unwrap_or_default());
        let caller = backtrace.key_frames().find(|frame| frame.package.contains("terraform-provider-"));
        if self.grouping == Grouping::ByCaller && caller != frame {
            self.parts.push(PartName::Caller, caller.map(stable_name).unwrap_or_default());
        }
        if frame.is_none() {
            self.parts
                .push(PartName::ResourceType, self.observation.resource_type.as_deref().unwrap_or_default());
        }
        if self.grouping == Grouping::ByPanicMessage || frame.is_none() {
            self.parts
                .push(PartName::Message, constant_words(backtrace.message.as_deref().unwrap_or_default()));
        }
    }

    fn add_fixed_message(&mut self, message: &FixedMessage, ordinary: &OrdinaryError) {
        self.add_resource();
        self.parts.push(PartName::FixedMessage, message.id);
        self.parts.push(PartName::Field, ordinary.field.as_deref().unwrap_or_default());
        // Such an entry stands for many messages.
        if message.declares_owner {
            self.parts.push(PartName::Message, constant_words(&ordinary.summary));
        }
    }

    fn add_other_error(&mut self, OrdinaryError { error, .. }: &OrdinaryError) {
        self.add_resource();
        if let Some(operation) = error.operation {
            self.parts.push(PartName::Operation, operation.to_string());
        }
        let code = error.code.clone().or(error.http_status.map(|status| status.to_string()));
        self.parts.push(PartName::Code, code.unwrap_or_default());
        if self.grouping == Grouping::ByField {
            let field = quoted_field(&error.message).or_else(|| bare_field(&error.message));
            self.parts.push(PartName::Field, field.unwrap_or_default());
        }
        if self.grouping != Grouping::ByCode || error.code.is_none() {
            self.parts.push(PartName::Message, constant_words(&error.message));
        }
    }

    fn add_action_change(&mut self, ActionChange { from, to }: &ActionChange) {
        if is_core_bug(self.observation) {
            self.parts.push(PartName::Action, format!("{from} to {to}"));
            return;
        }
        self.add_resource();
        // The order of a replacement is no part of a provider's bug.
        let [from, to] =
            [from, to].map(|action| if action.is_ordered_replacement() { &Action::Replace } else { action });
        self.parts.push(PartName::Action, format!("{from} to {to}"));
    }

    fn add_changed_value(&mut self) {
        let observation = self.observation;
        if self.grouping == Grouping::ByUpstream
            && let Upstream::Changed { culprit, .. } = &observation.context.upstream
        {
            if let Some(address) = Address::parse(&culprit.address) {
                self.parts.push(PartName::UpstreamType, address.resource_type);
            }
            self.parts.push(PartName::UpstreamAttribute, culprit.attribute.as_deref().unwrap_or_default());
            return;
        }
        let attribute = self.attribute;
        if PROVIDER_WIDE.contains(&attribute) {
            self.add_provider();
        } else {
            self.add_resource();
        }
        self.parts.push(PartName::Attribute, attribute);
        self.parts.push(PartName::Stage, self.stage());
    }

    /// Returns what the error compares, which is the same in 0.11 and 0.12 although their wording differs.
    fn stage(&self) -> &'static str {
        if self.grouping == Grouping::ByErrorKind {
            return self.observation.kind.into();
        }
        match self.observation.stage {
            Stage::Plan => "plan",
            Stage::Replan => "plan against final plan",
            Stage::Apply => "plan against result",
            Stage::Drift => "plan against state",
            Stage::None => "",
        }
    }
}

fn quoted_field(message: &str) -> Option<&str> {
    let found = FIELD.captures(message)?;
    Some(found.iter().skip(1).flatten().next()?.as_str())
}

/// Returns the first word in snake case.
fn bare_field(message: &str) -> Option<&str> {
    message
        .split(' ')
        .find(|word| word.contains('_') && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'))
}

/// Returns the first words of a message, without those that differ between reporters or releases.
fn constant_words(message: &str) -> String {
    // What follows "got" is the reporter's value. A JSON body is all quotes, so those stay.
    let message = message
        .split(", got ")
        .next()
        .unwrap_or_default()
        .replace("[\"", " ")
        .replace("\"]", " ")
        .replace("\":\"", " ");
    // A name that stands in quotes once is a name wherever it stands.
    let quoted: Vec<_> = message.split('"').skip(1).step_by(2).collect();
    let message = NAMED.replace_all(&message, "$1 $2");
    let constant = VARIABLE.replace_all(&message, " ");
    // People cut what follows the first sentence, which is mostly help and links.
    let mut ends = constant.match_indices(". ").map(|(at, _)| at);
    let end = ends.find(|&at| constant[..at].split_whitespace().count() >= MIN_SENTENCE_WORDS);
    let words = tokenize::words(&constant[..end.unwrap_or(constant.len())]);
    let telling = words.split(' ').filter(|word| !FILLERS.contains(word) && !quoted.contains(word));
    telling.take(MESSAGE_WORDS).collect::<Vec<_>>().join(" ")
}

/// Returns a function's name without its module's path, which moves between releases, and without closures.
fn stable_name(frame: &StackFrame) -> String {
    let symbol = frame.symbol();
    let name = short_name(&symbol);
    name[..CLOSURE.find(name).map_or(name.len(), |closure| closure.start())].replace("._", ".")
}
