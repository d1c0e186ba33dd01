//! The calls about one repository's issues.

use chrono::{DateTime, SecondsFormat, Utc};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Forge, ForgeError};
use crate::store::threads::repositories::RepositoryName;

const MAX_COMMENTS: usize = 3000;

pub struct Repo<'f> {
    pub forge: &'f Forge,
    pub name: RepositoryName,
    pub token: Option<String>,
}

#[derive(Deserialize)]
pub struct About {
    pub id: i64,
    pub private: bool,
}

#[derive(Deserialize)]
pub struct Issue {
    pub number: i64,
    pub title: String,
    pub html_url: String,
    pub created_at: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
    state: String,
    #[serde(default, alias = "is_locked")]
    pub locked: bool,
    #[serde(default)]
    pub comments: u64,
    pub labels: Option<Vec<Label>>,
    /// Null on Gitea's issues, and absent on GitHub's.
    pull_request: Option<Value>,
    /// Its first post.
    #[serde(flatten)]
    pub post: Comment,
}

#[derive(Deserialize)]
pub struct Comment {
    #[serde(default)]
    pub id: i64,
    body: Option<String>,
    pub user: Option<User>,
    /// Gitea's attachments.
    assets: Option<Vec<Asset>>,
}

#[derive(Deserialize)]
pub struct User {
    pub id: i64,
    pub login: String,
    #[serde(default)]
    pub r#type: String,
}

#[derive(Deserialize)]
pub struct Label {
    #[serde(default)]
    id: i64,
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

    pub fn is_pull_request(&self) -> bool {
        self.pull_request.is_some()
    }
}

impl Comment {
    pub fn body(&self) -> &str {
        self.body.as_deref().unwrap_or_default()
    }

    pub fn assets(&self) -> impl Iterator<Item = &str> {
        self.assets.iter().flatten().map(|asset| asset.browser_download_url.as_str())
    }

    pub fn author(&self) -> Option<i64> {
        self.user.as_ref().map(|user| user.id)
    }
}

impl Repo<'_> {
    fn path(&self, rest: &str) -> String {
        format!("/repos/{}{rest}", self.name)
    }

    async fn write(
        &self,
        method: Method,
        rest: &str,
        body: Option<Value>,
    ) -> Result<reqwest::Response, ForgeError> {
        self.forge.send(self.token.as_deref(), method, &self.path(rest), body).await
    }

    pub async fn about(&self) -> Result<About, ForgeError> {
        self.forge.get(self.token.as_deref(), &self.path("")).await
    }

    pub async fn issue(&self, number: i64) -> Result<Issue, ForgeError> {
        self.forge.get(self.token.as_deref(), &self.path(&format!("/issues/{number}"))).await
    }

    /// Where [`Self::issues`] starts.
    pub fn first_page(&self, since: Option<DateTime<Utc>>) -> String {
        let since = since.map(|since| format!("&since={}", since.to_rfc3339_opts(SecondsFormat::Secs, true)));
        let own = if self.forge.is_gitea() { "type=issues&limit=50" } else { "per_page=100" };
        self.path(&format!("/issues?state=all&{own}{}", since.unwrap_or_default()))
    }

    /// A page of issues, the newest first and without pull requests, and the next page.
    pub async fn issues(&self, page: &str) -> Result<(Vec<Issue>, Option<String>), ForgeError> {
        let (mut issues, next) = self.forge.page::<Issue>(self.token.as_deref(), page).await?;
        issues.retain(|issue| !issue.is_pull_request());
        Ok((issues, next))
    }

    pub async fn comments(&self, number: i64) -> Result<Vec<Comment>, ForgeError> {
        let mut comments = Vec::new();
        let mut next = Some(self.path(&format!("/issues/{number}/comments?per_page=100")));
        while let Some(path) = next.filter(|_| comments.len() < MAX_COMMENTS) {
            let page;
            (page, next) = self.forge.page(self.token.as_deref(), &path).await?;
            next = next.filter(|_| !page.is_empty());
            comments.extend(page);
        }
        Ok(comments)
    }

    /// `None` if the bot may not ask.
    pub async fn may_write(&self, user: &User) -> Result<Option<bool>, ForgeError> {
        let path = self.path(
            &format!("/collaborators/{}/permission", utf8_percent_encode(&user.login, NON_ALPHANUMERIC))
                .replace("%2D", "-"),
        );
        match self.forge.get::<Value>(self.token.as_deref(), &path).await {
            Ok(answer) => {
                Ok(Some(matches!(answer["permission"].as_str(), Some("admin" | "owner" | "write"))))
            }
            Err(ForgeError::Status(StatusCode::FORBIDDEN)) => Ok(None),
            Err(error) if error.is_gone() => Ok(Some(false)),
            Err(error) => Err(error),
        }
    }

    pub async fn post_comment(&self, number: i64, body: &str) -> Result<i64, ForgeError> {
        let posted = self
            .write(Method::POST, &format!("/issues/{number}/comments"), Some(json!({ "body": body })))
            .await?;
        Ok(posted.json::<Comment>().await?.id)
    }

    pub async fn edit_comment(&self, id: i64, body: &str) -> Result<(), ForgeError> {
        self.write(Method::PATCH, &format!("/issues/comments/{id}"), Some(json!({ "body": body })))
            .await
            .map(drop)
    }

    /// There must be some: on GitHub an empty list clears them all. Gitea drops a name that it does not know.
    pub async fn add_labels(&self, number: i64, names: &[&String]) -> Result<(), ForgeError> {
        let path = format!("/issues/{number}/labels");
        let add = || self.write(Method::POST, &path, Some(json!({ "labels": names })));
        let present: Vec<Label> = add().await?.json().await?;
        let unknown: Vec<_> = names
            .iter()
            .filter(|name| !present.iter().any(|label| label.name.eq_ignore_ascii_case(name)))
            .collect();
        for name in &unknown {
            self.write(Method::POST, "/labels", Some(json!({ "name": name, "color": "d4d0f5" }))).await?;
        }
        if unknown.is_empty() { Ok(()) } else { add().await.map(drop) }
    }

    pub async fn remove_label(&self, number: i64, label: &Label) -> Result<(), ForgeError> {
        let key = if self.forge.is_gitea() {
            label.id.to_string()
        } else {
            utf8_percent_encode(&label.name, NON_ALPHANUMERIC).to_string()
        };
        match self.write(Method::DELETE, &format!("/issues/{number}/labels/{key}"), None).await {
            Err(error) if !error.is_gone() => Err(error),
            _ => Ok(()),
        }
    }
}
