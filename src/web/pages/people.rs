//! The admins' page of people, sessions and unused links.

use askama::Template;
use askama_web::WebTemplate;
use axum::Form;
use axum::extract::State;
use axum::response::Redirect;
use serde::Deserialize;

use super::markup;
use crate::domain::access::{Credential, Maintainer, Person, Purpose};
use crate::web::caller::Visitor;
use crate::web::extract::Id;
use crate::web::{App, Problem};

const PATH: &str = "/settings/people";

#[derive(Template, WebTemplate)]
#[template(path = "people.html")]
pub struct PeoplePage {
    visitor: Visitor,
    people: Vec<Person>,
    sessions: Vec<Credential>,
    links: Vec<Credential>,
}

#[derive(Deserialize)]
pub struct ChosenPerson {
    name: String,
}

pub async fn show(
    State(app): State<App>,
    visitor: Visitor,
    admin: Maintainer,
) -> Result<PeoplePage, Problem> {
    let admin = app.service.admin(&admin)?;
    Ok(PeoplePage {
        visitor,
        people: admin.people().await?,
        sessions: admin.credentials(Purpose::Session).await?,
        links: admin.credentials(Purpose::SignInLink).await?,
    })
}

pub async fn revoke(
    State(app): State<App>,
    admin: Maintainer,
    Form(person): Form<ChosenPerson>,
) -> Result<Redirect, Problem> {
    app.service.admin(&admin)?.revoke_person(&person.name).await?;
    Ok(Redirect::to(PATH))
}

pub async fn readmit(
    State(app): State<App>,
    admin: Maintainer,
    Form(person): Form<ChosenPerson>,
) -> Result<Redirect, Problem> {
    app.service.admin(&admin)?.readmit_person(&person.name).await?;
    Ok(Redirect::to(PATH))
}

pub async fn revoke_session(
    State(app): State<App>,
    Id(id): Id<i64>,
    admin: Maintainer,
) -> Result<Redirect, Problem> {
    app.service.admin(&admin)?.revoke(Purpose::Session, id).await?;
    Ok(Redirect::to(PATH))
}

pub async fn revoke_link(
    State(app): State<App>,
    Id(id): Id<i64>,
    admin: Maintainer,
) -> Result<Redirect, Problem> {
    app.service.admin(&admin)?.revoke(Purpose::SignInLink, id).await?;
    Ok(Redirect::to(PATH))
}
