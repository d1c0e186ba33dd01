//! The job queue's runner, and a file for each kind of job.

pub mod isolation;
pub mod runner;
