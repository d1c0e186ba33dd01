//! The texts of causes and fixed messages without any report's names, for the help pages.

use super::{Names, Rule, advice};
use crate::model::analysis::Advice;
use crate::model::enums::NextStep;
use crate::model::fixed_message::FixedMessage;

impl Rule {
    /// Returns all of the advice, each piece with what it is for.
    pub fn general_advice(&self) -> Advice {
        let names = Names::default();
        let mut reporter = advice::all(self.reporter, &names);
        reporter.extend(self.left_behind.map(|left| names.fill(&left.advice(None))));
        Advice { reporter, maintainer: advice::all(self.maintainer, &names) }
    }

    /// Returns how to confirm the cause.
    pub fn general_how_to_confirm(&self) -> String {
        Names::default().fill(self.how_to_confirm)
    }
}

impl FixedMessage {
    /// Returns what it means.
    pub fn general_meaning(&self) -> String {
        Names::default().fill(self.meaning)
    }

    /// Returns its advice.
    pub fn general_advice(&self) -> Advice {
        let fill = |texts: &[&str]| texts.iter().map(|text| Names::default().fill(text)).collect();
        Advice { reporter: fill(&self.reporter), maintainer: fill(&self.maintainer) }
    }

    /// Returns its next step in words.
    pub fn next_step_sentence(&self) -> &'static str {
        self.next_step.map_or(
            "After a create, check the state before you apply again. Otherwise running again gives the same result.",
            NextStep::sentence,
        )
    }
}
