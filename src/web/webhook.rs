//! The route that forges deliver to.

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};

use super::{App, Problem};

/// GitHub sends nothing larger.
const MAX_BYTES: usize = 25 << 20;

pub async fn receive(
    State(app): State<App>,
    headers: HeaderMap,
    body: Body,
) -> Result<(StatusCode, &'static str), Problem> {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let too_large = |_| {
        Problem::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            "too_large",
            "The delivery is cut short, or larger than 25 MiB.",
        )
    };
    let _turn = app.turn_for_body(&headers).await;
    let body = axum::body::to_bytes(body, MAX_BYTES).await.map_err(too_large)?;
    let unsigned = || {
        Problem::new(
            StatusCode::UNAUTHORIZED,
            "unauthorized",
            "The signature is missing, or is not made with this service's webhook secret.",
        )
    };
    let json = app.bot.verified(header("x-hub-signature-256"), &body).await?.ok_or_else(unsigned)?;
    Ok((
        StatusCode::ACCEPTED,
        app.bot.receive(header("x-github-delivery"), header("x-github-event"), &json).await?,
    ))
}
