//! Tells a bug from a request, a question and a fault in the documentation.
//!
//! People file all four under any template, so no single sign decides.

use std::sync::LazyLock;

use regex::RegexSet;

use super::IssueText;
use super::template::Body;
use crate::model::enums::ErrorKind;
use crate::model::enums::IssueType::{self, Bug, Docs, Feature, Question};
use crate::{Cause, pattern};

/// How far the best type must be ahead of the next.
const MIN_LEAD: f64 = 0.5;
const MAX_PROSE_BYTES: usize = 3000;

/// A pattern over text in lower case, and what a match adds to a type.
type Sign = (IssueType, f64, &'static str);

const IN_TITLE: &[Sign] = &[
    (Bug, 2.5, r"^\W*(?:bug|crash|regression)(?: report)?[\]:)]"),
    (
        Feature,
        3.5,
        r"^\W*(?:feat|feature|fr|enhancement|request|proposal|rfe|new (?:resource|data ?source|service))(?: request)?s?(?:[\]:()]| -)|feature request",
    ),
    (Question, 5.0, r"^\W*(?:question|help|support question)(?:[\]:)]| -)"),
    (Docs, 5.0, r"^\W*(?:docs?|documentation)(?:[\]:()]| -)"),
    (Docs, 3.5, r"\b(?:docs?|documentation|readme|typo|undocumented|not documented)\b|^document "),
    (Question, 3.5, r"^\W*(?:how (?:to|do|can|should|does)|what(?:'s| is| are)|where |which |why )"),
    (Question, 1.0, r"\?\s*$"),
    (
        Feature,
        2.5,
        r"(?:^|[\]:-] *)(?:please )?(?:add|allow|support|implement|expose|enable|provide|make|introduce|option to|ability to|new)\b",
    ),
    (
        Feature,
        2.0,
        r"\b(?:support for|add support|ability to|(?:not|n't) support|unsupported feature|missing (?:resource|data ?source|support)|possible to)\b",
    ),
    (
        Bug,
        2.0,
        r"\b(?:panic|crash|segfault|segmentation|regression|broken|breaks?|inconsisten|perpetual|perma-?diff|drift)",
    ),
    (
        Bug,
        1.5,
        r"\b(?:errors?|fail\w*|cannot|can ?not|can't|unable|(?:n't|not) (?:work|be|updat|appl|creat|delet|sav|set|detect|respect|honou?r)\w*|incorrect\w*|wrong\w*|invalid|unexpected\w*|ignor(?:ed|es)|always|forces?|destroys|recreat\w*|timeout|hangs?|stuck|exception)\b",
    ),
];

const IN_HEADINGS: &[Sign] = &[
    (
        Bug,
        1.5,
        r"describe the bug|actual behaviou?r|to reproduce|panic output|what happened|current behaviou?r",
    ),
    (
        Feature,
        3.0,
        r"feature request|describe the (?:need|solution|feature)|use[ -]cases?|proposal|potential terraform config|new or affected|alternatives|requested resource",
    ),
    (Docs, 3.0, r"documentation (?:link|page|url)|what is the docs issue"),
    (Question, 3.0, r"your question|# question"),
];

const IN_PROSE: &[Sign] = &[
    (
        Feature,
        2.5,
        r"would be (?:really |very |so )?(?:nice|great|good|useful|helpful|awesome|handy)|please (?:add|support|consider|let|allow)|\b(?:i|we)(?:'d| would) (?:really )?(?:like|love) (?:to (?:be able|see|have|request)|an?\b|support)|feature request",
    ),
    (
        Feature,
        2.5,
        r"\b(?:can|could) [^.?\n]{0,80}\b(?:be (?:made (?:[a-z]+able|optional)|added|supported|exposed|implemented)|you (?:please )?(?:add|support|expose))",
    ),
    (
        Feature,
        2.0,
        r"(?:there(?: is|'s| seems to be) (?:currently )?no|(?:can ?not|can't|could ?n[o']t) find an?y?) `?(?:way|option|support|resource|data|argument|attribute)|(?:not|n't) (?:yet |currently )?(?:supported|implemented|possible|exposed)",
    ),
    (
        Question,
        3.5,
        r"\bhow (?:do|would|can|should) (?:i|we|one)\b|\bmy question is|what(?:'s| is) the (?:right|correct|recommended|best) way",
    ),
    (Question, 1.0, r"am i (?:doing|missing)|\bis there an?y? way|\bis it possible"),
    (
        Docs,
        2.0,
        r"(?:docs|documentation) (?:is|are) (?:wrong|missing|incorrect|outdated|unclear|misleading)|should be documented|update the doc",
    ),
    (Bug, 1.0, r"\b(?:crash\w*|panics?|fails|failed|error|used to work|stopped working)\b"),
];

static PATTERNS: LazyLock<[RegexSet; 3]> = LazyLock::new(|| {
    [IN_TITLE, IN_HEADINGS, IN_PROSE].map(|signs| {
        let patterns =
            signs.iter().map(|(.., pattern)| pattern.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[a-z]"));
        RegexSet::new(patterns).expect("valid patterns")
    })
});

pattern!(AN_ERROR = r"(?i-u)\b(?:errors?|panics?|crash(?:es|ed)?)\b");
pattern!(A_CRASH = r"(?i-u)\b(?:panics?|crash(?:es|ed)?|segfaults?|segmentation|nil pointer)\b");

/// Returns whether a title speaks of an error without quoting it.
pub(super) fn speaks_of_an_error(title: &str) -> bool {
    AN_ERROR
        .find(title)
        .is_some_and(|word| !title[word.end()..].contains([':', '"', '`']) && !title.starts_with('"'))
}

pub(super) fn is_about_a_crash(issue: IssueText<'_>) -> bool {
    issue.analysis.errors().any(|finding| finding.kind == ErrorKind::Panic) || A_CRASH.is_match(issue.title)
}

/// Returns the type that a tracker's labels name, if they name exactly one.
pub fn from_labels<'l>(labels: impl IntoIterator<Item = &'l str>) -> Option<IssueType> {
    let mut types = labels.into_iter().filter_map(|label| {
        let label = label.to_lowercase();
        match label.rsplit([':', '/']).next()?.trim_matches(|c: char| !c.is_ascii_alphabetic()) {
            "bug" | "crash" | "regression" => Some(Bug),
            "feature" | "enhancement" | "feature request" | "feature-request" | "new-resource" => {
                Some(Feature)
            }
            "question" | "support" => Some(Question),
            "docs" | "documentation" => Some(Docs),
            _ => None,
        }
    });
    let first = types.next()?;
    types.all(|other| other == first).then_some(first)
}

pub(super) fn guess(issue: IssueText<'_>, body: &Body<'_>) -> Option<IssueType> {
    let prose = &body.prose[..body.prose.floor_char_boundary(MAX_PROSE_BYTES)];
    let texts = [issue.title, &body.headings, prose].map(|text| text.to_lowercase().replace('’', "'"));
    let mut scores = [(Bug, weight_of_errors(issue)), (Feature, 0.0), (Question, 0.0), (Docs, 0.0)];
    for ((signs, patterns), text) in [IN_TITLE, IN_HEADINGS, IN_PROSE].iter().zip(&*PATTERNS).zip(&texts) {
        for (named, weight, _) in patterns.matches(text).iter().map(|place| signs[place]) {
            scores.iter_mut().filter(|(own, _)| *own == named).for_each(|(_, score)| *score += weight);
        }
    }
    scores.sort_by(|(_, one), (_, other)| other.total_cmp(one));
    (scores[0].1 >= scores[1].1 + MIN_LEAD).then_some(scores[0].0)
}

fn weight_of_errors(issue: IssueText<'_>) -> f64 {
    match issue.analysis.errors().next() {
        None => 0.0,
        Some(finding) if finding.kind == ErrorKind::Panic => 4.0,
        // A request often shows how its wish is refused today.
        Some(finding) if matches!(finding.cause, Cause::InvalidConfiguration | Cause::NotSupported) => 0.5,
        Some(_) => 2.0,
    }
}
