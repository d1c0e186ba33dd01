//! Credentials, people, rate counts, sealed secrets and the access log.

pub mod credentials;
pub mod log;
pub mod people;
pub mod rates;
pub mod secrets;
