//! The Markdown brief of a bug, for whoever fixes it.

use askama::Template;
use tftriage_engine::{Analysis, Finding};

use crate::domain::groups::Group;
use crate::domain::sources::SourceAnswer;
use crate::markdown::{cell, code, code_block};
use crate::service::reports::view::ReportView;

#[derive(Template)]
#[template(path = "brief.md", escape = "none")]
struct Brief<'b> {
    report: &'b ReportView,
    analysis: &'b Analysis,
    finding: &'b Finding,
    group: Option<&'b Group>,
    source: Option<&'b SourceAnswer>,
    base_url: &'b str,
}

/// Renders the brief of a report's finding in a group, or else of its most important one.
pub fn render(report: &ReportView, group: Option<&Group>, base_url: &str) -> askama::Result<Option<String>> {
    let Some(analysis) = &report.analysis else { return Ok(None) };
    let Some(finding) = report.finding_in(group.map(|group| group.id)) else { return Ok(None) };
    let source = report.source.as_ref().filter(|answer| answer.about(finding.fingerprint.as_str()).is_some());
    Brief { report, analysis, finding, group, source, base_url }.render().map(Some)
}
