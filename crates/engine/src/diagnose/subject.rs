//! Works out what a report is about, from the best evidence that it holds.

use super::facts::Facts;
use crate::model::address::{Provider, is_well_known_provider};
use crate::model::analysis::{Finding, Subject};
use crate::model::enums::ErrorKind;
use crate::model::observation::Observation;
use crate::parse::issue_form::Mention;

/// Returns the subject by the report's own words.
pub fn from_words(facts: &Facts) -> Subject {
    let resource_type = resource_type(facts);
    let mut providers = facts.versions.provider_names();
    let only_provider = match (providers.next(), providers.next()) {
        (Some(name), None) => Some(Provider::named(name)),
        _ => None,
    };
    let provider = resource_type.as_deref().map(Provider::from_resource_type).or(only_provider);

    let release =
        provider.as_ref().map(|provider| facts.versions.provider(&provider.name)).unwrap_or_default();
    let provider = provider.map(|provider| Provider { namespace: release.namespace, ..provider });
    Subject {
        provider_source: provider.as_ref().and_then(Provider::source),
        provider: provider.map(|provider| provider.name),
        provider_version: release.version,
        resource_type,
        regression: facts.versions.regression.as_ref().map(|claim| claim.versions.clone()),
    }
}

/// Takes each error that names no resource to be about the report's subject.
pub fn name_resource_type(observations: &mut [Observation], subject: &Subject) {
    // Where other errors name their resources, the subject is likely one of those.
    let has_named_error =
        observations.iter().any(|observation| observation.kind.is_error() && observation.address.is_some());
    for observation in observations.iter_mut().filter(|observation| observation.resource_type.is_none()) {
        if has_named_error && !observation.extent.is_name_only() {
            continue;
        }
        let is_own_provider = observation
            .provider
            .as_ref()
            .is_none_or(|provider| subject.provider.as_ref() == Some(&provider.name));
        match observation.kind {
            // A provider's own block has no resource, and Terraform's own errors need none.
            ErrorKind::ProviderError
                if observation.provider.is_some()
                    && !observation.is_provider_guessed
                    && !observation.is_echo => {}
            ErrorKind::CoreError | ErrorKind::ShadowGraph => {}
            ErrorKind::Panic
                if observation.backtrace().is_some_and(|backtrace| !backtrace.frames.is_empty()) => {}
            ErrorKind::Panic => guess_provider(observation, subject),
            _ if is_own_provider && subject.resource_type.is_some() => {
                observation.resource_type.clone_from(&subject.resource_type);
                observation.is_type_guessed = true;
            }
            _ => guess_provider(observation, subject),
        }
    }
}

fn guess_provider(observation: &mut Observation, subject: &Subject) {
    if observation.provider.is_none() && !observation.extent.is_name_only() {
        observation.provider = subject.provider.as_deref().map(Provider::named);
        observation.is_provider_guessed = true;
    }
}

/// Returns the subject of the first finding, since what an error prints outweighs what the reporter says.
pub fn led_by(finding: Option<&Finding>, stated: Subject) -> Subject {
    let Some(finding) = finding.filter(|finding| finding.provider.is_some()) else { return stated };
    let stated_type = if stated.provider == finding.provider { stated.resource_type } else { None };
    Subject {
        resource_type: finding.resource_type.clone().or(stated_type),
        provider: finding.provider.clone(),
        provider_source: finding.provider_source.clone(),
        provider_version: finding.provider_version.clone(),
        regression: stated.regression,
    }
}

fn resource_type(facts: &Facts) -> Option<String> {
    let configured = &facts.configuration.resource_types;
    let is_type = |mention: &&Mention| {
        let provider = Provider::from_resource_type(&mention.resource_type).name;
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
    // Of several affected resources, the title tells which one the report is about.
    let is_in_title = |mention: &&Mention| {
        mentions.in_title.iter().any(|other| other.resource_type == mention.resource_type)
    };
    let listed = || mentions.affected.iter().filter(is_type);
    let affected = listed().find(is_in_title).or(listed().next()).or(mentions.affected.first());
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
