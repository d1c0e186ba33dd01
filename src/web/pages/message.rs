//! The page that holds one message, such as an error.

use askama::Template;
use askama_web::WebTemplate;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::markup;
use crate::web::Problem;
use crate::web::caller::Visitor;

#[derive(Template, WebTemplate)]
#[template(path = "message.html")]
pub struct Message<'m> {
    pub visitor: Visitor,
    pub heading: &'m str,
    pub text: &'m str,
}

pub fn error_page(problem: &Problem) -> Response {
    let heading = if problem.status == StatusCode::UNAUTHORIZED { "Sign in" } else { problem.title() };
    (problem.status, Message { visitor: Visitor::stranger(), heading, text: &problem.detail }).into_response()
}
