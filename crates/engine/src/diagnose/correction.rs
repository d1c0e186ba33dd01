//! Applies a maintainer's correction to a stored finding.

use crate::causes::rule::Names;
use crate::model::analysis::Finding;
use crate::model::cause::Cause;
use crate::model::enums::{Confidence, ErrorKind, Owner, Product};
use crate::model::observation::{Extent, Observation, Stage};

impl Finding {
    /// Sets the cause and the owner. The evidence stays, and all that was concluded from the wrong cause goes.
    pub fn correct(&mut self, cause: Option<Cause>, owner: Option<Owner>, product: Product) {
        if let Some(cause) = cause {
            if cause != self.cause {
                self.conclude_from(cause, product);
            }
            self.confidence = if cause == Cause::Undetermined { Confidence::Low } else { Confidence::High };
            self.alternatives.clear();
            self.how_to_confirm = None;
        }
        self.owner = owner.unwrap_or(self.owner);
    }

    fn conclude_from(&mut self, cause: Cause, product: Product) {
        let rule = cause.rule();
        if !rule.names_culprit {
            (self.culprit, self.culprit_resource_type, self.culprit_provider_version) = (None, None, None);
            self.chain.clear();
        }
        let names = Names::from_finding(self, product);
        let observation = self.bare_observation();
        self.cause = cause;
        self.summary = names.fill(rule.summary);
        // Whatever the reason for a crash, it belongs to the program that crashed.
        if self.kind != ErrorKind::Panic {
            self.owner = rule.usual_owner();
        }
        self.next_step = rule.next_step_of(&observation);
        self.advice = rule.advice(&observation, &names);
    }

    /// Returns what a stored finding still shows of its observation.
    fn bare_observation(&self) -> Observation {
        let stage = match self.kind {
            ErrorKind::InconsistentFinalPlan | ErrorKind::DiffsDidntMatch | ErrorKind::ImpureFunction => {
                Stage::Replan
            }
            ErrorKind::InconsistentResult | ErrorKind::InvalidResult | ErrorKind::ToleratedInconsistency => {
                Stage::Apply
            }
            ErrorKind::InvalidPlan => Stage::Plan,
            ErrorKind::UnexpectedDiff => Stage::Drift,
            ErrorKind::Panic | ErrorKind::ShadowGraph | ErrorKind::ProviderError | ErrorKind::CoreError => {
                Stage::None
            }
        };
        let mut observation = Observation::new(self.kind, stage, Extent::Whole);
        observation.resource_type.clone_from(&self.resource_type);
        observation.attributes.clone_from(&self.attributes);
        observation.context.operation = self.operation;
        observation.context.sdk = self.sdk;
        observation
    }
}
