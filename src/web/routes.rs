//! The only way to add a route, so that each has a stated access, which is enforced here.

use std::fmt;

use axum::Router;
use axum::extract::{Request, State};
use axum::handler::Handler;
use axum::http::{Method, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use axum::routing::{MethodRouter, get, post};
use utoipa::openapi::security::SecurityRequirement;
use utoipa::openapi::{Components, OpenApi};
use utoipa_axum::router::UtoipaMethodRouter;

use super::caller::Visitor;
use super::{App, Problem};
use crate::domain::access::{Caller, Role};
use crate::service::ServiceError;

/// Who may use a route.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Access {
    Anyone,
    /// Whoever has an address that cannot be guessed: a report's, of which they see what they may, or the feed's.
    Link,
    /// Whoever has the report's receipt. The handler checks it against the report.
    Receipt,
    /// Whoever has the webhook's secret. The handler checks the signature.
    Signed,
    Maintainer,
    Admin,
}

pub struct Route {
    pub method: Method,
    pub path: String,
    pub access: Access,
    handler: MethodRouter<App>,
}

/// The table of routes, and the OpenAPI description of those in the API.
#[derive(Default)]
pub struct Routes {
    pub list: Vec<Route>,
    pub description: OpenApi,
}

impl Routes {
    pub(super) fn get<T: 'static>(self, access: Access, path: &str, handler: impl Handler<T, App>) -> Self {
        self.add(Route { method: Method::GET, path: path.to_owned(), access, handler: get(handler) })
    }

    pub(super) fn post<T: 'static>(self, access: Access, path: &str, handler: impl Handler<T, App>) -> Self {
        self.add(Route { method: Method::POST, path: path.to_owned(), access, handler: post(handler) })
    }

    /// Adds an operation of the API. It takes `utoipa_axum::routes!` of one handler.
    pub(super) fn api(mut self, access: Access, (schemas, paths, handler): UtoipaMethodRouter<App>) -> Self {
        self.description.components.get_or_insert_with(Components::new).schemas.extend(schemas);
        for (path, mut item) in paths.paths {
            let operations = [
                (Method::GET, &mut item.get),
                (Method::POST, &mut item.post),
                (Method::PUT, &mut item.put),
                (Method::PATCH, &mut item.patch),
                (Method::DELETE, &mut item.delete),
            ];
            for (method, operation) in
                operations.into_iter().filter_map(|(method, operation)| Some((method, operation.as_mut()?)))
            {
                let bearer = SecurityRequirement::new("bearer", [""; 0]);
                let is_optional = matches!(access, Access::Anyone | Access::Link);
                operation.security = Some(
                    std::iter::once(bearer).chain(is_optional.then(SecurityRequirement::default)).collect(),
                );
                operation.tags = Some(vec![access.to_string()]);
                operation
                    .responses
                    .responses
                    .insert("default".to_owned(), super::problem::openapi_response().into());
                self.list.push(Route { method, path: path.clone(), access, handler: handler.clone() });
            }
            let described = self.description.paths.paths.entry(path).or_default();
            described.merge_operations(item);
        }
        self
    }

    fn add(mut self, route: Route) -> Self {
        self.list.push(route);
        self
    }

    pub(super) fn into_router(self, app: &App) -> Router<App> {
        self.list.into_iter().fold(Router::new(), |router, route| {
            router.route(
                &route.path,
                route.handler.route_layer(from_fn_with_state((app.clone(), route.access), enforce_access)),
            )
        })
    }
}

impl fmt::Display for Route {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:10} {:6} {}", self.access.to_string(), self.method.as_str(), self.path)
    }
}

/// Identifies the caller, and refuses one who lacks the role that the route needs.
async fn enforce_access(
    State((app, access)): State<(App, Access)>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let (mut head, body) = request.into_parts();
    let visitor = Visitor::identify(&head, &app).await?;
    let needed = match access {
        Access::Anyone | Access::Link | Access::Receipt | Access::Signed => None,
        Access::Maintainer => Some(Role::Maintainer),
        Access::Admin => Some(Role::Admin),
    };
    match (&visitor.caller, needed) {
        (_, None) => {}
        (Caller::Maintainer(maintainer), Some(role)) if maintainer.role.includes(role) => {}
        (Caller::Maintainer(_), _) => {
            return Err(ServiceError::NeedsAdmin.into());
        }
        _ if visitor.lacks_csrf_token => {
            return Err(Problem::forbidden(
                "This form is out of date, or not from this site. Reload its page.",
            ));
        }
        _ => return Err(Problem::from_status(StatusCode::UNAUTHORIZED)),
    }
    head.extensions.insert(visitor);
    Ok(next.run(Request::from_parts(head, body)).await)
}
