//! Looks among a trace's tolerated warnings for the one that explains an error.

use std::cmp::Reverse;

use super::value_match::{Match, accounts_for};
use crate::model::address::Address;
use crate::model::analysis::Culprit;
use crate::model::enums::ErrorKind;
use crate::model::leaf::{Leaf, Relation};
use crate::model::observation::{Observation, Upstream};
use crate::model::path::segments;
use crate::parse::dependencies::{Dependencies, Upstreams};
use crate::tokenize;

/// How many of an error's leaves are compared with each of a warning's.
const COMPARED_LEAVES: usize = 8;

/// What a trace shows about an error.
pub enum Traced {
    /// The warning at this position among the observations gives the culprit away.
    Culprit {
        upstream: Upstream,
        warning: usize,
    },
    /// The resource's dependencies are listed, and none of them explains the error.
    Cleared,
    NotShown,
}

/// A warning that may explain the error.
struct Suspect<'o> {
    position: usize,
    address: &'o Address,
    leaf: &'o Leaf,
    strength: Match,
    /// How many words the two paths share.
    shared_words: usize,
    /// The nodes of the graph between the two resources.
    between: Vec<String>,
}

/// Compares an error with the warnings at these positions in `all`.
pub fn find(
    victim: &Observation,
    all: &[Observation],
    warnings: &[usize],
    dependencies: &Dependencies,
) -> Traced {
    let Some(address) = &victim.address else { return Traced::NotShown };
    let upstreams = dependencies.upstream_of(&address.text);
    let suspects =
        warnings.iter().filter_map(|&position| suspect(victim, &all[position], position, upstreams.as_ref()));
    let Some(suspect) = suspects.max_by_key(|suspect| suspect.likelihood(address)) else {
        // Terraform 0.11 logs no such warnings, so its trace clears nobody.
        let is_cleared = upstreams.is_some() && victim.kind == ErrorKind::InconsistentFinalPlan;
        return if is_cleared { Traced::Cleared } else { Traced::NotShown };
    };
    let culprit = Culprit {
        address: suspect.address.text.clone(),
        attribute: suspect.leaf.path.attribute().map(str::to_owned),
    };
    let chain = [vec![culprit.address.clone()], suspect.between, vec![address.text.clone()]].concat();
    let values_match = suspect.strength != Match::Possible && upstreams.is_some();
    Traced::Culprit {
        upstream: Upstream::Changed { culprit, chain, values_match },
        warning: suspect.position,
    }
}

fn suspect<'o>(
    victim: &Observation,
    warning: &'o Observation,
    position: usize,
    upstreams: Option<&Upstreams<'_>>,
) -> Option<Suspect<'o>> {
    if warning.address == victim.address {
        return None;
    }
    let address = warning.address.as_ref()?;
    let between = match upstreams {
        Some(upstreams) => upstreams.between(&address.text)?,
        None => Vec::new(),
    };
    let effects = &victim.leaves[..victim.leaves.len().min(COMPARED_LEAVES)];
    let pairs = warning.leaves.iter().flat_map(|cause| effects.iter().map(move |effect| (cause, effect)));
    let (strength, shared_words, leaf) = pairs
        .filter_map(|(cause, effect)| {
            Some((accounts_for(cause, effect)?, shared_words(cause, effect), cause))
        })
        .max_by_key(|&(strength, shared_words, _)| (strength.score(), shared_words))?;
    // Without the graph, only the values speak.
    let values_suffice =
        matches!(strength, Match::Embedded | Match::Equal) && leaf.relation != Relation::NullVsEmpty;
    if upstreams.is_none() && !values_suffice {
        return None;
    }
    Some(Suspect { position, address, leaf, strength, shared_words, between })
}

impl Suspect<'_> {
    /// Returns a key that is highest for the likeliest suspect.
    fn likelihood(&self, victim: &Address) -> impl Ord + use<> {
        let resources_between = self.between.iter().filter(|node| Address::parse(node).is_some()).count();
        let has_same_keys = instance_keys(&self.address.text) == instance_keys(&victim.text);
        (self.strength.score(), Reverse(resources_between), self.shared_words, has_same_keys, self.position)
    }
}

fn shared_words(cause: &Leaf, effect: &Leaf) -> usize {
    let [one, other] = [cause, effect].map(|leaf| tokenize::words(&leaf.path.to_string()));
    one.split(' ').filter(|word| other.split(' ').any(|other| other == *word)).count()
}

fn instance_keys(address: &str) -> Vec<&str> {
    segments(address).into_iter().filter(|segment| segment.starts_with('[')).collect()
}
