//! What is known from providers' changelogs.

use serde::Serialize;
use utoipa::ToSchema;

/// A changelog entry that may be about a finding.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Fix {
    pub provider: String,
    pub version: String,
    pub text: String,
    pub url: Option<String>,
    /// Whether it is listed as a bug fix, and not as a feature or another change.
    pub is_bug_fix: bool,
}

/// A summary of one provider's imported changelog.
#[derive(Serialize, ToSchema)]
pub struct Changelog {
    pub provider: String,
    pub entry_count: i64,
    pub latest_version: String,
}
