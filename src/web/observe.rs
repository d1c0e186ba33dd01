//! What operators see: request ids, log lines, metrics and readiness.

use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use metrics::{counter, gauge, histogram};
use tracing::Instrument;

use super::{App, Problem};

const METHODS: [Method; 6] =
    [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];

/// Logs and measures a request. Only the route's pattern is recorded, since a path may hold a report's id or
/// a key.
pub async fn request(request: Request, next: Next) -> Response {
    let (id, started) = (hex::encode(rand::random::<[u8; 8]>()), Instant::now());
    let route = request.extensions().get::<MatchedPath>().map_or("none", MatchedPath::as_str).to_owned();
    let method =
        if METHODS.contains(request.method()) { request.method().to_string() } else { "other".to_owned() };
    let mut response = next.run(request).instrument(tracing::error_span!("request", id)).await;

    let (status, seconds) = (response.status().as_u16(), started.elapsed().as_secs_f64());
    tracing::info!(request_id = id, method, route, status, seconds, "answered");
    histogram!("tftriage_request_seconds", "route" => route.clone()).record(seconds);
    counter!("tftriage_requests_total", "method" => method, "route" => route, "status" => status.to_string())
        .increment(1);
    if let Ok(id) = HeaderValue::try_from(id) {
        response.headers_mut().insert("x-request-id", id);
    }
    response
}

/// Answers with the metrics, in Prometheus's format.
pub async fn metrics(State(app): State<App>) -> Result<String, Problem> {
    let backlog = app.service.backlog().await?;
    for (label, queue) in backlog.queues {
        gauge!("tftriage_queue_depth", "queue" => label).set(u32::try_from(queue.depth).unwrap_or(u32::MAX));
        gauge!("tftriage_queue_age_seconds", "queue" => label).set(queue.age_seconds);
    }

    gauge!("tftriage_outdated_reports").set(u32::try_from(backlog.outdated_reports).unwrap_or(u32::MAX));
    Ok(app.settings.metrics.render())
}

/// Answers whether the service can take requests.
pub async fn ready(State(app): State<App>) -> Result<&'static str, Problem> {
    if !app.service.is_ready().await {
        return Err(Problem::from_status(StatusCode::SERVICE_UNAVAILABLE));
    }
    Ok("ok\n")
}
