//! Providers' repositories: connecting them, keeping their mirrors fresh, and looking reports up in them.

mod answers;
mod connect;
mod example;
pub mod fetch;
mod inspect;
