//! What each cause's file declares, and the helpers that it can use.

mod advice;
mod answer;
mod help;
mod names;
mod shared;
mod state;
mod wording;

pub use advice::{Condition, When};
pub use names::Names;
pub use shared::{
    IS_NESTED, TRY_ANOTHER_RELEASE, crash_owner, is_bookkeeping, is_core_bug, panic_says,
    provider_unless_core, recurs_unless_early, says,
};
pub use state::{LeftBehind, may_orphan, recurs, recurs_unless_in_create};
pub use wording::{OnAccessProblem, Status, Wording, weight};

use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep, Owner};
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
    /// What a failed create leaves behind, if that is not what the kind of error says.
    pub(crate) left_behind: Option<LeftBehind>,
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
    /// For a crash inside a library, the provider's function that called it counts too.
    ByCaller,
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
        left_behind: None,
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
}
