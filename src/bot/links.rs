//! Gists and attachments. They are fetched from the forge's own hosts and no others.

use std::io::Write;
use std::sync::LazyLock;

use regex::Regex;
use reqwest::{Url, header};
use serde::Deserialize;
use tftriage_intake::{SealingKey, Spool, SpoolWriter};

use crate::forge::{Comment, Forge, ForgeError, Repo};

const MAX_BYTES: u64 = 25 << 20;
const MAX_REDIRECTS: usize = 5;
const MAX_GIST_FILES: usize = 10;

static URL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"https?://[^\s<>"'`()\[\]]+"#).expect("a valid pattern"));
static GIST: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:/[A-Za-z0-9-]+)?/([0-9a-f]{7,40})(?:/|$)").expect("a valid pattern"));
static ATTACHMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^/(?:user-attachments|[\w.-]+/[\w.-]+)/files/[0-9]+/[^/]+$|^(?:/[\w.-]+){0,3}/attachments/[0-9a-f-]{36}$").expect("a valid pattern")
});

#[derive(PartialEq, Eq)]
pub enum Link {
    Gist(String),
    /// One that the forge itself lists for the post is fetched with the token; one in the text is not.
    Attachment {
        url: Url,
        is_listed: bool,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    #[error("it leads away from the forge")]
    Elsewhere,
    #[error("it is larger than 25 MiB")]
    TooLarge,
    #[error(transparent)]
    Forge(#[from] ForgeError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

#[derive(Deserialize)]
struct Gist {
    files: serde_json::Map<String, serde_json::Value>,
}

pub fn urls(text: &str) -> impl Iterator<Item = Url> {
    URL.find_iter(text)
        .filter_map(|url| Url::parse(url.as_str().trim_end_matches(['.', ',', ';', ':', '!', '?'])).ok())
}

impl Forge {
    pub fn links(&self, post: &Comment) -> Vec<Link> {
        let listed: Vec<_> = post.assets().filter_map(|url| Url::parse(url).ok()).collect();
        let web_host = self.web_url.split("://").last().unwrap_or_default();
        let in_text = urls(post.body()).filter(|url| !listed.contains(url)).filter_map(|url| {
            let on_site = url.origin().ascii_serialization() == self.web_url
                || url.as_str().starts_with(&format!("{}/", self.web_url));
            let is_gist_host = url.host_str().is_some_and(|host| {
                ["gist.github.com", "gist.githubusercontent.com"].contains(&host)
                    || host.strip_prefix("gist.") == Some(web_host)
            });
            let gist_path = if is_gist_host {
                Some(url.path())
            } else {
                url.path().strip_prefix("/gist").filter(|_| on_site)
            };
            match gist_path.and_then(|path| GIST.captures(path)).filter(|_| !self.is_gitea()) {
                Some(gist) => Some(Link::Gist(gist[1].to_owned())),
                None => (on_site && ATTACHMENT.is_match(url.path()))
                    .then_some(Link::Attachment { url, is_listed: false }),
            }
        });
        in_text
            .chain(listed.iter().map(|url| Link::Attachment { url: url.clone(), is_listed: true }))
            .collect()
    }

    fn is_own(&self, url: &Url) -> bool {
        let Ok(web) = Url::parse(&self.web_url) else { return false };
        // GitHub keeps files on a second domain, and GitHub Enterprise on subdomains.
        let domain =
            if web.domain() == Some("github.com") { Some("githubusercontent.com") } else { web.domain() };
        let is_below =
            url.domain().zip(domain).is_some_and(|(host, domain)| host.ends_with(&format!(".{domain}")));
        url.origin() == web.origin() || is_below && url.scheme() == "https" && url.port().is_none()
    }

    async fn download(&self, mut url: Url, token: Option<&str>) -> Result<Spool, FetchError> {
        let api = Url::parse(&self.api_url).map_err(|_| FetchError::Elsewhere)?.origin();
        for _ in 0..=MAX_REDIRECTS {
            if !self.is_own(&url) {
                break;
            }
            let request = self.client.get(url.clone());
            let request = token
                .filter(|_| url.origin() == api)
                .into_iter()
                .fold(request, reqwest::RequestBuilder::bearer_auth);
            let response = request.send().await.map_err(ForgeError::from)?;
            if let Some(location) =
                response.headers().get(header::LOCATION).filter(|_| response.status().is_redirection())
            {
                url = location
                    .to_str()
                    .ok()
                    .and_then(|location| url.join(location).ok())
                    .ok_or(FetchError::Elsewhere)?;
                continue;
            }
            let mut response = ForgeError::check(response).await?;
            let mut file = SpoolWriter::new(SealingKey::ephemeral());
            while let Some(piece) = response.chunk().await.map_err(ForgeError::from)? {
                file.write_all(&piece)?;
                if file.length() > MAX_BYTES {
                    return Err(FetchError::TooLarge);
                }
            }
            return Ok(file.finish()?);
        }
        Err(FetchError::Elsewhere)
    }
}

impl Link {
    pub async fn fetch(&self, repo: &Repo<'_>) -> Result<Vec<Spool>, FetchError> {
        let forge = repo.forge;
        let id = match self {
            Self::Attachment { url, is_listed } => {
                return Ok(vec![
                    forge.download(url.clone(), repo.token.as_deref().filter(|_| *is_listed)).await?,
                ]);
            }
            Self::Gist(id) => id,
        };
        // An installation's token may be refused for gists, so only the one from the settings is sent.
        let gist: Gist = forge.get(forge.token.as_deref(), &format!("/gists/{id}")).await?;
        let mut files = Vec::new();
        for file in gist.files.values().take(MAX_GIST_FILES) {
            files.push(match file["content"].as_str().filter(|_| file["truncated"] != true) {
                Some(content) => Spool::from_reader(&mut content.as_bytes())?,
                None => {
                    forge
                        .download(
                            file["raw_url"]
                                .as_str()
                                .and_then(|url| url.parse().ok())
                                .ok_or(FetchError::Elsewhere)?,
                            None,
                        )
                        .await?
                }
            });
        }
        Ok(files)
    }
}
