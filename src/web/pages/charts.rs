//! The geometry of the charts. `templates/charts.html` draws them.

use crate::domain::groups::Tally;
use crate::domain::search::Facets;

const MAP_PROVIDERS: usize = 8;
const MAP_CAUSES: usize = 8;
const SHADES: i64 = 4;

/// Scales the counts so that the largest becomes `full`. Only zero becomes zero.
pub fn scaled<'c>(counts: impl IntoIterator<Item = &'c i64> + Clone, full: i64) -> Vec<i64> {
    let largest = counts.clone().into_iter().copied().max().unwrap_or(0).max(1);
    counts.into_iter().map(|count| (count * full + largest - 1) / largest).collect()
}

/// Returns the first few tallies, each with its bar's length in percent.
pub fn bars(tallies: &[Tally]) -> Vec<(&Tally, i64)> {
    let first = &tallies[..tallies.len().min(8)];
    first.iter().zip(scaled(first.iter().map(|tally| &tally.count), 100)).collect()
}

/// The most frequent providers, as columns, by the most frequent causes.
pub struct HeatMap {
    pub providers: Vec<String>,
    pub rows: Vec<(String, Vec<Cell>)>,
}

pub struct Cell {
    pub provider: String,
    pub count: i64,
    /// The cell's shade, from 0 for no reports to 4.
    pub shade: i64,
}

impl HeatMap {
    pub fn from_facets(facets: &Facets) -> Self {
        let names = |tallies: &[Tally], count| {
            tallies.iter().take(count).map(|tally| tally.value.clone()).collect::<Vec<_>>()
        };
        let providers = names(&facets.providers, MAP_PROVIDERS);
        let largest = facets.provider_causes.first().map_or(1, |tally| tally.count);
        let cell = |provider: &String, cause: &str| {
            let pair = format!("{provider} {cause}");
            let count = facets
                .provider_causes
                .iter()
                .find(|tally| tally.value == pair)
                .map_or(0, |tally| tally.count);
            Cell { provider: provider.clone(), count, shade: (count * SHADES + largest - 1) / largest }
        };
        let rows = names(&facets.causes, MAP_CAUSES).into_iter().map(|cause| {
            let cells = providers.iter().map(|provider| cell(provider, &cause)).collect();
            (cause, cells)
        });
        Self { rows: rows.collect(), providers }
    }
}
