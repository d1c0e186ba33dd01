//! Lists, the search language and its facets.

mod conditions;
mod facets;
mod lists;
mod matches;
