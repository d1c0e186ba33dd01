//! The entries of providers' changelogs.

use serde_json::{Value, json};
use tftriage_engine::changelog::{Entry, FixQuery};
use tftriage_engine::{Finding, Version};

use crate::domain::ProviderName;
use crate::domain::changelogs::{Changelog, Fix};
use crate::store::{Database, Transaction, inbox};

/// How many entries are shown with a finding.
const MAX_FIXES: usize = 3;

/// Replaces all of a provider's entries.
pub async fn replace(
    transaction: &mut Transaction,
    provider: &ProviderName,
    entries: &[Entry],
) -> sqlx::Result<()> {
    inbox::triage::outdate_provider(transaction, provider).await?;
    let provider = provider.as_str();
    let rows = entries.iter().map(|entry| {
        json!({
            "provider": provider, "version": entry.version.as_str(), "version_key": entry.version.key(),
            "is_bug_fix": entry.is_bug_fix, "text": entry.text, "url": entry.url,
            "resource_types": entry.resource_types, "words": entry.words,
        })
    });
    sqlx::query!(
        "WITH old AS (DELETE FROM fixes WHERE provider = $1) INSERT INTO fixes SELECT * FROM jsonb_populate_recordset(NULL::fixes, $2)",
        provider,
        rows.collect::<Value>(),
    )
    .execute(&mut **transaction)
    .await
    .map(drop)
}

/// Removes a provider's entries, and returns whether it had any.
pub async fn remove(transaction: &mut Transaction, provider: &ProviderName) -> sqlx::Result<bool> {
    inbox::triage::outdate_provider(transaction, provider).await?;
    let deleted = sqlx::query!("DELETE FROM fixes WHERE provider = $1", provider.as_str());
    Ok(deleted.execute(&mut **transaction).await?.rows_affected() > 0)
}

impl Database {
    pub async fn changelogs(&self) -> sqlx::Result<Vec<Changelog>> {
        sqlx::query_as!(
            Changelog,
            r#"SELECT provider, count(*) AS "entry_count!", (array_agg(version ORDER BY version_key DESC))[1] AS "latest_version!"
               FROM fixes GROUP BY provider ORDER BY provider"#
        )
        .fetch_all(&self.pool)
        .await
    }

    /// Returns for each finding the likeliest entries that may fix it.
    pub async fn fixes(&self, findings: &[&Finding]) -> sqlx::Result<Vec<Vec<Fix>>> {
        let queries: Vec<_> = findings.iter().map(|finding| FixQuery::new(finding)).collect();
        let resource_types: Vec<_> =
            queries.iter().flatten().flat_map(|query| query.resource_types.clone()).collect();
        let words: Vec<_> = queries.iter().flatten().flat_map(|query| query.words.clone()).collect();
        let candidates = self.changelog_entries(&resource_types, Some(&words)).await?;
        let fixes_for = |(query, finding): (&Option<FixQuery>, &&Finding)| {
            let to_fix = |entry: &Entry| Fix {
                provider: finding.provider_to_fix().unwrap_or_default().to_owned(),
                version: entry.version.as_str().to_owned(),
                text: entry.text.clone(),
                url: entry.url.clone(),
                is_bug_fix: entry.is_bug_fix,
            };
            query.iter().flat_map(|query| query.matches(&candidates)).take(MAX_FIXES).map(to_fix).collect()
        };
        Ok(queries.iter().zip(findings).map(fixes_for).collect())
    }

    /// Returns the entries that name one of these resource types, and one of the words if those are given.
    pub async fn changelog_entries(
        &self,
        resource_types: &[String],
        words: Option<&[String]>,
    ) -> sqlx::Result<Vec<Entry>> {
        let rows = sqlx::query!(
            "SELECT version, is_bug_fix, text, url, resource_types, words FROM fixes
             WHERE resource_types && $1 AND (words && $2) IS NOT FALSE",
            resource_types,
            words,
        );
        let entries = rows.fetch_all(&self.pool).await?.into_iter().filter_map(|row| {
            Some(Entry {
                version: Version::parse(&row.version)?,
                is_bug_fix: row.is_bug_fix,
                text: row.text,
                url: row.url,
                resource_types: row.resource_types,
                words: row.words,
            })
        });
        Ok(entries.collect())
    }
}
