//! The parameters that lists take, in the API and on the dashboard.

use axum::extract::{FromRequestParts, Query};
use axum::http::request::Parts;
use serde::Deserialize;

use super::Problem;
use crate::store::lists::Filter;

const DEFAULT_LIMIT: u16 = 50;
const MAX_LIMIT: u16 = 200;

pub struct ListQuery {
    pub filter: Filter,
    pub cursor: Option<i64>,
    pub limit: u16,
}

/// A form sends its empty fields too.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Raw {
    q: String,
    provider: String,
    resource_type: String,
    cause: String,
    group: String,
    limit: String,
    cursor: String,
}

impl<S: Sync> FromRequestParts<S> for ListQuery {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, Problem> {
        let Query(raw) = Query::<Raw>::try_from_uri(&request.uri)
            .map_err(|_| Problem::invalid("Give each parameter once."))?;
        // Postgres refuses NUL in text.
        let text = |value: &str| Some(value.trim().replace('\0', " ")).filter(|value| !value.is_empty());
        let filter = Filter {
            words: text(&raw.q),
            provider: text(&raw.provider),
            resource_type: text(&raw.resource_type),
            cause: parse(&raw.cause, "`cause` is not one of the causes at /causes.")?,
            group: parse::<i64>(&raw.group, "`group` must be a group's id.")?.map(Into::into),
        };
        let limit: Option<std::num::NonZeroU64> =
            parse(&raw.limit, "`limit` must be a number from 1; at most 200 items are given.")?;
        Ok(Self {
            filter,
            cursor: parse(&raw.cursor, "`cursor` must be the `next` of an earlier answer.")?,
            limit: limit.map_or(DEFAULT_LIMIT, |limit| {
                u16::try_from(limit.get()).unwrap_or(MAX_LIMIT).min(MAX_LIMIT)
            }),
        })
    }
}

fn parse<T: std::str::FromStr>(value: &str, complaint: &str) -> Result<Option<T>, Problem> {
    (!value.is_empty()).then(|| value.parse().map_err(|_| Problem::invalid(complaint))).transpose()
}
