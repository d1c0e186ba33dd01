//! Maintainers' lists of groups and reports.

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, Utc};
use serde::Deserialize;
use sqlx::types::Json;
use strum::{Display, EnumString};
use tftriage_engine::{Analysis, Cause, Finding, Owner};
use utoipa::ToSchema;

use super::matches::Matches;
use super::query::{Listed, Search};
use crate::store::groups::Group;
use crate::store::reports::Status;
use crate::store::{Database, GroupId, ReportId, word};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, ToSchema)]
#[strum(serialize_all = "snake_case")]
#[schema(rename_all = "snake_case")]
pub enum Sort {
    /// By the latest report.
    #[default]
    Latest,
    /// By the first report.
    Newest,
    Oldest,
    /// For groups.
    MostReports,
}

/// A row's place in a list.
#[derive(Debug, Clone, Copy, sqlx::FromRow)]
pub struct Cursor {
    /// What the list is sorted by.
    pub(crate) key: i64,
    pub(crate) id: i64,
}

impl fmt::Display for Cursor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}_{}", self.key, self.id)
    }
}

impl FromStr for Cursor {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (key, id) = text.split_once('_').unwrap_or_default();
        Ok(Self { key: key.parse()?, id: id.parse()? })
    }
}

#[derive(Debug, Clone)]
pub struct Selection {
    pub search: Search,
    pub sort: Sort,
    pub cursor: Option<Cursor>,
    pub limit: u16,
}

pub struct Page<T> {
    pub items: Vec<T>,
    pub next: Option<Cursor>,
}

impl Page<Cursor> {
    pub(crate) fn of(Matches { rows, is_partial }: Matches<Cursor>) -> Self {
        Self { next: rows.last().filter(|_| is_partial).copied(), items: rows }
    }
}

pub struct ListedReport {
    pub id: ReportId,
    pub created_at: DateTime<Utc>,
    pub status: Status,
    pub error: Option<String>,
    pub title: Option<String>,
    /// With maintainers' corrections.
    pub analysis: Option<Analysis>,
    pub group_ids: Vec<GroupId>,
    /// The place of the first finding that the search matched.
    rank: usize,
}

#[derive(Debug, Deserialize)]
struct Grouped {
    fingerprint: String,
    group: GroupId,
    cause: Option<Cause>,
    owner: Option<Owner>,
}

impl ListedReport {
    pub fn matched(&self) -> Option<&Finding> {
        self.analysis.as_ref()?.findings.get(self.rank)
    }
}

impl Database {
    pub(crate) async fn page(&self, selection: &Selection, listed: Listed) -> sqlx::Result<Page<Cursor>> {
        let limit = usize::from(selection.limit);
        self.matches(selection, listed, "", limit..=limit).await.map(Page::of)
    }

    pub async fn list_groups(&self, selection: &Selection) -> sqlx::Result<Page<Group>> {
        self.groups_on(self.page(selection, Listed::Groups).await?).await
    }

    pub async fn groups_on(&self, Page { items, next }: Page<Cursor>) -> sqlx::Result<Page<Group>> {
        let ids: Vec<_> = items.into_iter().map(|row| GroupId(row.id)).collect();
        Ok(Page { items: self.groups(&ids).await?, next })
    }

    /// A report matches by any one of its findings or, if it has none, by its subject.
    pub async fn list_reports(&self, selection: &Selection) -> sqlx::Result<Page<ListedReport>> {
        self.reports_on(self.page(selection, Listed::Reports).await?).await
    }

    pub async fn reports_on(&self, Page { items, next }: Page<Cursor>) -> sqlx::Result<Page<ListedReport>> {
        let (positions, ranks): (Vec<_>, Vec<_>) = items.into_iter().map(|row| (row.key, row.id)).unzip();
        let rows = sqlx::query!(
            r#"SELECT id, time_of(position) AS "created_at!", status, error, title, analysis AS "analysis: Json<Analysis>", matched AS "rank!",
                   to_jsonb(ARRAY(
                       SELECT jsonb_build_object('fingerprint', listings.fingerprint, 'group', group_id, 'cause', corrected_cause, 'owner', corrected_owner)
                       FROM listings JOIN groups ON groups.id = group_id WHERE position = reports.position ORDER BY rank
                   )) AS "filed!: Json<Vec<Grouped>>"
               FROM unnest($1::bigint[], $2::bigint[]) WITH ORDINALITY AS page (position, matched, place) JOIN reports USING (position)
               ORDER BY place"#,
            &positions,
            &ranks,
        );
        let items = rows.fetch_all(&self.pool).await?.into_iter().map(|row| {
            let mut analysis = row.analysis.map(|json| json.0);
            let mut group_ids = Vec::new();
            for filed in row.filed.0 {
                let findings = analysis.iter_mut().flat_map(|analysis| &mut analysis.findings);
                findings
                    .filter(|finding| finding.fingerprint.as_str() == filed.fingerprint)
                    .for_each(|finding| finding.correct(filed.cause, filed.owner));
                group_ids.extend(Some(filed.group).filter(|group| !group_ids.contains(group)));
            }
            Ok(ListedReport {
                id: ReportId(row.id),
                created_at: row.created_at,
                status: word(&row.status)?,
                error: row.error,
                title: row.title,
                analysis,
                group_ids,
                rank: usize::try_from(row.rank).unwrap_or_default(),
            })
        });
        Ok(Page { items: items.collect::<sqlx::Result<_>>()?, next })
    }
}
