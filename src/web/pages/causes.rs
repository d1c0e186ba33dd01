//! The help pages, built from the causes' own texts.

use askama::Template;
use askama_web::WebTemplate;
use strum::IntoEnumIterator;
use tftriage_engine::Cause;
use tftriage_engine::causes::Rule;

use super::markup;
use crate::web::caller::Visitor;
use crate::web::extract::Id;

#[derive(Template, WebTemplate)]
#[template(path = "causes.html")]
pub struct Index {
    visitor: Visitor,
    rules: Vec<&'static Rule>,
}

#[derive(Template, WebTemplate)]
#[template(path = "cause.html")]
pub struct Help {
    visitor: Visitor,
    rule: &'static Rule,
}

pub async fn index(visitor: Visitor) -> Index {
    Index { visitor, rules: Cause::iter().map(Cause::rule).collect() }
}

pub async fn show(Id(cause): Id<Cause>, visitor: Visitor) -> Help {
    Help { visitor, rule: cause.rule() }
}
