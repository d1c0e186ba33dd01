//! The types that parsers, causes and callers share.

pub mod address;
pub mod analysis;
pub mod cause;
mod display;
pub mod enums;
pub mod fingerprint;
pub mod fixed_message;
pub(crate) mod leaf;
pub(crate) mod observation;
pub(crate) mod ordinary_error;
pub mod path;
pub mod stack;
pub(crate) mod value;
pub mod verdict;
pub mod version;
