//! The types that parsers, causes and callers share.

pub mod address;
pub mod analysis;
pub mod display;
pub mod enums;
pub mod observation;
pub mod path;
pub mod value;
pub mod version;
