//! The form.

use std::sync::Arc;

use askama::Template;
use askama_web::WebTemplate;
use axum::extract::{Query, Request, State};
use axum::http::header;
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use tftriage_intake::{Keys, ReceiptKey};

use crate::service::reports::examples;
use crate::web::caller::{BaseUrl, Visitor};
use crate::web::rate_limit::Allowance;
use crate::web::submission::{self, Received};
use crate::web::{App, Problem};

#[derive(Template, WebTemplate)]
#[template(path = "form.html")]
pub struct Form {
    visitor: Visitor,
    base: String,
    keys: Arc<Keys>,
    retention_days: u64,
    error: Option<String>,
    title: String,
    text: String,
    hide: String,
}

#[derive(Default, serde::Deserialize)]
pub struct Start {
    example: Option<String>,
}

pub async fn show(
    State(app): State<App>,
    visitor: Visitor,
    BaseUrl(base): BaseUrl,
    Query(start): Query<Start>,
) -> Result<Form, Problem> {
    Ok(Form {
        visitor,
        base,
        keys: app.service.keys.keys()?,
        retention_days: app.service.retention.as_secs() / 86_400,
        error: None,
        title: String::new(),
        text: start.example.and_then(|name| examples::text(&name)).unwrap_or_default(),
        hide: String::new(),
    })
}

pub async fn submit(
    State(app): State<App>,
    visitor: Visitor,
    base: BaseUrl,
    request: Request,
) -> Result<Response, Problem> {
    let allowance = Allowance::of(&app, &visitor.caller, &request);
    let mut received = Received::default();
    let read = match submission::admit(&app, allowance).await {
        Ok(()) => received.read_admitted(&app, allowance, request).await,
        Err(refusal) => {
            // The refusal says more than any fault in the body would.
            received.read_typed_fields(&app, request).await.ok();
            Err(refusal)
        }
    };
    let Received { submission, typed_text, .. } = received;
    let (title, hide) = (submission.title.clone().unwrap_or_default(), submission.hide.join(", "));

    let key = ReceiptKey::random();
    let submitted = async {
        read?;
        Ok::<_, Problem>(app.service.submit(submission, key.hash(), visitor.caller.clone()).await?.id)
    };
    match submitted.await {
        Ok(id) => Ok(Redirect::to(&format!("/reports/{id}/receipt/{}", key.as_str())).into_response()),
        Err(problem) => {
            let text = String::from_utf8_lossy(&typed_text).into_owned();
            let form = Form {
                error: Some(problem.detail),
                title,
                text,
                hide,
                ..show(State(app), visitor, base, Query::default()).await?
            };
            Ok((
                problem.status,
                AppendHeaders(problem.retry_after.map(|seconds| (header::RETRY_AFTER, seconds))),
                form,
            )
                .into_response())
        }
    }
}
