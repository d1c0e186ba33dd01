//! Who may use the service, and how much.

pub mod admin;
pub mod rate_limit_batcher;
