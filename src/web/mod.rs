//! The HTTP API and the pages.

mod access;
mod api;
mod assets;
mod caller;
mod deadline;
mod headers;
mod list_query;
mod observe;
mod pages;
mod problem;
mod rate_limit;
mod routes;
mod server;
mod submission;
mod urlencoded;
mod webhook;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::{Router, middleware};
use tokio::sync::Semaphore;
use tower_http::catch_panic::CatchPanicLayer;

use crate::bot::Bot;
use crate::forge::oauth::OAuth;
use crate::service::Service;
use problem::Problem;
use routes::{Access, Routes};

pub use deadline::Timeouts;
pub use server::serve;

pub const MAX_REQUEST_BYTES: usize = 256 << 20;
/// A shorter body is read into memory without waiting for a turn.
const SMALL_BODY_BYTES: usize = 2 << 20;

pub struct Settings {
    /// Without a trailing slash. If unset, links are made from each request's `Host`.
    pub public_url: Option<String>,
    pub admin_token: Option<String>,
    /// Anonymous submissions a minute per client; 0 for no limit.
    pub rate_limit: u32,
    pub oauth: Option<OAuth>,
    pub trusted_proxies: Vec<ipnet::IpNet>,
    pub metrics: metrics_exporter_prometheus::PrometheusHandle,
    pub is_worker_only: bool,
    pub timeouts: Timeouts,
}

#[derive(Clone)]
pub struct App {
    service: Arc<Service>,
    bot: Arc<Bot>,
    settings: Arc<Settings>,
    /// The API's, in OpenAPI.
    description: Arc<serde_json::Value>,
    /// A JSON body is parsed in memory, so large ones take turns.
    large_json_bodies: Arc<Semaphore>,
    /// Large deliveries take turns too, apart from reports.
    large_deliveries: Arc<Semaphore>,
}

pub fn routes() -> Routes {
    pages::add(api::add(Routes::default()))
        .post(Access::Signed, "/webhooks/github", webhook::receive)
        .get(Access::Anyone, "/keys/age", age_key)
        .get(Access::Anyone, "/keys/pgp", pgp_key)
        .get(Access::Anyone, "/static/{*path}", assets::serve)
        .get(Access::Anyone, "/healthz", async || "ok\n")
        .get(Access::Anyone, "/readyz", ready)
        .get(Access::Maintainer, "/metrics", observe::metrics)
}

pub fn router(service: Arc<Service>, bot: Arc<Bot>, settings: Settings) -> Router {
    let mut routes = routes();
    routes.list.retain(|route| {
        !settings.is_worker_only || ["/healthz", "/readyz", "/metrics"].contains(&route.path.as_str())
    });
    let description = Arc::new(api::describe(routes.description.clone()));
    let app = App {
        service,
        bot,
        settings: Arc::new(settings),
        description,
        large_json_bodies: Arc::new(Semaphore::new(2)),
        large_deliveries: Arc::new(Semaphore::new(2)),
    };
    routes
        .into_router(&app)
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .layer(CatchPanicLayer::custom(|_| {
            Problem::from_status(StatusCode::INTERNAL_SERVER_ERROR).into_response()
        }))
        .layer(middleware::from_fn_with_state(app.settings.timeouts, deadline::enforce))
        .layer(middleware::from_fn(problem::present))
        .layer(middleware::map_response(headers::add))
        .layer(middleware::from_fn(observe::request))
        .with_state(app)
}

async fn age_key(State(app): State<App>) -> Result<String, Problem> {
    Ok(format!("{}\n", app.service.keys.keys()?.age_recipient))
}

async fn pgp_key(State(app): State<App>) -> Result<String, Problem> {
    Ok(app.service.keys.keys()?.pgp_public_key.clone())
}

async fn ready(State(app): State<App>) -> Result<&'static str, Problem> {
    let is_ready = app.service.database.is_reachable().await;
    is_ready.then_some("ok\n").ok_or_else(|| Problem::from_status(StatusCode::SERVICE_UNAVAILABLE))
}
