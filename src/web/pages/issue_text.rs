//! The text that a reporter posts as an issue. It holds only what anyone with the report's link can see.

use askama::Template;
use tftriage_engine::{Analysis, Finding, VerdictFinding};

use crate::domain::reports::View;
use crate::markdown::{cell, code, code_block};

const MAX_FINDINGS: usize = 3;

#[derive(Template)]
#[template(path = "issue.md", escape = "none")]
struct IssueText<'t> {
    versions: Vec<String>,
    findings: Vec<&'t Finding>,
    withheld: Vec<&'t VerdictFinding>,
    url: &'t str,
}

/// Renders the body of an issue from the public view of a report at an address.
pub fn render(public: &View, url: &str) -> askama::Result<String> {
    let findings: Vec<_> = public.analysis.iter().flat_map(Analysis::errors).take(MAX_FINDINGS).collect();
    let withheld: Vec<_> =
        public.verdicts.iter().flat_map(|verdict| &verdict.findings).take(MAX_FINDINGS).collect();

    let releases = public.analysis.iter().map(|analysis| &analysis.terraform);
    let mut releases = releases.chain(public.verdicts.iter().map(|verdict| &verdict.terraform)).flatten();
    let core = releases
        .find_map(|release| Some(format!("{} {}", release.product.label(), release.version.as_ref()?)));
    let subject = public
        .analysis
        .iter()
        .map(|analysis| (&analysis.subject.provider, &analysis.subject.provider_version));
    let providers = subject
        .chain(findings.iter().map(|finding| (&finding.provider, &finding.provider_version)))
        .chain(withheld.iter().map(|finding| (&finding.provider, &finding.provider_version)));
    let mut versions = Vec::from_iter(core);
    for line in providers.filter_map(|(name, version)| {
        Some(format!("Provider {} {}", code(name.as_ref()?), version.as_ref()?))
    }) {
        if !versions.contains(&line) {
            versions.push(line);
        }
    }
    IssueText { versions, findings, withheld, url }.render()
}

/// Returns the error as it was printed, or else the lines that show it.
fn printed(finding: &Finding) -> String {
    let lines = || {
        finding.evidence.iter().take(5).map(|evidence| evidence.text.as_str()).collect::<Vec<_>>().join("\n")
    };
    let frames =
        finding.stack.iter().flat_map(|stack| &stack.frames).take(8).map(|frame| format!("\n{frame}"));
    finding.error.as_ref().map_or_else(lines, ToString::to_string) + &frames.collect::<String>()
}
