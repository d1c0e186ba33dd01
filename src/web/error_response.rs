//! Gives an error its body: a problem document for programs, and a page for people.

use axum::Json;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::App;
use super::pages::message;
use super::problem::Problem;

/// Writes the body of each error. It also replaces the framework's own texts, which quote the request.
pub async fn render(State(app): State<App>, request: Request, next: Next) -> Response {
    let is_for_programs = ["/api/", "/keys/", "/readyz", "/webhooks/", "/metrics"]
        .iter()
        .any(|prefix| request.uri().path().starts_with(prefix));
    let (head, body) = request.into_parts();
    let page_head = (!is_for_programs).then(|| head.clone());
    let response = next.run(Request::from_parts(head, body)).await;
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
    let mut rendered = match page_head {
        Some(head) => message::error_page(&app, head, &problem).await,
        None => {
            (problem.status, [(header::CONTENT_TYPE, "application/problem+json")], Json(problem.document()))
                .into_response()
        }
    };
    let headers = rendered.headers_mut();
    headers.extend(response.headers().get(header::ALLOW).map(|allow| (header::ALLOW, allow.clone())));
    headers.extend(problem.retry_after.map(|seconds| (header::RETRY_AFTER, seconds.into())));
    if problem.status == StatusCode::UNAUTHORIZED {
        headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    rendered
}
