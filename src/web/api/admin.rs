//! Changelogs, tokens and the access log.

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::body::Body;
use super::documents::List;
use crate::domain::access::{Credential, Maintainer, Purpose, Role};
use crate::domain::access_log::LogEntry;
use crate::domain::changelogs::Changelog;
use crate::service::changelogs::MAX_CHANGELOG_BYTES;
use crate::web::extract::{BaseUrl, Id};
use crate::web::{App, Problem};

#[derive(Deserialize, ToSchema)]
pub struct Grant {
    /// The name that the access log shows.
    name: String,
    role: Role,
}

#[derive(Serialize, ToSchema)]
pub struct NewToken {
    /// The token, which cannot be seen again.
    token: String,
}

#[derive(Serialize, ToSchema)]
pub struct NewLink {
    url: String,
}

#[derive(Deserialize, IntoParams)]
pub struct LogQuery {
    cursor: Option<i64>,
}

/// List the imported changelogs
#[utoipa::path(get, path = "/api/v1/changelogs", responses((status = 200, description = "All of them", body = List<Changelog>)))]
pub async fn changelogs(
    State(app): State<App>,
    maintainer: Maintainer,
) -> Result<Json<List<Changelog>>, Problem> {
    Ok(List::whole(app.service.changelogs(&maintainer).await?))
}

/// Import a provider's changelog, in place of the one before
#[utoipa::path(put, path = "/api/v1/changelogs/{provider}", params(("provider" = String, Path)), request_body(content = String, content_type = "text/plain"), responses((status = 204, description = "Imported")))]
pub async fn import_changelog(
    State(app): State<App>,
    Id(provider): Id<String>,
    admin: Maintainer,
    body: axum::body::Body,
) -> Result<StatusCode, Problem> {
    let file = axum::body::to_bytes(body, MAX_CHANGELOG_BYTES)
        .await
        .map_err(|_| Problem::invalid("The changelog is cut short, or larger than 16 MiB."))?;
    app.service.admin(&admin)?.import_changelog(&provider, &file).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List the API tokens
#[utoipa::path(get, path = "/api/v1/tokens", responses((status = 200, description = "All of them", body = List<Credential>)))]
pub async fn tokens(State(app): State<App>, admin: Maintainer) -> Result<Json<List<Credential>>, Problem> {
    Ok(List::whole(app.service.admin(&admin)?.credentials(Purpose::ApiToken).await?))
}

/// Create an API token
#[utoipa::path(post, path = "/api/v1/tokens", request_body = Grant, responses((status = 201, description = "The token", body = NewToken)))]
pub async fn create_token(
    State(app): State<App>,
    admin: Maintainer,
    Body(grant): Body<Grant>,
) -> Result<(StatusCode, Json<NewToken>), Problem> {
    Ok((
        StatusCode::CREATED,
        Json(NewToken { token: app.service.admin(&admin)?.create_token(&grant.name, grant.role).await? }),
    ))
}

/// Revoke an API token
#[utoipa::path(delete, path = "/api/v1/tokens/{id}", params(("id" = i64, Path)), responses((status = 204, description = "Revoked")))]
pub async fn revoke_token(
    State(app): State<App>,
    Id(id): Id<i64>,
    admin: Maintainer,
) -> Result<StatusCode, Problem> {
    app.service.admin(&admin)?.revoke(Purpose::ApiToken, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Create a link that signs someone in once, within a day
#[utoipa::path(post, path = "/api/v1/sign-in-links", request_body = Grant, responses((status = 201, description = "The link", body = NewLink)))]
pub async fn create_sign_in_link(
    State(app): State<App>,
    admin: Maintainer,
    BaseUrl(base): BaseUrl,
    Body(grant): Body<Grant>,
) -> Result<(StatusCode, Json<NewLink>), Problem> {
    Ok((
        StatusCode::CREATED,
        Json(NewLink {
            url: base + &app.service.admin(&admin)?.create_sign_in_link(&grant.name, grant.role).await?,
        }),
    ))
}

/// Read the access log, the newest first
#[utoipa::path(get, path = "/api/v1/access-log", params(LogQuery), responses((status = 200, description = "A page", body = List<LogEntry>)))]
pub async fn access_log(
    State(app): State<App>,
    admin: Maintainer,
    Query(query): Query<LogQuery>,
) -> Result<Json<List<LogEntry>>, Problem> {
    let entries = app.service.admin(&admin)?.access_log(query.cursor).await?;
    let next = LogEntry::cursor_after(&entries);
    Ok(List::with_next(entries, next))
}

/// Remove a provider's changelog
#[utoipa::path(delete, path = "/api/v1/changelogs/{provider}", params(("provider" = String, Path)),
    responses((status = 204, description = "Removed")))]
pub async fn remove_changelog(
    State(app): State<App>,
    Id(provider): Id<String>,
    admin: Maintainer,
) -> Result<StatusCode, Problem> {
    app.service.admin(&admin)?.remove_changelog(&provider).await?;
    Ok(StatusCode::NO_CONTENT)
}
