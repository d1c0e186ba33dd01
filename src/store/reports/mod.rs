//! Reports, with their parts, their uploads, and the rows that lists and searches go by.

mod delete;
mod insert;
pub(super) mod listings;
mod load;
mod outcome;
pub mod parts;
mod update;
pub mod uploads;
pub mod words;

pub use insert::{NewReport, insert_analysed, insert_queued, list_as_waiting};
pub use load::Report;
pub use outcome::Outcome;
pub use update::{complete, fail, lock, requeue};
