//! The issue bot: what it reads on a forge, and what it says and does there.
//!
//! A delivery only says which issue to visit. The visit reads the issue as it is by then and brings
//! report, comment and labels in line with it, so repeated, late and lost deliveries do no harm.

mod app;
pub mod audit;
mod catch_up;
mod commands;
mod comment;
mod deletion;
mod demo;
mod diagnosis;
mod import;
mod labels;
mod posting;
mod reading;
mod sources;
mod visit;
mod webhook;

use std::net::IpAddr;
use std::sync::Arc;

use crate::domain::threads::Mode;
use crate::forge::Forge;
use crate::forge::app::InstallationTokens;
use crate::service::Service;

pub use catch_up::DeletionSearches;
pub use visit::{VisitOptions, rate_limit};

/// The bot for one forge.
pub struct Bot {
    service: Arc<Service>,
    forge: Forge,
    /// The webhook secret from the settings. An App brings its own.
    webhook_secret: Option<String>,
    base_url: String,
    /// The mode that the operator has chosen for new repositories.
    start_mode: Option<Mode>,
    tokens: InstallationTokens,
}

impl Bot {
    pub fn new(
        service: Arc<Service>,
        forge: Forge,
        webhook_secret: Option<String>,
        base_url: String,
    ) -> Self {
        Self {
            service,
            forge,
            webhook_secret,
            base_url,
            start_mode: None,
            tokens: InstallationTokens::default(),
        }
    }

    pub fn with_start_mode(self, start_mode: Option<Mode>) -> Self {
        Self { start_mode, ..self }
    }

    pub fn start_mode(&self) -> Option<Mode> {
        self.start_mode
    }

    pub fn has_webhook_secret(&self) -> bool {
        self.webhook_secret.as_ref().is_some_and(|secret| !secret.is_empty())
    }

    pub fn forge(&self) -> &Forge {
        &self.forge
    }

    /// Returns what links in comments start with, or `None` if nobody else could follow them.
    pub fn public_url(&self) -> Option<&str> {
        let url = reqwest::Url::parse(&self.base_url).ok()?;
        let host = url.host_str()?.trim_matches(['[', ']']);
        let is_local = match host.parse::<IpAddr>() {
            Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
            Err(_) => host.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        };
        (!is_local).then_some(&self.base_url)
    }

    /// Returns what links to this service start with.
    pub fn base_url(&self) -> &str {
        &self.base_url
    }
}
