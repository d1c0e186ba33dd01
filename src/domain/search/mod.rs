//! What a list of groups or reports is asked for, and what it gives.

pub mod hints;
pub mod query;

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, Utc};
use serde::Serialize;
use strum::{Display, EnumString};
use tftriage_engine::{Analysis, Finding};
use utoipa::ToSchema;

use super::groups::Tally;
use super::reports::Status;
use super::{GroupId, ReportId};
use query::Search;

/// One of the two lists.
#[derive(Clone, Copy, PartialEq, Eq, serde::Deserialize, strum::Display, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Listed {
    Groups,
    Reports,
}

/// The order of a list.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, ToSchema)]
#[strum(serialize_all = "snake_case")]
#[schema(rename_all = "snake_case")]
pub enum Sort {
    /// The group with the latest report comes first.
    #[default]
    Latest,
    /// The group whose first report is the newest comes first.
    Newest,
    Oldest,
    /// The largest group comes first. Reports have no such order.
    MostReports,
}

/// A row's place in a list.
#[derive(Debug, Clone, Copy, sqlx::FromRow)]
pub struct Cursor {
    /// The value that the list is sorted by.
    pub key: i64,
    pub id: i64,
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

/// A request for one page of a list.
#[derive(Debug, Clone)]
pub struct Selection {
    pub search: Search,
    pub sort: Sort,
    pub cursor: Option<Cursor>,
    pub limit: u16,
}

/// One page of a list, and the cursor of the next if there is one.
pub struct Page<T> {
    pub items: Vec<T>,
    pub next: Option<Cursor>,
}

/// A report as maintainers' lists show it.
pub struct ListedReport {
    pub id: ReportId,
    pub created_at: DateTime<Utc>,
    pub status: Status,
    pub error: Option<String>,
    pub title: Option<String>,
    /// The analysis of all parts, with maintainers' corrections.
    pub analysis: Option<Analysis>,
    pub group_ids: Vec<GroupId>,
    /// The place of the first finding that the search matched.
    pub rank: usize,
}

impl ListedReport {
    /// Returns its title or, without one, the kind of its matching finding.
    pub fn shown_title(&self) -> &str {
        self.title.as_deref().or(self.matched().map(|finding| finding.kind.label())).unwrap_or("Untitled")
    }

    /// Returns the first finding that the search matched.
    pub fn matched(&self) -> Option<&Finding> {
        self.analysis.as_ref()?.findings.get(self.rank)
    }
}

/// The counts of a list's first rows. Each has its most frequent value first.
#[derive(Serialize, ToSchema)]
pub struct Facets {
    /// How many rows were counted: at most 1,000, or 200 in a search among reports.
    pub counted: usize,
    /// Whether the list goes on past the counted rows.
    pub is_partial: bool,
    pub providers: Vec<Tally>,
    pub resource_types: Vec<Tally>,
    pub causes: Vec<Tally>,
    /// The statuses of groups. It is empty for reports.
    pub statuses: Vec<Tally>,
    /// The counts of pairs, each written as `PROVIDER CAUSE`.
    pub provider_causes: Vec<Tally>,
}
