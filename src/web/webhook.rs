//! The route that forges deliver to.

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use futures_util::TryStreamExt;
use tokio::sync::SemaphorePermit;

use super::app::SMALL_BODY_BYTES;
use super::{App, Problem};
use crate::service::ErrorCode;

/// The size of the largest delivery that GitHub sends.
const MAX_BYTES: usize = 25 << 20;

/// Checks a delivery's signature, hands it to the bot, and answers with what became of it.
pub async fn receive(
    State(app): State<App>,
    headers: HeaderMap,
    body: Body,
) -> Result<(StatusCode, &'static str), Problem> {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let (body, _permit) = read_body(&app, body).await?;
    let Some(json) = app.bot.verify_delivery(header("x-hub-signature-256"), &body).await? else {
        return Err(Problem::unauthorized(
            "The signature is missing, or is not made with this service's webhook secret.",
        ));
    };
    let outcome =
        app.bot.receive_delivery(header("x-github-delivery"), header("x-github-event"), &json).await?;
    Ok((StatusCode::ACCEPTED, outcome.into()))
}

/// Reads a body into memory. A large one waits for a permit, which is to be kept for as long as the body.
async fn read_body(app: &App, body: Body) -> Result<(Vec<u8>, Option<SemaphorePermit<'_>>), Problem> {
    let incomplete = || {
        Problem::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            ErrorCode::TooLarge,
            "The delivery is cut short, or larger than 25 MiB.",
        )
    };
    let mut pieces = body.into_data_stream();
    let (mut bytes, mut permit) = (Vec::new(), None);
    while let Some(piece) = pieces.try_next().await.map_err(|_| incomplete())? {
        bytes.extend_from_slice(&piece);
        if bytes.len() > MAX_BYTES {
            return Err(incomplete());
        }
        if bytes.len() > SMALL_BODY_BYTES && permit.is_none() {
            permit = app.large_deliveries.acquire().await.ok();
        }
    }
    Ok((bytes, permit))
}
