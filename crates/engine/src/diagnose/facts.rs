//! What is kept of each part of a report, and how several parts are put together.

use rustc_hash::FxHashSet;

use crate::model::enums::ErrorKind;
use crate::model::observation::Observation;
use crate::parse::configuration::Configuration;
use crate::parse::dependencies::Dependencies;
use crate::parse::issue_form::Mentions;
use crate::parse::progress::Progress;
use crate::parse::versions::Versions;
use crate::redact::Counts;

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
        let unfinished = if errors.len() <= 1 { progress.unnamed_failure() } else { None };
        self.observations.iter().cloned().map(move |mut observation| {
            if is_unnamed(&observation) {
                observation.set_address(unfinished.clone());
            }
            observation.context.operation =
                observation.address.as_ref().and_then(|address| progress.operation(&address.text));
            observation
        })
    }
}

impl Facts {
    /// Adds another part's facts. Progress is left out, since it speaks only of its own run.
    fn merge(&mut self, other: &Self) {
        self.versions.merge(&other.versions);
        self.configuration.merge(&other.configuration);
        self.dependencies.merge(&other.dependencies);
        self.mentions.merge(&other.mentions);
        self.log_lines += other.log_lines;
    }
}
