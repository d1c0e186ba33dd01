//! The routes under `/api/v1`, and their description.

mod admin;
mod body;
mod documents;
mod export;
mod groups;
mod inbox;
mod lists;
mod people;
mod reports;
mod sources;

use axum::Json;
use axum::extract::State;
use tftriage_engine::{Analysis, VerdictFinding};
use tftriage_source::Inspection;
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa_axum::routes;

use super::routes::Access::{Admin, Anyone, Link, Maintainer, Receipt};
use super::{App, Routes};

/// Adds the API's routes.
pub fn add(routes: Routes) -> Routes {
    routes
        .api(Anyone, routes!(reports::submit))
        .api(Link, routes!(reports::show))
        .api(Link, routes!(reports::text))
        .api(Receipt, routes!(reports::add))
        .api(Receipt, routes!(reports::delete))
        .api(Maintainer, routes!(reports::originals))
        .api(Maintainer, routes!(reports::original))
        .api(Maintainer, routes!(lists::reports))
        .api(Maintainer, routes!(lists::groups))
        .api(Maintainer, routes!(lists::facets))
        .api(Maintainer, routes!(lists::days))
        .api(Maintainer, routes!(export::export))
        .api(Maintainer, routes!(groups::show))
        .api(Maintainer, routes!(groups::change))
        .api(Maintainer, routes!(groups::note))
        .api(Maintainer, routes!(groups::merge))
        .api(Maintainer, routes!(groups::unmerge))
        .api(Maintainer, routes!(groups::split))
        .api(Maintainer, routes!(groups::link))
        .api(Maintainer, routes!(groups::unlink))
        .api(Maintainer, routes!(inbox::queues))
        .api(Maintainer, routes!(inbox::queue))
        .api(Maintainer, routes!(inbox::decided))
        .api(Maintainer, routes!(inbox::decide))
        .api(Maintainer, routes!(inbox::undo))
        .api(Maintainer, routes!(inbox::issue))
        .api(Link, routes!(inbox::similar))
        .api(Maintainer, routes!(inbox::alerts))
        .api(Maintainer, routes!(admin::changelogs))
        .api(Admin, routes!(admin::import_changelog))
        .api(Admin, routes!(admin::remove_changelog))
        .api(Maintainer, routes!(sources::sources))
        .api(Admin, routes!(sources::connect_source))
        .api(Admin, routes!(sources::disconnect_source))
        .api(Admin, routes!(admin::tokens))
        .api(Admin, routes!(admin::create_token))
        .api(Admin, routes!(admin::revoke_token))
        .api(Admin, routes!(admin::create_sign_in_link))
        .api(Admin, routes!(people::sign_in_links))
        .api(Admin, routes!(people::revoke_sign_in_link))
        .api(Admin, routes!(people::sessions))
        .api(Admin, routes!(people::revoke_session))
        .api(Admin, routes!(people::people))
        .api(Admin, routes!(people::revoke_person))
        .api(Admin, routes!(people::readmit_person))
        .api(Admin, routes!(admin::access_log))
        .get(Anyone, "/api/v1/openapi.json", async |State(app): State<App>| {
            Json(app.description.as_ref().clone())
        })
}

#[derive(OpenApi)]
#[openapi(components(schemas(Analysis, VerdictFinding, Inspection)))]
struct Head;

/// Completes the OpenAPI description of the operations.
pub fn describe(operations: utoipa::openapi::OpenApi) -> serde_json::Value {
    let mut description = Head::openapi().merge_from(operations);
    let components = description.components.get_or_insert_default();
    components.add_security_scheme("bearer", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    serde_json::json!(description)
}
