//! Reads a submission from a request. Past its first MiB it is sealed as it arrives, so the disk gets nothing in clear.

mod json;
mod multipart;
mod raw;
mod received;
mod urlencoded;
mod urlencoded_decoder;

use axum::extract::Request;
use axum::http::{StatusCode, header};
use futures_util::StreamExt;

use super::app::MAX_REQUEST_BYTES;
use super::rate_limit::Allowance;
use super::{App, Problem};
use crate::domain::access::Caller;

pub use json::JsonBody;
pub use received::Received;

/// Reads a submission in any of its encodings, unless the client or the storage has reached its limit.
pub async fn receive(app: &App, caller: &Caller, request: Request) -> Result<Received, Problem> {
    let allowance = Allowance::for_request(app, caller, &request);
    admit(app, allowance).await?;
    let mut received = Received::default();
    received.read_admitted(app, allowance, request).await?;
    Ok(received)
}

/// Reads a submission from the form. If that fails, it still returns what was typed, to be shown again.
pub async fn receive_form(app: &App, caller: &Caller, request: Request) -> (Received, Result<(), Problem>) {
    let allowance = Allowance::for_request(app, caller, &request);
    let mut received = Received::default();
    let outcome = match admit(app, allowance).await {
        Ok(()) => received.read_admitted(app, allowance, request).await,
        Err(refusal) => {
            // The refusal says more than any fault in the body would.
            received.read_typed_fields(app, request).await.ok();
            Err(refusal)
        }
    };
    (received, outcome)
}

/// Decides whether a submission may be read. It comes first, so that a refused one takes no disk space.
async fn admit(app: &App, allowance: Allowance) -> Result<(), Problem> {
    allowance.take_one(app).await?;
    Ok(app.service.require_storage().await?)
}

impl Received {
    /// Reads a submission that [`admit`] has let in. Its size counts even if it breaks off.
    async fn read_admitted(
        &mut self,
        app: &App,
        allowance: Allowance,
        request: Request,
    ) -> Result<(), Problem> {
        let read = self.read_body(app, request).await;
        allowance.charge_for(app, self.bytes).await?;
        read
    }

    async fn read_body(&mut self, app: &App, request: Request) -> Result<(), Problem> {
        let headers = request.headers();
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let media_type =
            header(header::CONTENT_TYPE).split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        // A form is read up to the limit all the same, so that its text can be given back.
        if media_type == "multipart/form-data" {
            return self.read_multipart(app, request).await;
        }
        if header(header::CONTENT_LENGTH).parse::<usize>().is_ok_and(|length| length > MAX_REQUEST_BYTES) {
            return Err(Problem::from_status(StatusCode::PAYLOAD_TOO_LARGE));
        }
        let body = request.into_body().into_data_stream().fuse();
        match media_type.as_str() {
            "application/json" => self.read_json(app, body).await,
            "application/x-www-form-urlencoded" => self.read_form_or_file(app, body).await,
            _ => self.read_file(app, &[], body).await,
        }
    }
}
