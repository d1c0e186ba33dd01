//! Files analysed reports under their groups, and under what lists filter on.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};
use sqlx::PgExecutor;
use tftriage_engine::model::fingerprint::Fingerprint;
use tftriage_engine::model::version;
use tftriage_engine::{ANALYSER_VERSION, Analysis, Finding};

use super::outcome::Outcome;
use crate::domain::ReportId;
use crate::store::Transaction;

pub(super) struct AnalysedReport<'o> {
    pub id: ReportId,
    pub position: i64,
    pub outcome: &'o Outcome,
}

fn findings_with_groups(analysis: &Analysis) -> impl Iterator<Item = &Finding> {
    analysis.findings.iter().filter(|finding| !finding.noise)
}

pub(super) async fn delete(transaction: &mut Transaction, position: i64) -> sqlx::Result<()> {
    sqlx::query!(
        "WITH unlisted AS (DELETE FROM listings WHERE position = $1) DELETE FROM report_words WHERE position = $1",
        position
    )
    .execute(&mut **transaction)
    .await
    .map(drop)
}

/// Files reports under their words and groups. The transaction must share the lock on groups.
pub(super) async fn insert(
    transaction: &mut Transaction,
    reports: &[AnalysedReport<'_>],
) -> sqlx::Result<()> {
    insert_words(transaction, reports).await?;

    // Each view's findings get a group, so that having one tells nothing about the other parts.
    let outcomes = reports.iter().map(|report| report.outcome);
    let mut findings = Vec::new();
    for Outcome { analysis, public_view, author_view, .. } in outcomes.clone() {
        let views =
            [public_view, author_view].into_iter().flatten().filter_map(|view| view.analysis.as_ref());
        findings.extend(views.chain([analysis]).flat_map(findings_with_groups));
    }
    ensure_groups(&mut **transaction, &findings).await?;
    insert_listings(transaction, reports).await?;

    for finding in outcomes.filter_map(|outcome| outcome.analysis.findings.first()) {
        let labels = [("kind", <&str>::from(finding.kind)), ("cause", finding.cause.into())];
        metrics::counter!("tftriage_verdicts_total", &labels).increment(1);
    }
    Ok(())
}

async fn insert_words(transaction: &mut Transaction, reports: &[AnalysedReport<'_>]) -> sqlx::Result<()> {
    let (positions, words, key_words): (Vec<i64>, Vec<&str>, Vec<&str>) = reports
        .iter()
        .map(|AnalysedReport { position, outcome, .. }| (*position, &*outcome.words.all, &*outcome.words.key))
        .collect();
    sqlx::query!(
        "INSERT INTO report_words
         SELECT position, array_to_tsvector(string_to_array(words, ' ')), array_to_tsvector(string_to_array(key_words, ' '))
         FROM unnest($1::bigint[], $2::text[], $3::text[]) AS new (position, words, key_words)",
        &positions,
        &words as _,
        &key_words as _, ).execute(&mut **transaction).await?;
    Ok(())
}

async fn insert_listings(transaction: &mut Transaction, reports: &[AnalysedReport<'_>]) -> sqlx::Result<()> {
    let (ids, rows): (Vec<_>, Vec<_>) = reports
        .iter()
        .flat_map(|report| {
            std::iter::repeat(report.id.0).zip(listing_rows(report.position, &report.outcome.analysis))
        })
        .unzip();
    sqlx::query!(
        "INSERT INTO listings
         SELECT position, rank, new.fingerprint, root.home_id, root.id, new.kind, provider, resource_type,
             coalesce(root.corrected_cause, new.cause), provider_version, provider_key, terraform_version, terraform_key
         FROM ROWS FROM (unnest($1::uuid[]), jsonb_populate_recordset(NULL::listings, $2)) AS new (report)
         LEFT JOIN LATERAL group_of(new.report, new.fingerprint) AS root ON true",
        &ids,
        Value::Array(rows), ).execute(&mut **transaction).await?;
    Ok(())
}

/// Creates a group for each fingerprint that has none yet.
pub(in crate::store) async fn ensure_groups(
    executor: impl PgExecutor<'_>,
    findings: &[&Finding],
) -> sqlx::Result<()> {
    let (fingerprints, causes): (Vec<&str>, Vec<&str>) = findings
        .iter()
        .flat_map(|finding| {
            finding.fingerprints().map(|fingerprint| (fingerprint.as_str(), finding.cause.name()))
        })
        .unzip();
    // With the arrays hidden in subqueries, Postgres keeps one plan instead of making one each time.
    sqlx::query!(
        "INSERT INTO groups (fingerprint, found_cause, analyser_version)
         SELECT DISTINCT fingerprint, cause, $3::integer FROM unnest((SELECT $1::text[]), (SELECT $2::text[])) AS found (fingerprint, cause)
         WHERE (SELECT id FROM groups WHERE fingerprint = found.fingerprint) IS NULL
         ORDER BY fingerprint ON CONFLICT DO NOTHING",
        &fingerprints as _,
        &causes as _,
        ANALYSER_VERSION.cast_signed(),
    )
    .execute(executor)
    .await
    .map(drop)
}

/// Returns a row for each fingerprint of each distinct finding, or else one for the report's subject.
fn listing_rows(position: i64, analysis: &Analysis) -> Vec<Value> {
    let terraform = analysis.terraform.as_ref().and_then(|release| release.version.as_deref());
    let subject = &analysis.subject;
    let row = |rank: usize, finding: Option<&Finding>, fingerprint: Option<&Fingerprint>| {
        // A bug is listed under the provider that must fix it.
        let provider = finding.map_or(subject.provider.as_deref(), Finding::provider_to_fix);
        let provider_version = match (finding, provider) {
            (Some(finding), Some(provider)) => finding.version_of(provider),
            (Some(finding), None) => finding.provider_version.as_deref(),
            (None, _) => subject.provider_version.as_deref(),
        };
        let resource_type = finding.map_or(&subject.resource_type, |finding| &finding.resource_type);
        json!({
            "position": position,
            "rank": rank,
            "fingerprint": fingerprint,
            "kind": finding.map(|finding| finding.kind),
            "cause": finding.map(|finding| finding.cause),
            "provider": provider.map(indexable),
            "resource_type": resource_type.as_deref().map(indexable),
            "provider_version": provider_version,
            "provider_key": version::key_of(provider_version),
            "terraform_version": terraform,
            "terraform_key": version::key_of(terraform),
        })
    };
    let mut seen = FxHashSet::default();
    let mut rows = Vec::new();
    for (rank, finding) in analysis.findings.iter().enumerate().filter(|(_, finding)| !finding.noise) {
        let new =
            finding.fingerprints().filter(|&fingerprint| seen.insert((fingerprint, &finding.resource_type)));
        rows.extend(new.map(|fingerprint| row(rank, Some(finding), Some(fingerprint))));
    }
    if rows.is_empty() { vec![row(0, None, None)] } else { rows }
}

/// Cuts a name to a length that fits into an index entry.
fn indexable(name: &str) -> &str {
    &name[..name.floor_char_boundary(200)]
}
