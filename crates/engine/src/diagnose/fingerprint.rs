//! Chooses the parts of a finding's fingerprint. Names, values, versions and wording have no part in it.

use crate::causes::rule::{Grouping, Rule, is_core_bug};
use crate::model::address::Address;
use crate::model::enums::ErrorKind;
use crate::model::fingerprint::{FingerprintParts, PartName};
use crate::model::observation::{Action, ActionChange, Contradiction, Observation, Stage, Symptom, Upstream};
use crate::model::ordinary_error::OrdinaryError;
use crate::model::stack::{Backtrace, StackFrame, short_name};
use crate::pattern::pattern;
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
const MESSAGE_WORDS: usize = 14;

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
    FIELD = r#"["'`]([a-z]+(?:_[a-z0-9]+)+)["'`]|(?i:parameter|field|attribute|argument|property) ["'`]?([A-Za-z][A-Za-z0-9_.]*)"#
);

/// Returns what the fingerprint of an observation with this cause is made from.
pub fn parts(observation: &Observation, rule: &Rule) -> FingerprintParts {
    let mut builder = Builder { observation, grouping: rule.grouping, parts: FingerprintParts::default() };
    builder.parts.push(PartName::Cause, rule.cause.name());
    builder.add_symptom();
    builder.parts
}

struct Builder<'o> {
    observation: &'o Observation,
    grouping: Grouping,
    parts: FingerprintParts,
}

impl Builder<'_> {
    fn add_symptom(&mut self) {
        let observation = self.observation;
        let function = observation.context.impure_function.as_deref();
        match &observation.symptom {
            Symptom::Panic(backtrace) => self.add_crash(backtrace),
            Symptom::Diagnostic(error) if observation.kind == ErrorKind::CoreError => {
                self.add_core_error(error)
            }
            Symptom::Diagnostic(error) => self.add_provider_error(error),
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
        if self.grouping == Grouping::ByPanicMessage || frame.is_none() {
            self.parts
                .push(PartName::Message, constant_words(backtrace.message.as_deref().unwrap_or_default()));
        }
    }

    fn add_core_error(&mut self, OrdinaryError { summary, error, .. }: &OrdinaryError) {
        if self.grouping == Grouping::ByField {
            self.add_resource();
        }
        self.parts.push(PartName::Message, constant_words(summary.split(':').next().unwrap_or_default()));
        if self.grouping == Grouping::ByField {
            self.parts.push(PartName::Field, quoted_field(&error.message).unwrap_or_default());
        }
    }

    fn add_provider_error(&mut self, OrdinaryError { error, .. }: &OrdinaryError) {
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
        let in_leaves = || observation.leaves.iter().filter_map(|leaf| leaf.path.attribute()).min();
        let attribute =
            observation.attributes.iter().map(String::as_str).min().or_else(in_leaves).unwrap_or_default();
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
    Some(found.get(1).or(found.get(2))?.as_str())
}

/// Returns the first word in snake case.
fn bare_field(message: &str) -> Option<&str> {
    message
        .split(' ')
        .find(|word| word.contains('_') && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'))
}

/// Returns the first words of a message, without those that differ between reporters.
fn constant_words(message: &str) -> String {
    // What follows "got" is the reporter's value. A JSON body is all quotes, so those stay.
    let message = message
        .split(", got ")
        .next()
        .unwrap_or_default()
        .replace("[\"", " ")
        .replace("\"]", " ")
        .replace("\":\"", " ");
    let message = NAMED.replace_all(&message, "$1 $2");
    tokenize::words(&VARIABLE.replace_all(&message, " "))
        .split(' ')
        .take(MESSAGE_WORDS)
        .collect::<Vec<_>>()
        .join(" ")
}

/// Returns a function's name without its module's path, which moves between releases, and without closures.
fn stable_name(frame: &StackFrame) -> String {
    let symbol = frame.symbol();
    let name = short_name(&symbol);
    name.split(".func").next().unwrap_or(name).replace("._", ".")
}
