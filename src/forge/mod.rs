//! A client for GitHub's API, and for Gitea's and Forgejo's, which differ little.

pub mod app;
mod error;
mod issues;
pub mod links;
pub mod oauth;
mod repo;

use std::time::Duration;

use reqwest::{Client, Method, Response, Url, header};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::Instant;

pub use error::{ForgeError, with_retries};
pub use issues::{Comment, Issue, User};
pub use repo::{RepoClient, RepoInfo};

/// The time that GitHub asks for between two writes.
const WRITE_PAUSE: Duration = Duration::from_secs(1);

/// A forge's addresses, and the HTTP client for it.
pub struct Forge {
    /// The client, which follows no redirect, so that a token goes only where it is sent.
    client: Client,
    api_url: String,
    web_url: String,
    /// The token from the settings.
    token: Option<String>,
    /// The earliest time for the next write.
    next_write: Mutex<Instant>,
}

/// One page of a list.
pub struct Page<T> {
    pub items: Vec<T>,
    /// The path of the next page, if there is one.
    pub next: Option<String>,
}

impl Forge {
    pub fn new(api_url: &Url, token: Option<String>) -> anyhow::Result<Self> {
        let api_url = api_url.as_str().trim_end_matches('/').to_owned();
        // GitHub's API is on a host of its own; the others' is under a path.
        let web_url = match api_url.rsplit_once("/api/v") {
            Some((site, _)) => site.to_owned(),
            None => api_url.replacen("://api.", "://", 1),
        };
        let client = Client::builder()
            .user_agent("tftriage")
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(Duration::from_secs(10))
            .timeout(Duration::from_secs(60))
            .build()?;
        let token = token.filter(|token| !token.is_empty());
        Ok(Self { client, api_url, web_url, token, next_write: Mutex::new(Instant::now()) })
    }

    /// Returns the address of the forge's site, without a trailing slash.
    pub fn web_url(&self) -> &str {
        &self.web_url
    }

    /// Returns whether the settings hold a token.
    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    /// Returns whether the forge is Gitea or Forgejo.
    pub fn is_gitea(&self) -> bool {
        self.api_url.ends_with("/api/v1")
    }

    /// Calls the API, and turns any answer but a success into an error.
    async fn send(
        &self,
        token: Option<&str>,
        method: Method,
        path: &str,
        body: Option<Value>,
    ) -> Result<Response, ForgeError> {
        ForgeError::check(self.call(token, method, path, body).await?).await
    }

    /// Fetches a path, and follows one redirect that stays within the API.
    async fn get_following<T: DeserializeOwned>(
        &self,
        token: Option<&str>,
        path: &str,
    ) -> Result<T, ForgeError> {
        let response = self.call(token, Method::GET, path, None).await?;
        let location =
            response.headers().get(header::LOCATION).filter(|_| response.status().is_redirection());
        let target = location.and_then(|location| response.url().join(location.to_str().ok()?).ok());
        let path = target.as_ref().and_then(|target| target.as_str().strip_prefix(&self.api_url));
        match path.filter(|path| path.starts_with('/')) {
            Some(path) => self.get(token, path).await,
            None => Ok(ForgeError::check(response).await?.json().await?),
        }
    }

    async fn call(
        &self,
        token: Option<&str>,
        method: Method,
        path: &str,
        body: Option<Value>,
    ) -> Result<Response, ForgeError> {
        let is_paced = method != Method::GET && !self.is_gitea();
        let mut request = self
            .client
            .request(method, format!("{}{path}", self.api_url))
            .header(header::ACCEPT, "application/vnd.github+json")
            .header("X-GitHub-Api-Version", "2022-11-28");
        if let Some(token) = token {
            request = request.bearer_auth(token);
        }
        if let Some(body) = body {
            request = request.json(&body);
        }
        let sent = if is_paced {
            let mut next_write = self.next_write.lock().await;
            tokio::time::sleep_until(*next_write).await;
            let sent = request.send().await;
            *next_write = Instant::now() + WRITE_PAUSE;
            sent
        } else {
            request.send().await
        };
        Ok(sent?)
    }

    async fn get<T: DeserializeOwned>(&self, token: Option<&str>, path: &str) -> Result<T, ForgeError> {
        Ok(self.send(token, Method::GET, path, None).await?.json().await?)
    }

    /// Fetches one page of a list. Only the query is taken from the forge's link to the next.
    async fn get_page<T: DeserializeOwned>(
        &self,
        token: Option<&str>,
        path: &str,
    ) -> Result<Page<T>, ForgeError> {
        let response = self.send(token, Method::GET, path, None).await?;
        let links =
            response.headers().get(header::LINK).and_then(|links| links.to_str().ok()).unwrap_or_default();
        let next = links
            .split('<')
            .find(|link| link.contains("rel=\"next\""))
            .and_then(|link| link.split_once('>')?.0.split_once('?'))
            .map(|(_, query)| format!("{}?{query}", path.split('?').next().unwrap_or_default()))
            .filter(|next| next != path);
        Ok(Page { items: response.json().await?, next })
    }
}
