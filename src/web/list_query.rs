//! The parameters that lists take, in the API and on the pages.

use axum::extract::{FromRequestParts, Query};
use axum::http::request::Parts;
use serde::Deserialize;
use utoipa::IntoParams;

use super::Problem;
use crate::domain::search::{Selection, Sort};

const DEFAULT_LIMIT: u16 = 50;
pub const MAX_LIMIT: u16 = 200;

/// The parameters of a list. They are strings, since a form sends its empty fields too.
#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct ListQuery {
    /// Words, and terms such as `provider:aws version:>=5.0 -status:fixed`.
    q: String,
    provider: String,
    resource_type: String,
    cause: String,
    #[param(value_type = Option<Sort>, inline)]
    sort: String,
    /// The number of items, at most 200.
    #[param(value_type = Option<u16>, minimum = 1)]
    limit: String,
    /// The `next` of the page before.
    cursor: String,
}

impl<S: Sync> FromRequestParts<S> for ListQuery {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, Problem> {
        Ok(Query::try_from_uri(&request.uri).map_err(|_| Problem::invalid("Give each parameter once."))?.0)
    }
}

impl ListQuery {
    pub fn for_search(search: &str) -> Self {
        Self { q: search.to_owned(), ..Self::default() }
    }

    /// Returns the whole search, in the search language.
    pub fn search(&self) -> String {
        let fields = [("provider", &self.provider), ("type", &self.resource_type), ("cause", &self.cause)];
        let terms = fields.into_iter().filter(|(_, value)| !value.trim().is_empty());
        let terms = terms.map(|(key, value)| format!("{key}:{}", value.trim()));
        self.q.split_whitespace().map(str::to_owned).chain(terms).collect::<Vec<_>>().join(" ")
    }

    /// Parses the parameters.
    pub fn selection(&self) -> Result<Selection, Problem> {
        let limit: Option<std::num::NonZeroU64> =
            parse(&self.limit, "`limit` must be a number from 1; at most 200 items are given.")?;
        Ok(Selection {
            search: self.search().parse().map_err(Problem::invalid)?,
            sort: parse(&self.sort, "`sort` is latest, newest, oldest or most_reports.")?.unwrap_or_default(),
            cursor: parse(&self.cursor, "`cursor` must be the `next` of an earlier answer.")?,
            limit: limit.map_or(DEFAULT_LIMIT, |limit| {
                u16::try_from(limit.get()).unwrap_or(MAX_LIMIT).min(MAX_LIMIT)
            }),
        })
    }
}

fn parse<T: std::str::FromStr>(value: &str, complaint: &str) -> Result<Option<T>, Problem> {
    if value.is_empty() {
        return Ok(None);
    }
    value.parse().map(Some).map_err(|_| Problem::invalid(complaint))
}
