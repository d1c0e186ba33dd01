//! What a report is about, from the best evidence that it holds.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::part_reader::Facts;
use crate::model::address::Provider;
use crate::model::analysis::{Finding, Subject};
use crate::model::enums::ErrorKind;
use crate::model::observation::{Extent, Observation};
use crate::parse::issue_form::Mention;

/// In prose, `aws_vpc` is a resource type and `tags_all` is not. Only a known prefix tells.
static WELL_KNOWN_PROVIDERS: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| include_str!("providers.txt").split_whitespace().collect());

pub fn is_well_known_provider(name: &str) -> bool {
    WELL_KNOWN_PROVIDERS.contains(name)
}

/// The subject by the report's own words. An error that is only named is taken to be about it.
pub fn of(observations: &mut [Observation], facts: &Facts) -> Subject {
    let resource_type = resource_type(facts);
    let mut providers = facts.versions.provider_names();
    let only_provider = providers.next().filter(|_| providers.next().is_none()).map(Provider::named);
    let provider = resource_type.as_deref().map(Provider::of_type).or(only_provider);

    let is_only_named = |observation: &&mut Observation| {
        observation.extent <= Extent::Headline
            && observation.resource_type.is_none()
            && !matches!(observation.kind, ErrorKind::Panic | ErrorKind::ShadowGraph)
    };
    for observation in observations.iter_mut().filter(is_only_named) {
        observation.resource_type.clone_from(&resource_type);
        observation.is_type_guessed = true;
    }
    let release =
        provider.as_ref().map(|provider| facts.versions.provider(&provider.name)).unwrap_or_default();
    let provider = provider.map(|provider| Provider { namespace: release.namespace, ..provider });
    Subject {
        provider_source: provider.as_ref().and_then(Provider::source),
        provider: provider.map(|provider| provider.name),
        provider_version: release.version,
        resource_type,
    }
}

/// What an error prints outweighs what the reporter says.
pub fn led_by(finding: Option<&Finding>, stated: Subject) -> Subject {
    let Some(finding) = finding.filter(|finding| finding.provider.is_some()) else { return stated };
    Subject {
        resource_type: finding
            .resource_type
            .clone()
            .or(stated.resource_type.filter(|_| stated.provider == finding.provider)),
        provider: finding.provider.clone(),
        provider_source: finding.provider_source.clone(),
        provider_version: finding.provider_version.clone(),
    }
}

fn resource_type(facts: &Facts) -> Option<String> {
    let configured = &facts.configuration.resource_types;
    let is_type = |mention: &&Mention| {
        let provider = Provider::of_type(&mention.resource_type).name;
        mention.is_marked && !mention.resource_type.starts_with("data.")
            || configured.contains(&mention.resource_type)
            || is_well_known_provider(&provider)
            || facts.versions.provider_names().any(|known| known == provider)
    };
    // A form or a title rarely says "data source" where the configuration does.
    let as_configured = |mention: &Mention| {
        let data_source = format!("data.{}", mention.resource_type);
        if configured.contains(&data_source) && !configured.contains(&mention.resource_type) {
            data_source
        } else {
            mention.resource_type.clone()
        }
    };
    let mentions = &facts.mentions;
    let affected = mentions.affected.iter().find(is_type).or(mentions.affected.first());
    let managed: Vec<_> = configured.iter().filter(|name| !name.starts_with("data.")).collect();
    let candidates = if managed.is_empty() { configured.iter().collect() } else { managed };
    let only_block = candidates.first().filter(|first| candidates.iter().all(|other| other == *first));

    let most_named = || {
        let named: Vec<_> = mentions.in_prose.iter().filter(is_type).collect();
        let count = |mention: &&&Mention| {
            named.iter().filter(|other| other.resource_type == mention.resource_type).count()
        };
        let best = named.iter().rev().max_by_key(count)?;
        let is_tied = named
            .iter()
            .any(|other| other.resource_type != best.resource_type && count(&other) == count(&best));
        (!is_tied).then(|| as_configured(best))
    };
    affected
        .or(mentions.in_title.iter().find(is_type))
        .map(as_configured)
        .or(only_block.map(|name| (*name).clone()))
        .or_else(most_named)
}
