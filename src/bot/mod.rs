//! The issue bot, and all else that talks to a forge.
//!
//! A delivery only says which issue to visit. The visit reads the issue as it is by then and brings
//! report, comment and labels in line with it, so repeated, late and lost deliveries do no harm.

pub mod app;
pub mod audit;
mod backlog;
mod commands;
mod comment;
mod deletion;
mod diagnosis;
pub mod forge;
mod labels;
mod links;
pub mod oauth;
mod reading;
mod visit;
mod webhook;
mod worker;

use std::sync::Arc;

use forge::Forge;
use tokio::sync::Notify;

use crate::triage::Service;

pub struct Bot {
    service: Arc<Service>,
    pub forge: Forge,
    /// From the settings. An App brings its own.
    webhook_secret: Option<String>,
    /// What links to this service start with.
    base_url: String,
    tokens: app::Tokens,
    summoned: Notify,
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
            tokens: app::Tokens::default(),
            summoned: Notify::new(),
        }
    }
}
