//! Prints an analysis for a person to read.

pub mod markdown;
pub mod text;

use tftriage_engine::Evidence;
use tftriage_intake::offline::Analysed;

/// Returns a place such as `line 26`, with the file's name where the input held several.
fn place(evidence: &Evidence, analysed: &Analysed) -> String {
    match analysed.part_names.get(evidence.part) {
        Some(Some(name)) if analysed.part_names.len() > 1 => format!("{name}, line {}", evidence.line),
        _ => format!("line {}", evidence.line),
    }
}
