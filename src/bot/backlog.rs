//! Reads a repository's issues into the dashboard, and writes nothing to the forge.

use super::Bot;
use super::diagnosis::Diagnosis;
use crate::forge::{Issue, Repo, patiently};
use crate::store::threads::repositories::{Repository, RepositoryName};

impl Bot {
    /// Skips what has not changed since it was read, so it can be run again. Tells how many it has seen and read.
    pub async fn import(
        &self,
        name: &RepositoryName,
        progress: impl Fn(u64, u64),
    ) -> anyhow::Result<(u64, u64)> {
        let database = &self.service.database;
        let repo = match database.repositories(Some(name)).await?.pop() {
            Some(known) => self.repo(&known).await?,
            None => Repo { forge: &self.forge, name: name.clone(), token: self.forge.token.clone() },
        };
        let about = patiently(async || repo.about().await).await?;
        database.meet_repository(name, about.private, None, None).await?;
        let repository = database.confirm_repository(name, about.id, about.private).await?;
        let (mut seen, mut read) = (0, 0);
        let mut next = Some(repo.first_page(None));
        while let Some(page) = next {
            // An installation's token does not outlast a long import.
            let repo = self.repo(&repository).await?;
            let issues;
            (issues, next) = patiently(async || repo.issues(&page).await).await?;
            for issue in issues {
                let thread = database.thread(name, issue.number).await?;
                let has_changed =
                    thread.report_id.is_none() || thread.memory.read_as_of < Some(issue.updated_at);
                if has_changed && !thread.is_report_deleted {
                    let comments = if issue.comments > 0 {
                        patiently(async || repo.comments(issue.number).await).await?
                    } else {
                        Vec::new()
                    };
                    let _turn = database.bots_turn().await?;
                    let mut thread = database.thread(name, issue.number).await?;
                    self.read(
                        &repo,
                        &mut thread,
                        &issue,
                        &comments.iter().collect::<Vec<_>>(),
                        !repository.is_private,
                    )
                    .await?;
                    read += 1;
                }
                seen += 1;
                progress(seen, read);
            }
        }
        Ok((seen, read))
    }

    /// Reads one issue, unless its report has been deleted. It must be the bot's turn.
    pub(super) async fn import_issue(
        &self,
        repo: &Repo<'_>,
        repository: &Repository,
        issue: &Issue,
    ) -> anyhow::Result<Option<Diagnosis>> {
        let comments = repo.comments(issue.number).await?;
        let mut thread = self.service.database.thread(&repository.name, issue.number).await?;
        if thread.is_report_deleted {
            return Ok(None);
        }
        let comments: Vec<_> = comments.iter().collect();
        self.read(repo, &mut thread, issue, &comments, !repository.is_private).await.map(Some)
    }
}
