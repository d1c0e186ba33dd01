//! A maintainer's word against the analyser's.

use crate::causes::Names;
use crate::model::analysis::Finding;
use crate::model::enums::{Cause, Confidence, Owner};

impl Finding {
    /// The evidence stays. What was concluded from the wrong cause goes.
    pub fn correct(&mut self, cause: Option<Cause>, owner: Option<Owner>) {
        self.owner = owner.unwrap_or(self.owner);
        let Some(cause) = cause else { return };
        if cause != self.cause {
            self.summary = Names::of_finding(self).fill(cause.rule().summary);
            self.advice = cause.rule().advice_for_any_kind(&Names::of_finding(self));
        }
        self.cause = cause;
        self.confidence = if cause == Cause::Undetermined { Confidence::Low } else { Confidence::High };
        self.alternatives.clear();
        self.how_to_confirm = None;
    }
}
