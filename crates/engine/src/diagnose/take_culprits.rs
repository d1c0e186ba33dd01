//! Gives one answer for an error that stands both in a readable part and in a trace that was sent encrypted.

use crate::causes::rule::Names;
use crate::model::analysis::{Analysis, Finding};
use crate::model::enums::{Confidence, Product};
use crate::model::verdict::{Verdict, VerdictFinding};

impl Analysis {
    /// Moves each verdict that names a culprit into the finding of the same error, whose cause was only a guess.
    ///
    /// It uses nothing but the two, so whoever may see both learns no more from the result.
    pub fn take_culprits(&mut self, verdicts: &mut [Verdict]) {
        for verdict in verdicts {
            let product = verdict.terraform.as_ref().map_or(self.product(), |release| release.product);
            let mut has_moved = false;
            verdict.findings.retain(|traced| {
                let mut is_moved = false;
                for guess in self.findings.iter_mut().filter(|guess| is_same_error(guess, traced)) {
                    replace(guess, traced, product);
                    is_moved = true;
                }
                has_moved |= is_moved;
                !is_moved
            });
            if has_moved {
                self.missing.retain(|missing| verdict.missing.contains(missing));
            }
        }
    }
}

fn is_same_error(guess: &Finding, traced: &VerdictFinding) -> bool {
    traced.culprit_resource_type.is_some()
        && guess.chain.is_empty()
        && (guess.culprit.is_none() || traced.confidence == Confidence::High)
        && guess.kind == traced.kind
        && (guess.resource_type.is_none() || guess.resource_type == traced.resource_type)
        && (guess.attributes.is_empty()
            || guess.attributes.iter().any(|name| traced.attributes.contains(name)))
}

fn replace(guess: &mut Finding, traced: &VerdictFinding, product: Product) {
    guess.culprit = None;
    guess.culprit_provider_version = None;
    guess.culprit_resource_type.clone_from(&traced.culprit_resource_type);
    guess.resource_type = guess.resource_type.take().or_else(|| traced.resource_type.clone());
    guess.provider = guess.provider.take().or_else(|| traced.provider.clone());
    if guess.attributes.is_empty() {
        guess.attributes.clone_from(&traced.attributes);
    }
    guess.summary = Names::from_finding(guess, product).fill(traced.cause.rule().summary);
    guess.cause = traced.cause;
    guess.confidence = traced.confidence;
    guess.owner = traced.owner;
    guess.next_step = traced.next_step;
    guess.advice = traced.advice.clone();
    guess.alternatives.clear();
    guess.how_to_confirm = None;
}
