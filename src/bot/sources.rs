//! Reaches providers' repositories with the bot's credentials, and looks reports up in them.

use super::Bot;
use super::diagnosis::Diagnosis;
use crate::domain::jobs::Inspect;
use crate::domain::sources::Location;
use crate::domain::threads::RepositoryName;
use crate::domain::{ProviderName, ReportId};
use crate::service::sources::fetch::Remote;

impl Bot {
    /// Brings this process's mirror of a provider's repository up to date.
    pub async fn fetch_source(&self, provider: &ProviderName) -> anyhow::Result<()> {
        let Some(source) = self.service.source(provider).await? else { return Ok(()) };
        let remote = match &source.location {
            Location::Forge(name) => Remote {
                address: format!("{}/{name}.git", self.forge.web_url()),
                token: self.token_for(name).await?,
            },
            Location::Url(_) | Location::Folder(_) => {
                Remote { address: source.location.to_string(), token: None }
            }
        };
        self.service.fetch_source(&source, &remote).await
    }

    async fn token_for(&self, name: &RepositoryName) -> anyhow::Result<Option<String>> {
        let client = match self.service.repository(name).await? {
            Some(known) => self.client_for(&known).await?,
            None => self.forge.repo(name.clone()),
        };
        Ok(client.into_token())
    }

    /// Answers a question. Each process has its own mirrors, so this one may have to fetch first.
    pub async fn inspect(&self, question: &Inspect) -> anyhow::Result<()> {
        let Some(source) = self.service.source(&question.provider).await? else { return Ok(()) };
        if !self.service.has_current_mirror(&source).await {
            self.fetch_source(&question.provider).await?;
        }
        self.service.inspect(question, self.forge.web_url()).await
    }

    async fn try_to_inspect(&self, question: &Inspect) {
        if let Err(error) = self.inspect(question).await {
            tracing::warn!("an issue goes without the provider's source: {error:#}");
        }
    }

    /// Brings the triage of the issue that a report follows up to date, with what its provider's source says.
    pub async fn triage(&self, report: ReportId) -> anyhow::Result<()> {
        self.service.triage_issue(report, async |question| self.try_to_inspect(question).await).await
    }

    /// Adds the source's answer about a thread's main finding. It waits for that, so that the first comment has it.
    pub(super) async fn add_source_answer(
        &self,
        diagnosis: &mut Diagnosis,
        repository: &RepositoryName,
    ) -> anyhow::Result<()> {
        let view = diagnosis.main_view();
        let Some((_, question)) = self.service.source_question(view, Some(repository)).await? else {
            return Ok(());
        };
        self.try_to_inspect(&question).await;
        self.service.add_source_answer(view, Some(repository)).await
    }
}
