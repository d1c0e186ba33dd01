//! The files under `static/`, compiled into the binary.

use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::Problem;

#[derive(rust_embed::Embed)]
#[folder = "static/"]
struct Assets;

/// Answers with a file, or with 304 if the client has it already.
pub async fn serve(Path(path): Path<String>, request: HeaderMap) -> Result<Response, Problem> {
    let file = Assets::get(&path).ok_or_else(Problem::not_found)?;
    let tag = format!("\"{}\"", hex::encode(file.metadata.sha256_hash()));
    let is_current = request.get(header::IF_NONE_MATCH).is_some_and(|known| *known == tag);
    let headers = [
        (header::CONTENT_TYPE, file.metadata.mimetype()),
        (header::CACHE_CONTROL, "no-cache"),
        (header::ETAG, &tag),
    ];
    Ok(if is_current {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else {
        (headers, file.data).into_response()
    })
}
