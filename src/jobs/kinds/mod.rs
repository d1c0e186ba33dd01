//! A file for each kind of job.

mod read_uploads;
mod reanalyse;
mod visit_thread;
