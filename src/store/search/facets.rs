//! Counts by provider, resource type, cause and status. Only a list's start is counted, so that the cost is fixed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::matches::Matches;
use crate::domain::groups::Tally;
use crate::domain::search::{Cursor, Facets, Listed, Page, Selection};
use crate::store::Database;

const COUNTED: usize = 1000;
/// The rows that are counted in a search among reports, where each match may take many rows to find.
const COUNTED_IN_SEARCH: RangeInclusive<usize> = 50..=200;

#[derive(sqlx::FromRow)]
struct Row {
    #[sqlx(flatten)]
    cursor: Cursor,
    providers: Vec<String>,
    resource_types: Vec<String>,
    causes: Vec<String>,
    /// Each as `PROVIDER CAUSE`.
    pairs: Vec<String>,
    status: Option<String>,
}

impl Database {
    pub async fn facets(&self, selection: &Selection, listed: Listed) -> sqlx::Result<Facets> {
        Ok(count_facets(&self.counted_rows(selection, listed).await?))
    }

    /// Counts a list and finds a page of it. The first page is usually among the counted rows, which spares a
    /// second search.
    pub async fn facets_and_page(
        &self,
        selection: &Selection,
        listed: Listed,
    ) -> sqlx::Result<(Facets, Page<Cursor>)> {
        let counted = self.counted_rows(selection, listed).await?;
        let limit = usize::from(selection.limit);
        let page = if selection.cursor.is_none() && (!counted.is_partial || limit <= counted.rows.len()) {
            let rows = counted.rows.iter().take(limit).map(|row| row.cursor).collect();
            Matches { rows, is_partial: counted.is_partial || limit < counted.rows.len() }.into_page()
        } else {
            self.page(selection, listed).await?
        };
        Ok((count_facets(&counted), page))
    }

    async fn counted_rows(&self, selection: &Selection, listed: Listed) -> sqlx::Result<Matches<Row>> {
        let columns = match listed {
            Listed::Groups => {
                ", providers, resource_types, ARRAY[cause] AS causes, status, \
                 ARRAY(SELECT name || ' ' || cause FROM unnest(providers) AS name) AS pairs"
            }
            // A report counts under each value that a matching finding has, since each of them leads to it.
            Listed::Reports => {
                ", array_remove(array_agg(provider), NULL) AS providers, \
                 array_remove(array_agg(resource_type), NULL) AS resource_types, \
                 array_remove(array_agg(cause), NULL) AS causes, NULL::text AS status, \
                 array_remove(array_agg(provider || ' ' || cause), NULL) AS pairs"
            }
        };
        let is_search = listed == Listed::Reports && !selection.search.is_empty();
        let start = Selection { cursor: None, ..selection.clone() };
        let counted = if is_search { COUNTED_IN_SEARCH } else { COUNTED..=COUNTED };
        self.matches(&start, listed, columns, counted).await
    }
}

fn count_facets(Matches { rows, is_partial }: &Matches<Row>) -> Facets {
    let once_each = |column: fn(&Row) -> &Vec<String>| {
        tally(rows.iter().flat_map(|row| BTreeSet::from_iter(column(row))))
    };
    Facets {
        counted: rows.len(),
        is_partial: *is_partial,
        providers: once_each(|row| &row.providers),
        resource_types: once_each(|row| &row.resource_types),
        causes: once_each(|row| &row.causes),
        statuses: tally(rows.iter().flat_map(|row| &row.status)),
        provider_causes: once_each(|row| &row.pairs),
    }
}

fn tally<V: Ord + Into<String>>(values: impl Iterator<Item = V>) -> Vec<Tally> {
    let mut counts = BTreeMap::new();
    for value in values {
        *counts.entry(value).or_default() += 1;
    }
    let mut tallies: Vec<_> =
        counts.into_iter().map(|(value, count)| Tally { value: value.into(), count }).collect();
    tallies.sort_by_key(|tally| Reverse(tally.count));
    tallies
}
