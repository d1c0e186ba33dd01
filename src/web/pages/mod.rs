//! The pages. All of them work without JavaScript.

mod causes;
mod dashboard;
mod form;
mod markup;
mod report;
mod sign_in;
mod text;

use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};

use super::{App, Problem};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/", get(form::show).post(form::submit))
        .route("/reports/{id}", get(report::show))
        .route("/reports/{id}/parts/{part}", get(text::show))
        .route("/reports/{id}/receipt/{key}", get(report::receipt).post(report::add))
        .route("/reports/{id}/receipt/{key}/parts/{part}", get(text::show_to_author))
        .route("/reports/{id}/receipt/{key}/delete", post(report::delete))
        .route("/dashboard", get(dashboard::show))
        .route("/causes", get(causes::index))
        .route("/causes/{cause}", get(causes::show))
        .route("/sign-in/{token}", get(sign_in::sign_in))
        .route("/sign-out", post(sign_in::sign_out))
}

#[derive(Template, WebTemplate)]
#[template(path = "message.html")]
struct Message<'m> {
    heading: &'m str,
    text: &'m str,
}

pub fn error(problem: &Problem) -> Response {
    let heading =
        if problem.status == axum::http::StatusCode::UNAUTHORIZED { "Sign in" } else { problem.title() };
    (problem.status, Message { heading, text: &problem.detail }).into_response()
}
