//! Finds the first rows of a list.
//!
//! The index of words gives its matches in no order, so Postgres would read them all to find the
//! first. A search among many reports therefore looks at a short span of time, and then at wider ones.

use std::ops::RangeInclusive;

use sqlx::postgres::PgRow;
use sqlx::{FromRow, Postgres, QueryBuilder};

use super::conditions::{Span, push_conditions};
use crate::domain::search::{Cursor, Listed, Page, Selection, Sort};
use crate::store::Database;

/// The number of reports in the first span, roughly.
const FIRST_SPAN: f64 = 10_000.0;

pub(super) struct Matches<Row> {
    pub rows: Vec<Row>,
    /// Whether further rows match.
    pub is_partial: bool,
}

impl Matches<Cursor> {
    pub fn into_page(self) -> Page<Cursor> {
        let next = if self.is_partial { self.rows.last().copied() } else { None };
        Page { items: self.rows, next }
    }
}

/// Builds `SELECT KEY, ID, COLUMNS` for the matching rows, in order. A report's id is the rank of its first
/// matching finding.
fn select(
    selection: &Selection,
    listed: Listed,
    columns: &str,
    span: Option<Span>,
    limit: usize,
) -> QueryBuilder<Postgres> {
    let (order, beyond) = if selection.sort == Sort::Oldest { ("ASC", ">") } else { ("DESC", "<") };
    let key = match selection.sort {
        Sort::Latest => "last_position",
        Sort::Newest | Sort::Oldest => "first_position",
        Sort::MostReports => "report_count",
    };
    let mut sql = QueryBuilder::new(match listed {
        Listed::Groups => format!("SELECT {key} AS key, id{columns} FROM groups WHERE report_count > 0"),
        Listed::Reports => {
            format!("SELECT position AS key, min(rank)::bigint AS id{columns} FROM listings WHERE true")
        }
    });
    push_conditions(&selection.search, &mut sql, listed, span);
    match (selection.cursor, listed) {
        (Some(Cursor { key: last, id }), Listed::Groups) => {
            sql.push(format!(" AND ({key}, id) {beyond} ("))
                .push_bind(last)
                .push(", ")
                .push_bind(id)
                .push(")");
        }
        (Some(Cursor { key: last, .. }), Listed::Reports) => {
            sql.push(format!(" AND position {beyond} ")).push_bind(last);
        }
        (None, _) => {}
    }
    sql.push(match listed {
        Listed::Groups => format!(" ORDER BY {key} {order}, id {order} LIMIT {limit}"),
        // For DISTINCT ON, Postgres 15 would sort all rows.
        Listed::Reports => format!(" GROUP BY position ORDER BY position {order} LIMIT {limit}"),
    });
    sql
}

impl Database {
    /// Finds a number of rows within `wanted`, or fewer if there are no more.
    pub(super) async fn matches<Row: for<'r> FromRow<'r, PgRow> + Send + Unpin>(
        &self,
        selection: &Selection,
        listed: Listed,
        columns: &str,
        wanted: RangeInclusive<usize>,
    ) -> sqlx::Result<Matches<Row>> {
        let (enough, most) = wanted.into_inner();
        self.refresh_summaries().await?;
        let mut unsearched = match listed {
            Listed::Reports if !selection.search.is_empty() => self.unsearched(selection).await?,
            _ => None,
        };
        let (mut rows, mut reports_read, mut reports) = (Vec::new(), 0.0, FIRST_SPAN);
        loop {
            let span = unsearched.as_mut().map(|unsearched| unsearched.take(reports));
            let mut sql = select(selection, listed, columns, span, most + 1 - rows.len());
            // The best plan depends on how common the values are, so none is kept.
            rows.extend(sql.build_query_as().persistent(false).fetch_all(&self.pool).await?);
            let is_all = rows.len() <= most && unsearched.as_ref().is_none_or(Unsearched::is_empty);
            if is_all || rows.len() > enough {
                // One row is kept back, as the proof that there are more.
                rows.truncate(rows.len() - usize::from(!is_all));
                return Ok(Matches { rows, is_partial: !is_all });
            }
            // Twice what should do, at the rate of matches so far.
            reports_read += reports;
            reports = reports_read * (2.0 * (enough + 1) as f64 / (rows.len() + 1) as f64 - 1.0);
        }
    }

    /// Returns all positions that a search may look at, or `None` if one span would hold them.
    async fn unsearched(&self, selection: &Selection) -> sqlx::Result<Option<Unsearched>> {
        let all = sqlx::query!(
            "SELECT min(position) AS first, max(position) AS last, (SELECT sum(report_count)::float8 FROM day_counts) AS count
             FROM listings"
        );
        let all = all.fetch_one(&self.pool).await?;
        let (Some(first), Some(last), Some(count @ FIRST_SPAN..)) = (all.first, all.last, all.count) else {
            return Ok(None);
        };
        let is_forward = selection.sort == Sort::Oldest;
        let positions_per_report = (last - first) as f64 / count;
        let (first, last) = match selection.cursor.map(|cursor| cursor.key.clamp(first, last)) {
            Some(start) if is_forward => (start, last),
            Some(start) => (first, start),
            None => (first, last),
        };
        Ok(Some(Unsearched { first, last, is_forward, positions_per_report }))
    }
}

/// The positions that a search has yet to look at.
struct Unsearched {
    first: i64,
    last: i64,
    is_forward: bool,
    positions_per_report: f64,
}

impl Unsearched {
    fn is_empty(&self) -> bool {
        self.first > self.last
    }

    /// Takes the next span, which holds about so many reports.
    fn take(&mut self, reports: f64) -> Span {
        let (first, last, is_wide) = (self.first, self.last, reports > FIRST_SPAN);
        let width = ((reports * self.positions_per_report) as i64).min(last - first);
        if self.is_forward {
            self.first = first + width + 1;
            Span { first, last: first + width, is_wide }
        } else {
            self.last = last - width - 1;
            Span { first: last - width, last, is_wide }
        }
    }
}
