//! What is worked out about an issue, what follows from that, and what maintainers decide about it.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};
use tftriage_engine::issues::Reading;
use tftriage_engine::issues::similar::Similar;
use tftriage_engine::model::analysis::Regression;
use tftriage_engine::{Confidence, Finding, IssueType, MissingInfo};
use tftriage_source::inspection::Change;
use utoipa::ToSchema;

use super::ReportId;
use super::threads::ThreadId;

/// The likeness from which an issue of the same type and resource is suggested as the original.
const LIKELY_DUPLICATE: f32 = 0.4;
/// How many of the most similar issues may be the original.
pub const CANDIDATES: usize = 3;

/// A list of the inbox.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, EnumIter, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Queue {
    Duplicates,
    Shipped,
    Regressions,
    MissingInformation,
    Rest,
}

impl Queue {
    pub fn label(self) -> &'static str {
        match self {
            Self::Duplicates => "Likely duplicates",
            Self::Shipped => "Shipped",
            Self::Regressions => "Regressions",
            Self::MissingInformation => "Missing information",
            Self::Rest => "The rest",
        }
    }
}

/// All that is worked out about an issue. It is stored as JSON.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Triage {
    #[serde(flatten)]
    pub reading: Reading,
    /// The summary of its first error, if that is certain.
    pub diagnosis: Option<String>,
    pub similar: Vec<Similar>,
    /// The similar issue that it most likely duplicates.
    pub likely_original: Option<i64>,
    pub fixes: Vec<Change>,
}

/// What a maintainer is advised to do with an issue. It is stored with their decision.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Suggestion {
    Duplicate { number: i64 },
    Shipped { version: String },
    Regression(Regression),
    MissingInformation { items: Vec<MissingInfo> },
    /// There is nothing to suggest, but that a person reads it.
    Read,
}

/// A maintainer's answer to a suggestion.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Decision {
    pub id: i64,
    pub suggestion: Suggestion,
    pub is_accepted: bool,
    /// Whether it was made in a comment on the issue, and so is taken back there.
    pub is_from_tracker: bool,
    pub actor: String,
    pub at: DateTime<Utc>,
}

/// An issue as lists name it.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct IssueName {
    #[schema(value_type = String)]
    pub repository: super::threads::RepositoryName,
    pub number: i64,
    pub title: Option<String>,
    pub url: Option<String>,
    pub is_open: bool,
}

/// An issue that the service has stored.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct InboxIssue {
    pub report_id: ReportId,
    #[serde(flatten)]
    pub name: IssueName,
    pub opened_at: DateTime<Utc>,
    /// Null until it has been worked out.
    pub triage: Option<Triage>,
    /// The oldest first.
    pub decisions: Vec<Decision>,
    /// Those of its most similar issues that still exist.
    pub similar_issues: Vec<IssueName>,
    /// Its place in lists.
    #[serde(skip_serializing)]
    pub position: i64,
}

/// An issue that resembles a report.
#[derive(Serialize, ToSchema)]
pub struct SimilarIssue {
    #[serde(flatten)]
    pub name: IssueName,
    pub score: f32,
    pub reason: String,
}

/// What the tracker says of an issue, besides its text.
pub struct IssueState {
    pub number: i64,
    pub is_open: bool,
    pub labelled_type: Option<IssueType>,
}

impl Triage {
    /// Puts the findings about an issue together. `reading_of` gives the reading of an earlier issue.
    pub fn new<'r>(
        reading: Reading,
        first_error: Option<&Finding>,
        similar: Vec<Similar>,
        reading_of: impl Fn(i64) -> Option<&'r Reading>,
    ) -> Self {
        let is_likely = |other: &&Similar| {
            let is_alike = reading_of(other.number).is_some_and(|theirs| can_be_one_issue(&reading, theirs));
            other.has_same_error || other.likeness >= LIKELY_DUPLICATE && is_alike
        };
        let likely_original = similar.iter().take(CANDIDATES).find(is_likely).map(|other| other.number);
        let diagnosis = first_error.filter(|finding| finding.is_certain()).map(|finding| finding.summary.clone());
        Self { reading, diagnosis, similar, likely_original, fixes: Vec::new() }
    }

    pub fn original(&self) -> Option<&Similar> {
        self.similar.iter().find(|other| Some(other.number) == self.likely_original)
    }

    /// Returns the best fix, if it is released and more than a guess.
    pub fn shipped(&self) -> Option<&Change> {
        self.fixes.first().filter(|fix| fix.version.is_some() && fix.confidence != Confidence::Low)
    }

    /// Lists the suggestions, the surest way to settle the issue first.
    pub fn suggestions(&self) -> Vec<Suggestion> {
        let shipped = |confidence: Confidence| {
            let fix = self.shipped().filter(|fix| fix.confidence == confidence)?;
            Some(Suggestion::Shipped { version: fix.version.clone()? })
        };
        let items = self.reading.missing.clone();
        let all = [
            shipped(Confidence::High),
            self.likely_original.map(|number| Suggestion::Duplicate { number }),
            self.reading.regression.clone().map(Suggestion::Regression),
            shipped(Confidence::Medium),
            (!items.is_empty()).then_some(Suggestion::MissingInformation { items }),
            Some(Suggestion::Read),
        ];
        all.into_iter().flatten().collect()
    }

    /// Returns whether the evidence for a suggestion allows one reading.
    pub fn is_sure_of(&self, suggestion: &Suggestion) -> bool {
        match suggestion {
            Suggestion::Duplicate { .. } => self.original().is_some_and(|other| other.has_same_error),
            Suggestion::Shipped { .. } => self.shipped().is_some_and(|fix| fix.confidence == Confidence::High),
            Suggestion::Regression(_) | Suggestion::MissingInformation { .. } | Suggestion::Read => true,
        }
    }
}

fn can_be_one_issue(one: &Reading, other: &Reading) -> bool {
    let differ = |one: Option<&String>, other: Option<&String>| one.zip(other).is_some_and(|(one, other)| one != other);
    let types_differ = one.issue_type.zip(other.issue_type).is_some_and(|(one, other)| one != other);
    !types_differ && one.is_crash == other.is_crash && !differ(one.resource_type.as_ref(), other.resource_type.as_ref())
}

impl Suggestion {
    pub fn queue(&self) -> Queue {
        match self {
            Self::Duplicate { .. } => Queue::Duplicates,
            Self::Shipped { .. } => Queue::Shipped,
            Self::Regression(_) => Queue::Regressions,
            Self::MissingInformation { .. } => Queue::MissingInformation,
            Self::Read => Queue::Rest,
        }
    }

    /// Returns a name by which a decision shows that it is about this suggestion, and not a later one.
    pub fn key(&self) -> String {
        match self {
            Self::Duplicate { number } => format!("duplicate-{number}"),
            Self::Shipped { version } => format!("shipped-{version}"),
            Self::Regression(_) => "regression".to_owned(),
            Self::MissingInformation { .. } => "missing-information".to_owned(),
            Self::Read => "read".to_owned(),
        }
    }

    /// Returns it in a few words, which are hedged unless it is sure.
    pub fn headline(&self, is_sure: bool) -> String {
        match self {
            Self::Duplicate { number } if is_sure => format!("Duplicate of #{number}"),
            Self::Duplicate { number } => format!("May be a duplicate of #{number}"),
            Self::Shipped { version } if is_sure => format!("Shipped in {version}"),
            Self::Shipped { version } => format!("May have shipped in {version}"),
            Self::Regression(versions) => format!("Regression: {}", regression_in_words(versions)),
            Self::MissingInformation { items } => {
                let names: Vec<_> = items.iter().map(|item| item.to_string().replace('_', " ")).collect();
                format!("Ask for the {}", names.join(", the "))
            }
            Self::Read => "Read it".to_owned(),
        }
    }
}

/// Returns, for example, "worked in 2.22.0, fails in 2.23.0".
pub fn regression_in_words(Regression { last_good, first_bad }: &Regression) -> String {
    let good = last_good.iter().map(|version| format!("worked in {version}"));
    good.chain(first_bad.iter().map(|version| format!("fails in {version}"))).collect::<Vec<_>>().join(", ")
}

impl IssueName {
    pub fn thread_id(&self) -> ThreadId {
        ThreadId::new(&self.repository, self.number)
    }
}

impl InboxIssue {
    /// Returns what maintainers have confirmed. A request for information lapses once that has come.
    pub fn accepted(&self) -> impl Iterator<Item = &Decision> {
        let still_lacks = self.triage.as_ref().is_some_and(|triage| !triage.reading.missing.is_empty());
        self.decisions.iter().filter(move |decision| {
            decision.is_accepted && (still_lacks || decision.suggestion.queue() != Queue::MissingInformation)
        })
    }

    /// Returns the suggestion that waits for a person, if the issue needs one.
    pub fn open_suggestion(&self) -> Option<Suggestion> {
        if !self.name.is_open || self.accepted().next().is_some() {
            return None;
        }
        let is_undecided =
            |own: &Suggestion| self.decisions.iter().all(|decision| decision.suggestion.key() != own.key());
        self.triage.as_ref()?.suggestions().into_iter().find(is_undecided)
    }

    /// Pairs its most similar issues with their names.
    pub fn similar(&self) -> Vec<(&Similar, &IssueName)> {
        let all = self.triage.iter().flat_map(|triage| &triage.similar);
        let name_of = |number: i64| self.similar_issues.iter().find(|name| name.number == number);
        all.filter_map(|other| Some((other, name_of(other.number)?))).collect()
    }
}
