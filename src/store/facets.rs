//! Counts by provider, resource type, cause and status. Only a list's start is counted, so that the cost is fixed.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::Database;
use super::groups::Tally;
use super::lists::Selection;
use super::search::Listed;

const COUNTED: usize = 1000;
/// Each match of a search among the reports may take many rows to find.
const COUNTED_IN_SEARCH: usize = 200;

/// Each list has the most frequent first.
#[derive(Serialize, ToSchema)]
pub struct Facets {
    /// How many rows were counted: at most 1,000, or 200 in a search among reports.
    pub counted: usize,
    /// The list goes on past them.
    pub is_partial: bool,
    pub providers: Vec<Tally>,
    pub resource_types: Vec<Tally>,
    pub causes: Vec<Tally>,
    /// Empty for reports.
    pub statuses: Vec<Tally>,
    /// Each value is `PROVIDER CAUSE`.
    pub provider_causes: Vec<Tally>,
}

#[derive(sqlx::FromRow)]
struct Row {
    providers: Vec<String>,
    resource_types: Vec<String>,
    cause: Option<String>,
    status: Option<String>,
}

impl Database {
    pub async fn facets(&self, selection: &Selection, listed: Listed) -> sqlx::Result<Facets> {
        let columns = match listed {
            Listed::Groups => ", providers, resource_types, cause, status",
            Listed::Reports => {
                ", array_remove(ARRAY[provider], NULL) AS providers, array_remove(ARRAY[resource_type], NULL) AS resource_types, \
                 cause, NULL::text AS status"
            }
        };
        self.refresh_summaries().await?;
        let limit = if listed == Listed::Reports && !selection.search.is_empty() {
            COUNTED_IN_SEARCH
        } else {
            COUNTED
        };
        let mut sql =
            Selection { cursor: None, ..selection.clone() }.query(listed, columns, limit as i64 + 1);
        let mut rows: Vec<Row> = sql.build_query_as().persistent(false).fetch_all(&self.pool).await?;
        let is_partial = rows.len() > limit;
        rows.truncate(limit);
        let pairs = rows.iter().filter_map(|row| Some((&row.providers, row.cause.as_ref()?)));
        let pairs = pairs.flat_map(|(providers, cause)| {
            providers.iter().map(move |provider| format!("{provider} {cause}"))
        });
        Ok(Facets {
            counted: rows.len(),
            is_partial,
            providers: tally(rows.iter().flat_map(|row| &row.providers)),
            resource_types: tally(rows.iter().flat_map(|row| &row.resource_types)),
            causes: tally(rows.iter().flat_map(|row| &row.cause)),
            statuses: tally(rows.iter().flat_map(|row| &row.status)),
            provider_causes: tally(pairs),
        })
    }
}

fn tally<V: Ord + Into<String>>(values: impl Iterator<Item = V>) -> Vec<Tally> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    let mut tallies: Vec<_> =
        counts.into_iter().map(|(value, count)| Tally { value: value.into(), count }).collect();
    tallies.sort_by_key(|tally| Reverse(tally.count));
    tallies
}
