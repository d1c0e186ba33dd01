//! The route that forges deliver to.

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use futures_util::TryStreamExt;

use super::app::SMALL_BODY_BYTES;
use super::{App, Problem};
use crate::service::ErrorCode;

/// GitHub sends nothing larger.
const MAX_BYTES: usize = 25 << 20;

pub async fn receive(
    State(app): State<App>,
    headers: HeaderMap,
    body: Body,
) -> Result<(StatusCode, &'static str), Problem> {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let incomplete = || {
        Problem::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            ErrorCode::TooLarge,
            "The delivery is cut short, or larger than 25 MiB.",
        )
    };
    let mut pieces = body.into_data_stream();
    let mut body = Vec::new();
    let mut turn = None;
    while let Some(piece) = pieces.try_next().await.map_err(|_| incomplete())? {
        body.extend_from_slice(&piece);
        if body.len() > MAX_BYTES {
            return Err(incomplete());
        }
        if body.len() > SMALL_BODY_BYTES && turn.is_none() {
            turn = app.large_deliveries.acquire().await.ok();
        }
    }
    let unsigned = || {
        Problem::unauthorized("The signature is missing, or is not made with this service's webhook secret.")
    };
    let json = app.bot.verified(header("x-hub-signature-256"), &body).await?.ok_or_else(unsigned)?;
    Ok((
        StatusCode::ACCEPTED,
        app.bot.receive(header("x-github-delivery"), header("x-github-event"), &json).await?,
    ))
}
