//! What a cause says about one observation: summary, owner, next step and advice.
//!
//! Where the error is a fixed message, its entry in the catalog speaks in place of the cause.

use super::{LeftBehind, Names, Rule, advice, recurs_unless_in_create};
use crate::model::address::Provider;
use crate::model::analysis::Advice;
use crate::model::enums::{ErrorKind, NextStep, Operation, Owner};
use crate::model::fixed_message::FixedMessage;
use crate::model::observation::{Extent, Observation, Stage};

const REFUSED_IN_STATE: [&str; 2] = ["`terraform import", "`terraform untaint"];

impl Rule {
    fn own_message(&self, observation: &Observation) -> Option<&'static FixedMessage> {
        observation.fixed_message().filter(|message| message.cause == self.cause)
    }

    /// Returns one finding in a sentence or two.
    pub(crate) fn summarize(&self, observation: &Observation, names: &Names) -> String {
        if let Some(message) = self.own_message(observation) {
            names.fill(message.meaning)
        } else if let Some(summary) = (self.special_summary)(observation) {
            names.fill(&summary)
        } else if observation.kind == ErrorKind::ShadowGraph && !observation.leaves.is_empty() {
            names.fill(
                "{attribute}[[ of {resource}]] came out differently in Terraform's real run and in its \
                 shadow run.",
            )
        } else {
            names.fill(self.summary)
        }
    }

    pub(crate) fn owner_of(&self, observation: &Observation) -> Owner {
        let owner =
            self.own_message(observation).map_or_else(|| (self.owner)(observation), |message| message.owner);
        if !observation.context.is_regression || observation.kind == ErrorKind::CoreError {
            return owner;
        }
        // The same configuration worked with another version of the provider.
        match owner {
            Owner::Unknown => Owner::Provider,
            Owner::Configuration | Owner::Environment | Owner::RemoteService => Owner::Unknown,
            Owner::Provider | Owner::UpstreamProvider | Owner::Sdk | Owner::Core => owner,
        }
    }

    /// Returns the owner where nothing is known but the cause, as after a maintainer's correction.
    pub fn usual_owner(&self) -> Owner {
        let mut blank = Observation::new(ErrorKind::ProviderError, Stage::None, Extent::Whole);
        blank.provider = Some(Provider::named(""));
        (self.owner)(&blank)
    }

    pub(crate) fn next_step_of(&self, observation: &Observation) -> NextStep {
        match observation.kind {
            ErrorKind::ShadowGraph => return NextStep::Harmless,
            ErrorKind::ToleratedInconsistency if observation.context.is_culprit => {
                return NextStep::ApplyAgain;
            }
            ErrorKind::ToleratedInconsistency => return NextStep::Harmless,
            _ => {}
        }
        match self.own_message(observation) {
            // An entry speaks of the worst case, which is a create.
            Some(FixedMessage {
                next_step: Some(NextStep::InspectState),
                kind: ErrorKind::ProviderError,
                ..
            }) if is_in_state(observation) => (self.next_step)(observation),
            Some(FixedMessage { next_step: Some(step), .. }) => *step,
            Some(_) if self.left_behind.is_none() => recurs_unless_in_create(observation),
            Some(_) | None => (self.next_step)(observation),
        }
    }

    /// Returns the advice that applies to an observation.
    pub(crate) fn advice(&self, observation: &Observation, names: &Names) -> Advice {
        let message = self.own_message(observation);
        let is_refused = |text: &str| {
            is_in_state(observation) && REFUSED_IN_STATE.iter().any(|command| text.contains(command))
        };
        let choose = |of_message: Option<&Vec<&str>>, tips| {
            let texts: Vec<_> = of_message
                .into_iter()
                .flatten()
                .filter(|text| !is_refused(text))
                .map(|text| names.fill(text))
                .collect();
            if texts.is_empty() { advice::applicable(tips, observation, names) } else { texts }
        };
        let is_harmless =
            observation.kind == ErrorKind::ToleratedInconsistency && !observation.context.is_culprit;
        let mut reporter = if is_harmless {
            vec!["This warning needs no action, unless another resource fails on the value.".to_owned()]
        } else {
            choose(message.map(|message| &message.reporter), self.reporter)
        };
        let has_own_words = message.is_some_and(|message| message.next_step.is_some());
        if self.next_step_of(observation) == NextStep::InspectState
            && !has_own_words
            && let Some(left) = self.left_behind.or(LeftBehind::after(observation.kind))
        {
            reporter.insert(0, names.fill(&left.advice(observation.operation())));
        }
        Advice { reporter, maintainer: choose(message.map(|message| &message.maintainer), self.maintainer) }
    }
}

/// Returns whether the resource is still in the state and not tainted.
fn is_in_state(observation: &Observation) -> bool {
    matches!(observation.operation(), Some(Operation::Update | Operation::Delete))
}
