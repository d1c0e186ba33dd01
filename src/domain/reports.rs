//! A report's state, its parts, and who may read them.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};
use tftriage_engine::{Analysis, Verdict};

use super::PartNumber;

/// How far the analysis of a report has got.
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

/// Who someone is to a report. For a part, it is the widest audience that may read it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Audience {
    Anyone,
    /// The holder of the report's receipt.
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

/// Who wrote a part.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Authorship {
    /// The submitter of the report, or the author of the issue that it follows.
    Reporter,
    /// Another person who commented on the issue.
    SomeoneElse,
}

/// One text of a report: the paste, a file, or a comment.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Part {
    pub number: PartNumber,
    pub name: Option<String>,
    pub readers: Audience,
    pub authorship: Authorship,
    pub line_count: u64,
    /// The size of its redacted text, in bytes.
    pub size: u64,
}

/// The diagnosis as one audience may see it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct View {
    /// The analysis of the parts that they may read, if there are any.
    pub analysis: Option<Analysis>,
    /// A verdict for each other ciphertext, made from that ciphertext alone.
    pub verdicts: Vec<Verdict>,
}

/// The number of reports on one day.
pub struct DayCount {
    pub day: NaiveDate,
    pub report_count: i64,
}
