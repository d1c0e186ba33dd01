//! Finds, posts, updates and retracts the bot's one comment in an issue.

use super::Bot;
use super::comment::MARKER;
use crate::domain::threads::{Posting, Thread};
use crate::forge::{Comment, RepoClient, User};

/// The text in place of a comment whose grounds are gone, or that the bot may no longer rewrite.
const RETRACTED: &str = "tftriage has withdrawn this comment.";

impl Bot {
    /// Finds the bot's comment, also one that the forge stored without the bot hearing of it.
    pub(super) async fn find_own_comment<'c>(
        &self,
        client: &RepoClient<'_>,
        thread: &Thread,
        comments: &'c [Comment],
    ) -> anyhow::Result<Option<&'c Comment>> {
        let recorded = comments.iter().find(|comment| Some(comment.id) == thread.state.comment_id);
        let marked: Vec<_> = comments.iter().filter(|comment| comment.body().starts_with(MARKER)).collect();
        if recorded.is_some() || marked.is_empty() {
            return Ok(recorded);
        }
        // Anyone can type the marker. An installation's token has no user, and another may lack the right to ask.
        let me = match client.current_user().await {
            Err(error) if error.is_transient() => return Err(error.into()),
            user => user.ok(),
        };
        let app_login = self.app().await?.map(|app| format!("{}[bot]", app.slug));
        let is_app =
            |user: &User| user.is_bot() && app_login.as_ref().is_none_or(|login| *login == user.login);
        Ok(marked.into_iter().find(|comment| match &me {
            Some(me) => comment.author() == Some(me.id),
            None => comment.user.as_ref().is_some_and(is_app) || has_body(comment, &wanted_body(thread)),
        }))
    }

    /// Updates the bot's comment, or posts a first one if it may and has something to say.
    pub(super) async fn set_comment(
        &self,
        client: &RepoClient<'_>,
        thread: &mut Thread,
        own: Option<&Comment>,
        may_start: bool,
    ) -> anyhow::Result<()> {
        let body = wanted_body(thread);
        if let Some(own) = own {
            if !has_body(own, &body) {
                client.edit_comment(own.id, &body).await?;
            }
            thread.state.comment_id = Some(own.id);
            thread.state.posting = Some(Posting::Posted);
            return self.service.save_thread(thread).await;
        }
        // Whoever deleted the comment does not want it back.
        let was_deleted = thread.state.comment_id.is_some();
        if may_start && !was_deleted && thread.state.comment.is_some() {
            thread.state.comment_id = Some(client.post_comment(thread.id.number, &body).await?);
            thread.state.posting = Some(Posting::Posted);
            self.service.save_thread(thread).await?;
        }
        Ok(())
    }
}

/// Compares what the bot has to say with its comment on the forge.
pub(super) fn compare(thread: &Thread, own: Option<&Comment>) -> Posting {
    match own {
        Some(own) if has_body(own, &wanted_body(thread)) => Posting::Posted,
        Some(_) => Posting::Behind,
        None if thread.state.comment_id.is_some() => Posting::Deleted,
        None => Posting::NotPosted,
    }
}

/// Retracts a comment with a line that today's would not have. That says nothing new, so a lowered mode allows it.
pub(super) async fn retract_if_outdated(
    client: &RepoClient<'_>,
    thread: &Thread,
    own: &Comment,
) -> anyhow::Result<()> {
    let current = wanted_body(thread);
    let is_harmless =
        |line: &str| [RETRACTED, ""].contains(&line) || current.lines().any(|kept| kept.trim() == line);
    if !own.body().lines().map(str::trim).all(is_harmless) {
        client.edit_comment(own.id, &format!("{MARKER}\n{RETRACTED}")).await?;
    }
    Ok(())
}

/// Returns what the bot's comment should say, with the marker.
fn wanted_body(thread: &Thread) -> String {
    let text = thread.state.comment.as_deref().filter(|_| !thread.is_report_deleted).unwrap_or(RETRACTED);
    format!("{MARKER}\n{text}")
}

fn has_body(comment: &Comment, body: &str) -> bool {
    comment.body().replace('\r', "").trim() == body.trim()
}
