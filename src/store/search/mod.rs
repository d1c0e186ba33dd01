//! The queries behind the lists of groups and reports.

mod conditions;
mod facets;
mod lists;
mod matches;
