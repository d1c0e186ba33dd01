//! Applies a maintainer's correction to a stored finding.

use crate::causes::rule::Names;
use crate::model::analysis::Finding;
use crate::model::cause::Cause;
use crate::model::enums::{Confidence, Owner};

impl Finding {
    /// Sets the cause and the owner. The evidence stays, and what was concluded from the wrong cause goes.
    pub fn correct(&mut self, cause: Option<Cause>, owner: Option<Owner>) {
        self.owner = owner.unwrap_or(self.owner);
        let Some(cause) = cause else { return };
        if cause != self.cause {
            let names = Names::from_finding(self);
            self.summary = names.fill(cause.rule().summary);
            self.advice = cause.rule().all_advice(&names);
        }
        self.cause = cause;
        self.confidence = if cause == Cause::Undetermined { Confidence::Low } else { Confidence::High };
        self.alternatives.clear();
        self.how_to_confirm = None;
    }
}
