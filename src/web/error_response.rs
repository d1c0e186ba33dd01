//! Gives an error its body: a problem document for programs, and a page for people.

use axum::Json;
use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::pages::message;
use super::problem::Problem;

/// Writes the body of each error. It also replaces the framework's own texts, which quote the request.
pub async fn render(request: Request, next: Next) -> Response {
    let is_for_programs = ["/api/", "/keys/", "/readyz", "/webhooks/", "/metrics"]
        .iter()
        .any(|prefix| request.uri().path().starts_with(prefix));
    let response = next.run(request).await;
    let is_page = response
        .headers()
        .get(header::CONTENT_TYPE)
        .is_some_and(|value| value.as_bytes().starts_with(b"text/html"));
    if response.status().as_u16() < 400 || is_page {
        return response;
    }
    let problem = response
        .extensions()
        .get::<Problem>()
        .cloned()
        .unwrap_or_else(|| Problem::from_status(response.status()));
    let mut rendered = if is_for_programs {
        (problem.status, [(header::CONTENT_TYPE, "application/problem+json")], Json(problem.document()))
            .into_response()
    } else {
        message::error_page(&problem)
    };
    let headers = rendered.headers_mut();
    headers.extend(response.headers().get(header::ALLOW).map(|allow| (header::ALLOW, allow.clone())));
    headers.extend(problem.retry_after.map(|seconds| (header::RETRY_AFTER, seconds.into())));
    if problem.status == StatusCode::UNAUTHORIZED {
        headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    rendered
}
