//! Links to the pages before and after this one.
//!
//! A cursor only leads onwards, so the address also carries the cursors of the pages that led here.

use std::convert::Infallible;
use std::fmt::Display;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

/// How many pages back the links lead one by one. From the earliest of them, the link leads to the first page.
const MAX_TRAIL: usize = 40;
/// The parameters that belong to one request, and not to the list.
const PASSING: [&str; 6] = ["csrf", "accepted", "dismissed", "undone", "skipped", "saved"];

#[derive(Default)]
pub struct Paging {
    /// The parameters that choose the list.
    parameters: Vec<(String, String)>,
    /// The cursors of the earlier pages, and last that of this one.
    cursors: Vec<String>,
}

impl<S: Sync> FromRequestParts<S> for Paging {
    type Rejection = Infallible;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let (mut paging, mut own) = (Self::default(), None);
        for (name, value) in
            form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes()).into_owned()
        {
            match name.as_str() {
                "cursor" => own = Some(value),
                "trail" => paging.cursors = value.split('.').map(str::to_owned).collect(),
                name if PASSING.contains(&name) => {}
                _ => paging.parameters.push((name, value)),
            }
        }
        paging.cursors.extend(own.filter(|cursor| !cursor.is_empty()));
        Ok(paging)
    }
}

impl Paging {
    /// Sets a parameter, in place of any with this name.
    pub fn with(mut self, name: &str, value: String) -> Self {
        self.parameters.retain(|(other, _)| other != name);
        self.parameters.push((name.to_owned(), value));
        self
    }

    /// Returns the query of this page.
    pub fn current(&self) -> String {
        self.query(&self.cursors)
    }

    pub fn next(&self, cursor: impl Display) -> String {
        self.query(&[&self.cursors[..], &[cursor.to_string()]].concat())
    }

    pub fn previous(&self) -> Option<String> {
        Some(self.query(self.cursors.split_last()?.1))
    }

    fn query(&self, cursors: &[String]) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(&self.parameters);
        if let Some((cursor, trail)) = cursors.split_last() {
            query.append_pair("cursor", cursor);
            if !trail.is_empty() {
                query.append_pair("trail", &trail[trail.len().saturating_sub(MAX_TRAIL)..].join("."));
            }
        }
        query.finish()
    }
}
