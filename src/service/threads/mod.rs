//! The use cases around issues on a forge: all that the bot and its pages read or store.

pub mod mirror;
mod repositories;
pub mod settings;
mod state;
mod visits;
