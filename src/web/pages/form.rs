//! The form on the front page, where a report starts.

use askama::Template;
use askama_web::WebTemplate;
use axum::extract::{Query, Request, State};
use axum::http::header;
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use tftriage_intake::ReceiptKey;

use crate::service::keys::PublicKeys;
use crate::service::reports::examples;
use crate::web::caller::Visitor;
use crate::web::extract::BaseUrl;
use crate::web::submission::{self, Received};
use crate::web::{App, Problem};

#[derive(Template, WebTemplate)]
#[template(path = "form.html")]
pub struct FormPage {
    visitor: Visitor,
    base: String,
    keys: PublicKeys,
    retention_days: u64,
    error: Option<String>,
    title: String,
    text: String,
    hide: String,
}

impl FormPage {
    fn age_commands(&self) -> String {
        let (recipient, base) = (&self.keys.age_recipient, &self.base);
        format!(
            "gzip -c trace.log | age -r {recipient} > trace.age\ncurl --data-binary @trace.age {base}/api/v1/reports"
        )
    }

    fn gpg_commands(&self) -> String {
        let base = &self.base;
        format!(
            "curl -o tftriage.asc {base}/keys/pgp\n\
             gpg --encrypt --recipient-file tftriage.asc --output trace.gpg trace.log\n\
             curl --data-binary @trace.gpg {base}/api/v1/reports"
        )
    }
}

#[derive(Default, serde::Deserialize)]
pub struct Prefill {
    example: Option<String>,
}

/// Shows the form, empty or with an example.
pub async fn show(
    State(app): State<App>,
    visitor: Visitor,
    BaseUrl(base): BaseUrl,
    Query(prefill): Query<Prefill>,
) -> Result<FormPage, Problem> {
    Ok(FormPage {
        visitor,
        base,
        keys: app.service.public_keys()?,
        retention_days: app.service.retention.as_secs() / 86_400,
        error: None,
        title: String::new(),
        text: prefill.example.and_then(|name| examples::text(&name)).unwrap_or_default(),
        hide: String::new(),
    })
}

/// Submits the form and redirects to the receipt. After an error, it shows the form again with what was
/// typed.
pub async fn submit(
    State(app): State<App>,
    visitor: Visitor,
    base: BaseUrl,
    request: Request,
) -> Result<Response, Problem> {
    let (Received { submission, typed_text, .. }, outcome) =
        submission::receive_form(&app, &visitor.caller, request).await;
    let (title, hide) = (submission.title.clone().unwrap_or_default(), submission.hide.join(", "));

    let key = ReceiptKey::random();
    let submitted = async {
        outcome?;
        Ok::<_, Problem>(app.service.submit(submission, key.hash(), visitor.caller.clone()).await?.id)
    };
    match submitted.await {
        Ok(id) => Ok(Redirect::to(&format!("/reports/{id}/receipt/{}", key.as_str())).into_response()),
        Err(problem) => {
            let text = String::from_utf8_lossy(&typed_text).into_owned();
            let form = FormPage {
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
