//! The people who have access, their sessions and their unused links.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;

use super::documents::List;
use crate::domain::access::{Credential, Maintainer, Person, Purpose};
use crate::web::extract::Id;
use crate::web::{App, Problem};

/// List the people who have a session or an unused link, or are barred
#[utoipa::path(get, path = "/api/v1/people", responses((status = 200, description = "All of them", body = List<Person>)))]
pub async fn people(State(app): State<App>, admin: Maintainer) -> Result<Json<List<Person>>, Problem> {
    Ok(List::whole(app.service.admin(&admin)?.people().await?))
}

/// Revoke a person's sessions, links and API token, and bar their GitHub account
#[utoipa::path(delete, path = "/api/v1/people/{name}", params(("name" = String, Path)), responses((status = 204, description = "Revoked")))]
pub async fn revoke_person(
    State(app): State<App>,
    Id(name): Id<String>,
    admin: Maintainer,
) -> Result<StatusCode, Problem> {
    app.service.admin(&admin)?.revoke_person(&name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Let a barred person sign in with GitHub again
#[utoipa::path(post, path = "/api/v1/people/{name}/readmit", params(("name" = String, Path)), responses((status = 204, description = "Readmitted")))]
pub async fn readmit_person(
    State(app): State<App>,
    Id(name): Id<String>,
    admin: Maintainer,
) -> Result<StatusCode, Problem> {
    app.service.admin(&admin)?.readmit_person(&name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List the sessions
#[utoipa::path(get, path = "/api/v1/sessions", responses((status = 200, description = "All of them", body = List<Credential>)))]
pub async fn sessions(State(app): State<App>, admin: Maintainer) -> Result<Json<List<Credential>>, Problem> {
    Ok(List::whole(app.service.admin(&admin)?.credentials(Purpose::Session).await?))
}

/// End a session
#[utoipa::path(delete, path = "/api/v1/sessions/{id}", params(("id" = i64, Path)), responses((status = 204, description = "Revoked")))]
pub async fn revoke_session(
    State(app): State<App>,
    Id(id): Id<i64>,
    admin: Maintainer,
) -> Result<StatusCode, Problem> {
    app.service.admin(&admin)?.revoke(Purpose::Session, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List the sign-in links that have not been used
#[utoipa::path(get, path = "/api/v1/sign-in-links", responses((status = 200, description = "All of them", body = List<Credential>)))]
pub async fn sign_in_links(
    State(app): State<App>,
    admin: Maintainer,
) -> Result<Json<List<Credential>>, Problem> {
    Ok(List::whole(app.service.admin(&admin)?.credentials(Purpose::SignInLink).await?))
}

/// Revoke a sign-in link
#[utoipa::path(delete, path = "/api/v1/sign-in-links/{id}", params(("id" = i64, Path)), responses((status = 204, description = "Revoked")))]
pub async fn revoke_sign_in_link(
    State(app): State<App>,
    Id(id): Id<i64>,
    admin: Maintainer,
) -> Result<StatusCode, Problem> {
    app.service.admin(&admin)?.revoke(Purpose::SignInLink, id).await?;
    Ok(StatusCode::NO_CONTENT)
}
