//! An analysis for a person to read.

pub mod markdown;
pub mod text;

use tftriage_engine::Evidence;
use tftriage_intake::offline::Analysed;

/// `line 26`, with the file's name where the input held several.
fn place(evidence: &Evidence, analysed: &Analysed) -> String {
    match analysed
        .part_names
        .get(evidence.part)
        .and_then(Option::as_ref)
        .filter(|_| analysed.part_names.len() > 1)
    {
        Some(name) => format!("{name}, line {}", evidence.line),
        None => format!("line {}", evidence.line),
    }
}
