//! The part of an analysis that anyone may see, even of text that arrived encrypted.
//!
//! This is an allow-list. Nothing in it is a value, an address, a map key, a line or a count.
//! Verdicts are stored, so a new field must be an `Option` or have `#[serde(default)]`.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::analysis::{Advice, Analysis, Release};
use super::cause::Cause;
use super::enums::{Confidence, ErrorKind, MissingInfo, NextStep, Owner};

/// What anyone may know about an encrypted text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Verdict {
    pub terraform: Option<Release>,
    #[serde(default)]
    #[schema(required = true)]
    pub findings: Vec<VerdictFinding>,
    #[serde(default)]
    #[schema(required = true)]
    pub missing: Vec<MissingInfo>,
}

/// What anyone may know about one finding.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct VerdictFinding {
    pub kind: ErrorKind,
    pub provider: Option<String>,
    pub provider_version: Option<String>,
    pub resource_type: Option<String>,
    #[serde(default)]
    #[schema(required = true)]
    pub attributes: Vec<String>,
    pub cause: Cause,
    pub confidence: Confidence,
    pub owner: Owner,
    pub culprit_resource_type: Option<String>,
    pub next_step: NextStep,
    #[serde(default)]
    #[schema(required = true)]
    pub advice: Advice,
}

impl Verdict {
    /// Returns what neither the readable parts nor any ciphertext supplies.
    pub fn still_missing(analysis: Option<&Analysis>, verdicts: &[Self]) -> Vec<MissingInfo> {
        // A covering note lacks the error, and says nothing about what the error needs.
        let readable = analysis.filter(|analysis| verdicts.is_empty() || !analysis.findings.is_empty());
        let mut lists = readable
            .map(|analysis| &analysis.missing)
            .into_iter()
            .chain(verdicts.iter().map(|verdict| &verdict.missing));
        let first = lists.next().cloned().unwrap_or_default();
        first.into_iter().filter(|missing| lists.clone().all(|list| list.contains(missing))).collect()
    }
}
