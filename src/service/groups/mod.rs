//! Groups of findings that are one bug.

pub mod decide;
pub mod details;
