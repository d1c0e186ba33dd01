//! A report's state, its parts, and who may read them.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};
use tftriage_engine::{Analysis, Verdict};

use super::PartNumber;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Queued,
    Done,
    Failed,
}

/// The widest circle that may read a part; also who is asking.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    Anyone,
    Author,
    Maintainers,
}

impl Audience {
    /// Returns whether this audience may read a part whose widest audience is `readers`.
    pub fn may_read(self, readers: Self) -> bool {
        match readers {
            Self::Anyone => true,
            Self::Author => matches!(self, Self::Author | Self::Maintainers),
            Self::Maintainers => self == Self::Maintainers,
        }
    }

    /// Returns whether this audience may delete the report.
    pub fn may_delete(self) -> bool {
        matches!(self, Self::Author | Self::Maintainers)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Part {
    pub number: PartNumber,
    pub name: Option<String>,
    pub readers: Audience,
    pub line_count: u64,
    /// Of its redacted text, in bytes.
    pub size: u64,
}

/// What someone who may not read every part gets.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct View {
    /// Of the parts that they may read, if there are any.
    pub analysis: Option<Analysis>,
    /// One for each other ciphertext, made from that ciphertext alone.
    pub verdicts: Vec<Verdict>,
}

pub struct DayCount {
    pub day: NaiveDate,
    pub report_count: i64,
}
