//! The issues that the service has stored, the queues that they wait in, and maintainers' decisions about them.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter};
use tftriage_engine::IssueType;
use tftriage_engine::issues::similar::Similar;
use utoipa::ToSchema;

use super::threads::{RepositoryName, ThreadId};
use super::triage::{Suggestion, Triage};
use super::{DecisionId, ReportId};

/// A list of the inbox.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display, EnumIter, ToSchema)]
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
    pub fn of(suggestion: &Suggestion) -> Self {
        match suggestion {
            Suggestion::Duplicate { .. } => Self::Duplicates,
            Suggestion::Shipped { .. } => Self::Shipped,
            Suggestion::Regression(_) => Self::Regressions,
            Suggestion::MissingInformation { .. } => Self::MissingInformation,
            Suggestion::Read => Self::Rest,
        }
    }

    /// Returns whether an issue can be closed once its suggestion here is confirmed.
    fn settles_issues(self) -> bool {
        matches!(self, Self::Duplicates | Self::Shipped)
    }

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

/// The number of issues in a queue.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct QueueCount {
    pub queue: Queue,
    /// Counting stops at 1,000.
    pub count: i64,
}

impl QueueCount {
    pub const MAX: i64 = 1000;
}

/// Where a decision was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Origin {
    Inbox,
    /// A command to the bot.
    Command,
    /// A maintainer's own words on the tracker, which the bot need not repeat.
    Comment,
}

/// A maintainer's answer to a suggestion.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Decision {
    pub id: DecisionId,
    pub suggestion: Suggestion,
    pub is_accepted: bool,
    pub origin: Origin,
    pub actor: String,
    pub at: DateTime<Utc>,
}

impl Decision {
    /// Returns what was decided, in a few words.
    pub fn in_words(&self) -> String {
        match (&self.suggestion, self.is_accepted) {
            (Suggestion::Read, _) => "Read".to_owned(),
            (suggestion, true) => suggestion.headline(true),
            (suggestion, false) => format!("Dismissed: {}", suggestion.headline(true)),
        }
    }
}

/// A suggestion that a maintainer answers.
#[derive(Deserialize, ToSchema)]
pub struct Choice {
    pub report_id: ReportId,
    /// The suggestion's `key`, or `duplicate-N` for any of the similar issues.
    pub key: String,
}

/// An issue as lists name it.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct IssueName {
    #[schema(value_type = String)]
    pub repository: RepositoryName,
    pub number: i64,
    pub title: Option<String>,
    pub url: Option<String>,
    pub is_open: bool,
}

impl IssueName {
    pub fn thread_id(&self) -> ThreadId {
        ThreadId::new(&self.repository, self.number)
    }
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
#[derive(Serialize)]
pub struct IssueState {
    pub number: i64,
    pub is_open: bool,
    pub labelled_type: Option<IssueType>,
    /// The issue's own `updated_at`.
    pub state_as_of: DateTime<Utc>,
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
    /// Those of its similar issues that still exist.
    pub similar_issues: Vec<IssueName>,
}

/// An issue whose triage is about to be worked out.
#[derive(Deserialize)]
pub struct IssueToTriage {
    #[serde(flatten)]
    pub thread: ThreadId,
    pub is_open: bool,
    pub labelled_type: Option<IssueType>,
    /// Whether its thread links to a report, which may hold what the issue lacks.
    pub has_linked_report: bool,
    pub revision: i64,
    pub is_outdated: bool,
}

impl InboxIssue {
    /// Returns what maintainers have confirmed. A request for information lapses once that has come.
    pub fn accepted(&self) -> impl Iterator<Item = &Decision> {
        let still_lacks = self.triage.as_ref().is_some_and(|triage| !triage.reading.missing.is_empty());
        self.decisions.iter().filter(move |decision| {
            decision.is_accepted
                && (still_lacks || Queue::of(&decision.suggestion) != Queue::MissingInformation)
        })
    }

    pub fn has_dismissed(&self, suggestion: &Suggestion) -> bool {
        self.decisions
            .iter()
            .any(|decision| !decision.is_accepted && decision.suggestion.key() == suggestion.key())
    }

    /// Lists the releases that, as a maintainer has said, do not settle it.
    pub fn dismissed_versions(&self) -> Vec<String> {
        let version = |decision: &Decision| match &decision.suggestion {
            Suggestion::Shipped { version, .. } if !decision.is_accepted => Some(version.clone()),
            _ => None,
        };
        self.decisions.iter().filter_map(version).collect()
    }

    /// Returns the suggestion that waits for a person, if the issue needs one.
    pub fn open_suggestion(&self) -> Option<Suggestion> {
        let closes = |decision: &Decision| Queue::of(&decision.suggestion).settles_issues();
        if !self.name.is_open || self.accepted().any(closes) {
            return None;
        }
        // An issue that a person has dealt with comes back only when a release settles it.
        let is_dealt_with = self.accepted().next().is_some();
        let is_open = |own: &Suggestion| {
            !self.has_dismissed(own) && (!is_dealt_with || Queue::of(own) == Queue::Shipped)
        };
        self.triage.as_ref()?.suggestions().into_iter().find(is_open)
    }

    /// Returns the suggestion with a key, if a maintainer can answer it now.
    pub fn offered(&self, key: &str) -> Option<Suggestion> {
        let open = self.open_suggestion()?;
        let duplicates =
            self.similar_issues.iter().map(|other| Suggestion::Duplicate { number: other.number });
        std::iter::once(open)
            .chain(duplicates)
            .find(|suggestion| suggestion.key() == key && !self.has_dismissed(suggestion))
    }

    /// Returns the related issues that are worth showing beside the open suggestion. A sure one needs no others.
    pub fn other_candidates(&self) -> Vec<(&Similar, &IssueName)> {
        let (Some(triage), Some(open)) = (&self.triage, self.open_suggestion()) else { return Vec::new() };
        let is_settled = Queue::of(&open).settles_issues() && triage.is_sure_of(&open);
        let others = triage.related().filter(|other| {
            let duplicate = Suggestion::Duplicate { number: other.number };
            !is_settled && duplicate != open && !self.has_dismissed(&duplicate)
        });
        others.filter_map(|other| Some((other, self.name_of(other)?))).collect()
    }

    /// Returns the name of one of its similar issues.
    pub fn name_of(&self, other: &Similar) -> Option<&IssueName> {
        self.similar_issues.iter().find(|name| name.number == other.number)
    }
}
