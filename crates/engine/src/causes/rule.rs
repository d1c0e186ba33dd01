//! What each cause's file declares.

use super::Names;
use crate::model::analysis::Advice;
use crate::model::enums::{Cause, ErrorKind, MissingInfo, NextStep, Operation, Owner};
use crate::model::observation::{Contradiction, Observation, Stage, Symptom};

/// How well the evidence fits a cause.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// It allows no other reading.
    Proves,
    Suggests,
    Allows,
}

/// Texts may hold the blanks of [`Names`].
pub struct Rule {
    pub cause: Cause,
    pub title: &'static str,
    pub explanation: &'static str,
    /// One finding in one sentence.
    pub(crate) summary: &'static str,
    pub(crate) test: fn(&Observation) -> Option<Fit>,
    pub(crate) owner: fn(&Observation) -> Owner,
    pub(crate) next_step: fn(&Observation) -> NextStep,
    /// What a maintainer needs besides the error.
    pub needs: &'static [MissingInfo],
    pub(crate) how_to_confirm: &'static str,
    pub(crate) reporter: &'static [(When, &'static str)],
    pub(crate) maintainer: &'static [(When, &'static str)],
}

/// Which findings a piece of advice is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum When {
    Always,
    Sdk,
    Framework,
    /// The plan changed during apply.
    Replanned,
    /// A plan that should be empty.
    Drift,
    /// The provider planned a value for an attribute that is not set.
    Unconfigured,
    CoreBug,
    NoCoreBug,
    Shadow,
    /// An ordinary error holds these words. Such advice takes the place of the rest.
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

    /// On a help page all advice is shown, so it says what it is for.
    fn label(self, is_help: bool) -> &'static str {
        match self {
            Self::Sdk => "SDKv2: ",
            Self::Framework => "Plugin framework: ",
            Self::Replanned if is_help => "In a final plan: ",
            Self::Drift if is_help => "In a plan that should be empty: ",
            Self::Unconfigured if is_help => "For an attribute that is not set: ",
            Self::CoreBug if is_help => "Where Terraform itself is at fault: ",
            Self::Shadow if is_help => "In the shadow graph: ",
            _ => "",
        }
    }
}

impl Rule {
    pub(crate) fn advice(&self, observation: &Observation, names: &Names) -> Advice {
        let mut advice = self.advice_where(|when| when.applies(observation), names, false);
        if observation.kind == ErrorKind::ToleratedInconsistency && !observation.context.is_culprit {
            advice.reporter =
                vec!["This warning needs no action, unless another resource fails on the value.".to_owned()];
        }
        advice
    }

    /// All of its advice, for the help page.
    pub fn general_advice(&self) -> Advice {
        self.advice_for_any_kind(&Names::general())
    }

    pub(crate) fn advice_for_any_kind(&self, names: &Names) -> Advice {
        self.advice_where(|_| true, names, true)
    }

    pub fn general_how_to_confirm(&self) -> String {
        Names::general().fill(self.how_to_confirm)
    }

    fn advice_where(&self, applies: impl Fn(When) -> bool, names: &Names, is_help: bool) -> Advice {
        let [reporter, maintainer] = [self.reporter, self.maintainer].map(|tips| {
            let is_specific = |when: When| !is_help && matches!(when, When::Says(_));
            let has_specific = tips.iter().any(|&(when, _)| is_specific(when) && applies(when));
            let tips = tips.iter().filter(|&&(when, _)| applies(when) && is_specific(when) == has_specific);
            let label = |when: When| match when {
                When::Says(words) if is_help => format!("If it says “{words}”: "),
                _ => when.label(is_help).to_owned(),
            };
            tips.map(|&(when, text)| label(when) + &names.fill(text)).collect()
        });
        Advice { reporter, maintainer }
    }
}

/// Faults that no provider can cause, although the message blames one.
pub fn is_core_bug(observation: &Observation) -> bool {
    match &observation.symptom {
        // Only Terraform decides the order of a replacement.
        Symptom::ActionChanged { from, to } => from.contains("Then") && to.contains("Then"),
        Symptom::ContradictsConfig(Contradiction::Refinement) => true,
        Symptom::Panic(_) => {
            observation.provider.is_none() && observation.stack().is_some_and(|stack| stack.is_cores())
        }
        _ => false,
    }
}

/// Whether an ordinary error holds one of these phrases, which are in lower case.
pub fn says(observation: &Observation, phrases: &[&str]) -> bool {
    observation.failure().is_some_and(|failure| {
        let text = format!("{} {}", failure.summary, failure.error.message).to_lowercase();
        phrases.iter().any(|phrase| text.contains(phrase))
    })
}

/// For an error that will come again, unless it speaks of something that has yet to take effect.
pub fn recurs_unless_early(observation: &Observation) -> NextStep {
    let early = [
        "cannot be assumed",
        "propagat",
        "replication delay",
        "eventual consistency",
        "not yet",
        "invalid principal",
    ];
    let is_disabled_api = says(observation, &["has not been used in project"]);
    if says(observation, &early) && !is_disabled_api { NextStep::ApplyAgain } else { NextStep::WillRecur }
}

pub fn provider_unless_core(observation: &Observation) -> Owner {
    if is_core_bug(observation) { Owner::Core } else { Owner::Provider }
}

/// For a provider that will give the same wrong answer next time.
pub fn recurs(observation: &Observation) -> NextStep {
    match (observation.stage, observation.context.operation) {
        (Stage::Replan, _) => NextStep::ApplyAgain,
        // A create that fails this check is saved as tainted.
        (Stage::Apply, None | Some(Operation::Create)) => NextStep::InspectState,
        _ => NextStep::WillRecur,
    }
}

/// For an error that may strike after the remote object was made.
pub fn may_orphan(observation: &Observation) -> NextStep {
    let stated = observation.failure().and_then(|failure| failure.error.operation);
    match observation.context.operation.or(stated) {
        Some(Operation::Create) | None => NextStep::InspectState,
        Some(_) => NextStep::ApplyAgain,
    }
}

/// The fit of an ordinary error's wording, code and status.
pub fn by_signals(observation: &Observation, cause: Cause) -> Option<Fit> {
    const CLEAR: u8 = 9;
    const TYPICAL: u8 = 5;
    const CLOSE: u8 = 3;
    let signals = &observation.failure()?.signals;
    let place = signals.iter().position(|&(signalled, _)| signalled == cause)?;
    let (weight, best) = (signals[place].1, signals[0].1);
    let is_contested = signals.get(1).is_some_and(|&(_, second)| second >= TYPICAL && second + CLOSE > best);
    match place {
        0 if weight >= CLEAR && !is_contested => Some(Fit::Proves),
        0 if weight >= TYPICAL => Some(Fit::Suggests),
        0 if weight >= CLOSE => Some(Fit::Allows),
        1 if is_contested => Some(Fit::Allows),
        _ => None,
    }
}

/// Whether a panic's message holds one of these phrases.
pub fn panic_says(observation: &Observation, phrases: &[&str]) -> Option<Fit> {
    let message: String = observation.stack()?.message.as_ref()?.split_whitespace().collect();
    phrases.iter().any(|phrase| message.contains(&phrase.replace(' ', ""))).then_some(Fit::Proves)
}

pub fn crash_owner(observation: &Observation) -> Owner {
    match observation.provider {
        Some(_) => Owner::Provider,
        None if is_core_bug(observation) => Owner::Core,
        None => Owner::Unknown,
    }
}

/// A crash in a create loses the object's id.
pub fn crash_next_step(observation: &Observation) -> NextStep {
    let in_create = observation
        .stack()
        .is_some_and(|stack| stack.frames.iter().any(|frame| frame.function.contains("Create")));
    if in_create || observation.context.operation == Some(Operation::Create) {
        NextStep::InspectState
    } else {
        NextStep::WillRecur
    }
}
