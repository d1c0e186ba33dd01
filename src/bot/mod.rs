//! Everything that talks to a forge.

pub mod oauth;
