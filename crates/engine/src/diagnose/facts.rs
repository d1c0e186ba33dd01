//! What is kept of each part of a report, and how several parts are put together.

use rustc_hash::FxHashSet;

use crate::model::address::{Provider, is_well_known_provider};
use crate::model::enums::{ErrorKind, Operation};
use crate::model::observation::Observation;
use crate::parse::configuration::Configuration;
use crate::parse::dependencies::Dependencies;
use crate::parse::issue_form::{Mention, Mentions};
use crate::parse::progress::Progress;
use crate::parse::versions::Versions;
use crate::redact::Counts;

const TRACE_LINES: u64 = 100;

/// All that a diagnosis can use of one part.
#[derive(Debug, Clone, Default)]
pub struct PartFacts {
    pub(super) observations: Vec<Observation>,
    pub(super) facts: Facts,
    pub(super) redactions: Counts,
}

/// What a part tells besides its errors.
#[derive(Debug, Clone, Default)]
pub struct Facts {
    pub versions: Versions,
    pub mentions: Mentions,
    pub configuration: Configuration,
    pub dependencies: Dependencies,
    pub progress: Progress,
    pub log_lines: u64,
}

impl PartFacts {
    /// Returns the parts as one.
    pub(super) fn merged<'p>(parts: impl IntoIterator<Item = &'p Self>) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.observations.extend(part.observations_with_progress());
            all.facts.merge(&part.facts);
            for (&kind, count) in &part.redactions {
                *all.redactions.entry(kind).or_default() += count;
            }
        }
        all
    }

    /// Returns the observations with the operation, and a missing address, from the part's lines of progress.
    fn observations_with_progress(&self) -> impl Iterator<Item = Observation> {
        let progress = &self.facts.progress;
        let is_unnamed = |observation: &Observation| {
            observation.kind == ErrorKind::ProviderError && observation.resource_type.is_none()
        };
        // Of several different errors, any may be the unfinished resource's. Their ids and times do not count.
        let errors: FxHashSet<_> = self
            .observations
            .iter()
            .filter(|observation| is_unnamed(observation) && !observation.is_echo)
            .filter_map(Observation::ordinary_error)
            .map(|ordinary| (ordinary.error.http_status, &ordinary.error.code, &ordinary.signals))
            .collect();
        let has_only_refreshed = progress.has_only_refreshed();
        let unfinished = if errors.len() <= 1 { progress.unnamed_failure() } else { None };
        self.observations.iter().cloned().map(move |mut observation| {
            if is_unnamed(&observation) {
                observation.set_address(unfinished.clone());
            }
            let in_progress = match &observation.address {
                Some(address) => progress.operation(&address.text),
                None => (has_only_refreshed && observation.kind == ErrorKind::ProviderError)
                    .then_some(Operation::Read),
            };
            // A refresh of the resource stands before every apply, so an error of the apply outweighs it.
            let own = observation.context.operation;
            let is_in_apply =
                matches!(observation.kind, ErrorKind::InconsistentResult | ErrorKind::InconsistentFinalPlan)
                    || own == Some(Operation::Apply)
                    || observation.operation().is_some_and(|operation| !operation.changes_nothing());
            let in_progress = in_progress.filter(|operation| !(is_in_apply && operation.changes_nothing()));
            observation.context.operation = match own {
                Some(Operation::Apply) | None => in_progress.or(own),
                Some(_) => own,
            };
            observation
        })
    }
}

impl Facts {
    /// Returns whether a part's own words show that it is about a provider's resource.
    pub fn names_a_resource(&self) -> bool {
        let is_type = |mention: &Mention| {
            is_well_known_provider(&Provider::from_resource_type(&mention.resource_type).name)
        };
        !self.mentions.affected.is_empty() || self.mentions.in_title.iter().any(is_type)
    }

    /// Returns whether the log has so many lines that it is a trace, and no excerpt of one.
    pub fn has_trace(&self) -> bool {
        self.log_lines >= TRACE_LINES
    }

    /// Adds another part's facts. The operations are left out, since they speak only of their own run.
    fn merge(&mut self, other: &Self) {
        self.versions.merge(&other.versions);
        self.configuration.merge(&other.configuration);
        self.dependencies.merge(&other.dependencies);
        self.mentions.merge(&other.mentions);
        self.progress.has_succeeded |= other.progress.has_succeeded;
        self.log_lines += other.log_lines;
    }
}
