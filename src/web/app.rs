//! The state that all handlers share, and the settings in it.

use std::sync::Arc;

use tokio::sync::Semaphore;

use super::deadline::Timeouts;
use crate::bot::Bot;
use crate::forge::oauth::OAuth;
use crate::service::Service;

pub const MAX_REQUEST_BYTES: usize = 256 << 20;

/// The size up to which a body is read into memory without waiting for a turn.
pub const SMALL_BODY_BYTES: usize = 2 << 20;

/// The operator's settings for the site and the API.
pub struct Settings {
    /// The address that links start with, without a trailing slash. If unset, each request's `Host` is used.
    pub public_url: Option<String>,
    pub admin_token: Option<String>,
    /// The number of anonymous submissions a minute per client, or 0 for no limit.
    pub rate_limit: u32,
    pub oauth: Option<OAuth>,
    pub trusted_proxies: Vec<ipnet::IpNet>,
    pub metrics: metrics_exporter_prometheus::PrometheusHandle,
    pub is_worker_only: bool,
    pub has_alert_webhook: bool,
    pub timeouts: Timeouts,
}

/// The state that each handler is given.
#[derive(Clone)]
pub struct App {
    pub(super) service: Arc<Service>,
    pub(super) bot: Arc<Bot>,
    pub(super) settings: Arc<Settings>,
    /// The OpenAPI description.
    pub(super) description: Arc<serde_json::Value>,
    /// The permits for parsing a large JSON body, which happens in memory.
    pub(super) large_json_bodies: Arc<Semaphore>,
    /// The permits for reading a large webhook delivery.
    pub(super) large_deliveries: Arc<Semaphore>,
}
