//! Chooses the pieces of advice that apply to a finding.

use super::names::Names;
use super::shared::{is_core_bug, says};
use crate::model::enums::ErrorKind;
use crate::model::observation::{Contradiction, Observation, Stage, Symptom};

/// A piece of advice, with the findings that it is for.
pub type Tip = (When, &'static str);

/// Which findings a piece of advice is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum When {
    Always,
    /// The provider is at fault, and may use SDKv2.
    Sdk,
    /// The provider is at fault, and may use the plugin framework.
    Framework,
    /// The plan changed during apply.
    Replanned,
    /// The finding is a plan that should be empty.
    Drift,
    /// The provider planned a value for an attribute that is not set.
    Unconfigured,
    /// Terraform is at fault, although the message blames a provider.
    CoreBug,
    NoCoreBug,
    /// The finding comes from the shadow graph of Terraform 0.7 and 0.8.
    Shadow,
    /// An ordinary error holds these words, in lower case. Such advice takes the place of the rest.
    Says(&'static str),
}

impl When {
    fn applies(self, observation: &Observation) -> bool {
        let is_legacy = matches!(observation.kind, ErrorKind::DiffsDidntMatch | ErrorKind::ShadowGraph);
        let is_providers = !is_core_bug(observation) && observation.kind != ErrorKind::ShadowGraph;
        match self {
            Self::Always => true,
            Self::Sdk => is_providers,
            Self::Framework => {
                is_providers && !is_legacy && observation.kind != ErrorKind::ToleratedInconsistency
            }
            Self::Replanned => {
                observation.stage == Stage::Replan && observation.kind != ErrorKind::ShadowGraph
            }
            Self::Drift => observation.stage == Stage::Drift,
            Self::Unconfigured => {
                observation.symptom == Symptom::ContradictsConfig(Contradiction::NotComputed)
            }
            Self::CoreBug => is_core_bug(observation),
            Self::NoCoreBug => !is_core_bug(observation),
            Self::Shadow => observation.kind == ErrorKind::ShadowGraph,
            Self::Says(words) => says(observation, &[words]),
        }
    }

    /// Returns the label that the advice always has.
    fn label(self) -> &'static str {
        match self {
            Self::Sdk => "SDKv2: ",
            Self::Framework => "Plugin framework: ",
            _ => "",
        }
    }

    /// Returns the label for a help page, which shows all advice and so must say what each piece is for.
    fn help_label(self) -> String {
        let label = match self {
            Self::Always | Self::NoCoreBug | Self::Sdk | Self::Framework => self.label(),
            Self::Replanned => "In a final plan: ",
            Self::Drift => "In a plan that should be empty: ",
            Self::Unconfigured => "For an attribute that is not set: ",
            Self::CoreBug => "Where Terraform itself is at fault: ",
            Self::Shadow => "In the shadow graph: ",
            Self::Says(words) => return format!("If it says “{words}”: "),
        };
        label.to_owned()
    }
}

/// Returns the tips that apply to an observation.
pub fn applicable(tips: &[Tip], observation: &Observation, names: &Names) -> Vec<String> {
    let (specific, general): (Vec<&Tip>, Vec<&Tip>) = tips
        .iter()
        .filter(|(when, _)| when.applies(observation))
        .partition(|(when, _)| matches!(when, When::Says(_)));
    let chosen = if specific.is_empty() { general } else { specific };
    chosen.into_iter().map(|(when, text)| format!("{}{}", when.label(), names.fill(text))).collect()
}

/// Returns all tips, each with what it is for.
pub fn all(tips: &[Tip], names: &Names) -> Vec<String> {
    tips.iter().map(|(when, text)| when.help_label() + &names.fill(text)).collect()
}
