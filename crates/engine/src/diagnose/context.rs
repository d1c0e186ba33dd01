//! Adds to each observation what the rest of the report says about its resource and attribute.

use rustc_hash::FxHashSet;

use super::facts::Facts;
use crate::model::enums::{ErrorKind, PluginSdk};
use crate::model::observation::Observation;

pub fn add(observations: &mut [Observation], facts: &Facts) {
    let tolerated: FxHashSet<_> = observations
        .iter()
        .filter(|observation| observation.kind == ErrorKind::ToleratedInconsistency)
        .filter_map(|observation| observation.resource_type.clone())
        .collect();
    for observation in observations {
        if observation.resource_type.as_ref().is_some_and(|name| tolerated.contains(name)) {
            observation.context.sdk = Some(PluginSdk::Sdkv2);
        }
        observation.context.is_regression = observation
            .provider()
            .is_some_and(|provider| facts.versions.regression_of(&provider.name).is_some());
        // Only an argument of the block itself shows that this very value is set.
        if let (Some(address), Some(leaf)) = (&observation.address, observation.leaves.first()) {
            let block = format!("{}.{}", address.resource_type, address.name);
            observation.context.is_configured =
                leaf.path.0.len() == 1 && facts.configuration.sets(&block, leaf.path.last_name());
        }
    }
}
