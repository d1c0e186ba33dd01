//! Maintainers' decisions about a group. Each is logged with what it replaced, and can be reversed.

use super::change::change_decisions;
use super::text::clean;
use crate::domain::access_log::{Action, Actor};
use crate::domain::groups::{Edit, Issue};
use crate::domain::{GroupId, ReportId};
use crate::service::{Service, ServiceError};
use crate::store::groups::decisions::GroupEditor;

const MAX_URL_BYTES: usize = 500;

/// The outcome of an edit.
pub(in crate::service) struct Edited {
    /// The group to look at next.
    next: GroupId,
    /// The groups whose reporters now see something else.
    affected: Vec<GroupId>,
}

impl Service {
    /// Edits a group, and has the bot tell its open issues. Returns the group to look at next.
    pub async fn edit_group(&self, id: GroupId, edit: Edit, actor: &str) -> Result<GroupId, ServiceError> {
        let Edited { next, affected } = self.store_edit(id, edit, Actor::Person(actor)).await?;
        if !affected.is_empty() {
            self.database.outdate_issues_of_groups(&affected).await?;
            self.database.enqueue_threads_of_groups(&affected).await?;
        }
        Ok(next)
    }

    /// Edits a group without involving the bot.
    pub(in crate::service) async fn store_edit(
        &self,
        id: GroupId,
        edit: Edit,
        actor: Actor<'_>,
    ) -> Result<Edited, ServiceError> {
        let names_version = matches!(&edit, Edit::Change(change) if change.fixed_in.is_some());
        let group = if names_version { self.database.group(id).await? } else { None };
        let product = group.and_then(|group| group.product_to_fix());
        let mut editor = self.database.edit_group(id).await?.ok_or(ServiceError::NotFound)?;
        let root = editor.root;
        if root != id && !matches!(edit, Edit::Unmerge) {
            return Err(ServiceError::Invalid(
                "This group is merged into another. Change that one, or unmerge this one.",
            ));
        }
        let mut is_visible = !matches!(edit, Edit::Note(_));
        let mut next = id;
        match edit {
            Edit::Change(change) => {
                is_visible = change_decisions(&mut editor, actor, change, product).await?
            }
            Edit::Note(text) => add_note(&mut editor, actor, &text).await?,
            Edit::MergeInto(other) => next = merge(&mut editor, actor, other).await?,
            Edit::Unmerge => unmerge(&mut editor, actor).await?,
            Edit::Split(reports) => next = split(&mut editor, actor, &reports).await?,
            Edit::Link(issue) => link(&mut editor, actor, issue).await?,
            Edit::Unlink(url) => unlink(&mut editor, actor, &url).await?,
        }
        editor.commit().await?;
        Ok(Edited { next, affected: if is_visible { vec![root, next] } else { Vec::new() } })
    }
}

async fn add_note(editor: &mut GroupEditor, actor: Actor<'_>, text: &str) -> Result<(), ServiceError> {
    let note = clean(text)?.ok_or(ServiceError::Invalid("The note is empty."))?;
    Ok(editor.log(actor, Action::Noted, editor.id, &note).await?)
}

/// Merges the group into another, or into what that is merged into. Returns the group that now holds it.
async fn merge(editor: &mut GroupEditor, actor: Actor<'_>, other: GroupId) -> Result<GroupId, ServiceError> {
    let id = editor.id;
    let target =
        editor.root_of(other).await?.ok_or(ServiceError::Invalid("There is no group with that number."))?;
    if target == id {
        return Err(ServiceError::Invalid("These two are one group already."));
    }
    editor.move_under(Some(target)).await?;
    editor.log(actor, Action::Merged, id, &format!("group {id} into group {target}")).await?;
    Ok(target)
}

async fn unmerge(editor: &mut GroupEditor, actor: Actor<'_>) -> Result<(), ServiceError> {
    let (id, root) = (editor.id, editor.root);
    if root == id {
        return Err(ServiceError::Invalid("This group is not merged into another."));
    }
    editor.move_under(None).await?;
    for group in [root, id] {
        editor.log(actor, Action::Unmerged, group, &format!("group {id} from group {root}")).await?;
    }
    Ok(())
}

/// Moves reports to a new group, and returns that group.
async fn split(
    editor: &mut GroupEditor,
    actor: Actor<'_>,
    reports: &[ReportId],
) -> Result<GroupId, ServiceError> {
    let id = editor.id;
    let (new, count) = editor.split(reports).await?;
    if count == 0 {
        return Err(ServiceError::Invalid("Choose at least one report of this group."));
    }
    let detail = format!("{count} of group {id}'s reports into group {new}");
    for group in [new, id] {
        editor.log(actor, Action::Split, group, &detail).await?;
    }
    Ok(new)
}

async fn link(editor: &mut GroupEditor, actor: Actor<'_>, issue: Issue) -> Result<(), ServiceError> {
    let url = match reqwest::Url::parse(issue.url.trim()) {
        Ok(url) if matches!(url.scheme(), "http" | "https") && url.as_str().len() <= MAX_URL_BYTES => url,
        _ => return Err(ServiceError::Invalid("Give the issue's whole address, starting with https://.")),
    };
    editor.link(&Issue { url: url.to_string(), ..issue }).await?;
    Ok(editor.log(actor, Action::LinkedIssue, editor.id, url.as_str()).await?)
}

async fn unlink(editor: &mut GroupEditor, actor: Actor<'_>, url: &str) -> Result<(), ServiceError> {
    let url = clean(url)?.unwrap_or_default();
    editor.unlink(&url).await?;
    Ok(editor.log(actor, Action::UnlinkedIssue, editor.id, &url).await?)
}
