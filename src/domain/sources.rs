//! The repositories that are connected to providers, and what they say about reports.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use chrono::{DateTime, Utc};
use reqwest::Url;
use serde::{Deserialize, Serialize};
use tftriage_source::Inspection;
use utoipa::ToSchema;

use super::ProviderName;
use super::threads::RepositoryName;

const MAX_URL_BYTES: usize = 500;

/// Where a provider's repository is fetched from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Location {
    /// A repository on the bot's forge, which may be fetched with the bot's token.
    Forge(RepositoryName),
    /// An HTTP address, which is never sent a token.
    Url(Url),
    /// A clone on this machine, by its absolute path. Only the command line can name one.
    Folder(PathBuf),
}

impl FromStr for Location {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        if text.starts_with('/') {
            return Ok(Self::Folder(text.into()));
        }
        if let Ok(name) = text.trim_end_matches(".git").parse() {
            return Ok(Self::Forge(name));
        }
        let url = Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let url = url.filter(|url| url.as_str().len() <= MAX_URL_BYTES);
        let url =
            url.ok_or("Give the repository as OWNER/REPO, or as an address that starts with https://.")?;
        if !url.username().is_empty()
            || url.password().is_some()
            || url.query().is_some()
            || url.fragment().is_some()
        {
            return Err(
                "Give the address without a user, a password or a query. Name a private repository as OWNER/REPO.",
            );
        }
        Ok(Self::Url(url))
    }
}

impl TryFrom<String> for Location {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Location> for String {
    fn from(location: Location) -> Self {
        location.to_string()
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Forge(name) => name.fmt(out),
            Self::Url(url) => url.fmt(out),
            Self::Folder(path) => path.display().fmt(out),
        }
    }
}

impl Location {
    /// Returns the address of the repository's pages, given that of the forge's site.
    pub fn web_url(&self, forge_url: &str) -> Option<String> {
        match self {
            Self::Forge(name) => Some(format!("{forge_url}/{name}")),
            Self::Url(url) => Some(url.as_str().trim_end_matches('/').trim_end_matches(".git").to_owned()),
            Self::Folder(_) => None,
        }
    }
}

/// A provider's repository, and how its last fetch went.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ConnectedSource {
    pub provider: ProviderName,
    #[serde(rename(serialize = "repository"))]
    #[schema(value_type = String, rename = "repository")]
    pub location: Location,
    /// Whether an admin allows its code to be shown to anyone.
    pub may_be_public: bool,
    /// Whether its last fetch worked without credentials. Strangers see its code only if both hold.
    pub is_open_to_all: bool,
    /// A hash of its tags and its default branch. It is null until the first fetch has worked.
    pub state: Option<String>,
    pub newest_version: Option<String>,
    pub checked_at: Option<DateTime<Utc>>,
    /// Why the last fetch failed.
    pub error: Option<String>,
}

impl ConnectedSource {
    /// Returns whether anyone may see its code and commits.
    pub fn is_public(&self) -> bool {
        self.may_be_public && self.is_open_to_all
    }

    /// Returns whether it is this repository of the forge, whose readers may see its code.
    pub fn is_repository(&self, name: &RepositoryName) -> bool {
        matches!(&self.location, Location::Forge(own) if own == name)
    }
}

/// What a source says about a report. It is stored as JSON.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SourceAnswer {
    pub inspection: Option<Inspection>,
    /// A Go acceptance test that should fail while the bug is there.
    pub test: Option<String>,
    /// Why there is no inspection.
    pub error: Option<String>,
    /// Whether a job is about to give a first answer, or a newer one.
    #[serde(skip)]
    pub is_pending: bool,
}

impl SourceAnswer {
    pub fn failed(reason: impl fmt::Display) -> Self {
        Self { error: Some(format!("The provider's source cannot be used: {reason}.")), ..Self::default() }
    }

    /// Returns the inspection, if it is about the finding with this fingerprint.
    pub fn about(&self, fingerprint: &str) -> Option<&Inspection> {
        self.inspection.as_ref().filter(|inspection| inspection.fingerprint.as_deref() == Some(fingerprint))
    }
}
