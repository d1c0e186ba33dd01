//! The page that holds one message, such as an error.

use askama::Template;
use askama_web::WebTemplate;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};

use super::{markup, sign_in};
use crate::web::caller::Visitor;
use crate::web::{App, Problem};

#[derive(Template, WebTemplate)]
#[template(path = "message.html")]
pub struct Message<'m> {
    pub visitor: Visitor,
    pub heading: &'m str,
    pub text: &'m str,
}

/// Shows an error under the header that the visitor had. Someone who has to sign in is shown how.
pub async fn error_page(app: &App, mut request: Parts, problem: &Problem) -> Response {
    // A form without its token would not count as signed in.
    let method = std::mem::replace(&mut request.method, Method::GET);
    // Asking a database that is away would only make the answer slower.
    let is_away = problem.status == StatusCode::SERVICE_UNAVAILABLE;
    let visitor = if is_away { None } else { Visitor::identify(&request, app).await.ok() };
    let visitor = visitor.unwrap_or_else(Visitor::stranger);
    if problem.status == StatusCode::UNAUTHORIZED {
        return sign_in::instead_of(app, visitor, &request.uri, &method, problem);
    }
    (problem.status, Message { visitor, heading: heading(problem.status), text: &problem.detail })
        .into_response()
}

fn heading(status: StatusCode) -> &'static str {
    match status {
        StatusCode::NOT_FOUND => "Nothing is here",
        StatusCode::FORBIDDEN => "You may not do this",
        StatusCode::PAYLOAD_TOO_LARGE => "That is too large",
        StatusCode::TOO_MANY_REQUESTS => "That is too much at once",
        StatusCode::UNPROCESSABLE_ENTITY => "That could not be read",
        StatusCode::SERVICE_UNAVAILABLE => "The service is not available",
        _ if status.is_server_error() => "The service failed",
        _ => "That did not work",
    }
}
