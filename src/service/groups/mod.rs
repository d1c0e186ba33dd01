//! Groups of findings that are one bug.

mod change;
mod decide;
pub mod details;
pub mod preview;
mod text;
