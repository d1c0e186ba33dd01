//! Renders an analysis, or the help for a cause or a message, for a terminal.

use tftriage_engine::causes::Rule;
use tftriage_engine::{Advice, Analysis, Finding, FixedMessage};
use tftriage_intake::offline::Analysed;
use tftriage_source::Inspection;
use tftriage_source::inspection::Change;

const WIDTH: usize = 96;
const LABEL_WIDTH: usize = 13;
const SHOWN_DIFFERENCES: usize = 10;
const SHOWN_EVIDENCE: usize = 4;
const SHOWN_SUSPECTS: usize = 3;

#[derive(Default)]
struct Page(String);

impl Page {
    fn paragraph(&mut self, text: &str) {
        self.wrapped("", "", text);
    }

    /// Writes a row for each value, with the label before the first.
    fn rows(&mut self, label: &str, values: impl IntoIterator<Item = impl AsRef<str>>) {
        let indent = " ".repeat(LABEL_WIDTH + 2);
        for (index, value) in values.into_iter().enumerate() {
            self.wrapped(
                &format!("  {:LABEL_WIDTH$}", if index == 0 { label } else { "" }),
                &indent,
                value.as_ref(),
            );
        }
    }

    fn wrapped(&mut self, first: &str, rest: &str, text: &str) {
        // Escapes in a report's strings are decoded, and must not reach the terminal.
        let text = text.replace(char::is_control, " ");
        let options =
            textwrap::Options::new(WIDTH).initial_indent(first).subsequent_indent(rest).break_words(false);
        self.0.push_str(&textwrap::fill(&text, options.word_splitter(textwrap::WordSplitter::NoHyphenation)));
        self.0.push('\n');
    }

    fn blank(&mut self) {
        self.0.push('\n');
    }

    fn advice(&mut self, advice: &Advice) {
        self.rows("Reporter", &advice.reporter);
        self.rows("Maintainer", &advice.maintainer);
    }

    fn missing(&mut self, analysis: &Analysis) {
        if !analysis.missing.is_empty() {
            self.paragraph("A maintainer would ask for:");
            for missing in &analysis.missing {
                self.paragraph(&format!("  {}: {}", missing.label(), missing.command(analysis.product())));
            }
        }
    }
}

pub fn report(analysed: &Analysed, inspection: Option<&Inspection>, heading: Option<&str>) -> String {
    let analysis = &analysed.analysis;
    let mut page = Page::default();
    if let Some(heading) = heading {
        page.paragraph(&format!("==> {heading} <=="));
    }
    for finding in analysis.findings.iter().filter(|finding| !finding.noise) {
        describe(&mut page, finding, analysed);
        page.blank();
    }
    if let Some(sentence) = analysis.without_findings() {
        page.paragraph(sentence);
        page.blank();
    }
    for remark in analysis.remarks() {
        page.paragraph(&remark);
    }
    page.missing(analysis);
    if let Some(inspection) = inspection {
        describe_source(&mut page, inspection);
    }
    page.0
}

fn describe_source(page: &mut Page, inspection: &Inspection) {
    if !page.0.ends_with("\n\n") {
        page.blank();
    }
    let revision = inspection.revision.as_ref().map(|name| format!(", at {name}")).unwrap_or_default();
    page.paragraph(&format!("In the source of {}{revision}", inspection.provider));
    page.blank();
    page.rows("Note", &inspection.notices);
    let resources = inspection.resources.iter();
    page.rows(
        "Resource",
        resources.map(|own| format!("{}, on {}: {}", own.resource_type, own.sdk.label(), own.file)),
    );
    let describe = |change: &Change| format!("{change}, {} confidence. {}", change.confidence, change.reason);
    match inspection.sure_fix() {
        Some(fix) => page.rows("Fixed by", [describe(fix)]),
        None => page.rows("Possible fix", inspection.fixes.iter().map(describe)),
    }
    page.rows("Broken by?", inspection.suspect_commits.iter().map(describe));
    for suspect in inspection.suspects.iter().take(SHOWN_SUSPECTS) {
        page.rows("Suspect", [format!("{}, in {}. {}", suspect.place(), suspect.function, suspect.reason)]);
        page.0.push_str(&format!("{:LABEL_WIDTH$}      {}\n", "", suspect.code));
    }
    if inspection.suspects.is_empty() {
        page.rows("Suspect", ["None. The report names no resource, frame or message of this code."]);
    }
}

fn describe(page: &mut Page, finding: &Finding, analysed: &Analysed) {
    page.paragraph(&format!("{}: {}", finding.kind.label(), finding.summary));
    page.blank();
    page.rows("Next step", [finding.next_step.sentence()]);
    page.rows("Cause", [format!("{}, {} confidence", finding.cause, finding.confidence)]);
    let alternatives: Vec<_> = finding.alternatives.iter().map(ToString::to_string).collect();
    if !alternatives.is_empty() {
        let tests = finding.how_to_confirm.iter();
        page.rows("Or else", tests.map(|test| format!("{}. {test}", alternatives.join(", "))));
    }
    page.rows("Owner", [format!("{}. {}", finding.owner, finding.owner.sentence())]);
    page.rows("Culprit", finding.culprit.iter().map(ToString::to_string));
    page.rows("Chain", (finding.chain.len() > 2).then(|| finding.chain.join(" -> ")));

    describe_differences(page, finding);
    page.rows("Error", finding.error.iter().map(ToString::to_string));
    page.rows("Stack", finding.stack.iter().flat_map(|stack| &stack.frames).map(ToString::to_string));
    let evidence = finding.evidence.iter().take(SHOWN_EVIDENCE);
    page.rows(
        "Evidence",
        evidence.map(|evidence| format!("{}: {}", super::place(evidence, analysed), evidence.text)),
    );
    page.advice(&finding.advice);
    page.rows(
        "Fingerprint",
        [format!("{} ({})", finding.fingerprint.as_str(), finding.fingerprint_parts.join(", "))],
    );
}

fn describe_differences(page: &mut Page, finding: &Finding) {
    let (planned, actual) = finding.kind.sides();
    for difference in finding.differences.iter().take(SHOWN_DIFFERENCES) {
        let note = difference.note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default();
        page.rows("Differs", [format!("{}{note}", difference.path)]);
        // Wrapping would change the very spaces that may be the difference.
        for (side, value) in [(planned, &difference.planned), (actual, &difference.actual)] {
            page.0.push_str(&format!(
                "{:LABEL_WIDTH$}    {side:11}{}\n",
                "",
                value.replace(char::is_control, " ")
            ));
        }
    }
    if let more @ 1.. = finding.differences.len().saturating_sub(SHOWN_DIFFERENCES) {
        page.rows("", [format!("and {more} more; --format json lists them")]);
    }
}

pub fn help(rule: &Rule) -> String {
    let mut page = Page::default();
    page.paragraph(&format!("{}: {}", rule.cause, rule.title));
    page.blank();
    page.paragraph(rule.explanation);
    page.blank();
    page.advice(&rule.general_advice());
    page.rows("To be sure", [rule.general_how_to_confirm()]);
    page.0
}

pub fn message_help(message: &FixedMessage) -> String {
    let mut page = Page::default();
    page.paragraph(&format!("{}: {}", message.id, message.title()));
    page.blank();
    page.paragraph(&message.general_meaning());
    page.blank();
    page.rows("From", [message.source.label()]);
    if !message.has_own_parser() {
        page.rows("Cause", [message.cause.name()]);
        page.rows("Owner", [format!("{}. {}", message.owner, message.owner.sentence())]);
        page.rows("Next step", [message.next_step_sentence()]);
    }
    page.advice(&message.general_advice());
    page.rows("Example", message.example().lines().filter(|line| !line.is_empty()));
    page.0
}
