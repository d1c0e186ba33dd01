//! The repositories that the bot knows, and their deliveries.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use strum::{Display, EnumIter};

use crate::store::Database;

/// `OWNER/REPO`, in lower case.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, sqlx::Type)]
#[serde(try_from = "String")]
#[sqlx(transparent)]
pub struct RepositoryName(pub(crate) String);

impl FromStr for RepositoryName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_name = |name: &str| {
            name.len() <= 100
                && !name.trim_matches('.').is_empty()
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        };
        let is_valid = text.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name));
        is_valid.then(|| Self(text.to_ascii_lowercase())).ok_or("give OWNER/REPO")
    }
}

impl TryFrom<String> for RepositoryName {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for RepositoryName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Display, EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Mode {
    Off,
    /// Issues are read, and nothing is written.
    DryRun,
    LabelsOnly,
    Full,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Repository {
    pub name: RepositoryName,
    /// `None` until it sends a delivery.
    pub mode: Option<Mode>,
    pub is_private: bool,
    pub installation_id: Option<i64>,
    /// From the bot's names to the repository's own. An empty name turns a label off.
    pub label_names: BTreeMap<String, String>,
    pub caught_up_to: DateTime<Utc>,
}

impl Repository {
    /// Its mode, unless the bot is off there or has never had a delivery from it.
    pub fn active_mode(&self) -> Option<Mode> {
        self.mode.filter(|&mode| mode != Mode::Off)
    }
}

pub struct Delivery {
    pub at: DateTime<Utc>,
    pub event: String,
    pub subject: String,
    pub outcome: String,
}

impl Database {
    /// The mode counts only if it has none yet. A delivery may be an old one, so it never makes a repository public.
    pub async fn meet_repository(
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
               ON CONFLICT (name) DO UPDATE SET is_private = $2 OR old.is_private, installation_id = coalesce($3, old.installation_id), mode = coalesce(old.mode, $4),
                   caught_up_to = CASE WHEN old.mode IS NULL THEN now() ELSE old.caught_up_to END
               RETURNING to_jsonb(old.*) AS "repository!: Json<Repository>""#,
            name.0,
            is_private,
            installation,
            mode.map(|mode| mode.to_string()),
        );
        Ok(repository.fetch_one(&self.pool).await?.0)
    }

    /// Takes what the forge says now. A repository that was renamed brings its settings and threads along.
    pub async fn confirm_repository(
        &self,
        name: &RepositoryName,
        forge_id: i64,
        is_private: bool,
    ) -> sqlx::Result<Repository> {
        let mut transaction = self.begin().await?;
        let former = sqlx::query_scalar!(
            "UPDATE repositories AS new SET mode = coalesce(old.mode, new.mode), label_names = old.label_names
             FROM repositories AS old WHERE new.name = $1 AND old.name <> $1 AND old.forge_id = $2 RETURNING old.name",
            name.0, forge_id,
        );
        if let Some(former) = former.fetch_optional(&mut *transaction).await? {
            sqlx::query!("DELETE FROM threads WHERE repository = $1 AND report_id IS NULL AND number IN (SELECT number FROM threads WHERE repository = $2)", name.0, former)
                .execute(&mut *transaction)
                .await?;
            sqlx::query!(
                "WITH moved AS (DELETE FROM threads WHERE repository = $2 RETURNING *), gone AS (DELETE FROM repositories WHERE name = $2)
                 INSERT INTO threads (repository, number, report_id, memory, has_credential, due_at,
                     is_upkeep_only, is_comment_outdated, is_report_deleted, linked_report_ids)
                 SELECT $1, number, report_id, memory, has_credential, due_at,
                     is_upkeep_only, is_comment_outdated, is_report_deleted, linked_report_ids
                 FROM moved ON CONFLICT (repository, number) DO NOTHING",
                name.0, former,
            )
            .execute(&mut *transaction)
            .await?;
        }
        sqlx::query!(
            "UPDATE repositories SET forge_id = $2, is_private = $3 WHERE name = $1",
            name.0,
            forge_id,
            is_private
        )
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await?;
        self.meet_repository(name, is_private, None, None).await
    }

    /// One of them, or all.
    pub async fn repositories(&self, name: Option<&RepositoryName>) -> sqlx::Result<Vec<Repository>> {
        let repositories = sqlx::query_scalar!(
            r#"SELECT to_jsonb(repositories) AS "repository!: Json<Repository>" FROM repositories WHERE $1::text IS NULL OR name = $1 ORDER BY name"#,
            name.map(|name| name.0.as_str()),
        );
        Ok(repositories.fetch_all(&self.pool).await?.into_iter().map(|repository| repository.0).collect())
    }

    /// What happened while it was off is not caught up on.
    pub async fn configure_repository(
        &self,
        name: &RepositoryName,
        mode: Mode,
        label_names: &BTreeMap<String, String>,
    ) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE repositories SET mode = $2, label_names = $3, caught_up_to = CASE WHEN mode <> 'off' THEN caught_up_to ELSE now() END WHERE name = $1",
            name.0,
            mode.to_string(),
            Json(label_names) as _,
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// For these repositories of an installation, or for all. If it comes back, they start in dry run again.
    pub async fn uninstall(&self, installation: i64, names: Option<&[RepositoryName]>) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE repositories SET mode = NULL, installation_id = NULL WHERE installation_id = $1 AND ($2::text[] IS NULL OR name = ANY($2))",
            installation,
            names as _,
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    pub async fn mark_caught_up(&self, name: &RepositoryName, to: DateTime<Utc>) -> sqlx::Result<()> {
        sqlx::query!("UPDATE repositories SET caught_up_to = $2 WHERE name = $1", name.0, to)
            .execute(&self.pool)
            .await
            .map(drop)
    }

    pub async fn record_delivery(
        &self,
        guid: &str,
        event: &str,
        subject: &str,
        outcome: &str,
    ) -> sqlx::Result<()> {
        sqlx::query!(
            "WITH old AS (DELETE FROM deliveries WHERE at < now() - interval '30 days')
             INSERT INTO deliveries (guid, event, subject, outcome) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            guid,
            event,
            subject,
            outcome,
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    pub async fn deliveries(&self) -> sqlx::Result<Vec<Delivery>> {
        sqlx::query_as!(
            Delivery,
            "SELECT at, event, subject, outcome FROM deliveries ORDER BY at DESC LIMIT 50"
        )
        .fetch_all(&self.pool)
        .await
    }
}
