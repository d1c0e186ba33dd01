//! The result of an analysis, as it is printed, served and stored.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::enums::{Cause, Confidence, ErrorKind, MissingInfo, NextStep, Operation, Owner, Product};
use crate::redact::Counts;

/// Made from redacted text only.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Analysis {
    pub terraform: Option<Release>,
    pub subject: Subject,
    pub findings: Vec<Finding>,
    /// How many findings were past the limit.
    pub findings_left_out: usize,
    pub missing: Vec<MissingInfo>,
    #[schema(value_type = std::collections::HashMap<String, u64>)]
    pub redactions: Counts,
    pub analyser_version: u32,
}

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
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Finding {
    pub kind: ErrorKind,
    pub summary: String,
    pub provider: Option<String>,
    pub provider_source: Option<String>,
    pub provider_version: Option<String>,
    pub resource_type: Option<String>,
    pub address: Option<String>,
    pub attributes: Vec<String>,
    pub differences: Vec<Difference>,
    /// For a "diffs didn't match" dump.
    pub keys: Option<DumpKeys>,
    pub error: Option<ApiError>,
    pub stack: Option<Stack>,
    pub cause: Cause,
    pub confidence: Confidence,
    pub alternatives: Vec<Cause>,
    /// What would tell the cause from its alternatives.
    #[serde(rename = "to_settle")]
    pub how_to_confirm: Option<String>,
    pub evidence: Vec<Evidence>,
    pub owner: Owner,
    pub culprit: Option<Culprit>,
    /// The references from the culprit to this resource.
    pub chain: Vec<String>,
    pub next_step: NextStep,
    pub advice: Advice,
    /// A tolerated warning that explains none of the report's errors.
    pub noise: bool,
    pub fingerprint: Fingerprint,
    pub fingerprint_parts: Vec<String>,
}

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

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct ApiError {
    pub operation: Option<Operation>,
    pub http_status: Option<u16>,
    pub code: Option<String>,
    /// The innermost message, without its wrappers.
    pub message: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Stack {
    pub message: Option<String>,
    pub plugin: Option<String>,
    /// The frame that panicked, then the first ones that are the crashing program's own.
    pub frames: Vec<Frame>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Frame {
    pub function: String,
    pub location: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Evidence {
    /// The report's part that holds the line, counted from 0.
    pub part: usize,
    pub line: u64,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Culprit {
    pub address: String,
    pub attribute: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Advice {
    pub reporter: Vec<String>,
    pub maintainer: Vec<String>,
}

/// Equal for findings that are one bug.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[serde(transparent)]
pub struct Fingerprint(pub(crate) String);

impl Fingerprint {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Finding {
    /// Whether others with its fingerprint can be taken for the same bug.
    pub fn is_certain(&self) -> bool {
        self.cause != Cause::Undetermined && self.confidence != Confidence::Low
    }

    pub fn may_be_a_bug(&self) -> bool {
        !matches!(self.owner, Owner::Configuration | Owner::Environment | Owner::RemoteService)
    }
}
