//! Writes an audit as one Markdown report, or as a line of JSON for each issue.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use askama::Template;
use serde::Serialize;
use strum::IntoEnumIterator;
use tftriage_engine::{Analysis, Finding, IssueType, Owner};

use super::Audited;
use crate::domain::threads::RepositoryName;
use crate::domain::triage::{Suggestion, Triage};
use crate::markdown::{self, code};

/// The report, which displays as Markdown.
#[derive(Template)]
#[template(path = "audit.md", escape = "none")]
pub struct Audit {
    pub repository: RepositoryName,
    /// In the order of their numbers.
    pub issues: Vec<Audited>,
    /// Whether a source or a changelog was given.
    pub knows_releases: bool,
}

#[derive(Serialize)]
struct JsonLine<'l> {
    number: i64,
    title: &'l str,
    #[serde(flatten)]
    triage: &'l Triage,
    suggestion: Option<Suggestion>,
    analysis: Option<&'l Analysis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unread: Option<&'l str>,
}

impl Audited {
    /// Returns the issue's number, as a link if its address is known.
    fn link(&self) -> String {
        markdown::linked(&format!("#{}", self.number), self.url.as_deref())
    }

    fn named(&self) -> String {
        format!("{} {}", self.link(), code(&tftriage_engine::tokenize::excerpt(&self.title, 120)))
    }

    fn certain_error(&self) -> Option<&Finding> {
        self.first_error().filter(|finding| finding.is_certain())
    }

    fn first_suggestion(&self) -> Suggestion {
        self.triage.suggestions().swap_remove(0)
    }

    /// Returns its type, resource and version, as far as they are known.
    fn subject(&self) -> String {
        let reading = &self.triage.reading;
        let facts = [
            reading.issue_type.map(|own| own.to_string()),
            reading.resource_type.as_ref().map(code),
            reading.provider_version.clone(),
        ];
        facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

impl Audit {
    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        for issue in &self.issues {
            let Audited { number, title, triage, analysis, .. } = issue;
            let suggestion = issue.is_open.then(|| issue.first_suggestion());
            let line = JsonLine {
                number: *number,
                title,
                triage,
                suggestion,
                analysis: analysis.as_ref(),
                unread: issue.unread.as_deref(),
            };
            writeln!(out, "{}", serde_json::to_string(&line)?)?;
        }
        Ok(())
    }

    fn open(&self) -> impl Iterator<Item = &Audited> {
        self.issues.iter().filter(|audited| audited.is_open)
    }

    fn numbered(&self, number: i64) -> Option<&Audited> {
        Some(&self.issues[self.issues.binary_search_by_key(&number, |issue| issue.number).ok()?])
    }

    /// Returns the open issues whose first suggestion would close them, and is sure or is not.
    fn closable(&self, is_sure: bool) -> Vec<&Audited> {
        let closes = |issue: &&Audited| {
            let first = issue.first_suggestion();
            matches!(first, Suggestion::Duplicate { .. } | Suggestion::Shipped { .. })
                && issue.triage.is_sure_of(&first) == is_sure
        };
        self.open().filter(closes).collect()
    }

    fn regressions(&self) -> Vec<&Audited> {
        self.open().filter(|issue| matches!(issue.first_suggestion(), Suggestion::Regression(_))).collect()
    }

    fn lacking(&self) -> Vec<&Audited> {
        self.open()
            .filter(|issue| matches!(issue.first_suggestion(), Suggestion::MissingInformation { .. }))
            .collect()
    }

    fn rest(&self) -> Vec<&Audited> {
        self.open().filter(|issue| issue.first_suggestion() == Suggestion::Read).collect()
    }

    /// Returns a line for each suggestion about an issue, with its evidence, and lines for its error.
    fn advice(&self, issue: &Audited) -> Vec<String> {
        let triage = &issue.triage;
        let line = |suggestion: &Suggestion| {
            let evidence = match suggestion {
                Suggestion::Duplicate { number } => {
                    let (original, similar) = self.numbered(*number).zip(triage.original())?;
                    let state = if original.is_open { "open" } else { "closed" };
                    format!(" {} ({state}). {}", original.named(), similar.reason)
                }
                Suggestion::Shipped { .. } => format!(" {}", markdown::change(triage.shipped()?)),
                Suggestion::Regression(_) | Suggestion::MissingInformation { .. } => String::new(),
                Suggestion::Read => return None,
            };
            Some(format!("**{}.**{evidence}", suggestion.headline(triage.is_sure_of(suggestion))))
        };
        // A request may quote the error that it gets today, whose diagnosis is beside the point.
        let error = issue.certain_error().filter(|_| triage.reading.issue_type != Some(IssueType::Feature));
        let diagnosis = error.map(|error| match error.owner {
            // People report a refused login when they believe that their credentials are right.
            Owner::Environment => format!("What the error says: {}", error.summary),
            _ => format!("{} {}", error.summary, error.owner.sentence()),
        });
        let suspect =
            triage.suspects.first().map(|suspect| format!("Suspect: {}", markdown::suspect(suspect)));
        let related = triage
            .related()
            .take(1)
            .filter(|_| triage.shipped().is_none() && triage.likely_original.is_none());
        let related = related.filter_map(|other| {
            Some(format!("Similar: {}. {}", self.numbered(other.number)?.named(), other.reason))
        });
        let lead =
            triage.lead().map(|change| format!("A change that may bear on it: {}", markdown::change(change)));
        let breaker = triage
            .breaking_change()
            .map(|change| format!("May have broken it: {}", markdown::change(change)));
        let unread = issue.unread.as_ref().map(|reason| format!("Only its title was read. {reason}"));
        triage
            .suggestions()
            .iter()
            .filter_map(line)
            .chain(breaker)
            .chain(lead)
            .chain(diagnosis)
            .chain(suspect)
            .chain(related)
            .chain(unread)
            .collect()
    }

    /// Counts the open issues of each type.
    fn types(&self) -> Vec<(String, usize)> {
        let count = |wanted| self.open().filter(|issue| issue.triage.reading.issue_type == wanted).count();
        let known = IssueType::iter().map(|own| (own.to_string(), count(Some(own))));
        known.chain([("unclear".to_owned(), count(None))]).collect()
    }

    /// Returns each set of open issues that share an error, the largest first.
    fn clusters(&self) -> Vec<(Vec<&Audited>, &Finding)> {
        let mut by_fingerprint = BTreeMap::new();
        for audited in self.open() {
            if let Some(finding) = audited.certain_error().filter(|finding| finding.may_be_a_bug()) {
                by_fingerprint.entry(&finding.fingerprint).or_insert((Vec::new(), finding)).0.push(audited);
            }
        }
        let mut clusters: Vec<_> =
            by_fingerprint.into_values().filter(|(issues, _)| issues.len() > 1).collect();
        clusters.sort_by_key(|(issues, _)| Reverse(issues.len()));
        clusters
    }

    /// Returns the open issues whose error belongs in another tracker, each with that tracker, or with none if it is no bug.
    ///
    /// A fork or a mirror has another owner, so only the repository's own name counts.
    fn elsewhere(&self) -> Vec<(&Audited, Option<String>)> {
        let name = |repository: &str| repository.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
        let own_name = name(self.repository.as_str());
        let is_core = ["terraform", "opentofu"].contains(&own_name.as_str());
        let misplaced = self.open().filter_map(|audited| {
            let finding = audited.certain_error()?;
            let Some(tracker) = finding.tracker(audited.analysis.as_ref()?.terraform.as_ref()) else {
                let is_request = audited.triage.reading.issue_type == Some(IssueType::Feature);
                let is_own_mistake =
                    finding.owner == Owner::Configuration && !is_request && audited.triage.fixes.is_empty();
                return is_own_mistake.then_some((audited, None));
            };
            let is_elsewhere = match finding.owner {
                Owner::Unknown => false,
                Owner::Core => !is_core,
                Owner::Provider => is_core || self.repository.provider().is_some(),
                _ => true,
            };
            (is_elsewhere && name(&tracker) != own_name).then_some((audited, Some(tracker)))
        });
        misplaced.collect()
    }
}
