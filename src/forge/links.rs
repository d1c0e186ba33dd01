//! Finds and fetches the gists and attachments that a post links to, from the forge's own hosts and no others.

use std::io::Write;
use std::sync::LazyLock;

use regex::Regex;
use reqwest::{Response, Url, header};
use serde::Deserialize;
use serde_json::Value;
use tftriage_intake::{SealingKey, Spool, SpoolWriter};

use super::{Comment, Forge, ForgeError, RepoClient};

const MAX_BYTES: u64 = 25 << 20;
const MAX_REDIRECTS: usize = 5;
const MAX_GIST_FILES: usize = 10;

static URL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"https?://[^\s<>"'`()\[\]]+"#).expect("a valid pattern"));
/// Matches the path of a gist, such as `/someone/abcdef123`, and captures its id.
static GIST: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:/[A-Za-z0-9-]+)?/([0-9a-f]{7,40})(?:/|$)").expect("a valid pattern"));
/// Matches the path of an attachment: `/user-attachments/files/1/a.log` on GitHub, `/attachments/UUID` on Gitea.
static ATTACHMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^/(?:user-attachments|[\w.-]+/[\w.-]+)/files/[0-9]+/[^/]+$|^(?:/[\w.-]+){0,3}/attachments/[0-9a-f-]{36}$").expect("a valid pattern")
});

/// A link to files on the forge.
#[derive(PartialEq, Eq)]
pub enum Link {
    /// A gist, by its id.
    Gist(String),
    /// An attachment that a post's text links to. It is fetched without the token.
    AttachmentInText(Url),
    /// An attachment that the forge itself lists for a post. It is fetched with the token.
    ListedAttachment(Url),
}

/// Why a linked file could not be fetched. The message goes into a notice.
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
    files: serde_json::Map<String, Value>,
}

/// Returns the web addresses in a text.
pub fn urls(text: &str) -> impl Iterator<Item = Url> {
    URL.find_iter(text)
        .filter_map(|url| Url::parse(url.as_str().trim_end_matches(['.', ',', ';', ':', '!', '?'])).ok())
}

impl Link {
    /// Downloads the link's files, each sealed with a key that is not kept.
    pub async fn fetch(&self, client: &RepoClient<'_>) -> Result<Vec<Spool>, FetchError> {
        let forge = client.forge;
        match self {
            Self::Gist(id) => forge.download_gist(id).await,
            Self::AttachmentInText(url) => Ok(vec![forge.download(url.clone(), None).await?]),
            Self::ListedAttachment(url) => {
                Ok(vec![forge.download(url.clone(), client.token.as_deref()).await?])
            }
        }
    }
}

impl Forge {
    /// Returns the links to gists and attachments in a post.
    pub fn links_in(&self, post: &Comment) -> Vec<Link> {
        let listed: Vec<_> = post.assets().filter_map(|url| Url::parse(url).ok()).collect();
        let in_text = urls(post.body()).filter(|url| !listed.contains(url));
        let mut links: Vec<_> = in_text.filter_map(|url| self.link_to(url)).collect();
        links.extend(listed.into_iter().map(Link::ListedAttachment));
        links
    }

    /// Returns what an address in a post's text leads to, if that is a gist or an attachment.
    fn link_to(&self, url: Url) -> Option<Link> {
        if !self.is_gitea()
            && let Some(gist) = self.gist_path(&url).and_then(|path| GIST.captures(path))
        {
            return Some(Link::Gist(gist[1].to_owned()));
        }
        if self.is_on_site(&url) && ATTACHMENT.is_match(url.path()) {
            return Some(Link::AttachmentInText(url));
        }
        None
    }

    /// Returns the path of an address below the forge's gists, which have a host or a folder of their own.
    fn gist_path<'u>(&self, url: &'u Url) -> Option<&'u str> {
        let web_host = self.web_url.split("://").last().unwrap_or_default();
        let is_gist_host = url.host_str().is_some_and(|host| {
            ["gist.github.com", "gist.githubusercontent.com"].contains(&host)
                || host.strip_prefix("gist.") == Some(web_host)
        });
        if is_gist_host {
            Some(url.path())
        } else if self.is_on_site(url) {
            url.path().strip_prefix("/gist")
        } else {
            None
        }
    }

    fn is_on_site(&self, url: &Url) -> bool {
        url.origin().ascii_serialization() == self.web_url
            || url.as_str().starts_with(&format!("{}/", self.web_url))
    }

    /// Returns whether an address is on one of the hosts that the forge serves files from.
    fn is_own_host(&self, url: &Url) -> bool {
        let Ok(web) = Url::parse(&self.web_url) else { return false };
        // GitHub keeps files on a second domain, and GitHub Enterprise on subdomains.
        let domain =
            if web.domain() == Some("github.com") { Some("githubusercontent.com") } else { web.domain() };
        let is_below =
            url.domain().zip(domain).is_some_and(|(host, domain)| host.ends_with(&format!(".{domain}")));
        url.origin() == web.origin() || is_below && url.scheme() == "https" && url.port().is_none()
    }

    async fn download_gist(&self, id: &str) -> Result<Vec<Spool>, FetchError> {
        // An installation's token may be refused for gists, so only the one from the settings is sent.
        let gist: Gist = self.get(self.token.as_deref(), &format!("/gists/{id}")).await?;
        let mut files = Vec::new();
        for file in gist.files.values().take(MAX_GIST_FILES) {
            if file["truncated"] != true
                && let Some(content) = file["content"].as_str()
            {
                files.push(Spool::from_reader(&mut content.as_bytes())?);
            } else {
                let url = file["raw_url"].as_str().and_then(|url| url.parse().ok());
                files.push(self.download(url.ok_or(FetchError::Elsewhere)?, None).await?);
            }
        }
        Ok(files)
    }

    /// Downloads a file, and follows redirects among the forge's hosts. The token goes only to the API's host.
    async fn download(&self, mut url: Url, token: Option<&str>) -> Result<Spool, FetchError> {
        let api = Url::parse(&self.api_url).map_err(|_| FetchError::Elsewhere)?.origin();
        for _ in 0..=MAX_REDIRECTS {
            if !self.is_own_host(&url) {
                break;
            }
            let mut request = self.client.get(url.clone());
            if let Some(token) = token
                && url.origin() == api
            {
                request = request.bearer_auth(token);
            }
            let response = request.send().await.map_err(ForgeError::from)?;
            if response.status().is_redirection()
                && let Some(location) = response.headers().get(header::LOCATION)
            {
                let target = location.to_str().ok().and_then(|location| url.join(location).ok());
                url = target.ok_or(FetchError::Elsewhere)?;
                continue;
            }
            return spool_body(ForgeError::check(response).await?).await;
        }
        Err(FetchError::Elsewhere)
    }
}

async fn spool_body(mut response: Response) -> Result<Spool, FetchError> {
    let mut file = SpoolWriter::new(SealingKey::ephemeral());
    while let Some(piece) = response.chunk().await.map_err(ForgeError::from)? {
        file.write_all(&piece)?;
        if file.length() > MAX_BYTES {
            return Err(FetchError::TooLarge);
        }
    }
    Ok(file.finish()?)
}
