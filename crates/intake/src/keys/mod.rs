//! The service's keys, and the private keys that a user brings.

pub mod folder;
pub mod keyring;
pub mod proof;
pub mod sealing;
