//! Reads the form of a group's page. It is one form, so whichever button is pressed, all that was typed is saved.

use super::fields::Fields;
use crate::domain::GroupId;
use crate::domain::groups::{Change, Decisions, Edit, Issue};
use crate::service::groups::preview::Move;
use crate::web::Problem;

/// Returns the value that each of the decisions' fields starts with.
pub fn initial_values(decisions: &Decisions) -> [(&'static str, String); 6] {
    fn text(value: Option<impl ToString>) -> String {
        value.map(|value| value.to_string()).unwrap_or_default()
    }
    [
        ("status", decisions.status.to_string()),
        ("fixed_in", text(decisions.fixed_in.as_ref())),
        ("fixed_product", text(decisions.fixed_product.as_ref().map(|product| product.as_str()))),
        ("workaround", text(decisions.workaround.as_ref())),
        ("corrected_cause", text(decisions.corrected_cause)),
        ("corrected_owner", text(decisions.corrected_owner)),
    ]
}

pub struct GroupForm {
    /// What was sent, without the decisions that were left as they were.
    pub typed: Fields,
    /// The decisions that the page showed.
    seen: Option<Decisions>,
}

impl GroupForm {
    pub fn new(mut typed: Fields) -> Self {
        let seen: Option<Decisions> = typed.get("seen").and_then(|json| serde_json::from_str(json).ok());
        for (field, initial) in seen.iter().flat_map(initial_values) {
            typed.retain(|name, value| name != field || value.replace('\r', "").trim() != initial);
        }
        // The list of products always has one chosen, which means nothing without a version.
        if typed.get("fixed_in").is_none() && seen.as_ref().is_some_and(|seen| seen.fixed_in.is_none()) {
            typed.retain(|name, _| name != "fixed_product");
        }
        Self { typed, seen }
    }

    fn filled(&self, name: &str) -> Option<&str> {
        self.typed.get(name).map(str::trim).filter(|value| !value.is_empty())
    }

    /// Returns the edits in the order to make them. The note comes last, so that a refusal cannot double it.
    pub fn edits(&self) -> Result<Vec<Edit>, Problem> {
        if let Some(confirmed) = named_move(&self.typed)? {
            return Ok(vec![confirmed.into()]);
        }
        let link = |url: &str| Issue {
            url: url.to_owned(),
            is_public: self.filled("is_public").is_some(),
            is_open: None,
        };
        let edits = [
            Some(Edit::Change(self.change()?)),
            self.filled("url").map(link).map(Edit::Link),
            self.filled("unlink").map(|url| Edit::Unlink(url.to_owned())),
            self.filled("note").map(|note| Edit::Note(note.to_owned())),
        ];
        Ok(edits.into_iter().flatten().collect())
    }

    fn change(&self) -> Result<Change, Problem> {
        // Setting the status again is what clears the flag for a regression.
        let repeated = self
            .seen
            .as_ref()
            .filter(|_| self.filled("do") == Some("clear_regression"))
            .map(|seen| seen.status);
        Ok(Change {
            status: self.typed.optional("status")?.flatten().or(repeated),
            fixed_in: self.typed.optional("fixed_in")?,
            fixed_product: self.typed.optional("fixed_product")?.flatten(),
            workaround: self.typed.optional("workaround")?,
            corrected_cause: self.typed.optional("corrected_cause")?,
            corrected_owner: self.typed.optional("corrected_owner")?,
            seen: self.seen.clone(),
        })
    }

    /// Returns the group and the query of the move that is to be previewed, if one was asked for.
    pub fn move_to_preview(&self, id: GroupId) -> Result<Option<(GroupId, Fields)>, Problem> {
        let pair = |name: &str, value: &str| (name.to_owned(), value.to_owned());
        Ok(match (self.filled("do"), self.filled("unmerge"), self.filled("into")) {
            (Some("merge" | "unmerge" | "split"), ..) => None,
            (Some("preview_split"), ..) => {
                let reports = self.typed.all("report").map(|report| pair("report", report));
                Some((id, Fields(std::iter::once(pair("do", "split")).chain(reports).collect())))
            }
            (_, Some(merged), _) => Some((group_number(merged)?, Fields(vec![pair("do", "unmerge")]))),
            (Some("preview_merge"), _, other) | (_, _, other @ Some(_)) => Some((
                id,
                Fields(vec![
                    pair("do", "merge"),
                    pair("into", &group_number(other.unwrap_or_default())?.to_string()),
                ]),
            )),
            _ => None,
        })
    }
}

/// Reads the move that a form or a query names, if it names one.
pub fn named_move(fields: &Fields) -> Result<Option<Move>, Problem> {
    Ok(match fields.get("do").map(str::trim) {
        Some("merge") => Some(Move::MergeInto(group_number(fields.get("into").unwrap_or_default().trim())?)),
        Some("split") => Some(Move::Split(fields.all("report").filter_map(|id| id.parse().ok()).collect())),
        Some("unmerge") => Some(Move::Unmerge),
        _ => None,
    })
}

/// Reads a group's number, also as `#12` or from its address.
fn group_number(text: &str) -> Result<GroupId, Problem> {
    let number = text.split('?').next().and_then(|path| path.rsplit(['/', '#']).next()?.parse::<i64>().ok());
    number.map(GroupId::from).ok_or_else(|| Problem::invalid("Give the other group's number or address."))
}
