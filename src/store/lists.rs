//! Maintainers' lists of groups and reports.

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, Utc};
use serde::Deserialize;
use sqlx::types::Json;
use sqlx::{Postgres, QueryBuilder};
use strum::{Display, EnumString};
use utoipa::ToSchema;

use super::groups::Group;
use super::reports::Status;
use super::search::{Listed, Search};
use super::{Database, GroupId, ReportId, word};
use crate::analysis::{Analysis, Cause, Finding, Owner};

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

/// The sort key and the id of the row that a page ended with.
#[derive(Debug, Clone, Copy)]
pub struct Cursor(i64, i64);

impl fmt::Display for Cursor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}_{}", self.0, self.1)
    }
}

impl FromStr for Cursor {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (key, id) = text.split_once('_').unwrap_or_default();
        Ok(Self(key.parse()?, id.parse()?))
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
struct Filed {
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

impl Selection {
    /// `SELECT KEY, ID, COLUMNS` of the matching rows, in order. A report's id is its finding's rank.
    pub(super) fn query(&self, listed: Listed, columns: &str, limit: i64) -> QueryBuilder<Postgres> {
        let (order, beyond) = if self.sort == Sort::Oldest { ("ASC", ">") } else { ("DESC", "<") };
        let key = match self.sort {
            Sort::Latest => "last_position",
            Sort::Newest | Sort::Oldest => "first_position",
            Sort::MostReports => "report_count",
        };
        let mut sql = QueryBuilder::new(match listed {
            Listed::Groups => format!("SELECT {key}, id{columns} FROM groups WHERE report_count > 0"),
            Listed::Reports => format!(
                "SELECT DISTINCT ON (position) position, rank::bigint{columns} FROM listings WHERE true"
            ),
        });
        self.search.restrict(&mut sql, listed);
        match (self.cursor, listed) {
            (Some(Cursor(last, id)), Listed::Groups) => {
                sql.push(format!(" AND ({key}, id) {beyond} ("))
                    .push_bind(last)
                    .push(", ")
                    .push_bind(id)
                    .push(")");
            }
            (Some(Cursor(last, _)), Listed::Reports) => {
                sql.push(format!(" AND position {beyond} ")).push_bind(last);
            }
            (None, _) => {}
        }
        sql.push(match listed {
            Listed::Groups => format!(" ORDER BY {key} {order}, id {order} LIMIT {limit}"),
            Listed::Reports => format!(" ORDER BY position {order}, listings.rank LIMIT {limit}"),
        });
        sql
    }
}

impl Database {
    async fn page(&self, selection: &Selection, listed: Listed) -> sqlx::Result<Page<(i64, i64)>> {
        self.refresh_summaries().await?;
        let limit = usize::from(selection.limit);
        let mut sql = selection.query(listed, "", i64::from(selection.limit) + 1);
        // The best plan depends on how common the values are, so none is kept.
        let mut items: Vec<(i64, i64)> = sql.build_query_as().persistent(false).fetch_all(&self.pool).await?;
        let has_more = items.len() > limit;
        items.truncate(limit);
        Ok(Page { next: items.last().filter(|_| has_more).map(|&(key, id)| Cursor(key, id)), items })
    }

    pub async fn list_groups(&self, selection: &Selection) -> sqlx::Result<Page<Group>> {
        let Page { items, next } = self.page(selection, Listed::Groups).await?;
        let ids: Vec<_> = items.into_iter().map(|(_, id)| GroupId(id)).collect();
        Ok(Page { items: self.groups(&ids).await?, next })
    }

    /// A report matches by any one of its findings or, if it has none, by its subject.
    pub async fn list_reports(&self, selection: &Selection) -> sqlx::Result<Page<ListedReport>> {
        let Page { items, next } = self.page(selection, Listed::Reports).await?;
        let (positions, ranks): (Vec<_>, Vec<_>) = items.into_iter().unzip();
        let rows = sqlx::query!(
            r#"SELECT id, time_of(position) AS "created_at!", status, error, title, analysis AS "analysis: Json<Analysis>", matched AS "rank!",
                   to_jsonb(ARRAY(
                       SELECT jsonb_build_object('fingerprint', listings.fingerprint, 'group', group_id, 'cause', corrected_cause, 'owner', corrected_owner)
                       FROM listings JOIN groups ON groups.id = group_id WHERE position = reports.position ORDER BY rank
                   )) AS "filed!: Json<Vec<Filed>>"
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
