//! The issues of an audit, from the forge or from a file that `gh issue list --json` wrote.

use anyhow::Context;
use chrono::{DateTime, Utc};
use serde::Deserialize;
use tftriage_engine::{Cause, IssueType, issues};
use tftriage_intake::offline::Offline;

use crate::forge::{ForgeError, Issue, RepoClient, with_retries};

const HOW_TO_MAKE: &str = "Make it with `gh issue list --state all --limit 10000 --json number,title,body,createdAt,state,labels,url`";

/// An issue before it is redacted.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RawIssue {
    pub(super) number: i64,
    title: String,
    body: Option<String>,
    created_at: Option<DateTime<Utc>>,
    state: Option<String>,
    pub(super) url: Option<String>,
    labels: Option<Vec<Named>>,
    author: Option<Author>,
    comments: Option<Vec<RawComment>>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

#[derive(Deserialize, PartialEq)]
struct Author {
    login: String,
}

#[derive(Deserialize)]
struct RawComment {
    author: Option<Author>,
    body: String,
}

impl RawIssue {
    pub(super) fn is_open(&self) -> bool {
        self.state.as_ref().is_none_or(|state| state.eq_ignore_ascii_case("open"))
    }

    pub(super) fn opened_at(&self) -> Option<i64> {
        self.created_at.map(|time| time.timestamp())
    }

    pub(super) fn labelled_type(&self) -> Option<IssueType> {
        issues::type_from_labels(self.labels.iter().flatten().map(|label| label.name.as_str()))
    }

    pub(super) fn title_line(&self) -> String {
        let title = self.title.replace(char::is_control, " ");
        if title.trim().is_empty() { "Untitled".to_owned() } else { title }
    }

    /// Returns the title as a first line, the body, and the author's comments.
    pub(super) fn text(&self) -> String {
        let title = self.title_line();
        let comments = self.comments.iter().flatten().filter(|comment| comment.author == self.author);
        let posts = self.body.iter().chain(comments.map(|comment| &comment.body));
        std::iter::once(title.as_str()).chain(posts.map(String::as_str)).collect::<Vec<_>>().join("\n\n")
    }
}

/// Reads a file of issues. An error gives the place, and none of the text.
pub fn parse(file: &[u8]) -> anyhow::Result<Vec<RawIssue>> {
    let issues: Vec<RawIssue> = serde_json::from_str(&tftriage_intake::decode(file)).map_err(|error| {
        let fault = if error.is_eof() {
            "it ends too early"
        } else {
            "it is no JSON list of issues with a number and a title"
        };
        anyhow::anyhow!("{fault}, at line {} and column {}. {HOW_TO_MAKE}", error.line(), error.column())
    })?;
    let is_valid = issues.iter().all(|issue| u32::try_from(issue.number).is_ok());
    is_valid.then_some(issues).context("an issue's number is negative or too large")
}

/// Fetches a repository's newest issues, up to a limit, and reports how many it has as it goes.
pub async fn fetch(
    client: &RepoClient<'_>,
    offline: &Offline,
    limit: usize,
    progress: impl Fn(usize),
) -> Result<Vec<RawIssue>, ForgeError> {
    let mut all = Vec::new();
    let mut next = Some(client.first_page(None));
    while let Some(path) = next
        && all.len() < limit
    {
        let page = with_retries(async || client.issues(&path).await).await?;
        for issue in page.items.iter().take(limit - all.len()) {
            all.push(with_comments(client, offline, issue).await?);
            progress(all.len());
        }
        next = page.next;
    }
    Ok(all)
}

/// Converts an issue, and fetches its author's comments if the text says too little.
async fn with_comments(
    client: &RepoClient<'_>,
    offline: &Offline,
    issue: &Issue,
) -> Result<RawIssue, ForgeError> {
    let mut raw = RawIssue {
        number: issue.number,
        title: issue.title.clone(),
        body: Some(issue.post.body().to_owned()),
        created_at: Some(issue.created_at),
        state: Some(if issue.is_open() { "open" } else { "closed" }.to_owned()),
        url: Some(issue.html_url.clone()),
        labels: Some(issue.labels().iter().map(|label| Named { name: label.name.clone() }).collect()),
        author: None,
        comments: None,
    };
    let is_explained = || {
        let analysis = offline.analyze(&raw.text().as_bytes()).map(|analysed| analysed.analysis);
        analysis.is_ok_and(|analysis| {
            analysis.errors().next().is_some_and(|first| first.cause != Cause::Undetermined)
        })
    };
    // Each thread costs a request, and without a token there are sixty an hour.
    if issue.comments > 0 && client.has_token() && !is_explained() {
        let comments = with_retries(async || client.comments(issue.number).await).await?;
        let own = comments.iter().filter(|comment| comment.author() == issue.post.author());
        raw.comments =
            Some(own.map(|comment| RawComment { author: None, body: comment.body().to_owned() }).collect());
    }
    Ok(raw)
}
