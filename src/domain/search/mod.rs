//! What a list of groups or reports is asked for, and what it gives.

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

/// Which list is searched. Its rows are `groups` or `listings`.
#[derive(Clone, Copy, PartialEq, Eq, serde::Deserialize, strum::Display, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Listed {
    Groups,
    Reports,
}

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
    pub rank: usize,
}

impl ListedReport {
    pub fn matched(&self) -> Option<&Finding> {
        self.analysis.as_ref()?.findings.get(self.rank)
    }
}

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
