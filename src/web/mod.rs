//! The HTTP API and the pages. Handlers parse a request, call a use case of the service, and render the
//! answer.

mod api;
mod app;
mod assets;
mod caller;
mod deadline;
mod error_response;
mod extract;
mod headers;
mod keys;
mod list_query;
mod observe;
mod pages;
mod problem;
mod rate_limit;
mod routes;
mod server;
mod submission;

mod webhook;

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::{Router, middleware};
use tokio::sync::Semaphore;
use tower_http::catch_panic::CatchPanicLayer;

use crate::bot::Bot;
use crate::service::Service;
use app::{App, MAX_REQUEST_BYTES};
use problem::Problem;
use routes::{Access, Routes};

pub use app::Settings;
pub use deadline::Timeouts;
pub use server::serve;

/// Lists every route, with who may use it.
pub fn routes() -> Routes {
    pages::add(api::add(Routes::default()))
        .post(Access::Signed, "/webhooks/github", webhook::receive)
        .get(Access::Anyone, "/keys/age", keys::age)
        .get(Access::Anyone, "/keys/pgp", keys::pgp)
        .get(Access::Anyone, "/static/{*path}", assets::serve)
        .get(Access::Anyone, "/healthz", async || "ok\n")
        .get(Access::Anyone, "/readyz", observe::ready)
        .get(Access::Maintainer, "/metrics", observe::metrics)
}

/// Builds the router, with the layers that every request passes.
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
        .layer(middleware::from_fn_with_state(app.clone(), error_response::render))
        .layer(middleware::map_response(headers::add))
        .layer(middleware::from_fn(observe::request))
        .with_state(app)
}
