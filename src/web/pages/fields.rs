//! The fields of a form in which names repeat, or whose buttons choose what it does.

use std::str::FromStr;

use crate::web::Problem;

/// The names and values that a form sent, in order.
#[derive(Default, serde::Deserialize)]
#[serde(transparent)]
pub struct Fields(pub Vec<(String, String)>);

impl Fields {
    pub fn all<'f>(&'f self, name: &str) -> impl Iterator<Item = &'f str> {
        self.0.iter().filter(move |(field, _)| field == name).map(|(_, value)| value.as_str())
    }

    /// Keeps the fields for which the test of their name and value holds.
    pub fn retain(&mut self, is_kept: impl Fn(&str, &str) -> bool) {
        self.0.retain(|(name, value)| is_kept(name, value));
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    /// Parses a field that the form always sends.
    pub fn required<T: FromStr>(&self, name: &str) -> Result<T, Problem> {
        self.optional(name)?
            .flatten()
            .ok_or_else(|| Problem::invalid("The form is incomplete. Reload its page."))
    }

    /// Parses a field. Returns `None` if it is left out, and `Some(None)` if it is empty.
    pub fn optional<T: FromStr>(&self, name: &str) -> Result<Option<Option<T>>, Problem> {
        match self.get(name).map(str::trim) {
            None => Ok(None),
            Some("") => Ok(Some(None)),
            Some(value) => {
                let value = value.parse().map_err(|_| Problem::invalid("That is not one of the choices."))?;
                Ok(Some(Some(value)))
            }
        }
    }
}
