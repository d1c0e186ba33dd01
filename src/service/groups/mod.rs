//! Groups of findings that are one bug.

mod decide;
pub mod details;
