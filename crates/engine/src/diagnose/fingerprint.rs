//! What makes two findings one bug. Names, values, versions and wording have no part in it.

use sha2::{Digest, Sha256};

use crate::causes::is_core_bug;
use crate::model::analysis::Fingerprint;
use crate::model::enums::{Cause, ErrorKind};
use crate::model::observation::{Contradiction, Failure, Observation, Stage, Symptom};
use crate::parse::panic::{frame_at_fault, short_name};
use crate::parse::pattern;
use crate::tokenize;

/// Attributes that a provider adds to all its resources through shared code.
const PROVIDER_WIDE: [&str; 7] = [
    "tags_all",
    "effective_labels",
    "terraform_labels",
    "effective_annotations",
    "default_tags",
    "labels_all",
    "timeouts",
];
const MESSAGE_WORDS: usize = 14;

pattern!(
    /// Quoted and bracketed names, placeholders, and words with digits or separators in them.
    VARIABLE = r#""[^"]*"|'[^' ]*'|`[^`]*`|\([^()]*\)|\[[^\[\]]*\]|«[^»]*»|\S*[0-9/@]\S*|\S+[a-zA-Z][_.:-][a-zA-Z]\S*"#
);
pattern!(
    /// A bare name after the noun that introduces it.
    NAMED = r"(?-u)\b(name|named|called|id|ID|role|user|bucket|group|secret|table|key|project|namespace|cluster|policy|queue|function|repository) [a-z]+ (cannot|does|already|is|was|not|has|in)\b"
);
pattern!(
    /// A quoted attribute or header, which says which check failed.
    FIELD = r#"["'`]([a-z]+(?:_[a-z0-9]+)+)["'`]|(?i:parameter|field|attribute|argument|property) ["'`]?([A-Za-z][A-Za-z0-9_.]*)"#
);

pub fn of(parts: &[String]) -> Fingerprint {
    Fingerprint(hex::encode(&Sha256::digest(parts.join("\n"))[..12]))
}

/// What the fingerprint is made from, as `name: value`.
pub fn parts(observation: &Observation, cause: Cause) -> Vec<String> {
    let provider = observation.provider().map(|provider| provider.name.trim_end_matches("-beta").to_owned());
    let resource = || match &observation.resource_type {
        Some(resource_type) => ("resource type", resource_type.clone()),
        None => ("provider", provider.clone().unwrap_or_default()),
    };
    let in_leaves = || observation.leaves.iter().filter_map(|leaf| leaf.path.attribute()).min();
    let attribute =
        observation.attributes.iter().map(String::as_str).min().or_else(in_leaves).unwrap_or_default();

    let mut parts = vec![("cause", cause.to_string())];
    match &observation.symptom {
        Symptom::Panic(stack) => {
            parts.push(("provider", provider.clone().unwrap_or_else(|| "core".to_owned())));
            parts.extend(frame_at_fault(stack).map(|frame| ("function", function(&frame.function))));
            if cause == Cause::OtherPanic || stack.frames.is_empty() {
                parts.push(("message", constant_words(stack.message.as_deref().unwrap_or_default())));
            }
        }
        Symptom::Failure(failure) => {
            parts.extend(
                (observation.kind == ErrorKind::ProviderError || cause == Cause::InvalidConfiguration)
                    .then(resource),
            );
            parts.extend(failure_parts(failure, observation.kind, cause));
        }
        Symptom::ActionChanged { from, to } => {
            parts.extend((!is_core_bug(observation)).then(resource));
            let family = |action: &str| {
                if action.contains("Then") && !is_core_bug(observation) {
                    "Replace".to_owned()
                } else {
                    action.to_owned()
                }
            };
            parts.push(("action", format!("{} to {}", family(from), family(to))));
        }
        Symptom::ContradictsConfig(Contradiction::Refinement) => {
            parts.push(("fault", "refined unknown values".to_owned()))
        }
        // One missing `Computed` rarely comes alone, and which ones show depends on the configuration.
        Symptom::ContradictsConfig(Contradiction::NotComputed) => {
            parts.extend([resource(), ("fault", "not computed".to_owned())])
        }
        _ if observation.kind == ErrorKind::ShadowGraph && observation.context.impure_function.is_some() => {
            parts.extend([
                ("kind", observation.kind.to_string()),
                ("function", observation.context.impure_function.clone().unwrap_or_default()),
            ]);
        }
        Symptom::FunctionResultChanged => {
            parts.push(("function", observation.context.impure_function.clone().unwrap_or_default()))
        }
        _ => {
            let upstream = observation.culprit().filter(|_| {
                cause == Cause::UpstreamValueChanged
                    && matches!(
                        observation.context.upstream,
                        crate::model::observation::Upstream::Changed { .. }
                    )
            });
            if let Some(culprit) = upstream {
                parts.extend(
                    crate::model::address::Address::parse(&culprit.address)
                        .map(|address| ("upstream type", address.resource_type)),
                );
                parts.push(("upstream attribute", culprit.attribute.clone().unwrap_or_default()));
            } else {
                parts.push(if PROVIDER_WIDE.contains(&attribute) {
                    ("provider", provider.clone().unwrap_or_default())
                } else {
                    resource()
                });
                parts.extend([("attribute", attribute.to_owned()), ("stage", stage(observation, cause))]);
            }
        }
    }
    parts
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("{name}: {value}"))
        .collect()
}

/// The errors of 0.11 and 0.12 differ in wording, and compare the same two plans.
fn stage(observation: &Observation, cause: Cause) -> String {
    match observation.stage {
        _ if cause == Cause::Undetermined => observation.kind.to_string(),
        Stage::Plan => "plan".to_owned(),
        Stage::Replan => "plan against final plan".to_owned(),
        Stage::Apply => "plan against result".to_owned(),
        Stage::Drift => "plan against state".to_owned(),
        Stage::None => String::new(),
    }
}

fn failure_parts(failure: &Failure, kind: ErrorKind, cause: Cause) -> Vec<(&'static str, String)> {
    let error = &failure.error;
    if kind == ErrorKind::CoreError {
        let headline = failure.summary.split(':').next().unwrap_or_default();
        let names = FIELD.captures(&error.message).filter(|_| cause == Cause::InvalidConfiguration);
        let field = names.and_then(|found| Some(found.get(1).or(found.get(2))?.as_str().to_owned()));
        return vec![("message", constant_words(headline)), ("field", field.unwrap_or_default())];
    }
    let is_about_field =
        matches!(cause, Cause::RequestRejected | Cause::ValidationFailed | Cause::ResponseUnreadable);
    let field = FIELD
        .captures(&error.message)
        .and_then(|found| found.get(1).or(found.get(2)))
        .map(|field| field.as_str());
    let field = field.or_else(|| {
        error.message.split(' ').find(|word| {
            word.contains('_') && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
        })
    });
    // A specific code says it all, and the message around it is mostly names.
    let code_suffices = error.code.is_some()
        && matches!(cause, Cause::NotFound | Cause::AlreadyExists | Cause::Authentication);
    vec![
        ("operation", error.operation.map(|operation| operation.to_string()).unwrap_or_default()),
        (
            "code",
            error.code.clone().or(error.http_status.map(|status| status.to_string())).unwrap_or_default(),
        ),
        ("field", field.filter(|_| is_about_field).unwrap_or_default().to_owned()),
        ("message", if code_suffices { String::new() } else { constant_words(&error.message) }),
    ]
}

fn constant_words(message: &str) -> String {
    // What follows "got" is the reporter's value. A JSON body is all quotes, so those stay.
    let message = message
        .split(", got ")
        .next()
        .unwrap_or_default()
        .replace("[\"", " ")
        .replace("\"]", " ")
        .replace("\":\"", " ");
    let message = NAMED.replace_all(&message, "$1 $2");
    tokenize::of(&VARIABLE.replace_all(&message, " "))
        .split(' ')
        .take(MESSAGE_WORDS)
        .collect::<Vec<_>>()
        .join(" ")
}

/// Without its module's path, which moves between releases, and without closure numbers.
fn function(name: &str) -> String {
    let name = short_name(name);
    name.split(".func").next().unwrap_or(name).replace("._", ".")
}
