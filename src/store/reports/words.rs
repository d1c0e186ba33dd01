//! The words by which a report is found.

use tftriage_engine::redact::Redacted;
use tftriage_engine::{Analysis, Finding, search_words};

use crate::store::Database;

/// The number of findings whose summaries are searched.
const SEARCHED_FINDINGS: usize = 20;

/// A report's words, between spaces.
pub struct Words {
    pub(super) all: String,
    /// The words of its title and its findings, which its groups are found by.
    pub(super) key: String,
}

impl Words {
    /// Collects the words of a report's title, findings and excerpts.
    pub fn collect(title: Option<&Redacted>, analysis: &Analysis, excerpts: &[Redacted]) -> Self {
        let findings = analysis.findings.iter().filter(|finding| !finding.noise).take(SEARCHED_FINDINGS);
        let described: Vec<_> = findings.flat_map(descriptions).collect();
        let key_texts = described.iter().map(String::as_str).chain(title.map(Redacted::as_str));
        // A search by provider or resource type counts on these.
        let names = analysis.findings.iter().map(|finding| [&finding.provider, &finding.resource_type]);
        let culprits = analysis.findings.iter().filter_map(Finding::culprit_provider);
        let names = names.chain([[&analysis.subject.provider, &analysis.subject.resource_type]]);
        let names = names.flatten().filter_map(Option::as_deref).chain(culprits);
        let texts = key_texts.clone().chain(names).chain(excerpts.iter().map(Redacted::as_str));
        Self {
            all: search_words::distinct(&Vec::from_iter(texts)),
            key: search_words::distinct(&Vec::from_iter(key_texts)),
        }
    }
}

impl Database {
    /// Merges the words that wait beside their index into it.
    ///
    /// A commit that found that list full would have to merge it, and hold up all others.
    pub async fn merge_new_words(&self) -> sqlx::Result<()> {
        sqlx::query!(
            "SELECT FROM unnest('{reports_by_words, groups_by_words, groups_by_provider, groups_by_resource_type}'::regclass[]) AS index,
                 gin_clean_pending_list(index)"
        )
            .execute(&self.pool)
            .await
            .map(drop)
    }
}

fn descriptions(finding: &Finding) -> impl Iterator<Item = String> {
    let message = finding.error.iter().map(ToString::to_string);
    let crash = finding.stack.iter().filter_map(|stack| stack.message.clone());
    [finding.summary.clone(), finding.attributes.join(" "), finding.cause.to_string()]
        .into_iter()
        .chain(message.chain(crash))
        .chain(finding.provider.clone())
}
