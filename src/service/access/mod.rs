//! Who may use the service, and how much.

pub mod admin;
mod first_link;
mod identify;
pub(super) mod rate_limit_batcher;
pub mod sessions;
