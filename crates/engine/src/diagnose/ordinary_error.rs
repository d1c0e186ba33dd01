//! Decides whether an ordinary error is Terraform's own, a provider's, or some other program's.

use super::signals;
use crate::catalog::recognise;
use crate::causes::rule::weight;
use crate::model::analysis::ApiError;
use crate::model::enums::{ErrorKind, PluginSdk};
use crate::model::observation::{Extent, Observation, Stage, Symptom};
use crate::model::ordinary_error::{OrdinaryError, Signal};
use crate::parse::Passage;
use crate::parse::diagnostic::Form;
use crate::parse::ordinary_error::{ParsedError, field_at_fault};
use crate::tokenize;

/// The weight that a text without a headline needs, since only its words show it to be an error.
const MIN_FRAGMENT_WEIGHT: u8 = 6;
/// How much of a paste without any headline is searched for the detail of a fixed message.
const MAX_BARE_BYTES: usize = 8 << 10;

/// Returns the observation of an error, unless nothing shows that Terraform printed it.
///
/// `is_about_resource` says that the text around it names a resource, which is such a sign.
pub fn observe(parsed: ParsedError, is_about_resource: bool) -> Option<Observation> {
    let mut fixed_message = recognise::in_error(&parsed.text);
    if parsed.form == Form::Fragment {
        fixed_message = fixed_message.or_else(|| recognise::by_detail_alone(&parsed.text.text));
    }
    let (kind, signals) = if let Some(message) = fixed_message {
        (message.kind, signals::in_fixed_message(message, &parsed.text))
    } else if let Some(signal) = signals::in_other_core_error(&parsed.text) {
        (ErrorKind::CoreError, vec![signal])
    } else {
        (ErrorKind::ProviderError, signals::in_provider_error(&parsed.text))
    };
    let is_beside_resource = is_about_resource && parsed.form == Form::Console;
    if !is_beside_resource && !is_from_terraform(&parsed, &signals) {
        return None;
    }

    let mut observation = Observation::new(kind, Stage::None, Extent::Whole);
    parsed.location.apply(&mut observation);
    if kind == ErrorKind::CoreError {
        observation.provider = None;
        if observation.address.is_none() && parsed.location.block.is_none() {
            observation.set_address(parsed.address_in_text());
            observation.is_type_guessed = true;
        }
    } else if observation.provider().is_none() {
        observation.provider = parsed.provider_in_text();
        observation.is_provider_guessed = true;
    }
    observation.is_echo = matches!(parsed.form, Form::Logged | Form::Quoted);
    observation.context.operation = fixed_message.and_then(|_| parsed.operation_of_call());
    let has_frameworks_types = ["tftypes.", "basetypes."].iter().any(|name| parsed.text.text.contains(name));
    observation.context.sdk = has_frameworks_types.then_some(PluginSdk::Framework);
    observation.evidence.push(parsed.evidence);
    let mut error = parsed.text.error;
    if fixed_message.is_some_and(|message| !message.headlines.is_empty()) {
        // A verb in a fixed headline, as in "Failed to read plan", is not what was being done to a resource.
        error.operation = None;
    }
    observation.symptom = Symptom::Diagnostic(OrdinaryError {
        summary: parsed.summary,
        field: fixed_message.and_then(|_| field_at_fault(&parsed.text.text)),
        points_at_argument: parsed.text.points_at_argument,
        error,
        fixed_message,
        signals,
    });
    Some(observation)
}

/// Returns the observation of a fixed message in a paste that has no `Error:`.
pub fn observe_bare_message(passage: &Passage) -> Option<Observation> {
    let text = &passage.text()[..passage.text().floor_char_boundary(MAX_BARE_BYTES)];
    if text.contains("Warning: ") {
        return None;
    }
    let starts = std::iter::once(0).chain(text.match_indices("\n\n").map(|(at, _)| at + 2));
    let paragraphs = starts.zip(text.split("\n\n")).filter(|&(at, _)| !passage.is_log(at));
    // A message opens with words that it shares with others, and ends with its own.
    let (at, line, message) = paragraphs
        .filter_map(|(at, paragraph)| {
            let line = tokenize::excerpt(paragraph, 1000);
            // The command that was typed often stands on the line before.
            let printed = || paragraph.lines().find_map(|line| recognise::without_prefix(line.trim()));
            let message = printed().or_else(|| recognise::by_detail_alone(&line))?;
            Some((at..at + paragraph.len(), line, message))
        })
        .last()?;
    let extent = if message.lacks_prefix { Extent::Whole } else { Extent::Cut };
    let mut observation = Observation::new(message.kind, Stage::None, extent);
    observation.evidence.push(passage.quote(at));
    observation.symptom = Symptom::Diagnostic(OrdinaryError {
        summary: message.title(),
        field: field_at_fault(text),
        points_at_argument: false,
        error: ApiError { message: tokenize::excerpt(&line, 400), ..ApiError::default() },
        fixed_message: Some(message),
        signals: vec![Signal { cause: message.cause, weight: weight::LIKELY }],
    });
    Some(observation)
}

/// Returns whether anything speaks for Terraform, since any program can print "Error:".
fn is_from_terraform(parsed: &ParsedError, signals: &[Signal]) -> bool {
    match parsed.form {
        Form::Fragment | Form::Quoted => {
            signals.first().is_some_and(|signal| signal.weight >= MIN_FRAGMENT_WEIGHT)
        }
        Form::Console | Form::Logged => {
            parsed.is_framed || !signals.is_empty() || parsed.text.error.operation.is_some()
        }
    }
}
