//! Issues on a forge, and the reports that follow them.

pub mod mirror;
