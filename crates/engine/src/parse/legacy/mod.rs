//! Parsers for what Terraform 0.11 and older print.

pub mod diffs_didnt_match;
mod flatmap;
mod instance_diff;
pub mod plan;
pub mod shadow;
