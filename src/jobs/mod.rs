//! Runs the background work: the jobs of the queue, and the tasks that recur on a timer.
//!
//! To add a kind of job, give [`Job`](crate::domain::jobs::Job) a variant, implement `Handler` for its
//! payload in a file under `kinds/`, and add its line to the match in `attempt.rs`.

mod alert_webhook;
mod attempt;
mod handler;
mod isolation;
mod kinds;
mod periodic;
mod runner;

pub use alert_webhook::AlertWebhook;
pub use handler::Context;
pub use isolation::{CHILD_FLAG, ChildTask};
pub use runner::{run, run_in_child};
