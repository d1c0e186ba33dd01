//! The inbox: working out what to suggest about each issue, listing that, and recording maintainers' answers.

pub mod decide;
pub mod lists;
pub(super) mod reading;
mod similar;
mod states;
mod triage;
