//! Renders an analysis for an issue or a CI summary. Report text stands only in code spans, where it cannot
//! link or ping.

use askama::Template;
use tftriage_engine::{Analysis, Evidence};
use tftriage_intake::offline::Analysed;
use tftriage_source::Inspection;

use crate::markdown::{cell, code};

#[derive(Template)]
#[template(path = "analysis.md", escape = "none")]
struct Report<'r> {
    analysed: &'r Analysed,
    analysis: &'r Analysis,
    inspection: Option<&'r Inspection>,
    heading: Option<&'r str>,
}

impl Report<'_> {
    fn place(&self, evidence: &Evidence) -> String {
        code(&super::place(evidence, self.analysed))
    }
}

pub fn report(
    analysed: &Analysed,
    inspection: Option<&Inspection>,
    heading: Option<&str>,
) -> askama::Result<String> {
    Report { analysed, analysis: &analysed.analysis, inspection, heading }.render()
}
