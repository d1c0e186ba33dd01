//! Submitting, reading, adding to and deleting one report.

use axum::Json;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use tokio_util::io::{ReaderStream, SyncIoBridge};

use super::documents::ReportDocument;
use crate::intake::{ReceiptKey, Source};
use crate::store::reports::Status;
use crate::store::{ReportId, UploadId};
use crate::triage::{Caller, Maintainer};
use crate::web::caller::{BaseUrl, Id};
use crate::web::submission::Received;
use crate::web::{App, Problem};

pub async fn submit(
    State(app): State<App>,
    caller: Caller,
    base: BaseUrl,
    request: Request,
) -> Result<Response, Problem> {
    let mut received = Received::default();
    received.read(&app, &caller, request).await?;
    let key = ReceiptKey::random();
    let id = app.service.submit(received.submission, received.receipt_hash.unwrap_or(key.hash())).await?;

    let view = app.view(id, &caller).await?;
    let status = if view.status == Status::Done { StatusCode::CREATED } else { StatusCode::ACCEPTED };
    let mut document = ReportDocument::of(view, &base);
    document.receipt_url =
        received.receipt_hash.is_none().then(|| format!("{}/receipt/{}", document.url, key.as_str()));
    Ok((status, [(header::LOCATION, format!("/api/v1/reports/{id}"))], Json(document)).into_response())
}

pub async fn show(
    State(app): State<App>,
    Id(id): Id<ReportId>,
    caller: Caller,
    base: BaseUrl,
) -> Result<Json<ReportDocument>, Problem> {
    Ok(Json(ReportDocument::of(app.view(id, &caller).await?, &base)))
}

pub async fn text(State(app): State<App>, Id(id): Id<ReportId>, caller: Caller) -> Result<Response, Problem> {
    let view = app.view(id, &caller).await?;
    Ok(([(header::CONTENT_TYPE, "text/plain; charset=utf-8")], Body::from_stream(app.service.text(view)))
        .into_response())
}

pub async fn add(
    State(app): State<App>,
    Id(id): Id<ReportId>,
    caller: Caller,
    base: BaseUrl,
    request: Request,
) -> Result<Response, Problem> {
    app.add_to(id, &caller, request).await?;
    Ok((StatusCode::ACCEPTED, Json(ReportDocument::of(app.view(id, &caller).await?, &base))).into_response())
}

pub async fn delete(
    State(app): State<App>,
    Id(id): Id<ReportId>,
    caller: Caller,
) -> Result<StatusCode, Problem> {
    app.delete(id, &caller).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn originals(
    State(app): State<App>,
    Id(id): Id<ReportId>,
    _: Maintainer,
    base: BaseUrl,
) -> Result<Json<serde_json::Value>, Problem> {
    let uploads = app.service.database.uploads(id).await?.into_iter().filter(|upload| !upload.is_paste);
    let items = uploads.map(|upload| {
        let url = format!("{}/api/v1/reports/{id}/originals/{}", base.0, upload.id);
        json!({ "url": url, "name": upload.name, "size": upload.size, "expires_at": upload.expires_at })
    });
    Ok(Json(json!({ "items": items.collect::<Vec<_>>(), "next": null })))
}

pub async fn original(
    State(app): State<App>,
    Id((id, upload)): Id<(ReportId, UploadId)>,
    maintainer: Maintainer,
) -> Result<Response, Problem> {
    let spool = app.service.original(id, upload, maintainer).await?.ok_or_else(Problem::not_found)?;
    let (reader, writer) = tokio::io::duplex(64 << 10);
    let mut writer = SyncIoBridge::new(writer);
    tokio::task::spawn_blocking(move || {
        let copied = spool.open().and_then(|mut original| std::io::copy(&mut original, &mut writer));
        writer.shutdown().and(copied)
    });
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"original-{upload}\"")),
    ];
    Ok((headers, Body::from_stream(ReaderStream::new(reader))).into_response())
}
