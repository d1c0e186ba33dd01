//! The repositories that are connected to providers.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::ToSchema;

use super::body::Body;
use super::documents::List;
use crate::domain::access::Maintainer;
use crate::domain::sources::ConnectedSource;
use crate::web::extract::Id;
use crate::web::{App, Problem};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Connection {
    /// `OWNER/REPO` on the forge, or an HTTP address.
    repository: String,
    /// Whether anyone with a report's link may see its code, as long as it can be fetched without a token.
    #[serde(default)]
    may_be_public: bool,
}

/// List the connected repositories
#[utoipa::path(get, path = "/api/v1/sources", responses((status = 200, description = "All of them", body = List<ConnectedSource>)))]
pub async fn sources(
    State(app): State<App>,
    maintainer: Maintainer,
) -> Result<Json<List<ConnectedSource>>, Problem> {
    Ok(List::whole(app.service.sources(&maintainer).await?))
}

/// Connect a provider to its repository, or have that fetched again now
#[utoipa::path(put, path = "/api/v1/sources/{provider}", params(("provider" = String, Path)), request_body = Connection, responses((status = 202, description = "It will be fetched")))]
pub async fn connect_source(
    State(app): State<App>,
    Id(provider): Id<String>,
    admin: Maintainer,
    Body(connection): Body<Connection>,
) -> Result<StatusCode, Problem> {
    app.service
        .admin(&admin)?
        .connect_remote_source(&provider, &connection.repository, connection.may_be_public)
        .await?;
    Ok(StatusCode::ACCEPTED)
}

/// Disconnect a provider from its repository
#[utoipa::path(delete, path = "/api/v1/sources/{provider}", params(("provider" = String, Path)), responses((status = 204, description = "Disconnected")))]
pub async fn disconnect_source(
    State(app): State<App>,
    Id(provider): Id<String>,
    admin: Maintainer,
) -> Result<StatusCode, Problem> {
    app.service.admin(&admin)?.disconnect_source(&provider).await?;
    Ok(StatusCode::NO_CONTENT)
}
