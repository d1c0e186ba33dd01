//! One visit to an issue: read it, obey its commands, and set the comment and the labels right.
//!
//! A visit for upkeep only checks that the issue exists and corrects what the bot has written there.
//! It obeys no command and starts no comment, so an upgrade does not wake old issues.

use super::comment::{self, MARKER};
use super::{Bot, labels};
use crate::forge::{Comment, Issue, Repo, User};
use crate::store::threads::repositories::{Mode, Repository};
use crate::store::threads::{Label, Thread};

/// Takes the place of a comment whose grounds were edited away.
const WITHDRAWN: &str = "This thread no longer holds anything for tftriage to diagnose.";
/// Takes the place of a comment that quotes a deleted report, or that the bot may no longer rewrite.
const RETRACTED: &str = "tftriage has withdrawn this comment.";

impl Bot {
    pub(super) async fn visit(&self, thread: &mut Thread) -> anyhow::Result<()> {
        let database = &self.service.database;
        let Some(known) = database.repositories(Some(&thread.repository)).await?.pop() else { return Ok(()) };
        // A deleted issue loses its text whatever the mode is.
        let may_be_deleted = thread.is_upkeep_only || thread.deleted_if_missing_at.is_some();
        if known.active_mode().is_none() && !may_be_deleted {
            return Ok(());
        }
        let repo = self.repo(&known).await?;
        anyhow::ensure!(
            repo.token.is_some(),
            "the bot has no token; set TFTRIAGE_GITHUB_TOKEN, or create the App on the settings page"
        );
        // This comes first, so that the issues of a repository that is out of reach are not taken for deleted.
        let about = repo.about().await?;
        let repository = database.confirm_repository(&known.name, about.id, about.private).await?;
        *thread = Thread {
            summons: thread.summons,
            tries: thread.tries,
            is_upkeep_only: thread.is_upkeep_only,
            ..database.thread(&known.name, thread.number).await?
        };

        let Some(issue) = self.find_issue(&repo, thread).await? else { return Ok(()) };
        if issue.is_pull_request() {
            return Ok(database.forget_thread(thread).await?);
        }
        let Some(mode) = repository.active_mode() else { return Ok(()) };
        if thread.is_upkeep_only && !thread.is_comment_outdated {
            return Ok(());
        }
        let comments = repo.comments(thread.number).await?;
        let own = self.own_comment(&repo, thread, &comments).await?;
        thread.memory.comment_id = own.map(|own| own.id).or(thread.memory.comment_id);
        let others: Vec<_> =
            comments.iter().filter(|comment| own.is_none_or(|own| own.id != comment.id)).collect();

        if thread.is_report_deleted && !thread.is_upkeep_only {
            self.look_for_rerun(&repo, thread, &others, mode).await?;
        }
        if !thread.is_report_deleted {
            self.diagnose(&repo, &repository, thread, &issue, &others).await?;
        }

        if mode == Mode::Full && !thread.memory.is_ignored {
            self.set_comment(&repo, thread, &issue, own).await?;
        } else if thread.is_comment_outdated
            && let Some(own) = own
        {
            retract_if_outdated(&repo, thread, own).await?;
        }
        let has_labelled = thread.memory.labels.values().any(|&label| label == Label::Added);
        let may_label = mode > Mode::DryRun && !thread.memory.is_ignored && !thread.is_report_deleted;
        if may_label && (has_labelled || !thread.is_upkeep_only) {
            self.set_labels(&repo, thread, &issue).await?;
        }
        if thread.is_comment_outdated {
            database.mark_comment_current(thread).await?;
        }
        if !thread.is_upkeep_only {
            thread.updated_at = Some(issue.updated_at);
        }
        Ok(database.remember(thread).await?)
    }

    /// Reads the thread, obeys its new commands, and stores what the bot has to say.
    async fn diagnose(
        &self,
        repo: &Repo<'_>,
        repository: &Repository,
        thread: &mut Thread,
        issue: &Issue,
        comments: &[&Comment],
    ) -> anyhow::Result<()> {
        let database = &self.service.database;
        let mut diagnosis = self.read(repo, thread, issue, comments, !repository.is_private).await?;
        let orders = if thread.is_upkeep_only { Vec::new() } else { self.new_orders(thread, comments) };
        // What is typed during a dry run must not take effect long after.
        let may_obey = repository.active_mode().is_some_and(|mode| mode > Mode::DryRun);
        for order in orders {
            if may_obey && self.obey(&order, repo, repository, thread, &diagnosis).await? {
                diagnosis = self.read(repo, thread, issue, comments, !repository.is_private).await?;
            }
            thread.memory.commands_done.insert(order.key);
            database.remember(thread).await?;
        }
        thread.memory.comment = comment::write(&diagnosis, thread, &self.base_url)?;
        thread.memory.wanted_labels = labels::wanted(&diagnosis, repository);
        Ok(database.remember(thread).await?)
    }

    /// It is looked for in the thread, since a comment may have been stored without the bot hearing of it.
    async fn own_comment<'c>(
        &self,
        repo: &Repo<'_>,
        thread: &Thread,
        comments: &'c [Comment],
    ) -> anyhow::Result<Option<&'c Comment>> {
        let recorded = comments.iter().find(|comment| Some(comment.id) == thread.memory.comment_id);
        let marked: Vec<_> = comments.iter().filter(|comment| comment.body().starts_with(MARKER)).collect();
        if recorded.is_some() || marked.is_empty() {
            return Ok(recorded);
        }
        // Anyone can type the marker. An installation's token has no user, and another may lack the right to ask.
        let me = match self.forge.get::<User>(repo.token.as_deref(), "/user").await {
            Err(error) if error.may_pass() => return Err(error.into()),
            user => user.ok(),
        };
        let slug = self.app().await?.map(|app| format!("{}[bot]", app.slug));
        let is_app =
            |user: &User| user.r#type == "Bot" && slug.as_ref().is_none_or(|slug| *slug == user.login);
        Ok(marked.into_iter().find(|comment| match &me {
            Some(me) => comment.author() == Some(me.id),
            None => comment.user.as_ref().is_some_and(is_app) || says(comment, &body_for(thread)),
        }))
    }

    async fn set_comment(
        &self,
        repo: &Repo<'_>,
        thread: &mut Thread,
        issue: &Issue,
        own: Option<&Comment>,
    ) -> anyhow::Result<()> {
        let body = body_for(thread);
        // Whoever deleted the comment does not want it back.
        let may_start =
            thread.memory.comment_id.is_none() && !thread.is_upkeep_only && issue.is_open() && !issue.locked;
        thread.memory.comment_id = Some(match own {
            Some(own) if says(own, &body) => own.id,
            Some(own) => repo.edit_comment(own.id, &body).await.map(|()| own.id)?,
            None if may_start && thread.memory.comment.is_some() => {
                repo.post_comment(thread.number, &body).await?
            }
            None => return Ok(()),
        });
        Ok(self.service.database.remember(thread).await?)
    }
}

/// Takes back a comment with a line that today's would not have. It says nothing new, so a lowered mode allows it.
async fn retract_if_outdated(repo: &Repo<'_>, thread: &Thread, own: &Comment) -> anyhow::Result<()> {
    let current = body_for(thread);
    let is_harmless = |line: &str| {
        [WITHDRAWN, RETRACTED, ""].contains(&line) || current.lines().any(|kept| kept.trim() == line)
    };
    if !own.body().lines().map(str::trim).all(is_harmless) {
        repo.edit_comment(own.id, &format!("{MARKER}\n{RETRACTED}")).await?;
    }
    Ok(())
}

fn body_for(thread: &Thread) -> String {
    let text = match &thread.memory.comment {
        _ if thread.is_report_deleted => RETRACTED,
        Some(comment) => comment,
        None => WITHDRAWN,
    };
    format!("{MARKER}\n{text}")
}

fn says(comment: &Comment, body: &str) -> bool {
    comment.body().replace('\r', "").trim() == body.trim()
}
