//! The HTTP API and the pages.

mod access;
mod api;
mod assets;
mod caller;
mod headers;
mod list_query;
mod pages;
mod problem;
mod rate_limit;
mod submission;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Router, middleware};
use problem::Problem;
use tower_http::catch_panic::CatchPanicLayer;

use crate::triage::Service;

pub const MAX_REQUEST_BYTES: usize = 256 << 20;

pub struct Settings {
    /// Without a trailing slash. If unset, links are made from each request's `Host`.
    pub public_url: Option<String>,
    pub admin_token: Option<String>,
    /// Anonymous submissions a minute per client; 0 for no limit.
    pub rate_limit: u32,
}

#[derive(Clone)]
struct App {
    service: Arc<Service>,
    settings: Arc<Settings>,
}

pub fn router(service: Arc<Service>, settings: Settings) -> Router {
    Router::new()
        .nest("/api/v1", api::routes())
        .merge(pages::routes())
        .route("/keys/age", get(age_key))
        .route("/keys/pgp", get(pgp_key))
        .route("/static/{*path}", get(assets::serve))
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .layer(CatchPanicLayer::custom(|_| {
            Problem::of_status(StatusCode::INTERNAL_SERVER_ERROR).into_response()
        }))
        .layer(middleware::from_fn(problem::present))
        .layer(middleware::map_response(headers::add))
        .with_state(App { service, settings: Arc::new(settings) })
}

async fn age_key(State(app): State<App>) -> Result<String, Problem> {
    Ok(format!("{}\n", app.service.keys.keys()?.age_recipient))
}

async fn pgp_key(State(app): State<App>) -> Result<String, Problem> {
    Ok(app.service.keys.keys()?.pgp_public_key.clone())
}

async fn ready(State(app): State<App>) -> Result<&'static str, Problem> {
    let is_ready = app.service.database.is_reachable().await;
    is_ready.then_some("ok\n").ok_or_else(|| Problem::of_status(StatusCode::SERVICE_UNAVAILABLE))
}
