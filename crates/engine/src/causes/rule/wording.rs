//! How a cause is recognised in an ordinary error. `diagnose/signals.rs` does the weighing.

use crate::model::cause::Cause;
use crate::model::ordinary_error::ErrorText;

/// Weights that are not those of a phrase.
pub mod weight {
    /// The weight of what gives medium confidence by itself, such as an HTTP status.
    pub const LIKELY: u8 = 6;
    /// The weight of a fixed message.
    pub const CERTAIN: u8 = 12;
}

/// The phrases and statuses that speak for a cause. The catalog's fixed messages name their causes themselves.
///
/// Phrases are matched word by word, whatever their case and punctuation, so `not found` matches
/// `InvalidVpcID.NotFound`. In one string, `|` separates phrases and one `*` stands for up to six words.
pub struct Wording {
    /// Phrases that may stand anywhere in a provider's error, with their weights.
    ///
    /// 9 allows one reading, 8 nearly so, 7 outweighs a bare 400, 5 is typical, and 2 is a hint.
    pub phrases: &'static [(u8, &'static str)],
    /// Names the cause for which the phrases count instead, in an error where they mean something else.
    pub phrases_count_for: fn(&ErrorText) -> Option<Cause>,
    pub statuses: &'static [Status],
    /// Says whether a provider's error speaks for the cause whatever its words are.
    pub fits_circumstances: fn(&ErrorText) -> bool,
    /// Whether it can be the reason behind one of Terraform's own errors. See [`OnAccessProblem`].
    pub is_access_problem: bool,

    /// The weight that a fixed message with this cause gives, if only its headline is known.
    pub headline_weight: u8,
    pub on_access_problem: OnAccessProblem,
    /// Says whether an error that the catalog lacks is one of Terraform's own, with this cause.
    pub claims_core_error: fn(&ErrorText) -> bool,
}

/// An HTTP status that speaks for a cause. Only the most specific match counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// This status counts only if one of the cause's phrases matches with at least this weight.
    WithPhrase {
        status: u16,
        min_weight: u8,
        rules_out: Option<Cause>,
    },
    Exactly(u16),
    /// Any status from 400 to 499 counts, but weakly, since some APIs answer every fault with 400.
    AnyClientError,
    /// Any status from 500 to 599 counts.
    AnyServerError,
}

/// What to do where the detail of one of Terraform's own errors shows a problem of access, such as a timeout
/// of the network or wrong credentials.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OnAccessProblem {
    Ignore,
    /// The problem of access becomes the cause.
    GiveWay,
    /// The cause stays, with less confidence.
    OfferAsAlternative,
}

impl Wording {
    /// The wording of a cause that no ordinary error has.
    pub const NONE: Self = Self {
        phrases: &[],
        phrases_count_for: |_| None,
        statuses: &[],
        fits_circumstances: |_| false,
        is_access_problem: false,
        headline_weight: weight::CERTAIN,
        on_access_problem: OnAccessProblem::Ignore,
        claims_core_error: |_| false,
    };
}

impl Status {
    /// Returns whether it covers an error's status, given the weight that the cause's phrases have there.
    pub fn covers(self, actual: u16, phrase_weight: u8) -> bool {
        match self {
            Self::WithPhrase { status, min_weight, .. } => actual == status && phrase_weight >= min_weight,
            Self::Exactly(status) => actual == status,
            Self::AnyClientError => (400..500).contains(&actual),
            Self::AnyServerError => (500..600).contains(&actual),
        }
    }

    /// Returns its place among the matches. The most specific is the lowest.
    pub fn rank(self) -> u8 {
        match self {
            Self::WithPhrase { .. } => 0,
            Self::Exactly(_) => 1,
            Self::AnyClientError | Self::AnyServerError => 2,
        }
    }
}
