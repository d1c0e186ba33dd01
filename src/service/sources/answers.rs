//! Chooses the source for a report, and adds its answer to a view as far as the reader may see it.

use tftriage_source::Report;

use crate::domain::jobs::{Inspect, Job, Lane};
use crate::domain::reports::Audience;
use crate::domain::sources::{ConnectedSource, SourceAnswer};
use crate::domain::threads::RepositoryName;
use crate::service::Service;
use crate::service::inbox::reading::provider_of;
use crate::service::reports::view::ReportView;

impl Service {
    /// Returns the source to look a view up in, and the question for it.
    ///
    /// A private source is only for maintainers, and for a comment that is posted in that very repository.
    pub async fn source_question(
        &self,
        view: &ReportView,
        posted_in: Option<&RepositoryName>,
    ) -> anyhow::Result<Option<(ConnectedSource, Inspect)>> {
        let mut sources = self.database.sources().await?;
        sources.retain(|source| {
            let is_own = posted_in.is_some_and(|name| source.is_repository(name));
            source.is_public() || is_own || view.audience == Audience::Maintainers
        });
        self.question_among(sources, view).await
    }

    /// Does the same among all sources, for an answer that only maintainers will see.
    pub(in crate::service) async fn maintainers_source_question(
        &self,
        view: &ReportView,
    ) -> anyhow::Result<Option<(ConnectedSource, Inspect)>> {
        self.question_among(self.database.sources().await?, view).await
    }

    async fn question_among(
        &self,
        mut sources: Vec<ConnectedSource>,
        view: &ReportView,
    ) -> anyhow::Result<Option<(ConnectedSource, Inspect)>> {
        sources.retain(|source| source.state.is_some());
        let Some(analysis) = view.analysis.as_ref().filter(|_| !sources.is_empty()) else { return Ok(None) };
        let errors = analysis.findings.iter().filter(|finding| !finding.noise);
        let providers: Vec<_> =
            errors.filter_map(Report::provider_of).chain(analysis.subject.provider.as_deref()).collect();
        let mut source =
            providers.iter().find_map(|&name| sources.iter().find(|source| source.provider.as_str() == name));
        // An issue in a provider's own tracker need not name it.
        if source.is_none()
            && (providers.is_empty() || analysis.errors().next().is_none())
            && let Some(summary) = self.database.thread_of(view.id).await?
        {
            let tracked = provider_of(&summary.thread.id.repository, &sources);
            source = sources.iter().find(|source| Some(source.provider.as_str()) == tracked);
        }
        Ok(source.map(|source| {
            let question = Inspect {
                report: view.id,
                audience: view.widest_audience(),
                provider: source.provider.clone(),
            };
            (source.clone(), question)
        }))
    }

    /// Adds the stored answer to a view, and queues a job if there is none or the repository has moved on.
    pub async fn add_source_answer(
        &self,
        view: &mut ReportView,
        posted_in: Option<&RepositoryName>,
    ) -> anyhow::Result<()> {
        let Some((source, question)) = self.source_question(view, posted_in).await? else { return Ok(()) };
        let dismissed =
            self.inbox_issue(view.id).await?.map(|issue| issue.dismissed_versions()).unwrap_or_default();
        self.add_stored_answer(view, &source, question, &dismissed).await
    }

    /// Does that for a question, without the fixes in the versions that a maintainer has dismissed.
    pub(in crate::service) async fn add_stored_answer(
        &self,
        view: &mut ReportView,
        source: &ConnectedSource,
        question: Inspect,
        dismissed: &[String],
    ) -> anyhow::Result<()> {
        let stored = self.database.source_answer(&question).await?;
        let mut answer = SourceAnswer::default();
        if let Some(stored) = &stored {
            // The parser's message may quote the answer.
            answer = serde_json::from_slice(&stored.sealed.open(&self.keys.sealing)?)
                .map_err(|_| anyhow::anyhow!("a stored inspection cannot be read"))?;
        }
        if let Some(inspection) = &mut answer.inspection {
            inspection
                .fixes
                .retain(|fix| fix.version.as_ref().is_none_or(|version| !dismissed.contains(version)));
        }
        answer.is_pending = stored.map(|stored| stored.state) != source.state;
        if answer.is_pending {
            self.enqueue_once(&Job::Inspect(question), Lane::Inspections).await?;
        }
        view.take_source_answer(answer);
        Ok(())
    }
}
