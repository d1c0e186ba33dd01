//! What each cause's file declares, and the helpers that it can use.

mod advice;
mod names;
mod shared;
mod wording;

pub use advice::When;
pub use names::Names;
pub use shared::{
    crash_next_step, crash_owner, is_bookkeeping, is_core_bug, may_orphan, panic_says, provider_unless_core,
    recurs, recurs_unless_early, says,
};
pub use wording::{OnAccessProblem, Status, Wording, weight};

use crate::model::analysis::Advice;
use crate::model::cause::Cause;
use crate::model::enums::{ErrorKind, MissingInfo, NextStep, Owner};
use crate::model::observation::Observation;
use advice::Tip;

/// All that is known about one cause.
///
/// The summary, `how_to_confirm` and the advice may hold the blanks that `names.rs` lists.
pub struct Rule {
    pub cause: Cause,
    pub title: &'static str,
    /// What goes wrong and why, for the help page.
    pub explanation: &'static str,
    /// One finding in one sentence.
    pub(crate) summary: &'static str,
    /// Gives a summary that says more than the usual one, where the observation allows it.
    pub(crate) special_summary: fn(&Observation) -> Option<String>,
    /// Recognises the cause in a consistency error, a crash or a plan.
    pub(crate) test: fn(&Observation) -> Option<Fit>,
    /// Recognises the cause in an ordinary error.
    pub(crate) wording: Wording,
    /// Of two causes that fit equally well, the one with the higher priority wins, and then the first by name.
    pub(crate) priority: u8,
    /// Says whether the cause wins even against those that fit better.
    pub(crate) overrules_others: fn(&Observation) -> bool,
    pub(crate) owner: fn(&Observation) -> Owner,
    pub(crate) next_step: fn(&Observation) -> NextStep,
    /// Whether a finding shows the upstream resource that the value came from.
    pub(crate) names_culprit: bool,
    pub(crate) grouping: Grouping,
    /// What a maintainer needs besides the error.
    pub needs: &'static [MissingInfo],
    /// What would tell the cause from its alternatives.
    pub(crate) how_to_confirm: &'static str,
    pub(crate) reporter: &'static [Tip],
    pub(crate) maintainer: &'static [Tip],
}

/// How well the evidence fits a cause.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// It allows no other reading, which gives high confidence.
    Proves,
    /// It is typical of the cause, which gives medium confidence.
    Suggests,
    /// It does not rule the cause out, which gives low confidence.
    Possible,
}

/// What tells two bugs with one cause apart, in their fingerprints.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grouping {
    /// The resource type counts, with the attribute, the crashing function, or the code and the message.
    Usual,
    /// The field that an ordinary error names counts too.
    ByField,
    /// An API's code counts in place of its message, which is mostly names.
    ByCode,
    /// The message of a crash counts too.
    ByPanicMessage,
    /// The upstream resource that a trace names counts in place of the one that failed.
    ByUpstream,
    /// The kind of error counts in place of the stage that it compares.
    ByErrorKind,
}

impl Fit {
    /// Returns its place among the fits. The best is the lowest.
    pub fn rank(self) -> u8 {
        match self {
            Self::Proves => 0,
            Self::Suggests => 1,
            Self::Possible => 2,
        }
    }
}

impl Rule {
    /// The fields that a cause leaves out. The test `causes` fails if one of the empty texts is left.
    pub(crate) const DEFAULTS: Self = Self {
        cause: Cause::Undetermined,
        title: "",
        explanation: "",
        summary: "",
        special_summary: |_| None,
        test: |_| None,
        wording: Wording::NONE,
        priority: 0,
        overrules_others: |_| false,
        owner: |_| Owner::Unknown,
        next_step: |_| NextStep::Unknown,
        names_culprit: false,
        grouping: Grouping::Usual,
        needs: &[],
        how_to_confirm: "",
        reporter: &[],
        maintainer: &[],
    };

    /// Returns a key that sorts causes which fit equally well, the winner first.
    pub(crate) fn tie_break(&self) -> impl Ord + use<> {
        (std::cmp::Reverse(self.priority), self.cause.name())
    }

    /// Returns one finding in one sentence.
    pub(crate) fn summarize(&self, observation: &Observation, names: &Names) -> String {
        if let Some(summary) = (self.special_summary)(observation) {
            names.fill(&summary)
        } else if observation.kind == ErrorKind::ShadowGraph && !observation.leaves.is_empty() {
            names.fill(
                "{attribute} of {resource} came out differently in Terraform's real run and in its \
                 shadow run.",
            )
        } else {
            names.fill(self.summary)
        }
    }

    /// Returns the advice that applies to an observation.
    pub(crate) fn advice(&self, observation: &Observation, names: &Names) -> Advice {
        let is_harmless =
            observation.kind == ErrorKind::ToleratedInconsistency && !observation.context.is_culprit;
        let reporter = if is_harmless {
            vec!["This warning needs no action, unless another resource fails on the value.".to_owned()]
        } else {
            advice::applicable(self.reporter, observation, names)
        };
        Advice { reporter, maintainer: advice::applicable(self.maintainer, observation, names) }
    }

    /// Returns all of the advice, each piece with what it is for.
    pub(crate) fn all_advice(&self, names: &Names) -> Advice {
        Advice {
            reporter: advice::all(self.reporter, names),
            maintainer: advice::all(self.maintainer, names),
        }
    }

    /// Returns all of the advice without any names, for the help page.
    pub fn general_advice(&self) -> Advice {
        self.all_advice(&Names::default())
    }

    /// Returns how to confirm the cause without any names, for the help page.
    pub fn general_how_to_confirm(&self) -> String {
        Names::default().fill(self.how_to_confirm)
    }
}
