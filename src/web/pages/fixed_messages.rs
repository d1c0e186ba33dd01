//! The help pages of the catalog of fixed messages.

use askama::Template;
use askama_web::WebTemplate;
use axum::extract::RawQuery;
use tftriage_engine::{FixedMessage, catalog};

use super::markup;
use crate::web::Problem;
use crate::web::caller::Visitor;
use crate::web::extract::Id;

#[derive(Template, WebTemplate)]
#[template(path = "fixed_messages.html")]
pub struct Index {
    visitor: Visitor,
    words: String,
    messages: Vec<&'static FixedMessage>,
}

#[derive(Template, WebTemplate)]
#[template(path = "fixed_message.html")]
pub struct Help {
    visitor: Visitor,
    message: &'static FixedMessage,
}

/// Lists the messages that hold all the words of `q`.
pub async fn index(RawQuery(query): RawQuery, visitor: Visitor) -> Index {
    let query = query.unwrap_or_default();
    let words = form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == "q");
    let words = words.map(|(_, words)| words.into_owned()).unwrap_or_default();
    Index { visitor, messages: catalog::search(&words), words }
}

pub async fn show(Id(id): Id<String>, visitor: Visitor) -> Result<Help, Problem> {
    Ok(Help { visitor, message: catalog::by_id(&id).ok_or_else(Problem::not_found)? })
}
