//! The identifiers of stored things.

use std::fmt;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident($inner:ty)) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, sqlx::Type, utoipa::ToSchema)]
        #[serde(transparent)]
        #[sqlx(transparent)]
        pub struct $name(pub(crate) $inner);

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(out)
            }
        }
    };
}

id! {
    /// The id of a report. It is random, since knowing it is the permission to read the report.
    ReportId(Uuid)
}
id! {
    /// The id of an upload, which also names its blob.
    UploadId(Uuid)
}
id! {
    /// The number of a group.
    GroupId(i64)
}
id! {
    /// The number of a decision in the inbox.
    DecisionId(i64)
}

id! {
    /// The number of an alert.
    AlertId(i64)
}

id! {
    /// The number of a part within its report.
    ///
    /// Parts in clear count from 0, and those of each ciphertext from the next thousand, so that
    /// one's number tells nothing about what another ciphertext holds.
    PartNumber(i32)
}

const PARTS_PER_CIPHERTEXT: i32 = 1000;

impl std::str::FromStr for ReportId {
    type Err = uuid::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

impl ReportId {
    /// Returns a new id that cannot be guessed.
    pub fn random() -> Self {
        Self(Uuid::new_v4())
    }
}

impl PartNumber {
    /// Returns the ciphertext that the part came from, counted from 1, or 0 for a part in clear.
    pub fn ciphertext(self) -> i32 {
        self.0 / PARTS_PER_CIPHERTEXT
    }

    /// Returns the first free number among the parts of a ciphertext.
    pub fn next_in(ciphertext: i32, taken: impl Iterator<Item = Self>) -> Self {
        let last = taken.filter(|number| number.ciphertext() == ciphertext).max();
        Self(last.map_or(ciphertext * PARTS_PER_CIPHERTEXT, |last| last.0 + 1))
    }

    /// Returns the number by which evidence refers to the part.
    pub fn index(self) -> usize {
        self.0.unsigned_abs() as usize
    }
}

impl From<i64> for GroupId {
    fn from(id: i64) -> Self {
        Self(id)
    }
}

impl From<i64> for DecisionId {
    fn from(id: i64) -> Self {
        Self(id)
    }
}
