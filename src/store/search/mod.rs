//! Lists, the search language and its facets.

pub mod facets;
pub mod lists;
pub mod matches;
pub mod query;
