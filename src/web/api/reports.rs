//! Submitting, reading, adding to and deleting one report.

use axum::Json;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use tftriage_intake::{ReceiptKey, Source};
use tokio_util::io::{ReaderStream, SyncIoBridge};

use super::documents::{List, ReportDocument};
use crate::domain::access::{Caller, Maintainer};
use crate::domain::reports::Status;
use crate::domain::{ReportId, UploadId};
use crate::web::extract::{BaseUrl, Id};
use crate::web::submission::{self, JsonBody};
use crate::web::{App, Problem};

#[derive(Serialize, utoipa::ToSchema)]
pub struct Original {
    url: String,
    size: i64,
    expires_at: chrono::DateTime<chrono::Utc>,
}

#[derive(utoipa::ToSchema)]
#[expect(dead_code, reason = "it only describes the form, which is read as a stream")]
struct FormBody {
    text: Option<String>,
    title: Option<String>,
    /// Words to hide in what is sent in clear, separated by commas.
    hide: Option<String>,
    /// The SHA-256 of a receipt key of the sender's own, in hexadecimal.
    receipt_hash: Option<String>,
    #[schema(format = Binary)]
    file: Option<Vec<String>>,
}

/// Submit a report
///
/// Under any content type but JSON and multipart, the body is the file itself.
#[utoipa::path(post, path = "/api/v1/reports", request_body(content((JsonBody = "application/json"), (FormBody = "multipart/form-data"), (String = "application/octet-stream"))), responses((status = 201, description = "Analysed", body = ReportDocument), (status = 202, description = "Queued", body = ReportDocument)))]
pub async fn submit(
    State(app): State<App>,
    caller: Caller,
    base: BaseUrl,
    request: Request,
) -> Result<Response, Problem> {
    let received = submission::receive(&app, &caller, request).await?;
    let key = ReceiptKey::random();
    let receipt = received.receipt_hash.unwrap_or(key.hash());
    let view = app.service.submit(received.submission, receipt, caller).await?;

    let id = view.id;
    let status = if view.status == Status::Done { StatusCode::CREATED } else { StatusCode::ACCEPTED };
    let mut document = ReportDocument::from_view(view, &base);
    document.receipt_url =
        received.receipt_hash.is_none().then(|| format!("{}/receipt/{}", document.url, key.as_str()));
    Ok((status, [(header::LOCATION, format!("/api/v1/reports/{id}"))], Json(document)).into_response())
}

/// Read a report, as far as the caller may see it
#[utoipa::path(get, path = "/api/v1/reports/{id}", params(("id" = uuid::Uuid, Path)), responses((status = 200, description = "The report", body = ReportDocument)))]
pub async fn show(
    State(app): State<App>,
    Id(id): Id<ReportId>,
    caller: Caller,
    base: BaseUrl,
) -> Result<Json<ReportDocument>, Problem> {
    Ok(Json(ReportDocument::from_view(app.service.read_report_with_source(id, &caller).await?, &base)))
}

/// Read the redacted text of the parts that the caller may see
#[utoipa::path(get, path = "/api/v1/reports/{id}/text", params(("id" = uuid::Uuid, Path)), responses((status = 200, description = "The text", body = String)))]
pub async fn text(State(app): State<App>, Id(id): Id<ReportId>, caller: Caller) -> Result<Response, Problem> {
    let view = app.service.read_report(id, &caller).await?;
    Ok(([(header::CONTENT_TYPE, "text/plain; charset=utf-8")], Body::from_stream(app.service.text(view)))
        .into_response())
}

/// Add to a report
#[utoipa::path(post, path = "/api/v1/reports/{id}/files", params(("id" = uuid::Uuid, Path)), request_body(content((JsonBody = "application/json"), (FormBody = "multipart/form-data"), (String = "application/octet-stream"))), responses((status = 202, description = "Queued", body = ReportDocument)))]
pub async fn add(
    State(app): State<App>,
    Id(id): Id<ReportId>,
    caller: Caller,
    base: BaseUrl,
    request: Request,
) -> Result<Response, Problem> {
    let own = app.service.require_author(id, &caller).await?;
    let received = submission::receive(&app, &caller, request).await?;
    app.service.add_to(own, received.submission).await?;
    Ok((
        StatusCode::ACCEPTED,
        Json(ReportDocument::from_view(app.service.read_report(id, &caller).await?, &base)),
    )
        .into_response())
}

/// Delete a report, as its author or a maintainer
#[utoipa::path(delete, path = "/api/v1/reports/{id}", params(("id" = uuid::Uuid, Path)), responses((status = 204, description = "Deleted")))]
pub async fn delete(
    State(app): State<App>,
    Id(id): Id<ReportId>,
    caller: Caller,
) -> Result<StatusCode, Problem> {
    app.service.delete_report(id, &caller).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List the uploads that are still kept
#[utoipa::path(get, path = "/api/v1/reports/{id}/originals", params(("id" = uuid::Uuid, Path)), responses((status = 200, description = "All of them", body = List<Original>)))]
pub async fn originals(
    State(app): State<App>,
    Id(id): Id<ReportId>,
    maintainer: Maintainer,
    base: BaseUrl,
) -> Result<Json<List<Original>>, Problem> {
    let items = app.service.originals(id, &maintainer).await?.into_iter().map(|upload| {
        let url = format!("{}/api/v1/reports/{id}/originals/{}", base.0, upload.id);
        Original { url, size: upload.size, expires_at: upload.expires_at }
    });
    Ok(List::whole(items.collect()))
}

/// Download an upload as it was sent, which is logged
#[utoipa::path(get, path = "/api/v1/reports/{id}/originals/{upload}", params(("id" = uuid::Uuid, Path), ("upload" = uuid::Uuid, Path)), responses((status = 200, description = "The file", body = String, content_type = "application/octet-stream")))]
pub async fn original(
    State(app): State<App>,
    Id((id, upload)): Id<(ReportId, UploadId)>,
    maintainer: Maintainer,
) -> Result<Response, Problem> {
    let spool = app.service.download_original(id, upload, &maintainer).await?;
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
