//! Maintainers' decisions about a group. Each is logged with what it replaced, and can be reversed.

use std::fmt::Display;

use serde::{Deserialize, Deserializer};
use tftriage_engine::{Cause, Owner, Version};
use utoipa::ToSchema;

use crate::domain::access_log::{About, Action};
use crate::domain::groups::{Decisions, GroupStatus, Issue};
use crate::domain::{GroupId, ReportId};
use crate::service::{Service, ServiceError};
use crate::store::access::log;
use crate::store::groups::decisions::Editor;

const MAX_TEXT_BYTES: usize = 10_000;
const MAX_URL_BYTES: usize = 500;

pub enum Edit {
    Change(Change),
    Note(String),
    MergeInto(GroupId),
    Unmerge,
    Split(Vec<ReportId>),
    Link(Issue),
    Unlink(String),
}

/// The outcome of an edit.
pub(crate) struct Edited {
    /// The group to look at next.
    next: GroupId,
    /// The groups whose reporters now see something else.
    affected: Vec<GroupId>,
}

/// A field that is left out stays as it is, and null clears it.
#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Change {
    pub status: Option<GroupStatus>,
    /// Needs the status `fixed`. Reporters see it.
    #[serde(deserialize_with = "given")]
    pub fixed_in: Option<Option<String>>,
    /// Reporters see it.
    #[serde(deserialize_with = "given")]
    pub workaround: Option<Option<String>>,
    #[serde(deserialize_with = "given")]
    pub corrected_cause: Option<Option<Cause>>,
    #[serde(deserialize_with = "given")]
    pub corrected_owner: Option<Option<Owner>>,
}

fn given<'de, T: Deserialize<'de>, D: Deserializer<'de>>(field: D) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}

impl Service {
    /// Edits a group, and has the bot tell its open issues. Gives the group to look at next.
    pub async fn edit_group(&self, id: GroupId, edit: Edit, actor: &str) -> Result<GroupId, ServiceError> {
        let Edited { next, affected } = self.store_edit(id, edit, actor).await?;
        if !affected.is_empty() {
            self.database.summon_groups(&affected).await?;
        }
        Ok(next)
    }

    /// Edits a group without involving the bot.
    pub(crate) async fn store_edit(
        &self,
        id: GroupId,
        edit: Edit,
        actor: &str,
    ) -> Result<Edited, ServiceError> {
        let mut editor = self.database.edit_group(id).await?.ok_or(ServiceError::NotFound)?;
        let root = editor.root;
        let (action, detail, next) = match edit {
            Edit::Unmerge if root == id => {
                return Err(ServiceError::Invalid("This group is not merged into another."));
            }
            Edit::Unmerge => {
                editor.move_under(None).await?;
                let detail = format!("group {id} from group {root}");
                log::write(&mut editor.transaction, actor, Action::Unmerged, About::Group(root), &detail)
                    .await?;
                (Action::Unmerged, detail, id)
            }
            _ if root != id => {
                return Err(ServiceError::Invalid(
                    "This group is merged into another. Change that one, or unmerge this one.",
                ));
            }
            Edit::Change(change) => match apply(&mut editor, change).await? {
                changes if changes.is_empty() => {
                    editor.transaction.commit().await?;
                    return Ok(Edited { next: id, affected: Vec::new() });
                }
                changes => (Action::Changed, changes, id),
            },
            Edit::Note(text) => {
                (Action::Noted, clean(&text)?.ok_or(ServiceError::Invalid("The note is empty."))?, id)
            }
            Edit::MergeInto(other) => {
                let target = editor
                    .root_of(other)
                    .await?
                    .ok_or(ServiceError::Invalid("There is no group with that number."))?;
                if target == id {
                    return Err(ServiceError::Invalid("These two are one group already."));
                }
                editor.move_under(Some(target)).await?;
                (Action::Merged, format!("group {id} into group {target}"), target)
            }
            Edit::Split(reports) => {
                let (new, count) = editor.split(&reports).await?;
                if count == 0 {
                    return Err(ServiceError::Invalid("Choose at least one report of this group."));
                }
                let detail = format!("{count} of group {id}'s reports into group {new}");
                log::write(&mut editor.transaction, actor, Action::Split, About::Group(new), &detail).await?;
                (Action::Split, detail, new)
            }
            Edit::Link(issue) => {
                let url = reqwest::Url::parse(issue.url.trim()).ok();
                let url = url.filter(|url| {
                    matches!(url.scheme(), "http" | "https") && url.as_str().len() <= MAX_URL_BYTES
                });
                let url = String::from(url.ok_or(ServiceError::Invalid(
                    "Give the issue's whole address, starting with https://.",
                ))?);
                editor.link(&Issue { url: url.clone(), ..issue }).await?;
                (Action::LinkedIssue, url, id)
            }
            Edit::Unlink(url) => {
                let url = clean(&url)?.unwrap_or_default();
                editor.unlink(&url).await?;
                (Action::UnlinkedIssue, url, id)
            }
        };
        log::write(&mut editor.transaction, actor, action, About::Group(id), &detail).await?;
        editor.transaction.commit().await?;
        let affected = if matches!(action, Action::Noted) { Vec::new() } else { vec![root, next] };
        Ok(Edited { next, affected })
    }
}

/// Gives what changed, in words.
async fn apply(editor: &mut Editor, change: Change) -> Result<String, ServiceError> {
    let old = editor.decisions.clone();
    let sets_status = change.status.is_some() || change.fixed_in.is_some();
    let status = change.status.unwrap_or(old.status);
    let version =
        |text: String| Version::parse(&text).ok_or(ServiceError::Invalid("Write the version as 5.1.0."));
    let fixed_in = change.fixed_in.unwrap_or(old.fixed_in.clone()).filter(|_| status == GroupStatus::Fixed);
    let new = Decisions {
        status,
        fixed_in: fixed_in.map(version).transpose()?.map(|version| version.as_str().to_owned()),
        workaround: clean(&change.workaround.unwrap_or(old.workaround.clone()).unwrap_or_default())?,
        corrected_cause: change.corrected_cause.unwrap_or(old.corrected_cause),
        corrected_owner: change.corrected_owner.unwrap_or(old.corrected_owner),
    };
    editor.decide(&new, sets_status).await?;
    let changes = [
        changed("status", Some(old.status), Some(new.status)),
        changed("fixed version", old.fixed_in, new.fixed_in),
        changed("workaround", old.workaround, new.workaround),
        changed("corrected cause", old.corrected_cause, new.corrected_cause),
        changed("corrected owner", old.corrected_owner, new.corrected_owner),
    ];
    Ok(changes.into_iter().flatten().collect::<Vec<_>>().join("; "))
}

fn changed<T: PartialEq + Display>(name: &str, old: Option<T>, new: Option<T>) -> Option<String> {
    let shown = |value: &Option<T>| value.as_ref().map_or("none".to_owned(), |value| format!("“{value}”"));
    (old != new).then(|| format!("{name} from {} to {}", shown(&old), shown(&new)))
}

/// `None` if it is blank.
fn clean(text: &str) -> Result<Option<String>, ServiceError> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(ServiceError::Invalid("The text is longer than 10,000 bytes."));
    }
    let text = text.replace(|c: char| c.is_control() && c != '\n', "");
    Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty()))
}
