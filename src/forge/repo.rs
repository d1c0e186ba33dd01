//! The calls about one repository and its issues.

use chrono::{DateTime, SecondsFormat, Utc};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::{Method, Response, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::issues::{Comment, Issue, Label, User};
use super::{Forge, ForgeError, Page};
use crate::domain::threads::RepositoryName;

const MAX_COMMENTS: usize = 3000;
/// The colour of a label that the bot creates.
const LABEL_COLOUR: &str = "d4d0f5";

/// A client for one repository, with the token to use there.
pub struct RepoClient<'f> {
    pub(super) forge: &'f Forge,
    name: RepositoryName,
    pub(super) token: Option<String>,
}

/// What the forge says of a repository.
#[derive(Deserialize)]
pub struct RepoInfo {
    /// The forge's id, which outlasts a change of name.
    pub id: i64,
    pub private: bool,
}

impl Forge {
    /// Returns a client for a repository, with the token from the settings.
    pub fn repo(&self, name: RepositoryName) -> RepoClient<'_> {
        RepoClient { forge: self, name, token: self.token.clone() }
    }
}

impl RepoClient<'_> {
    /// Returns the client with another token.
    pub fn with_token(self, token: String) -> Self {
        Self { token: Some(token), ..self }
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    pub fn into_token(self) -> Option<String> {
        self.token
    }

    fn path(&self, rest: &str) -> String {
        format!("/repos/{}{rest}", self.name)
    }

    async fn get<T: DeserializeOwned>(&self, rest: &str) -> Result<T, ForgeError> {
        self.forge.get(self.token.as_deref(), &self.path(rest)).await
    }

    async fn send(&self, method: Method, rest: &str, body: Option<Value>) -> Result<Response, ForgeError> {
        self.forge.send(self.token.as_deref(), method, &self.path(rest), body).await
    }

    /// Fetches the account that the token belongs to.
    pub async fn current_user(&self) -> Result<User, ForgeError> {
        self.forge.get(self.token.as_deref(), "/user").await
    }

    /// Fetches the repository's id and visibility.
    pub async fn info(&self) -> Result<RepoInfo, ForgeError> {
        self.get("").await
    }

    /// Returns the repository's name as it is today, which differs if it has been renamed or transferred.
    pub async fn current_name(&self) -> Result<RepositoryName, ForgeError> {
        #[derive(Deserialize)]
        struct Named {
            full_name: Option<RepositoryName>,
        }
        let named: Named = self.forge.get_following(self.token.as_deref(), &self.path("")).await?;
        Ok(named.full_name.unwrap_or_else(|| self.name.clone()))
    }

    /// Fetches an issue, which may turn out to be a pull request.
    pub async fn issue(&self, number: i64) -> Result<Issue, ForgeError> {
        self.get(&format!("/issues/{number}")).await
    }

    /// Returns the first path for [`Self::issues`], for all issues or for those that have changed since a time.
    pub fn first_page(&self, since: Option<DateTime<Utc>>) -> String {
        let since = since.map(|since| format!("&since={}", since.to_rfc3339_opts(SecondsFormat::Secs, true)));
        let paging = if self.forge.is_gitea() { "type=issues&limit=50" } else { "per_page=100" };
        self.path(&format!("/issues?state=all&{paging}{}", since.unwrap_or_default()))
    }

    /// Fetches a page of issues, the newest first and without pull requests.
    pub async fn issues(&self, path: &str) -> Result<Page<Issue>, ForgeError> {
        let mut page: Page<Issue> = self.forge.get_page(self.token.as_deref(), path).await?;
        page.items.retain(|issue| !issue.is_pull_request());
        Ok(page)
    }

    /// Fetches an issue's comments, the oldest first.
    pub async fn comments(&self, number: i64) -> Result<Vec<Comment>, ForgeError> {
        let mut comments = Vec::new();
        let mut next = Some(self.path(&format!("/issues/{number}/comments?per_page=100")));
        while let Some(path) = next
            && comments.len() < MAX_COMMENTS
        {
            let page: Page<Comment> = self.forge.get_page(self.token.as_deref(), &path).await?;
            if page.items.is_empty() {
                break;
            }
            comments.extend(page.items);
            next = page.next;
        }
        Ok(comments)
    }

    /// Returns whether a user may write to the repository, or `None` if this token may not ask.
    pub async fn has_write_access(&self, user: &User) -> Result<Option<bool>, ForgeError> {
        let login = utf8_percent_encode(&user.login, NON_ALPHANUMERIC).to_string().replace("%2D", "-");
        match self.get::<Value>(&format!("/collaborators/{login}/permission")).await {
            Ok(answer) => {
                Ok(Some(matches!(answer["permission"].as_str(), Some("admin" | "owner" | "write"))))
            }
            Err(ForgeError::Status(StatusCode::FORBIDDEN)) => Ok(None),
            Err(error) if error.is_gone() => Ok(Some(false)),
            Err(error) => Err(error),
        }
    }

    /// Posts a comment on an issue, and returns its id.
    pub async fn post_comment(&self, number: i64, body: &str) -> Result<i64, ForgeError> {
        let path = format!("/issues/{number}/comments");
        let posted = self.send(Method::POST, &path, Some(json!({ "body": body }))).await?;
        Ok(posted.json::<Comment>().await?.id)
    }

    /// Replaces the text of a comment.
    pub async fn edit_comment(&self, id: i64, body: &str) -> Result<(), ForgeError> {
        self.send(Method::PATCH, &format!("/issues/comments/{id}"), Some(json!({ "body": body }))).await?;
        Ok(())
    }

    /// Adds labels to an issue. There must be some, since on GitHub an empty list clears them all.
    pub async fn add_labels(&self, number: i64, names: &[&String]) -> Result<(), ForgeError> {
        let path = format!("/issues/{number}/labels");
        let add = || self.send(Method::POST, &path, Some(json!({ "labels": names })));
        let present: Vec<Label> = add().await?.json().await?;
        // Gitea drops a name that the repository does not know.
        let unknown: Vec<_> = names
            .iter()
            .filter(|name| !present.iter().any(|label| label.name.eq_ignore_ascii_case(name)))
            .collect();
        for name in &unknown {
            self.send(Method::POST, "/labels", Some(json!({ "name": name, "color": LABEL_COLOUR }))).await?;
        }
        if !unknown.is_empty() {
            add().await?;
        }
        Ok(())
    }

    /// Removes a label from an issue, if it is still there.
    pub async fn remove_label(&self, number: i64, label: &Label) -> Result<(), ForgeError> {
        let key = if self.forge.is_gitea() {
            label.id.to_string()
        } else {
            utf8_percent_encode(&label.name, NON_ALPHANUMERIC).to_string()
        };
        match self.send(Method::DELETE, &format!("/issues/{number}/labels/{key}"), None).await {
            Err(error) if !error.is_gone() => Err(error),
            _ => Ok(()),
        }
    }
}
