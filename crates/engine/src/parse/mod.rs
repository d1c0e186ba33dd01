//! A module for each format. All of them end in [`Observation`]s or in facts about the report.

pub mod configuration;
mod consistency;
mod cty;
pub mod dependencies;
mod diagnostic;
mod failure;
mod function_result;
mod go;
pub mod issue_form;
pub mod json_output;
pub mod legacy;
pub mod panic;
mod passage;
pub mod plan;
mod problem;
pub mod progress;
mod squeezed;
mod tolerated;
pub mod versions;

pub use passage::Passage;

use crate::model::observation::Observation;
use squeezed::Squeezed;

/// Every message in a passage.
pub fn observations(passage: &Passage) -> Vec<Observation> {
    let squeezed = Squeezed::new(passage);
    [
        consistency::read(&squeezed),
        tolerated::read(&squeezed),
        function_result::read(&squeezed),
        legacy::diffs_didnt_match::read(&squeezed),
        legacy::shadow::read(&squeezed),
        panic::read(passage),
        diagnostic::read(passage),
        plan::read(passage),
        legacy::plan::read(passage),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// A pattern that is compiled when it is first used. That is much of a paste's time, so a counted
/// repetition, as in `[^"]{1,300}`, should be of an ASCII class.
macro_rules! pattern {
    ($(#[$doc:meta])* $name:ident = $($part:literal),+ $(,)?) => {
        $(#[$doc])*
        static $name: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new(concat!($($part),+)).expect("a valid pattern")
        });
    };
}
pub(crate) use pattern;
