//! Reads a repository's issues into the dashboard, and writes nothing to the forge.

use super::Bot;
use super::diagnosis::Diagnosis;
use super::reading::Discussion;
use crate::domain::threads::{Repository, RepositoryName, ThreadId, ThreadState};
use crate::forge::{Comment, Issue, RepoClient, with_retries};

impl Bot {
    /// Imports the issues that have changed since they were last read, so it can be run again.
    ///
    /// It reports, and at the end returns, how many issues it has seen and how many it has read.
    pub async fn import(
        &self,
        name: &RepositoryName,
        progress: impl Fn(u64, u64),
    ) -> anyhow::Result<(u64, u64)> {
        let client = match self.service.repository(name).await? {
            Some(known) => self.client_for(&known).await?,
            None => self.forge.repo(name.clone()),
        };
        let info = with_retries(async || client.info().await).await?;
        self.service.record_repository(name, info.private).await?;
        let repository = self.service.confirm_repository(name, info.id, info.private).await?;
        let (mut seen, mut read) = (0, 0);
        let mut oldest_read = None;
        let mut next = Some(client.first_page(None));
        while let Some(path) = next {
            // An installation's token does not outlast a long import.
            let client = self.client_for(&repository).await?;
            let page = with_retries(async || client.issues(&path).await).await?;
            for issue in &page.items {
                if self.import_if_changed(&client, &repository, issue).await? {
                    read += 1;
                    oldest_read = Some(issue.number);
                }
                seen += 1;
                progress(seen, read);
            }
            let states: Vec<_> =
                page.items.iter().map(|issue| issue.state(&ThreadState::default())).collect();
            self.service.update_issue_states(name, &states).await?;
            next = page.next;
        }
        // The newest come first, and may have been triaged before their originals were here.
        if let Some(number) = oldest_read {
            self.service.outdate_issues_after(name, number).await?;
        }
        Ok((seen, read))
    }

    /// Imports an issue unless its report is up to date or deleted, and returns whether it did.
    async fn import_if_changed(
        &self,
        client: &RepoClient<'_>,
        repository: &Repository,
        issue: &Issue,
    ) -> anyhow::Result<bool> {
        let thread = self.service.ensure_thread(&ThreadId::new(&repository.name, issue.number)).await?;
        let has_changed = thread.report_id.is_none() || thread.state.read_as_of < Some(issue.updated_at);
        if !has_changed || thread.is_report_deleted {
            return Ok(false);
        }
        let mut comments = Vec::new();
        if issue.comments > 0 {
            comments = with_retries(async || client.comments(issue.number).await).await?;
        }
        let _lock = self.service.lock_bot().await?;
        let mut thread = self.service.ensure_thread(&thread.id).await?;
        if thread.is_report_deleted {
            return Ok(false);
        }
        let discussion = Discussion::imported(client, repository, issue, &comments);
        let diagnosis = self.read_thread(&discussion, &mut thread).await?;
        // Only a token can ask who is a maintainer.
        if client.has_token()
            && let Err(error) = self.take_maintainers_words(&discussion, &mut thread, &diagnosis).await
        {
            // The next import must not take the issue for read.
            thread.state.read_as_of = None;
            self.service.save_thread(&thread).await?;
            return Err(error);
        }
        Ok(true)
    }

    /// Reads one issue, unless its report has been deleted. The caller must hold the bot's lock.
    pub(super) async fn import_issue(
        &self,
        client: &RepoClient<'_>,
        repository: &Repository,
        issue: &Issue,
        comments: &[Comment],
    ) -> anyhow::Result<Option<Diagnosis>> {
        let mut thread = self.service.ensure_thread(&ThreadId::new(&repository.name, issue.number)).await?;
        if thread.is_report_deleted {
            return Ok(None);
        }
        self.read_thread(&Discussion::imported(client, repository, issue, comments), &mut thread)
            .await
            .map(Some)
    }
}
