//! The words that search goes by. Postgres's own parser would take `aws_vpc.main` for a host name.

use rustc_hash::{FxBuildHasher, FxHashSet};
use tftriage_engine::normalize::{line_ranges, long_runs, split_time};
use tftriage_engine::redact::Redacted;
use tftriage_engine::{Analysis, Finding};

use crate::domain::search::query::split_words;
use crate::store::Database;

/// The capacity of the sets of words, which is more than most reports need.
const EXPECTED_WORDS: usize = 1500;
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
        let names = names.chain([[&analysis.subject.provider, &analysis.subject.resource_type]]);
        let names = names.flatten().filter_map(Option::as_deref);
        let texts = key_texts.clone().chain(names).chain(excerpts.iter().map(Redacted::as_str));
        Self { all: to_index(texts), key: to_index(key_texts) }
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

/// Returns the distinct words of the texts in lower case. `tags_all` is also found as `tags`.
///
/// They are sorted, which spares Postgres its slower sort.
pub(in crate::store) fn to_index<'t>(texts: impl Iterator<Item = &'t str>) -> String {
    // A log repeats most of its lines and words, and it is quicker to skip one than to look at it.
    let [mut lines, mut runs, mut words] =
        [(); 3].map(|()| FxHashSet::with_capacity_and_hasher(EXPECTED_WORDS, FxBuildHasher));
    let all_lines = texts.flat_map(|text| line_ranges(text).flat_map(|line| split_time(&text[line])));
    for line in all_lines.filter(|line| lines.insert(*line)) {
        // Cutting at spaces and quotes first is much quicker than decoding each character.
        for run in long_runs(line.as_bytes(), 1, |byte| byte > b'"') {
            runs.insert(&line[run]);
        }
    }
    // Times, counters and ids are most of a log's distinct words, and the costliest to index.
    let is_searched = |word: &&str| {
        word.len() <= 3
            || !word.as_bytes()[0].is_ascii_digit() && word.bytes().filter(u8::is_ascii_digit).count() <= 4
    };
    for word in runs.into_iter().flat_map(split_words).filter(is_searched) {
        if words.insert(word) && word.contains('_') {
            words.extend(word.split('_').filter(|piece| !piece.is_empty()));
        }
    }
    let lower_case = Vec::from_iter(words).join(" ").to_lowercase();
    let mut words: Vec<_> = lower_case.split_ascii_whitespace().collect();
    words.sort_unstable();
    words.dedup();
    words.join(" ")
}
