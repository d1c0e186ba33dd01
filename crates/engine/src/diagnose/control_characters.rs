//! Keeps control characters out of findings, since terminals obey them and Postgres refuses NUL.
//!
//! Normalizing removes them from the text, but the parsers decode escapes and so can bring them back.

use crate::model::analysis::{Advice, ApiError, Culprit, Difference, DumpKeys, Finding};
use crate::model::fingerprint::FingerprintParts;
use crate::model::stack::{Frame, Stack};

/// Replaces each control character other than a tab or a line ending with `\u{FFFD}`.
pub fn replace_in_finding(finding: &mut Finding) {
    let is_control = |c: char| c < ' ' && !matches!(c, '\t' | '\n' | '\r');
    for text in texts(finding) {
        if text.contains(is_control) {
            *text = text.replace(is_control, "\u{FFFD}");
        }
    }
}

/// Returns every text in a finding. The patterns name all fields, so that a new one cannot be forgotten.
fn texts(finding: &mut Finding) -> Vec<&mut String> {
    let Finding {
        summary,
        provider,
        provider_source,
        provider_version,
        resource_type,
        address,
        attributes,
        differences,
        keys,
        error,
        stack,
        how_to_confirm,
        evidence,
        culprit,
        chain,
        advice: Advice { reporter, maintainer },
        culprit_resource_type,
        culprit_provider_version,
        fingerprint_parts,
        other_fingerprints,
        message_id: _,
        operation: _,
        sdk: _,
        kind: _,
        cause: _,
        confidence: _,
        alternatives: _,
        owner: _,
        next_step: _,
        noise: _,
        fingerprint: _,
    } = finding;
    let mut texts = vec![summary];
    texts.extend(
        [
            provider,
            provider_source,
            provider_version,
            resource_type,
            address,
            how_to_confirm,
            culprit_resource_type,
            culprit_provider_version,
        ]
        .into_iter()
        .flatten(),
    );
    texts.extend([attributes, chain, reporter, maintainer].into_iter().flatten());
    texts.extend(evidence.iter_mut().map(|evidence| &mut evidence.text));
    texts.extend(fingerprint_parts.values_mut());
    texts.extend(other_fingerprints.values_mut().flat_map(FingerprintParts::values_mut));
    for Difference { path, planned, actual, note } in differences {
        texts.extend([path, planned, actual].into_iter().chain(note));
    }
    if let Some(DumpKeys { offending, benign }) = keys {
        texts.extend(offending.iter_mut().chain(benign));
    }
    if let Some(ApiError { code, message, operation: _, http_status: _ }) = error {
        texts.extend(code.iter_mut().chain([message]));
    }
    if let Some(Culprit { address, attribute }) = culprit {
        texts.extend(attribute.iter_mut().chain([address]));
    }
    if let Some(Stack { message, plugin, frames }) = stack {
        texts.extend(message.iter_mut().chain(plugin));
        for Frame { function, location } in frames {
            texts.extend(location.iter_mut().chain([function]));
        }
    }
    texts
}
