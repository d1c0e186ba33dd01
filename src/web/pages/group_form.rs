//! Turns the fields of a group page's forms into an edit.

use std::str::FromStr;

use crate::domain::groups::{Change, Edit, Issue};
use crate::web::Problem;

/// The names and values that a form sent, in order.
#[derive(Default, serde::Deserialize)]
#[serde(transparent)]
pub struct Fields(Vec<(String, String)>);

impl Fields {
    fn all<'f>(&'f self, name: &str) -> impl Iterator<Item = &'f str> {
        self.0.iter().filter(move |(field, _)| field == name).map(|(_, value)| value.as_str())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    /// Parses a field. Returns `None` if it is left out, and `Some(None)` if it is empty.
    fn optional<T: FromStr>(&self, name: &str) -> Result<Option<Option<T>>, Problem> {
        match self.get(name).map(str::trim) {
            None => Ok(None),
            Some("") => Ok(Some(None)),
            Some(value) => {
                let value = value.parse().map_err(|_| Problem::invalid("That is not one of the choices."))?;
                Ok(Some(Some(value)))
            }
        }
    }

    /// Returns the edit that the field `do` names.
    pub fn to_edit(&self) -> Result<Edit, Problem> {
        let text = |name| self.get(name).unwrap_or_default().to_owned();
        Ok(match self.get("do").unwrap_or_default() {
            "note" => Edit::Note(text("note")),
            "merge" => {
                let number = text("into")
                    .trim()
                    .rsplit(['/', '#'])
                    .next()
                    .and_then(|number| number.parse::<i64>().ok());
                Edit::MergeInto(
                    number
                        .ok_or_else(|| Problem::invalid("Give the other group's number or address."))?
                        .into(),
                )
            }
            "unmerge" => Edit::Unmerge,
            "split" => Edit::Split(self.all("report").filter_map(|id| id.parse().ok()).collect()),
            "link" => Edit::Link(Issue {
                url: text("url"),
                is_public: self.get("is_public").is_some(),
                is_open: None,
            }),
            "unlink" => Edit::Unlink(text("url")),
            _ => Edit::Change(Change {
                status: self.optional("status")?.flatten(),
                fixed_in: self.optional("fixed_in")?,
                workaround: self.optional("workaround")?,
                corrected_cause: self.optional("corrected_cause")?,
                corrected_owner: self.optional("corrected_owner")?,
            }),
        })
    }
}
