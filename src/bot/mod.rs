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
mod diagnosis;
mod import;
mod labels;
mod posting;
mod reading;
mod sources;
mod visit;
mod webhook;

use std::sync::Arc;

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
    tokens: InstallationTokens,
}

impl Bot {
    pub fn new(
        service: Arc<Service>,
        forge: Forge,
        webhook_secret: Option<String>,
        base_url: String,
    ) -> Self {
        Self { service, forge, webhook_secret, base_url, tokens: InstallationTokens::default() }
    }

    pub fn forge(&self) -> &Forge {
        &self.forge
    }

    /// Returns what links to this service start with.
    pub fn base_url(&self) -> &str {
        &self.base_url
    }
}
