//! What is in the state after an operation has failed, and the next step that follows from it.

use crate::model::enums::{ErrorKind, NextStep, Operation};
use crate::model::observation::{Observation, Stage};

/// What a failed create leaves behind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LeftBehind {
    /// The provider returned an object, which is saved as tainted.
    Tainted,
    /// Nothing was saved, although the object may exist.
    Untracked,
    /// It depends on whether the provider had stored the id by then.
    Either,
}

impl LeftBehind {
    /// Returns what an error of this kind leaves, unless its cause knows better.
    pub fn after(kind: ErrorKind) -> Option<Self> {
        match kind {
            ErrorKind::InconsistentResult | ErrorKind::InvalidResult => Some(Self::Tainted),
            ErrorKind::Panic => Some(Self::Untracked),
            ErrorKind::ProviderError => Some(Self::Either),
            ErrorKind::InconsistentFinalPlan
            | ErrorKind::DiffsDidntMatch
            | ErrorKind::InvalidPlan
            | ErrorKind::ImpureFunction
            | ErrorKind::ShadowGraph
            | ErrorKind::CoreError
            | ErrorKind::UnexpectedDiff
            | ErrorKind::ToleratedInconsistency => None,
        }
    }

    /// Returns the advice that goes with the next step `InspectState`.
    pub fn advice(self, operation: Option<Operation>) -> String {
        let opening = if operation == Some(Operation::Create) {
            "The create failed, so"
        } else {
            "If this was a create,"
        };
        let rest = match self {
            Self::Tainted => {
                "{resource} is saved as tainted and the next apply replaces it. To keep a sound object, run \
                 `terraform untaint[[ {address}]]`."
            }
            Self::Untracked => {
                "{resource} is not in the state, but the object may exist. If it does, adopt it with \
                 `terraform import[[ {address} ID]]`, or the next apply makes a second one."
            }
            Self::Either => {
                "look for {resource} in `terraform state list`. If it is there, it is tainted and the next \
                 apply replaces it. If it is not but the object exists, adopt that with \
                 `terraform import[[ {address} ID]]`."
            }
        };
        format!("{opening} {rest}")
    }
}

/// Returns the next step for a provider that will give the same wrong answer next time.
pub fn recurs(observation: &Observation) -> NextStep {
    match observation.stage {
        Stage::Replan => NextStep::ApplyAgain,
        Stage::Apply if observation.operation().is_none_or(Operation::may_create) => NextStep::InspectState,
        Stage::Apply | Stage::Plan | Stage::Drift | Stage::None => NextStep::WillRecur,
    }
}

/// Returns the next step for a fault in the code, which strikes again wherever it struck.
pub fn recurs_unless_in_create(observation: &Observation) -> NextStep {
    if observation.operation().is_some_and(Operation::may_create) {
        NextStep::InspectState
    } else {
        NextStep::WillRecur
    }
}

/// Returns the next step for a passing fault that may strike after the remote object was made.
pub fn may_orphan(observation: &Observation) -> NextStep {
    let stated = observation.ordinary_error().and_then(|ordinary| ordinary.error.operation);
    if observation.operation().or(stated).is_none_or(Operation::may_create) {
        NextStep::InspectState
    } else {
        NextStep::ApplyAgain
    }
}
