//! The issue bot, and all else that talks to a forge.
//!
//! A delivery only says which issue to visit. The visit reads the issue as it is by then and brings
//! report, comment and labels in line with it, so repeated, late and lost deliveries do no harm.

pub mod audit;
mod backlog;
mod commands;
mod comment;
mod deletion;
mod diagnosis;
mod labels;
mod links;
mod reading;
mod visit;
mod webhook;
mod worker;

use std::sync::Arc;

use tokio::sync::Notify;

use crate::forge::Forge;
use crate::service::Service;

pub struct Bot {
    pub(crate) service: Arc<Service>,
    pub forge: Forge,
    /// From the settings. An App brings its own.
    webhook_secret: Option<String>,
    /// What links to this service start with.
    base_url: String,
    pub(crate) tokens: crate::forge::app::Tokens,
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
            tokens: crate::forge::app::Tokens::default(),
            summoned: Notify::new(),
        }
    }
}
