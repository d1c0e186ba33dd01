//! Reads a repository's issues into the dashboard, and writes nothing to the forge.

use chrono::SubsecRound;

use super::Bot;
use super::forge::{Issue, Repo, patiently};
use super::reading::Diagnosis;
use crate::store::repositories::{Repository, RepositoryName};

impl Bot {
    /// Skips what has not changed since it was read, so it can be run again. Tells how many it has seen and read.
    pub async fn import(
        &self,
        name: &RepositoryName,
        progress: impl Fn(u64, u64),
    ) -> anyhow::Result<(u64, u64)> {
        let database = &self.service.database;
        let repository = match database.repositories(Some(name)).await?.pop() {
            Some(known) => known,
            None => {
                let repo = Repo { forge: &self.forge, name: name.clone(), token: self.forge.token.clone() };
                database
                    .meet_repository(name, patiently(async || repo.is_private().await).await?, None, None)
                    .await?
            }
        };
        let (mut seen, mut read) = (0, 0);
        let mut next = Some(self.repo(&repository).await?.first_page(None));
        while let Some(page) = next {
            // An installation's token does not outlast a long import.
            let repo = self.repo(&repository).await?;
            let issues;
            (issues, next) = patiently(async || repo.issues(&page).await).await?;
            for issue in issues {
                let thread = database.thread(name, issue.number).await?;
                if thread.report_id.is_none() || thread.updated_at < Some(issue.updated_at.trunc_subsecs(6)) {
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

    /// For a caller whose turn it is.
    pub(super) async fn import_issue(
        &self,
        repo: &Repo<'_>,
        repository: &Repository,
        issue: &Issue,
    ) -> anyhow::Result<Diagnosis> {
        let comments = repo.comments(issue.number).await?;
        let mut thread = self.service.database.thread(&repository.name, issue.number).await?;
        self.read(repo, &mut thread, issue, &comments.iter().collect::<Vec<_>>(), !repository.is_private)
            .await
    }
}
