//! What is known from providers' changelogs.

use serde::Serialize;
use utoipa::ToSchema;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Fix {
    pub version: String,
    pub text: String,
    pub url: Option<String>,
    /// Otherwise it is a feature or another change.
    pub is_bug_fix: bool,
}

#[derive(Serialize, ToSchema)]
pub struct Changelog {
    pub provider: String,
    pub entry_count: i64,
    pub latest_version: String,
}
