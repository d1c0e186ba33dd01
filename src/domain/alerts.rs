//! What maintainers are told without asking.
//!
//! An alert may reach a chat or a feed reader, so it says no more of a report than a verdict would.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use tftriage_engine::Cause;
use tftriage_engine::model::analysis::Regression;
use utoipa::ToSchema;

use super::triage::regression_in_words;
use super::{AlertId, GroupId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AlertKind {
    /// The first report of a crash.
    Crash,
    /// A fixed bug is back, or an issue says that an earlier version worked.
    Regression,
    Growing,
}

/// How far an alert has got on its way to the webhook.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum AlertDelivery {
    /// No webhook was set when it was raised.
    NotSent,
    Waiting {
        error: Option<String>,
    },
    Sent,
    Failed {
        error: Option<String>,
    },
}

#[derive(Debug, Clone, Deserialize)]
pub struct Alert {
    pub id: AlertId,
    pub kind: AlertKind,
    pub at: DateTime<Utc>,
    pub group_id: Option<GroupId>,
    pub provider: Option<String>,
    pub resource_type: Option<String>,
    pub cause: Option<Cause>,
    /// The versions that an issue names.
    pub regression: Option<Regression>,
    /// The issue's address, unless its repository is private.
    pub issue_url: Option<String>,
    pub delivery: AlertDelivery,
}

impl Alert {
    /// Returns it as one sentence.
    pub fn title(&self) -> String {
        let subject =
            self.resource_type.clone().or(self.provider.as_ref().map(|name| format!("the {name} provider")));
        let place = subject.map(|subject| format!(" in {subject}")).unwrap_or_default();
        let what = match (self.kind, &self.regression) {
            (AlertKind::Crash, _) => "A new crash",
            (AlertKind::Regression, Some(_)) => "An issue reports a regression",
            (AlertKind::Regression, None) => "A fixed bug may be back",
            (AlertKind::Growing, _) => "More and more reports of a bug",
        };
        match self
            .regression
            .as_ref()
            .map(regression_in_words)
            .filter(|words| !words.is_empty())
            .or(self.cause.map(|cause| cause.rule().title.trim_start_matches("Crash: ").to_lowercase()))
        {
            Some(detail) => format!("{what}{place}: {detail}"),
            None => format!("{what}{place}"),
        }
    }

    /// Returns the page to look at, which asks for a sign-in. A report's own address would show it to anyone.
    pub fn path(&self) -> String {
        self.group_id.map_or("/inbox?queue=regressions".to_owned(), |id| format!("/groups/{id}"))
    }

    /// Returns it as programs get it.
    pub fn document(&self, base_url: &str) -> AlertDocument {
        AlertDocument {
            id: self.id,
            kind: self.kind,
            at: self.at,
            title: self.title(),
            url: format!("{base_url}{}", self.path()),
            issue_url: self.issue_url.clone(),
            provider: self.provider.clone(),
            resource_type: self.resource_type.clone(),
            cause: self.cause,
        }
    }
}

/// An alert in the API and in the webhook's body.
#[derive(Serialize, ToSchema)]
pub struct AlertDocument {
    pub id: AlertId,
    pub kind: AlertKind,
    pub at: DateTime<Utc>,
    pub title: String,
    pub url: String,
    pub issue_url: Option<String>,
    pub provider: Option<String>,
    pub resource_type: Option<String>,
    pub cause: Option<Cause>,
}
