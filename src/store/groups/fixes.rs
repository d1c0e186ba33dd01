//! The entries of providers' changelogs.

use serde_json::{Value, json};
use tftriage_engine::changelog::{Entry, FixQuery};
use tftriage_engine::{Finding, Version};

use crate::domain::changelogs::{Changelog, Fix};
use crate::store::{Database, Transaction};

/// How many entries are shown with a finding.
const MAX_FIXES: usize = 3;

/// Replaces all of a provider's entries.
pub async fn replace(transaction: &mut Transaction, provider: &str, entries: &[Entry]) -> sqlx::Result<()> {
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
        let candidates = self.candidate_entries(&queries).await?;
        let to_fix = |entry: &Entry| Fix {
            version: entry.version.as_str().to_owned(),
            text: entry.text.clone(),
            url: entry.url.clone(),
            is_bug_fix: entry.is_bug_fix,
        };
        let fixes_for = |query: &Option<FixQuery>| match query {
            Some(query) => query.matches(&candidates).into_iter().take(MAX_FIXES).map(to_fix).collect(),
            None => Vec::new(),
        };
        Ok(queries.iter().map(fixes_for).collect())
    }

    /// Returns the entries that any of the queries could match.
    async fn candidate_entries(&self, queries: &[Option<FixQuery>]) -> sqlx::Result<Vec<Entry>> {
        let resource_types: Vec<_> =
            queries.iter().flatten().flat_map(|query| query.resource_types.clone()).collect();
        let words: Vec<_> = queries.iter().flatten().flat_map(|query| query.words.clone()).collect();
        let rows = sqlx::query!(
            "SELECT version, is_bug_fix, text, url, resource_types, words FROM fixes WHERE resource_types && $1 AND words && $2",
            &resource_types,
            &words,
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
