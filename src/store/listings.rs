//! Files an analysed report under its groups, and under what lists filter on.

use rustc_hash::FxHashSet;
use serde_json::json;

use super::reports::Outcome;
use super::{ReportId, Transaction, words};
use crate::analysis::{ANALYSER_VERSION, Analysis, Finding, version};

/// The findings whose summaries are searched.
const SEARCHED_FINDINGS: usize = 20;

fn grouped(analysis: &Analysis) -> impl Iterator<Item = &Finding> {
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

/// The transaction must share the lock on groups.
pub(super) async fn insert(
    transaction: &mut Transaction,
    id: ReportId,
    position: i64,
    outcome: &Outcome,
) -> sqlx::Result<()> {
    let Outcome { analysis, public_view, author_view, excerpts, title, .. } = outcome;
    // Each view's findings get a group, so that having one tells nothing about the other parts.
    let views = [public_view, author_view].into_iter().flatten().filter_map(|view| view.analysis.as_ref());
    let (fingerprints, causes): (Vec<&str>, Vec<&str>) = views
        .chain([analysis])
        .flat_map(grouped)
        .map(|finding| (finding.fingerprint.as_str(), <&str>::from(finding.cause)))
        .unzip();
    let described: Vec<_> = grouped(analysis).take(SEARCHED_FINDINGS).flat_map(descriptions).collect();
    let key_texts = described.iter().map(String::as_str).chain(title.as_ref().map(|title| title.as_str()));
    let texts = key_texts.clone().chain(excerpts.iter().map(|excerpt| excerpt.as_str()));

    if let Some(finding) = analysis.findings.first() {
        let labels = [("kind", <&str>::from(finding.kind)), ("cause", finding.cause.into())];
        metrics::counter!("tftriage_verdicts_total", &labels).increment(1);
    }

    // With the array hidden in a subquery, Postgres keeps one plan instead of making one each time.
    let has_new_bug = sqlx::query_scalar!(
        r#"INSERT INTO report_words VALUES ($1, array_to_tsvector($2), array_to_tsvector($3))
           RETURNING EXISTS (
               SELECT FROM unnest((SELECT $4::text[])) AS found WHERE (SELECT id FROM groups WHERE fingerprint = found) IS NULL
           ) AS "has_new_bug!""#,
        position,
        &words::to_index(texts) as _,
        &words::to_index(key_texts) as _,
        &fingerprints as _,
    );
    if has_new_bug.fetch_one(&mut **transaction).await? {
        sqlx::query!(
            "INSERT INTO groups (fingerprint, found_cause, analyser_version)
             SELECT DISTINCT fingerprint, cause, $3::integer FROM unnest((SELECT $1::text[]), (SELECT $2::text[])) AS found (fingerprint, cause)
             WHERE (SELECT id FROM groups WHERE fingerprint = found.fingerprint) IS NULL
             ORDER BY fingerprint ON CONFLICT DO NOTHING",
            &fingerprints as _,
            &causes as _,
            ANALYSER_VERSION.cast_signed(),
        )
        .execute(&mut **transaction)
        .await?;
    }
    sqlx::query!(
        "INSERT INTO listings
         SELECT $2, rank, new.fingerprint, root.home_id, root.id, new.kind, provider, resource_type,
             coalesce(root.corrected_cause, new.cause), provider_version, provider_key, terraform_version, terraform_key
         FROM jsonb_populate_recordset(NULL::listings, $3) AS new
         LEFT JOIN LATERAL group_of($1, new.fingerprint) AS root ON true",
        id.0,
        position,
        rows(analysis),
    )
    .execute(&mut **transaction)
    .await
    .map(drop)
}

fn rows(analysis: &Analysis) -> serde_json::Value {
    let terraform = analysis.terraform.as_ref().and_then(|release| release.version.as_deref());
    let subject = &analysis.subject;
    let row = |rank: usize, finding: Option<&Finding>| {
        let (provider, resource_type, provider_version) = finding
            .map_or((&subject.provider, &subject.resource_type, &subject.provider_version), |finding| {
                (&finding.provider, &finding.resource_type, &finding.provider_version)
            });
        json!({
            "rank": rank,
            "fingerprint": finding.map(|finding| &finding.fingerprint),
            "kind": finding.map(|finding| finding.kind),
            "cause": finding.map(|finding| finding.cause),
            "provider": provider.as_deref().map(indexable),
            "resource_type": resource_type.as_deref().map(indexable),
            "provider_version": provider_version,
            "provider_key": version::key_of(provider_version.as_deref()),
            "terraform_version": terraform,
            "terraform_key": version::key_of(terraform),
        })
    };
    let mut seen = FxHashSet::default();
    let distinct = analysis.findings.iter().enumerate();
    let distinct = distinct
        .filter(|(_, finding)| !finding.noise && seen.insert((&finding.fingerprint, &finding.resource_type)));
    let rows: Vec<_> = distinct.map(|(rank, finding)| row(rank, Some(finding))).collect();
    if rows.is_empty() { json!([row(0, None)]) } else { rows.into() }
}

/// An index entry has a limit.
fn indexable(name: &str) -> &str {
    &name[..name.floor_char_boundary(200)]
}

fn descriptions(finding: &Finding) -> impl Iterator<Item = String> {
    let message = finding.error.iter().map(ToString::to_string);
    let crash = finding.stack.iter().filter_map(|stack| stack.message.clone());
    [finding.summary.clone(), finding.attributes.join(" "), finding.cause.to_string()]
        .into_iter()
        .chain(message.chain(crash))
        .chain(finding.provider.clone())
}
