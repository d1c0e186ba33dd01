//! A client for GitHub's API, and for Gitea's and Forgejo's, which differ little.

pub mod app;
mod error;
mod issues;
pub mod oauth;

use std::time::Duration;

use reqwest::{Client, Method, Response, Url, header};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::Instant;

pub use error::{ForgeError, patiently};
pub use issues::{Comment, Issue, Repo, User};

/// GitHub asks for this much time between two writes.
const WRITE_PAUSE: Duration = Duration::from_secs(1);

pub struct Forge {
    /// It follows no redirect, so a token goes only where it is sent.
    pub(crate) client: Client,
    pub api_url: String,
    pub web_url: String,
    /// From the settings.
    pub token: Option<String>,
    next_write: Mutex<Instant>,
}

impl Forge {
    pub fn new(api_url: &Url, token: Option<String>) -> anyhow::Result<Self> {
        let api_url = api_url.as_str().trim_end_matches('/').to_owned();
        // GitHub's API is on a host of its own; the others' is under a path.
        let web_url = api_url
            .rsplit_once("/api/v")
            .map_or_else(|| api_url.replacen("://api.", "://", 1), |(site, _)| site.to_owned());
        let client = Client::builder().user_agent("tftriage").redirect(reqwest::redirect::Policy::none());
        let client =
            client.connect_timeout(Duration::from_secs(10)).timeout(Duration::from_secs(60)).build()?;
        Ok(Self {
            client,
            api_url,
            web_url,
            token: token.filter(|token| !token.is_empty()),
            next_write: Mutex::new(Instant::now()),
        })
    }

    pub fn is_gitea(&self) -> bool {
        self.api_url.ends_with("/api/v1")
    }

    pub(crate) async fn send(
        &self,
        token: Option<&str>,
        method: Method,
        path: &str,
        body: Option<Value>,
    ) -> Result<Response, ForgeError> {
        let mut request = self.client.request(method.clone(), format!("{}{path}", self.api_url));
        request = request
            .header(header::ACCEPT, "application/vnd.github+json")
            .header("X-GitHub-Api-Version", "2022-11-28");
        if let Some(token) = token {
            request = request.bearer_auth(token);
        }
        if let Some(body) = body {
            request = request.json(&body);
        }
        let mut next_write = None;
        if method != Method::GET && !self.is_gitea() {
            tokio::time::sleep_until(**next_write.insert(self.next_write.lock().await)).await;
        }
        let sent = request.send().await;
        next_write.iter_mut().for_each(|next| **next = Instant::now() + WRITE_PAUSE);
        ForgeError::check(sent?).await
    }

    pub(crate) async fn get<T: DeserializeOwned>(
        &self,
        token: Option<&str>,
        path: &str,
    ) -> Result<T, ForgeError> {
        Ok(self.send(token, Method::GET, path, None).await?.json().await?)
    }

    /// One page of a list, and the path of the next. Only the query is taken from the forge's link.
    async fn page<T: DeserializeOwned>(
        &self,
        token: Option<&str>,
        path: &str,
    ) -> Result<(Vec<T>, Option<String>), ForgeError> {
        let response = self.send(token, Method::GET, path, None).await?;
        let links =
            response.headers().get(header::LINK).and_then(|links| links.to_str().ok()).unwrap_or_default();
        let next = links
            .split('<')
            .find(|link| link.contains("rel=\"next\""))
            .and_then(|link| link.split_once('>')?.0.split_once('?'));
        let next = next.map(|(_, query)| format!("{}?{query}", path.split('?').next().unwrap_or_default()));
        Ok((response.json().await?, next.filter(|next| next != path)))
    }
}
