//! The extractor for the API's JSON bodies.

use axum::extract::{FromRequest, Request};

use crate::web::{App, Problem};

/// A JSON body, under any content type. Its error leaves out the start of the parser's message, which may
/// quote it.
pub struct Body<T>(pub T);

impl<T: serde::de::DeserializeOwned> FromRequest<App> for Body<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &App) -> Result<Self, Problem> {
        let bytes = axum::body::to_bytes(request.into_body(), 1 << 20).await;
        let bytes = bytes.map_err(|_| Problem::invalid("The body is cut short, or larger than 1 MiB."))?;
        serde_json::from_slice(&bytes).map(Self).map_err(|error| {
            let message = error.to_string();
            let hint = match message.rsplit_once("expected ") {
                Some((_, expected)) => format!("expected {expected}"),
                None if error.is_data() && !message.starts_with("missing field") => {
                    "a value is not valid".to_owned()
                }
                None => message,
            };
            Problem::invalid(format!("The body is not the JSON that /api/v1/docs describes: {hint}."))
        })
    }
}
