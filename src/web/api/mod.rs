//! The routes under `/api/v1`.

mod documents;
mod lists;
mod reports;

use axum::Router;
use axum::routing::{get, post};

use super::App;

pub fn routes() -> Router<App> {
    Router::new()
        .route("/reports", get(lists::reports).post(reports::submit))
        .route("/reports/{id}", get(reports::show).delete(reports::delete))
        .route("/reports/{id}/text", get(reports::text))
        .route("/reports/{id}/files", post(reports::add))
        .route("/reports/{id}/originals", get(reports::originals))
        .route("/reports/{id}/originals/{upload}", get(reports::original))
        .route("/groups", get(lists::groups))
}
