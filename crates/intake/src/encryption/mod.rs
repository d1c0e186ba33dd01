//! Finding and decrypting age and PGP messages.

pub mod armor;
pub mod decrypt;
pub mod envelope;
