//! A file for each kind of job.

mod fetch_source;
mod inspect;
mod read_uploads;
mod reanalyse;
mod send_alert;
mod triage_issue;
mod visit_thread;
