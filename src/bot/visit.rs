//! One visit to an issue: read it, obey its commands, and set the comment and the labels right.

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
        let known = database.repositories(Some(&thread.repository)).await?.pop();
        let Some(known) = known.filter(|known| known.mode > Some(Mode::Off)) else { return Ok(()) };
        let repo = self.repo(&known).await?;
        anyhow::ensure!(
            repo.token.is_some(),
            "the bot has no token; set TFTRIAGE_GITHUB_TOKEN, or create the App on the settings page"
        );
        // This comes first, so that the issues of a repository that is out of reach are not taken for deleted.
        let about = repo.about().await?;
        let repository = database.confirm_repository(&known.name, about.id, about.private).await?;
        let Some(mode) = repository.mode.filter(|&mode| mode != Mode::Off) else { return Ok(()) };
        *thread = Thread {
            summons: thread.summons,
            tries: thread.tries,
            ..database.thread(&known.name, thread.number).await?
        };

        let issue = match repo.issue(thread.number).await {
            Ok(issue) if issue.is_pull_request() => return Ok(database.forget_thread(thread).await?),
            Ok(issue) => issue,
            Err(error) if error.is_gone() => return self.forget(thread).await,
            Err(error) => return Err(error.into()),
        };
        let comments = repo.comments(thread.number).await?;
        let own = self.own_comment(&repo, thread, &comments).await?;
        thread.memory.comment_id = own.map(|own| own.id).or(thread.memory.comment_id);
        let others: Vec<_> =
            comments.iter().filter(|comment| own.is_none_or(|own| own.id != comment.id)).collect();

        let mut diagnosis = self.read(&repo, thread, &issue, &others, !repository.is_private).await?;
        for order in self.new_orders(thread, &others) {
            // What is typed during a dry run must not take effect long after.
            if mode > Mode::DryRun && self.obey(&order, &repo, &repository, thread, &diagnosis).await? {
                diagnosis = self.read(&repo, thread, &issue, &others, !repository.is_private).await?;
            }
            thread.memory.commands_done.insert(order.key);
            database.remember(thread).await?;
        }
        thread.memory.comment = comment::write(&diagnosis, thread, &self.base_url)?;
        thread.memory.wanted_labels = labels::wanted(&diagnosis, &repository);
        database.remember(thread).await?;

        if mode == Mode::Full && !thread.memory.is_ignored {
            self.set_comment(&repo, thread, &issue, own).await?;
        }
        if mode > Mode::DryRun && !thread.memory.is_ignored {
            self.set_labels(&repo, thread, &issue).await?;
        }
        thread.updated_at = Some(issue.updated_at);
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
        let may_start = thread.memory.comment_id.is_none() && issue.is_open() && !issue.locked;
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

    async fn forget(&self, thread: &Thread) -> anyhow::Result<()> {
        if let Some(report) = thread.report_id {
            self.service.delete(report, "the forge").await?;
        }
        Ok(self.service.database.forget_thread(thread).await?)
    }
}

fn body_for(thread: &Thread) -> String {
    format!("{MARKER}\n{}", thread.memory.comment.as_deref().unwrap_or(WITHDRAWN))
}

fn says(comment: &Comment, body: &str) -> bool {
    comment.body().replace('\r', "").trim() == body.trim()
}
