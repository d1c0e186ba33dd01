//! The smallest values in which a plan and its outcome differ.

use super::path::Path;
use super::value::Value;

/// How two values differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Relation {
    /// The value was unknown in the plan.
    WasUnknown,
    Replaced,
    /// One map key stands in the place of another.
    KeyReplaced,
    /// The plan had nothing or an empty value, and now there is a value.
    Added,
    /// The plan had a value, and now there is nothing or an empty one.
    Removed,
    BecameUnknown,
    Reordered,
    Respelled(Spelling),
    NullVsEmpty,
    /// The text does not show how they differ.
    NotShown,
}

impl Relation {
    /// Returns its place among an observation's leaves. The most telling is the lowest.
    pub fn rank(self) -> u8 {
        match self {
            Self::WasUnknown => 0,
            Self::Replaced => 1,
            Self::KeyReplaced => 2,
            Self::Added => 3,
            Self::Removed => 4,
            Self::BecameUnknown => 5,
            Self::Reordered => 6,
            Self::Respelled(spelling) => 10 + spelling.rank(),
            Self::NullVsEmpty => 30,
            Self::NotShown => 31,
        }
    }
}

/// A path at which two values differ, with both of them.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Leaf {
    pub path: Path,
    pub planned: Value,
    pub actual: Value,
    pub relation: Relation,
    /// Whether it lies inside a JSON or YAML document that is held in a string.
    pub in_document: bool,
}

impl Leaf {
    pub fn new(path: Path, planned: Value, actual: Value, relation: Relation) -> Self {
        Self { path, planned, actual, relation, in_document: false }
    }

    /// Returns the planned and the actual value, if both are strings, numbers or booleans.
    pub fn scalars(&self) -> Option<(&str, &str)> {
        self.planned.scalar().zip(self.actual.scalar())
    }

    /// Returns whether an element, key or block came or went, as opposed to a value being set or cleared.
    pub fn changes_shape(&self) -> bool {
        !self.in_document
            && [&self.planned, &self.actual]
                .iter()
                .any(|side| matches!(side, Value::Absent | Value::Described(_)))
    }
}

/// The way in which two values that mean the same are written differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Spelling {
    /// One is the other with something around it: a path before an id, a scheme, a default port.
    Qualified,
    /// They read the same, and were wrapped.
    LostInWrapping,
    Punctuation,
    Whitespace,
    Case,
    TrailingMark,
    Layout,
    Notation,
}

impl Spelling {
    pub fn label(self) -> &'static str {
        match self {
            Self::Qualified => "a short and a full form",
            Self::LostInWrapping => {
                "they read the same: probably spaces that were lost where the line was wrapped"
            }
            Self::Punctuation => "only the punctuation differs",
            Self::Whitespace => "only white space differs",
            Self::Case => "only the case or the spacing differs",
            Self::TrailingMark => "only the last character differs",
            Self::Layout => "the same document in another layout",
            Self::Notation => "the same value in another notation",
        }
    }

    /// Returns whether the two surely mean the same, and the likeness is no coincidence.
    pub fn is_certain(self) -> bool {
        match self {
            Self::Qualified | Self::LostInWrapping | Self::Punctuation => false,
            Self::Whitespace | Self::Case | Self::TrailingMark | Self::Layout | Self::Notation => true,
        }
    }

    /// Returns its place among the spellings. The one that changes most is the lowest.
    fn rank(self) -> u8 {
        match self {
            Self::Qualified => 0,
            Self::LostInWrapping => 1,
            Self::Punctuation => 2,
            Self::Whitespace => 3,
            Self::Case => 4,
            Self::TrailingMark => 5,
            Self::Layout => 6,
            Self::Notation => 7,
        }
    }
}
