//! The result of an analysis, as it is printed, served and stored.
//!
//! Stored rows outlive releases. So a new field must be an `Option` or have `#[serde(default)]`, or the rows
//! that lack it could not be read, not even to analyse them again. The test `stored` checks that.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::cause::Cause;
use super::enums::{Confidence, ErrorKind, MissingInfo, NextStep, Operation, Owner, PluginSdk, Product};
use super::fingerprint::{Fingerprint, FingerprintParts, PartName};
use super::stack::Stack;
use crate::redact::Counts;

/// The diagnosis of a report. It is made from redacted text only.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Analysis {
    pub terraform: Option<Release>,
    #[serde(default)]
    #[schema(required = true)]
    pub subject: Subject,
    #[serde(default)]
    #[schema(required = true)]
    pub findings: Vec<Finding>,
    /// How many findings were past the limit.
    #[serde(default)]
    #[schema(required = true)]
    pub findings_left_out: usize,
    /// Whether the report has no error, and shows a run that came to its end.
    #[serde(default)]
    #[schema(required = true)]
    pub run_succeeded: bool,
    #[serde(default)]
    #[schema(required = true)]
    pub missing: Vec<MissingInfo>,
    #[serde(default)]
    #[schema(required = true, value_type = std::collections::HashMap<String, u64>)]
    pub redactions: Counts,
    pub analyser_version: u32,
}

/// The release of Terraform or OpenTofu that the reporter runs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Release {
    pub product: Product,
    pub version: Option<String>,
}

/// What a report is about, also when it has no finding.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Subject {
    pub provider: Option<String>,
    pub provider_source: Option<String>,
    pub provider_version: Option<String>,
    pub resource_type: Option<String>,
    pub regression: Option<Regression>,
}

/// The provider's versions between which the reporter says that it broke.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Regression {
    pub last_good: Option<String>,
    pub first_bad: Option<String>,
}

/// One error of one resource, with its cause and what to do about it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Finding {
    pub kind: ErrorKind,
    /// The id of the fixed message in the catalog.
    pub message_id: Option<String>,
    pub summary: String,
    pub provider: Option<String>,
    pub provider_source: Option<String>,
    pub provider_version: Option<String>,
    pub resource_type: Option<String>,
    pub address: Option<String>,
    /// The operation that failed.
    pub operation: Option<Operation>,
    /// The library behind the fault, where the error shows it.
    pub sdk: Option<PluginSdk>,
    #[serde(default)]
    #[schema(required = true)]
    pub attributes: Vec<String>,
    #[serde(default)]
    #[schema(required = true)]
    pub differences: Vec<Difference>,
    /// The keys of a "diffs didn't match" dump.
    pub keys: Option<DumpKeys>,
    pub error: Option<ApiError>,
    pub stack: Option<Stack>,
    pub cause: Cause,
    pub confidence: Confidence,
    #[serde(default)]
    #[schema(required = true)]
    pub alternatives: Vec<Cause>,
    /// What would tell the cause from its alternatives.
    #[serde(rename = "to_settle")]
    pub how_to_confirm: Option<String>,
    #[serde(default)]
    #[schema(required = true)]
    pub evidence: Vec<Evidence>,
    pub owner: Owner,
    pub culprit: Option<Culprit>,
    /// This is known even where the trace that names the culprit may not be read.
    pub culprit_resource_type: Option<String>,
    /// The version of the culprit's provider, which may be another than this resource's.
    #[serde(default)]
    pub culprit_provider_version: Option<String>,
    /// The references from the culprit to this resource.
    #[serde(default)]
    #[schema(required = true)]
    pub chain: Vec<String>,
    pub next_step: NextStep,
    #[serde(default)]
    #[schema(required = true)]
    pub advice: Advice,
    /// Whether it is a tolerated warning that explains none of the report's errors.
    #[serde(default)]
    #[schema(required = true)]
    pub noise: bool,
    pub fingerprint: Fingerprint,
    #[serde(default)]
    #[schema(required = true, value_type = Vec<String>)]
    pub fingerprint_parts: FingerprintParts,
    /// The fingerprints of its further attributes, each with its parts. It belongs to their groups too.
    #[serde(default)]
    #[schema(required = true, value_type = std::collections::HashMap<String, Vec<String>>)]
    pub other_fingerprints: BTreeMap<Fingerprint, FingerprintParts>,
}

/// A value that is not what the plan said.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Difference {
    pub path: String,
    pub planned: String,
    pub actual: String,
    pub note: Option<String>,
}

/// The keys of a dump that break Terraform's comparison, and those that do not.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct DumpKeys {
    pub offending: Vec<String>,
    pub benign: Vec<String>,
}

/// What an ordinary error says about the call that failed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct ApiError {
    pub operation: Option<Operation>,
    pub http_status: Option<u16>,
    pub code: Option<String>,
    /// The innermost message, without its wrappers.
    pub message: String,
}

/// A line of the report that supports a finding.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Evidence {
    /// The report's part that holds the line, counted from 0.
    pub part: usize,
    pub line: u64,
    pub text: String,
}

/// The upstream resource that a wrong value came from.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Culprit {
    pub address: String,
    pub attribute: Option<String>,
}

/// What the reporter and the maintainer can try.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Advice {
    pub reporter: Vec<String>,
    pub maintainer: Vec<String>,
}

impl Analysis {
    /// Returns the findings that are no tolerated warnings.
    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.kind != ErrorKind::ToleratedInconsistency)
    }

    /// Returns the program that the reporter runs, which is taken to be Terraform unless the report says otherwise.
    pub fn product(&self) -> Product {
        self.terraform.as_ref().map_or(Product::Terraform, |release| release.product)
    }
}

impl Finding {
    /// Returns its fingerprint, and then those of its further attributes.
    pub fn fingerprints(&self) -> impl Iterator<Item = &Fingerprint> {
        std::iter::once(&self.fingerprint).chain(self.other_fingerprints.keys())
    }

    pub fn has_fingerprint(&self, fingerprint: &str) -> bool {
        self.fingerprints().any(|own| own.as_str() == fingerprint)
    }

    /// Returns whether others with its fingerprint can be taken for the same bug.
    pub fn is_certain(&self) -> bool {
        // Go has one message for all nil pointers, so only a frame tells them apart.
        let is_bare_crash =
            self.kind == ErrorKind::Panic && self.fingerprint_parts.get(PartName::Function).is_none();
        self.cause != Cause::Undetermined && self.confidence != Confidence::Low && !is_bare_crash
    }

    /// Returns whether the fix may belong in a provider, the SDK or Terraform.
    pub fn may_be_a_bug(&self) -> bool {
        !matches!(self.owner, Owner::Configuration | Owner::Environment | Owner::RemoteService)
    }
}
