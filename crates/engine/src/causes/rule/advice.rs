//! Chooses the pieces of advice that apply to a finding.

use super::names::Names;
use super::shared::{is_core_bug, says};
use crate::model::enums::{ErrorKind, Operation, PluginSdk};
use crate::model::observation::{Observation, Stage};

/// A piece of advice, with the findings that it is for. The likeliest fix stands first in its list.
pub type Tip = (When, &'static str);

/// Which findings a piece of advice is for.
#[derive(Clone, Copy)]
pub enum When {
    Always,
    /// The provider is at fault, and nothing shows that it uses the plugin framework.
    Sdk,
    /// The provider is at fault, and nothing shows that it uses SDKv2.
    Framework,
    /// The plan changed during apply.
    Replanned,
    /// The finding is a plan that should be empty.
    Drift,
    /// Terraform is at fault, although the message blames a provider.
    CoreBug,
    NoCoreBug,
    /// The finding comes from the shadow graph of Terraform 0.7 and 0.8.
    Shadow,
    /// The report shows that this operation failed.
    During(Operation),
    /// An ordinary error holds these words, in lower case. Such advice takes the place of the rest.
    Says(&'static str),
    If(Condition),
    Unless(Condition),
    All(&'static [When]),
}

/// A test of one cause's own, with the words for it on the help page.
#[derive(Clone, Copy)]
pub struct Condition {
    pub label: &'static str,
    pub test: fn(&Observation) -> bool,
}

impl When {
    fn applies(self, observation: &Observation) -> bool {
        let is_providers = || !is_core_bug(observation) && observation.kind != ErrorKind::ShadowGraph;
        match self {
            Self::Always => true,
            Self::Sdk => is_providers() && observation.sdk() != Some(PluginSdk::Framework),
            Self::Framework => is_providers() && observation.sdk() != Some(PluginSdk::Sdkv2),
            Self::Replanned => {
                observation.stage == Stage::Replan && observation.kind != ErrorKind::ShadowGraph
            }
            Self::Drift => observation.stage == Stage::Drift,
            Self::CoreBug => is_core_bug(observation),
            Self::NoCoreBug => !is_core_bug(observation),
            Self::Shadow => observation.kind == ErrorKind::ShadowGraph,
            Self::During(operation) => observation.operation() == Some(operation),
            Self::Says(words) => says(observation, &[words]),
            Self::If(condition) => (condition.test)(observation),
            Self::Unless(condition) => !(condition.test)(observation),
            Self::All(all) => all.iter().all(|when| when.applies(observation)),
        }
    }

    /// Returns the label that the advice always has.
    fn label(self) -> String {
        match self {
            Self::Sdk => "SDKv2: ".to_owned(),
            Self::Framework => "Plugin framework: ".to_owned(),
            Self::All(all) => all.iter().map(|when| when.label()).collect(),
            _ => String::new(),
        }
    }

    /// Returns the label for a help page, which shows all advice and so must say what each piece is for.
    fn help_label(self) -> String {
        match self {
            Self::Always | Self::NoCoreBug | Self::Sdk | Self::Framework | Self::Unless(_) => self.label(),
            Self::Replanned => "In a final plan: ".to_owned(),
            Self::Drift => "In a plan that should be empty: ".to_owned(),
            Self::CoreBug => "Where Terraform itself is at fault: ".to_owned(),
            Self::Shadow => "In the shadow graph: ".to_owned(),
            Self::During(operation) => format!("On {operation}: "),
            Self::Says(words) => format!("If it says “{words}”: "),
            Self::If(condition) => format!("{}: ", condition.label),
            Self::All(all) => all.iter().map(|when| when.help_label()).collect(),
        }
    }
}

/// Returns the tips that apply to an observation.
pub fn applicable(tips: &[Tip], observation: &Observation, names: &Names) -> Vec<String> {
    let (specific, general): (Vec<&Tip>, Vec<&Tip>) = tips
        .iter()
        .filter(|(when, _)| when.applies(observation))
        .partition(|(when, _)| matches!(when, When::Says(_)));
    let chosen = if specific.is_empty() { general } else { specific };
    chosen.into_iter().map(|(when, text)| when.label() + &names.fill(text)).collect()
}

/// Returns all tips, each with what it is for.
pub fn all(tips: &[Tip], names: &Names) -> Vec<String> {
    tips.iter().map(|(when, text)| when.help_label() + &names.fill(text)).collect()
}
