//! Issues, comments, users and labels, as the forge's API gives them.

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::Value;
use tftriage_engine::issues::type_from_labels;

use crate::domain::inbox::IssueState;
use crate::domain::threads::ThreadState;

/// An issue, or a pull request.
#[derive(Deserialize)]
pub struct Issue {
    pub number: i64,
    pub title: String,
    pub html_url: String,
    pub created_at: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
    state: String,
    /// Only GitHub gives it.
    state_reason: Option<String>,
    #[serde(default, alias = "is_locked")]
    pub locked: bool,
    /// The number of comments.
    #[serde(default)]
    pub comments: u64,
    labels: Option<Vec<Label>>,
    /// What makes it a pull request. It is null on Gitea's issues, and absent on GitHub's.
    pull_request: Option<Value>,
    /// The issue's own text, with its author.
    #[serde(flatten)]
    pub post: Comment,
}

/// A comment, or an issue's own text.
#[derive(Deserialize)]
pub struct Comment {
    #[serde(default)]
    pub id: i64,
    body: Option<String>,
    pub user: Option<User>,
    /// The attachments, which only Gitea lists.
    assets: Option<Vec<Asset>>,
}

/// An account on the forge.
#[derive(Deserialize)]
pub struct User {
    pub id: i64,
    pub login: String,
    #[serde(default)]
    r#type: String,
}

/// A label on an issue.
#[derive(Deserialize)]
pub struct Label {
    #[serde(default)]
    pub(super) id: i64,
    pub name: String,
}

#[derive(Deserialize)]
struct Asset {
    browser_download_url: String,
}

impl Issue {
    pub fn is_open(&self) -> bool {
        self.state == "open"
    }

    pub fn is_reopened(&self) -> bool {
        self.is_open() && self.state_reason.as_deref() == Some("reopened")
    }

    /// Returns what the tracker says of it, besides its text. The bot's own labels say nothing about its type.
    pub fn state(&self, thread: &ThreadState) -> IssueState {
        let names = self.labels().iter().map(|label| label.name.as_str());
        IssueState {
            number: self.number,
            is_open: self.is_open(),
            labelled_type: type_from_labels(names.filter(|name| !thread.has_added(name))),
            state_as_of: self.updated_at,
        }
    }

    pub fn is_pull_request(&self) -> bool {
        self.pull_request.is_some()
    }

    pub fn labels(&self) -> &[Label] {
        self.labels.as_deref().unwrap_or_default()
    }
}

impl Comment {
    pub fn body(&self) -> &str {
        self.body.as_deref().unwrap_or_default()
    }

    /// Returns the addresses of the attachments that the forge lists.
    pub fn assets(&self) -> impl Iterator<Item = &str> {
        self.assets.iter().flatten().map(|asset| asset.browser_download_url.as_str())
    }

    /// Returns the id of the author, unless their account is gone.
    pub fn author(&self) -> Option<i64> {
        self.user.as_ref().map(|user| user.id)
    }
}

impl User {
    /// Returns whether the account is that of a GitHub App.
    pub fn is_bot(&self) -> bool {
        self.r#type == "Bot"
    }
}
