//! One visit to an issue: read it, obey its commands, and set the comment and the labels right.

use anyhow::Context;

use super::comment::{self, MARKER};
use super::forge::{Comment, Issue, Repo, User};
use super::{Bot, labels};
use crate::store::repositories::Mode;
use crate::store::threads::Thread;

/// Takes the place of a comment whose grounds were edited away.
const WITHDRAWN: &str = "This thread no longer holds anything for tftriage to diagnose.";

impl Bot {
    pub(super) async fn visit(&self, thread: &mut Thread) -> anyhow::Result<()> {
        let database = &self.service.database;
        let repository = database
            .repositories(Some(&thread.repository))
            .await?
            .pop()
            .context("the repository is not known")?;
        let Some(mode) = repository.mode.filter(|&mode| mode != Mode::Off) else { return Ok(()) };
        let repo = self.repo(&repository).await?;
        anyhow::ensure!(
            repo.token.is_some(),
            "the bot has no token; set TFTRIAGE_GITHUB_TOKEN, or create the App on the settings page"
        );
        let issue = match repo.issue(thread.number).await {
            Ok(issue) if issue.is_pull_request() => return Ok(database.forget_thread(thread).await?),
            Ok(issue) => issue,
            Err(error) if error.is_gone() => return self.forget(thread).await,
            Err(error) => return Err(error.into()),
        };
        let comments = repo.comments(thread.number).await?;
        let own = self.own_comment(&repo, thread, &comments).await?;
        let others: Vec<_> =
            comments.iter().filter(|comment| own.is_none_or(|own| own.id != comment.id)).collect();

        let mut diagnosis = self.read(&repo, thread, &issue, &others, !repository.is_private).await?;
        if mode > Mode::DryRun && self.obey(&repo, &repository, thread, &others, &diagnosis).await? {
            diagnosis = self.read(&repo, thread, &issue, &others, !repository.is_private).await?;
        }
        thread.memory.comment = comment::write(&diagnosis, thread, &self.base_url)?;
        thread.memory.wanted_labels = labels::wanted(&diagnosis, &repository);
        database.remember(thread).await?;
        if thread.memory.is_ignored || mode == Mode::DryRun {
            return Ok(());
        }
        if mode == Mode::Full {
            self.set_comment(&repo, thread, &issue, own).await?;
        }
        self.set_labels(&repo, thread, &issue).await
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
        // Anyone can type the marker. An installation's token belongs to no user.
        let me = match self.forge.get::<User>(repo.token.as_deref(), "/user").await {
            Err(error) if error.may_pass() => return Err(error.into()),
            user => user.ok(),
        };
        let slug = self.app().await?.map(|app| format!("{}[bot]", app.slug));
        let is_me = |user: &User| match &me {
            Some(me) => me.id == user.id,
            None => user.r#type == "Bot" && slug.as_ref().is_none_or(|slug| *slug == user.login),
        };
        Ok(marked.into_iter().find(|comment| comment.user.as_ref().is_some_and(is_me)))
    }

    async fn set_comment(
        &self,
        repo: &Repo<'_>,
        thread: &mut Thread,
        issue: &Issue,
        own: Option<&Comment>,
    ) -> anyhow::Result<()> {
        let body = format!("{MARKER}\n{}", thread.memory.comment.as_deref().unwrap_or(WITHDRAWN));
        // Whoever deleted the comment does not want it back.
        let may_start = thread.memory.comment_id.is_none() && issue.is_open() && !issue.locked;
        thread.memory.comment_id = Some(match own {
            Some(own) if own.body().replace('\r', "").trim() == body.trim() => own.id,
            Some(own) => repo.edit_comment(own.id, &body).await.map(|()| own.id)?,
            None if may_start && thread.memory.comment.is_some() => {
                repo.post_comment(thread.number, &body).await?
            }
            None => return Ok(()),
        });
        Ok(self.service.database.remember(thread).await?)
    }

    async fn forget(&self, thread: &Thread) -> anyhow::Result<()> {
        if let Some(report) = thread.report_id {
            self.service.delete(report, "the forge").await?;
        }
        Ok(self.service.database.forget_thread(thread).await?)
    }
}
