//! For an issue or a CI summary. Report text stands only in code spans, where it cannot link or ping.

use askama::Template;

use crate::analysis::{Analysis, Evidence};
use crate::triage::Analysed;

#[derive(Template)]
#[template(path = "analysis.md", escape = "none")]
struct Report<'r> {
    analysed: &'r Analysed,
    analysis: &'r Analysis,
    heading: Option<&'r str>,
}

impl Report<'_> {
    fn place(&self, evidence: &Evidence) -> String {
        code(&super::place(evidence, self.analysed))
    }
}

pub fn report(analysed: &Analysed, heading: Option<&str>) -> askama::Result<String> {
    Report { analysed, analysis: &analysed.analysis, heading }.render()
}

/// A code span that nothing in the text can end.
fn code(text: &(impl ToString + ?Sized)) -> String {
    let text = text.to_string().replace(char::is_control, " ");
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let padding = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

fn cell(text: &str) -> String {
    code(text).replace('|', "\\|")
}
