//! The entries of providers' changelogs.

use serde_json::{Value, json};
use tftriage_engine::Finding;
use tftriage_engine::changelog::{self, Entry};
use tftriage_engine::model::version;

use crate::domain::changelogs::{Changelog, Fix};
use crate::store::{Database, Transaction};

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

    /// Returns up to three later entries for each finding.
    ///
    /// Bug fixes come first, those of the finding's symptom above all, and then the nearest versions.
    pub async fn fixes(&self, findings: &[&Finding]) -> sqlx::Result<Vec<Vec<Fix>>> {
        let wanted = findings.iter().map(|finding| {
            json!({
                "resource_types": finding.resource_type.iter().map(|name| name.trim_start_matches("data.")).collect::<Vec<_>>(),
                "words": changelog::telling_words(finding),
                "symptoms": changelog::symptom_words(finding),
                "version_key": version::key_of(finding.provider_version.as_deref()),
            })
        });
        let rows = sqlx::query!(
            r#"SELECT place AS "place!", fix.version, fix.text, fix.url, fix.is_bug_fix
               FROM ROWS FROM (jsonb_to_recordset($1) AS (resource_types text[], words text[], symptoms text[], version_key bigint))
                   WITH ORDINALITY AS wanted (resource_types, words, symptoms, version_key, place),
               LATERAL (
                   SELECT version, text, url, is_bug_fix FROM fixes
                   WHERE resource_types && wanted.resource_types AND words && wanted.words
                       AND version_key > coalesce(wanted.version_key, 0)
                   ORDER BY is_bug_fix DESC, words && symptoms DESC,
                       CASE WHEN wanted.version_key IS NULL THEN -version_key ELSE version_key END
                   LIMIT 3
               ) AS fix"#,
            wanted.collect::<Value>(),
        );
        let rows = rows.fetch_all(&self.pool).await?;
        let fixes_at = |place| {
            let rows = rows.iter().filter(|row| row.place == place);
            rows.map(|row| Fix {
                version: row.version.clone(),
                text: row.text.clone(),
                url: row.url.clone(),
                is_bug_fix: row.is_bug_fix,
            })
            .collect()
        };
        Ok((1..).take(findings.len()).map(fixes_at).collect())
    }
}
