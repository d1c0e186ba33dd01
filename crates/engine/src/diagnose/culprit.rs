//! Finds the upstream resource, or the function, behind a value that changed between plan and apply.

use super::part_reader::Facts;
use crate::diff::{Leaf, Relation, shapes};
use crate::model::analysis::Culprit;
use crate::model::enums::ErrorKind;
use crate::model::observation::{Observation, Stage, Symptom, Upstream};
use crate::model::path::segments;
use crate::model::value::Value;
use crate::parse::configuration::Configuration;
use crate::redact::{SecretKind, placeholder};

/// Each error is compared with each warning, so both are capped.
const MAX_ERRORS: usize = 200;
const MAX_WARNINGS: usize = 5000;
const MAX_COMPARED_BYTES: usize = 16 << 10;
/// Since 0.12 these are unknown in the plan, and so cannot contradict it.
const TIME_DEPENDENT: [&str; 3] = ["timestamp", "uuid", "bcrypt"];
/// Data sources whose result comes from local files or programs.
const LOCAL_INPUTS: [&str; 4] = ["archive_file", "local_file", "template_file", "external"];

/// How well an upstream change accounts for a downstream one, the weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    /// The error's values are hashed or hidden, so any real change could be behind them.
    Possible,
    /// Both changed in the same way.
    SameEdit,
    Embedded,
    Equal,
}

pub fn trace_back(observations: &mut [Observation], facts: &Facts) {
    let is_victim = |observation: &Observation| {
        matches!(observation.kind, ErrorKind::InconsistentFinalPlan | ErrorKind::DiffsDidntMatch)
    };
    let is_warning = |observation: &Observation| {
        observation.kind == ErrorKind::ToleratedInconsistency
            && observation.stage == Stage::Apply
            && observation.address.is_some()
    };
    let positions = |test: &dyn Fn(&Observation) -> bool, limit: usize| {
        (0..observations.len())
            .filter(|&position| test(&observations[position]))
            .take(limit)
            .collect::<Vec<_>>()
    };
    let warnings = positions(&is_warning, MAX_WARNINGS);
    for victim in positions(&is_victim, MAX_ERRORS) {
        match in_trace(&observations[victim], observations, &warnings, facts) {
            Some((upstream, Some(warning))) => {
                observations[warning].context.is_culprit = true;
                let evidence = observations[warning].evidence.clone();
                observations[victim].evidence.extend(evidence);
                observations[victim].context.upstream = upstream;
            }
            traced => {
                in_configuration(&mut observations[victim], &facts.configuration);
                if let Some((cleared, _)) = traced {
                    observations[victim].context.upstream = cleared;
                }
            }
        }
    }
}

/// What the trace shows, with the position of the warning that gives the culprit away.
fn in_trace(
    victim: &Observation,
    all: &[Observation],
    warnings: &[usize],
    facts: &Facts,
) -> Option<(Upstream, Option<usize>)> {
    let address = victim.address.as_ref()?;
    let upstreams = facts.dependencies.upstream_of(&address.text);
    let candidates = warnings.iter().filter_map(|&position| {
        let warned = all[position].address.as_ref().filter(|warned| *warned != address)?;
        let between = match &upstreams {
            Some(upstreams) => upstreams.between(&warned.text)?,
            None => Vec::new(),
        };
        let pairs = all[position]
            .leaves
            .iter()
            .flat_map(|cause| victim.leaves.iter().take(8).map(move |effect| (cause, effect)));
        let (strength, likeness, cause) = pairs
            .filter_map(|(cause, effect)| {
                Some((accounts_for(cause, effect)?, shared_words(cause, effect), cause))
            })
            .max_by_key(|&(strength, likeness, _)| (strength, likeness))?;
        // Without the graph, only the values speak.
        let is_plausible =
            upstreams.is_some() || strength >= Match::Embedded && cause.relation != Relation::NullVsEmpty;
        let resources_between =
            between.iter().filter(|node| crate::model::address::Address::parse(node).is_some()).count();
        let same_key = instance_keys(&warned.text) == instance_keys(&address.text);
        let rank = (strength, std::cmp::Reverse(resources_between), likeness, same_key, position);
        is_plausible.then_some((rank, warned, cause, between))
    });
    let Some(((strength, .., position), warned, cause, between)) = candidates.max_by_key(|(rank, ..)| *rank)
    else {
        // A log without the apply's warnings clears nobody.
        return upstreams
            .filter(|_| victim.kind == ErrorKind::InconsistentFinalPlan)
            .map(|_| (Upstream::Cleared, None));
    };
    let culprit =
        Culprit { address: warned.text.clone(), attribute: cause.path.attribute().map(str::to_owned) };
    let chain = std::iter::once(warned.text.clone()).chain(between).chain([address.text.clone()]).collect();
    let values_match = strength >= Match::SameEdit && upstreams.is_some();
    Some((Upstream::Changed { culprit, chain, values_match }, Some(position)))
}

fn accounts_for(cause: &Leaf, effect: &Leaf) -> Option<Match> {
    let text = |value: &Value| match value.scalar() {
        Some(scalar) => Some(
            placeholder::without_variants(&scalar[..scalar.floor_char_boundary(MAX_COMPARED_BYTES)])
                .into_owned(),
        ),
        None => value.is_empty().then(String::new),
    };
    if cause.planned == effect.planned && cause.actual == effect.actual {
        let is_same_key = !cause.changes_shape()
            || cause.path.0.last() == effect.path.0.last()
            || cause.planned != Value::Absent && cause.actual != Value::Absent;
        return is_same_key.then_some(Match::Equal);
    }
    let is_opaque = |value: &Value| match value.scalar() {
        Some(text) => {
            shapes::is_digest(text)
                || matches!(
                    placeholder::first_kind(text),
                    Some(SecretKind::Digest | SecretKind::Encoded | SecretKind::Random)
                )
        }
        None => *value == Value::described("sensitive"),
    };
    let possible =
        (is_opaque(&effect.planned) && is_opaque(&effect.actual) && cause.relation != Relation::NullVsEmpty)
            .then_some(Match::Possible);
    let (Some(old), Some(new)) = (text(&cause.planned), text(&cause.actual)) else {
        let is_same_growth = cause.relation == effect.relation
            && effect.changes_shape()
            && cause.changes_shape()
            && effect.planned != Value::Absent
            && cause.planned != Value::Absent;
        return is_same_growth.then_some(Match::SameEdit).or(possible);
    };
    let (Some(planned), Some(actual)) = (text(&effect.planned), text(&effect.actual)) else {
        // Of a set element, only the planned side is printed.
        let holds_old = !old.is_empty()
            && effect.planned.any(&|value| {
                value.scalar().is_some_and(|text| text == old || old.len() > 3 && text.contains(&old))
            });
        let holds_new = !new.is_empty()
            && (effect.actual.any(&|value| value.scalar() == Some(&new)) || effect.path.last_name() == new);
        let names_old = !old.is_empty() && effect.path.last_name() == old;
        return (holds_old || holds_new || names_old).then_some(Match::Embedded).or(possible);
    };

    let encodings: [fn(&str) -> String; 5] = [
        str::to_owned,
        str::to_lowercase,
        str::to_uppercase,
        |text| {
            serde_json::Value::from(text)
                .to_string()
                .trim_matches('"')
                .replace('<', "\\u003c")
                .replace('>', "\\u003e")
                .replace('&', "\\u0026")
        },
        |text| {
            text.bytes()
                .map(|byte| match byte {
                    b' ' => "+".to_owned(),
                    _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => {
                        char::from(byte).to_string()
                    }
                    _ => format!("%{byte:02X}"),
                })
                .collect()
        },
    ];
    let is_embedded = encodings.iter().map(|encode| (encode(&old), encode(&new))).any(|(old, new)| {
        let is_one_of_them = shapes::differing(&old, &new) == shapes::differing(&planned, &actual)
            && planned.contains(&old)
            && actual.contains(&new);
        old != new && (is_one_of_them || !old.is_empty() && planned.replace(&old, &new) == actual)
    });
    // Redaction makes spellings that differ in case equal here.
    let is_same_respelling = old == new && !old.is_empty() && planned == actual && planned.contains(&old);
    if (old == planned && new == actual) && old != new {
        Some(Match::Equal)
    } else if is_embedded || is_same_respelling {
        Some(Match::Embedded)
    } else if old != new
        && (shapes::differing(&old, &new) == shapes::differing(&planned, &actual)
            || is_scaled([&old, &new, &planned, &actual]))
        || old.len() > 3 && planned.contains(&old) && !actual.contains(&old)
        || new.len() > 3 && actual.contains(&new) && !planned.contains(&new)
    {
        Some(Match::SameEdit)
    } else {
        possible
    }
}

/// `size * 1024`, `revision + 1`
fn is_scaled(values: [&String; 4]) -> bool {
    let [Ok(old), Ok(new), Ok(planned), Ok(actual)] = values.map(|value| value.parse::<f64>()) else {
        return false;
    };
    (planned * new - actual * old).abs() < 1e-6 || (actual - planned - (new - old)).abs() < 1e-6
}

fn shared_words(cause: &Leaf, effect: &Leaf) -> usize {
    let [one, other] = [cause, effect].map(|leaf| crate::tokenize::of(&leaf.path.to_string()));
    one.split(' ').filter(|word| other.split(' ').any(|other| other == *word)).count()
}

fn instance_keys(address: &str) -> Vec<&str> {
    segments(address).into_iter().filter(|segment| segment.starts_with('[')).collect()
}

fn in_configuration(victim: &mut Observation, configuration: &Configuration) {
    let attribute = victim
        .leaves
        .first()
        .and_then(|leaf| leaf.path.attribute())
        .or(victim.attributes.first().map(String::as_str));
    let Some((address, attribute)) = victim.address.as_ref().zip(attribute) else { return };
    let uses = configuration.uses(&format!("{}.{}", address.resource_type, address.name), attribute);
    let is_impure = |function: &&String| {
        function.starts_with("file")
            || *function == "templatefile"
            || victim.kind == ErrorKind::DiffsDidntMatch && TIME_DEPENDENT.contains(&function.as_str())
    };
    let mut sources = uses.references.iter().filter_map(|reference| {
        let length = match reference.first()?.as_str() {
            "data" => 3,
            root if root == "module" || crate::model::address::is_resource_type(root) => 2,
            _ => return None,
        };
        Some(Culprit {
            address: reference.get(..length)?.join("."),
            attribute: reference.get(length).cloned(),
        })
    });
    let source = sources.next();
    let is_local_input = |source: &&Culprit| {
        LOCAL_INPUTS.iter().any(|input| source.address.starts_with(&format!("data.{input}.")))
    };
    let changed_value =
        matches!(victim.symptom, Symptom::Values | Symptom::SensitiveDiffers | Symptom::ChangeMissing { .. });
    if changed_value {
        victim.context.impure_function = uses
            .functions
            .iter()
            .find(is_impure)
            .cloned()
            .or(source.as_ref().filter(is_local_input).map(|source| source.address.clone()));
        // With several references, naming one would be a guess.
        if let Some(source) =
            source.filter(|_| sources.next().is_none() && victim.context.upstream == Upstream::NotKnown)
        {
            victim.context.upstream = Upstream::Referenced(source);
        }
    }
}
