//! Looks a report up in a mirror, and stores the answer.

use std::sync::Arc;

use tftriage_engine::issues::Reading;
use tftriage_source::{Issue, Report, Source, SourceError};

use crate::domain::Sealed;
use crate::domain::jobs::Inspect;
use crate::domain::sources::{ConnectedSource, SourceAnswer};
use crate::service::Service;
use crate::service::reports::view::ReportView;
use crate::store::sources::StoredAnswer;

impl Service {
    /// Answers a question from this process's mirror, unless the stored answer is still current.
    pub async fn inspect(self: &Arc<Self>, question: &Inspect, forge_url: &str) -> anyhow::Result<()> {
        let Some(report) = self.database.report(question.report).await? else { return Ok(()) };
        let report = self.reanalyse_if_outdated(report).await?;
        let Some(source) = self.source(&question.provider).await? else { return Ok(()) };
        if self.database.source_answer(question).await?.map(|stored| stored.state) == source.state {
            return Ok(());
        }
        let revision = report.revision;
        let view = ReportView::for_audience(report, question.audience);
        let excerpt = self.excerpt(view.id, &view.parts).await?;
        let as_issue = self.read_as_issue(&view, &source).await?;
        let (title, created_at) = (view.title.unwrap_or_default(), Some(view.created_at.timestamp()));
        let Some(analysis) = view.analysis else { return Ok(()) };
        let (path, web_url) = (self.mirrors.path(&source), source.location.web_url(forge_url));
        let work = move |_: &Self| -> Result<SourceAnswer, SourceError> {
            let source = Source::open(&path, None)?.with_web_url(web_url);
            let issue = as_issue.as_ref().map(|(number, reading)| Issue {
                number: *number,
                title: &title,
                reading,
                created_at,
            });
            let (inspection, test) =
                source.inspect_and_reproduce(Report { analysis: &analysis, excerpt: &excerpt, issue })?;
            Ok(SourceAnswer { inspection: Some(inspection), test, ..SourceAnswer::default() })
        };
        let answer = self.run_blocking(work).await?.unwrap_or_else(SourceAnswer::failed);
        self.keep_answer(question, &source, revision, &answer).await
    }

    /// Reads a report that follows an issue in a provider's tracker. Returns the number that commits know it by.
    async fn read_as_issue(
        self: &Arc<Self>,
        view: &ReportView,
        source: &ConnectedSource,
    ) -> anyhow::Result<Option<(Option<u64>, Reading)>> {
        let Some(issue) = self.database.issue_to_triage(view.id).await? else { return Ok(None) };
        let repository = &issue.thread.repository;
        let types = self.provider_types(repository, std::slice::from_ref(source)).await?;
        if types.name() != Some(source.provider.as_str()) {
            return Ok(None);
        }
        let Some(text) = self.own_text(view).await? else { return Ok(None) };
        // In a fork or a mirror, "fixes #12" is about another issue.
        let number = source.is_repository(repository).then_some(issue.thread.number.unsigned_abs());
        let labelled_type = issue.labelled_type;
        Ok(Some((number, self.run_blocking(move |_| text.read(&types, labelled_type).0).await?)))
    }

    /// Stores that a question has no answer, so that no visitor has it tried again before the repository changes.
    pub async fn give_up_inspection(&self, question: &Inspect) -> anyhow::Result<()> {
        let Some(source) = self.source(&question.provider).await? else { return Ok(()) };
        let Some(report) = self.database.report(question.report).await? else { return Ok(()) };
        self.keep_answer(
            question,
            &source,
            report.revision,
            &SourceAnswer::failed("the service failed to read it"),
        )
        .await
    }

    async fn keep_answer(
        &self,
        question: &Inspect,
        source: &ConnectedSource,
        revision: i32,
        answer: &SourceAnswer,
    ) -> anyhow::Result<()> {
        let sealed = Sealed::seal(&serde_json::to_vec(answer)?, &self.keys.sealing)?;
        let stored = StoredAnswer { state: source.state.clone().unwrap_or_default(), sealed };
        self.database.keep_source_answer(question, revision, &stored).await?;
        if answer.inspection.as_ref().is_some_and(|inspection| !inspection.fixes.is_empty()) {
            self.database.outdate_finished_triage(question.report).await?;
        }
        Ok(())
    }
}
