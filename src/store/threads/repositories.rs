//! The repositories that the bot knows, and their settings.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use sqlx::types::Json;

use super::visits;
use crate::domain::threads::{Extra, Mode, Repository, RepositoryName};
use crate::store::{Database, Transaction, inbox};

/// Moves the threads and their visits from a repository's former name to its new one, and drops the former.
async fn move_threads(
    transaction: &mut Transaction,
    former: &str,
    name: &RepositoryName,
) -> sqlx::Result<()> {
    // A delivery under the new name may have added an empty twin of a known thread.
    sqlx::query!(
        "DELETE FROM threads WHERE repository = $1 AND report_id IS NULL AND number IN (SELECT number FROM threads WHERE repository = $2)",
        name.as_str(),
        former
    )
    .execute(&mut **transaction)
    .await?;
    sqlx::query!(
        "WITH moved AS (DELETE FROM threads WHERE repository = $2 RETURNING *), gone AS (DELETE FROM repositories WHERE name = $2)
         INSERT INTO threads (repository, number, report_id, state, has_credential, is_comment_outdated, is_report_deleted, linked_report_ids)
         SELECT $1, number, report_id, state, has_credential, is_comment_outdated, is_report_deleted, linked_report_ids
         FROM moved ON CONFLICT (repository, number) DO NOTHING",
        name.as_str(),
        former,
    )
    .execute(&mut **transaction)
    .await?;
    inbox::triage::rename_repository(transaction, former, name).await?;
    visits::rename_repository(transaction, former, name).await
}

impl Database {
    /// Adds or updates a repository, and returns it. The mode counts only if it has none yet.
    ///
    /// A delivery may be an old one, so this never makes a repository public.
    pub async fn upsert_repository(
        &self,
        name: &RepositoryName,
        is_private: bool,
        installation: Option<i64>,
        mode: Option<Mode>,
    ) -> sqlx::Result<Repository> {
        let repository = sqlx::query_scalar!(
            r#"WITH hidden AS (
                   UPDATE group_issues SET is_public = false
                   WHERE $2 AND is_public AND report_id IN (SELECT report_id FROM threads WHERE repository = $1)
               )
               INSERT INTO repositories AS old (name, is_private, installation_id, mode) VALUES ($1, $2, $3, $4)
               ON CONFLICT (name) DO UPDATE SET is_private = $2 OR old.is_private, access_error = CASE WHEN $3 IS NULL OR $3 = old.installation_id THEN old.access_error END,
                   installation_id = coalesce($3, old.installation_id), mode = coalesce(old.mode, $4),
                   caught_up_to = CASE WHEN old.mode IS NULL THEN now() ELSE old.caught_up_to END
               RETURNING to_jsonb(old.*) AS "repository!: Json<Repository>""#,
            name.as_str(),
            is_private,
            installation,
            mode.map(|mode| mode.to_string()),
        );
        Ok(repository.fetch_one(&self.pool).await?.0)
    }

    /// Stores what the forge says of a repository now. One that was renamed brings its settings and threads along.
    pub async fn confirm_repository(
        &self,
        name: &RepositoryName,
        forge_id: i64,
        is_private: bool,
    ) -> sqlx::Result<Repository> {
        let mut transaction = self.begin().await?;
        let former = sqlx::query_scalar!(
            "UPDATE repositories AS new SET mode = coalesce(old.mode, new.mode), label_names = old.label_names, extras = old.extras
             FROM repositories AS old WHERE new.name = $1 AND old.name <> $1 AND old.forge_id = $2 RETURNING old.name",
            name.as_str(),
            forge_id,
        );
        if let Some(former) = former.fetch_optional(&mut *transaction).await? {
            move_threads(&mut transaction, &former, name).await?;
        }
        sqlx::query!(
            "UPDATE repositories SET forge_id = $2, is_private = $3 WHERE name = $1",
            name.as_str(),
            forge_id,
            is_private
        )
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await?;
        self.upsert_repository(name, is_private, None, None).await
    }

    pub async fn repository(&self, name: &RepositoryName) -> sqlx::Result<Option<Repository>> {
        let repository = sqlx::query_scalar!(
            r#"SELECT to_jsonb(repositories) AS "repository!: Json<Repository>" FROM repositories WHERE name = $1"#,
            name.as_str(),
        );
        Ok(repository.fetch_optional(&self.pool).await?.map(|repository| repository.0))
    }

    /// Lists all repositories by name.
    pub async fn repositories(&self) -> sqlx::Result<Vec<Repository>> {
        let repositories = sqlx::query_scalar!(
            r#"SELECT to_jsonb(repositories) AS "repository!: Json<Repository>" FROM repositories ORDER BY name"#
        );
        Ok(repositories.fetch_all(&self.pool).await?.into_iter().map(|repository| repository.0).collect())
    }

    /// Stores a repository's settings. What happened while it was off will not be caught up on.
    pub async fn configure_repository(
        &self,
        name: &RepositoryName,
        mode: Mode,
        label_names: &BTreeMap<String, String>,
        extras: &[Extra],
    ) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE repositories SET mode = $2, label_names = $3, extras = $4, caught_up_to = CASE WHEN mode <> 'off' THEN caught_up_to ELSE now() END WHERE name = $1",
            name.as_str(),
            mode.to_string(),
            Json(label_names) as _,
            &extras.iter().map(Extra::to_string).collect::<Vec<_>>(),
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// Clears the mode and the installation of these repositories of an installation, or of all of them.
    pub async fn uninstall(&self, installation: i64, names: Option<&[RepositoryName]>) -> sqlx::Result<()> {
        let names: Option<Vec<_>> = names.map(|names| names.iter().map(RepositoryName::as_str).collect());
        sqlx::query!(
            "UPDATE repositories SET mode = NULL, installation_id = NULL WHERE installation_id = $1 AND ($2::text[] IS NULL OR name = ANY($2))",
            installation,
            names as _,
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// Records why the forge refuses the bot in a repository, or that it does not.
    pub async fn record_access(&self, name: &RepositoryName, error: Option<&str>) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE repositories SET access_error = $2 WHERE name = $1 AND access_error IS DISTINCT FROM $2",
            name.as_str(),
            error
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// Forgets the installations of an App that has been replaced. The repositories keep their settings.
    pub async fn forget_installations(&self) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE repositories SET installation_id = NULL, access_error = 'The App was replaced. Install the new one here.'
             WHERE installation_id IS NOT NULL"
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// Records the time up to which a repository's changed issues have been queued.
    pub async fn mark_caught_up(&self, name: &RepositoryName, to: DateTime<Utc>) -> sqlx::Result<()> {
        sqlx::query!("UPDATE repositories SET caught_up_to = $2 WHERE name = $1", name.as_str(), to)
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}
