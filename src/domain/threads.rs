//! Repositories and issue threads, as the bot knows them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};
use tftriage_engine::Cause;

use super::{GroupId, ReportId};

/// The length of the longest label name that forges accept.
pub const MAX_LABEL_BYTES: usize = 50;

/// A repository's name, as `OWNER/REPO` in lower case.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RepositoryName(String);

impl RepositoryName {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Returns the provider that the repository is named after, if it is.
    pub fn provider(&self) -> Option<&str> {
        Some(self.0.split_once("/terraform-provider-")?.1)
    }
}

impl FromStr for RepositoryName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_name = |name: &str| {
            name.len() <= 100
                && !name.trim_matches('.').is_empty()
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        };
        match text.split_once('/') {
            Some((owner, name)) if is_name(owner) && is_name(name) => Ok(Self(text.to_ascii_lowercase())),
            _ => Err("give OWNER/REPO"),
        }
    }
}

impl TryFrom<String> for RepositoryName {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for RepositoryName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// What the bot may do in a repository.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Display, EnumIter, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Mode {
    Off,
    /// Issues are read, and nothing is written.
    DryRun,
    LabelsOnly,
    Full,
}

impl Mode {
    /// Says what the bot does in this mode.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Off => "The bot reads no new issue, and writes nothing.",
            Self::DryRun => "The bot reads issues, and writes nothing.",
            Self::LabelsOnly => "The bot sets labels, and posts no comment.",
            Self::Full => "The bot sets labels and comments.",
        }
    }

    /// Returns whether the bot reads issues.
    pub fn may_read(self) -> bool {
        matches!(self, Self::DryRun | Self::LabelsOnly | Self::Full)
    }

    /// Returns whether the bot runs the commands in comments.
    pub fn may_run_commands(self) -> bool {
        matches!(self, Self::LabelsOnly | Self::Full)
    }

    /// Returns whether the bot adds and removes labels.
    pub fn may_label(self) -> bool {
        matches!(self, Self::LabelsOnly | Self::Full)
    }

    /// Returns whether the bot posts and updates its comment.
    pub fn may_comment(self) -> bool {
        matches!(self, Self::Full)
    }
}

/// What the bot adds in a repository only when it is asked to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Display, EnumIter, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Extra {
    RelatedIssues,
    TypeLabels,
    ResourceLabels,
    RegressionLabel,
}

impl Extra {
    pub fn label(self) -> &'static str {
        match self {
            Self::RelatedIssues => "Name related issues in the comment",
            Self::TypeLabels => "Label the type: `type/bug`",
            Self::ResourceLabels => "Label the resource: `resource/NAME`",
            Self::RegressionLabel => "Label regressions: `regression`",
        }
    }
}

/// A repository that has sent a delivery or been imported, with the bot's settings for it.
#[derive(Debug, Clone, Deserialize)]
pub struct Repository {
    pub name: RepositoryName,
    /// The mode, which is `None` until the repository sends a delivery.
    pub mode: Option<Mode>,
    pub is_private: bool,
    /// The forge's id. It is `None` until the forge has been asked about the repository.
    pub forge_id: Option<i64>,
    pub installation_id: Option<i64>,
    /// The repository's own name for each of the bot's labels. An empty name turns a label off.
    pub label_names: BTreeMap<String, String>,
    pub extras: Vec<Extra>,
    /// Why the forge refuses the bot here, if it does.
    pub access_error: Option<String>,
    /// The time up to which the bot has looked for issues that changed without a delivery.
    pub caught_up_to: DateTime<Utc>,
}

impl Repository {
    /// Returns whether its issues may be shown to strangers. One that is not checked could have become private.
    pub fn is_known_to_be_public(&self) -> bool {
        !self.is_private && self.access_error.is_none() && self.mode != Some(Mode::Off)
    }

    /// Returns the mode that applies. A repository without one counts as off.
    pub fn effective_mode(&self) -> Mode {
        self.mode.unwrap_or(Mode::Off)
    }
}

/// The record of a webhook delivery, without its body.
pub struct Delivery {
    pub at: DateTime<Utc>,
    pub event: String,
    pub subject: String,
    pub outcome: String,
}

impl Delivery {
    pub fn was_refused(&self) -> bool {
        self.outcome.starts_with("refused")
    }
}

/// An issue's repository and number, which are shown as `owner/repo#12`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ThreadId {
    pub repository: RepositoryName,
    pub number: i64,
}

impl ThreadId {
    pub fn new(repository: &RepositoryName, number: i64) -> Self {
        Self { repository: repository.clone(), number }
    }
}

impl fmt::Display for ThreadId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}#{}", self.repository, self.number)
    }
}

/// What is stored about an issue and its comments.
#[derive(Debug, Clone, Deserialize)]
pub struct Thread {
    #[serde(flatten)]
    pub id: ThreadId,
    pub report_id: Option<ReportId>,
    pub state: ThreadState,
    /// Whether the thread holds something that looks like a real key or token.
    pub has_credential: bool,
    /// The issue's own `updated_at` at the last full visit that succeeded.
    pub updated_at: Option<DateTime<Utc>>,
    pub visited_at: Option<DateTime<Utc>>,
    /// Whether a report that the bot's comment quotes has been cleaned or deleted since.
    pub is_comment_outdated: bool,
    /// The number of times that the comment has been outdated.
    pub comment_revision: i64,
    /// Whether a maintainer has deleted the thread's report, which must not come back by itself.
    pub is_report_deleted: bool,
    /// The time from which the issue may count as deleted if the forge does not find it.
    pub deleted_if_missing_at: Option<DateTime<Utc>>,
}

/// What the bot has seen and done in a thread. It is stored as JSON.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ThreadState {
    pub url: Option<String>,
    /// The hash of the text that the report was made from. It is keyed, so it cannot confirm a guess at a secret.
    pub content_hash: Option<String>,
    /// The issue's `updated_at` when its report was last made, by a visit or by an import.
    pub read_as_of: Option<DateTime<Utc>>,
    /// The number of keys and tokens in the text that the report was made from.
    pub credential_count: u64,
    /// The forge's id of the bot's comment.
    pub comment_id: Option<i64>,
    /// What the bot has to say, whether or not it may post it.
    pub comment: Option<String>,
    /// How that compared with the forge at the last visit.
    pub posting: Option<Posting>,
    /// The labels that the bot wants, whether or not it may set them.
    pub wanted_labels: BTreeSet<String>,
    /// Who added or removed each label, by its name in lower case.
    pub labels: BTreeMap<String, LabelState>,
    /// The commands that have been dealt with, each as its comment's id and a hash of its line.
    pub commands_done: BTreeSet<String>,
    /// Why the last command was not carried out.
    pub command_refusal: Option<String>,
    pub is_ignored: bool,
    /// The cause that a maintainer gave to an issue without an error.
    pub cause: Option<Cause>,
    /// The group that the command `duplicate` merged into another.
    pub merged: Option<GroupId>,
}

impl ThreadState {
    /// Returns the heading under which the pages show what the bot has to say.
    pub fn comment_heading(&self) -> &'static str {
        let assumed = if self.comment_id.is_some() { Posting::Posted } else { Posting::NotPosted };
        match self.posting.unwrap_or(assumed) {
            Posting::Posted => "What the bot has posted",
            Posting::Behind => "What the bot would say now; its posted comment is older",
            Posting::NotPosted => "What the bot would say; nothing is posted",
            Posting::Deleted => "What the bot would say; someone deleted its comment",
        }
    }

    /// Returns the wanted labels that are on the issue, or else those that are not.
    pub fn wanted_labels_where(&self, is_set: bool) -> Vec<&String> {
        let state = |label: &String| self.labels.get(&label.to_lowercase());
        let is_on_issue =
            |label: &String| matches!(state(label), Some(LabelState::Added | LabelState::Theirs));
        self.wanted_labels.iter().filter(|label| is_on_issue(label) == is_set).collect()
    }

    /// Returns whether it was the bot that added a label.
    pub fn has_added(&self, label: &str) -> bool {
        matches!(self.labels.get(&label.to_lowercase()), Some(LabelState::Adding | LabelState::Added))
    }

    /// Drops all that came from the issue's text. What the bot has done stays, so that it is not done twice.
    pub fn forget_text(&mut self) {
        self.comment = None;
        self.content_hash = None;
        self.read_as_of = None;
        self.command_refusal = None;
        self.wanted_labels.clear();
    }
}

/// Whether what the bot has to say stands on the forge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Posting {
    Posted,
    /// The bot's comment there has an earlier text.
    Behind,
    NotPosted,
    /// A person has deleted the bot's comment.
    Deleted,
}

/// How a label came to be on an issue, or off it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LabelState {
    /// The bot was about to add it.
    Adding,
    /// The bot added it.
    Added,
    /// A person added it.
    Theirs,
    /// A person removed it.
    Refused,
}

/// A thread as the pages show it.
pub struct ThreadSummary {
    pub thread: Thread,
    /// Why the last visit failed, if it did.
    pub failure: Option<VisitFailure>,
}

/// The error of a thread's last visit.
pub struct VisitFailure {
    pub error: String,
    /// The number of tries so far.
    pub tries: i32,
    pub will_retry: bool,
}

/// Which threads to list.
#[derive(Clone, Copy)]
pub enum ThreadFilter {
    Latest,
    Failed,
    WithCredential,
}

/// An issue as the groups of its findings list it.
pub struct IssueLink<'l> {
    pub url: &'l str,
    pub is_public: bool,
    pub is_open: bool,
}
