//! The lists, counts and overview that maintainers see. They hold the analysis of every part.

pub mod overview;
pub mod search;
