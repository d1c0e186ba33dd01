//! Works out what to suggest about a stored issue.
//!
//! The bot repeats much of it, so it is made from what the issue's readers may see. Only the changes may come from a
//! private source, and those are shown to maintainers alone.

use std::sync::Arc;

use tftriage_engine::issues::Reading;
use tftriage_engine::issues::similar::Place;
use tftriage_engine::model::analysis::Regression;
use tftriage_engine::{Confidence, Finding};
use tftriage_source::fixes_in_changelog;
use tftriage_source::inspection::{Change, Inspection};

use crate::domain::ReportId;
use crate::domain::groups::KnownBug;
use crate::domain::inbox::IssueToTriage;
use crate::domain::jobs::Inspect;
use crate::domain::release::ProductName;
use crate::domain::reports::Authorship;
use crate::domain::triage::Triage;
use crate::service::Service;
use crate::service::reports::view::ReportView;
use crate::store::inbox::triage::Triaged;

impl Service {
    /// Queues a batch of the issues whose triage is outdated. Returns whether there were any.
    pub async fn enqueue_triages(&self) -> anyhow::Result<bool> {
        Ok(self.database.enqueue_triages().await?)
    }

    /// Brings an issue's triage up to date. `inspect` has a question to the provider's source answered.
    pub async fn triage_issue(
        self: &Arc<Self>,
        id: ReportId,
        inspect: impl AsyncFnOnce(&Inspect),
    ) -> anyhow::Result<()> {
        // The revision is read before the text, so a change in between leaves the triage outdated.
        self.reanalyse(id).await?;
        let Some(issue) = self.database.issue_to_triage(id).await?.filter(|issue| issue.is_outdated) else {
            return Ok(());
        };
        let Some(mut view) = self.quotable_view(id).await? else { return Ok(()) };
        if issue.is_open
            && let Some((source, question)) = self.maintainers_source_question(&view).await?
        {
            inspect(&question).await;
            self.add_stored_answer(&mut view, &source, question, &[]).await?;
        }
        let triaged = self.work_out(&issue, &view).await?;
        Ok(self.database.keep_triage(id, &issue, &triaged).await?)
    }

    /// Keeps the last triage of an issue that cannot be triaged. Without one, it goes to the rest, for a person to read.
    pub async fn give_up_triage(&self, id: ReportId) -> anyhow::Result<()> {
        Ok(self.database.keep_last_triage(id).await?)
    }

    async fn work_out(self: &Arc<Self>, issue: &IssueToTriage, view: &ReportView) -> anyhow::Result<Triaged> {
        let Some(text) = self.own_text(view).await? else { return Ok(Triaged::default()) };
        let repository = &issue.thread.repository;
        // The names of types go into labels and into what receipts are compared with.
        let mut sources = self.database.sources().await?;
        sources.retain(|source| source.is_public() || source.is_repository(repository));
        let types = self.provider_types(repository, &sources).await?;
        let of_error = text.analysis.errors().next().and_then(Finding::provider_to_fix);
        let provider =
            of_error.or(types.name()).or(text.analysis.subject.provider.as_deref()).map(str::to_owned);
        let labelled_type = issue.labelled_type;
        let ((mut reading, terms), text) =
            self.run_blocking(move |_| (text.read(&types, labelled_type), text)).await?;
        if issue.has_linked_report || !view.verdicts.is_empty() {
            reading.missing.clear();
        }

        let error = text.analysis.errors().next();
        let known = error.and_then(|error| view.known_bugs(error).first().copied());
        let decided = known.and_then(|known| known.fixed_product.clone());
        let product = decided.or(provider.as_deref().map(ProductName::named));
        let inspection = view.source.as_ref().and_then(|answer| answer.inspection.as_ref());
        let fixes = self.fixes_of(inspection, known, error, &reading).await?;
        let place = Place { number: issue.thread.number, opened_at: view.created_at.timestamp() };
        let (mut triage, _) = self.compare_with_earlier(repository, place, (reading, &terms), error).await?;
        // An error that was thought to be fixed is news, and no duplicate of the issue that was closed for it.
        if known.is_some_and(|known| known.should_upgrade == Some(false)) {
            let first_bad =
                error.zip(product.as_ref()).and_then(|(error, product)| error.version_of(product.as_str()));
            triage
                .reading
                .regression
                .get_or_insert(Regression { last_good: None, first_bad: first_bad.map(str::to_owned) });
            triage.likely_original = None;
            triage.thought_fixed_in = known.and_then(KnownBug::fixed_release);
        }
        let suspect_commits =
            inspection.map(|inspection| inspection.suspect_commits.clone()).unwrap_or_default();
        let author_part_count =
            view.parts.iter().filter(|part| part.authorship == Authorship::Reporter).count();
        let mut triage = Triage { fixes, suspect_commits, product, author_part_count, ..triage };
        if known.is_none_or(|known| known.fixed_in.is_none()) {
            for duplicate in self.database.shipped_duplicates(&issue.thread).await? {
                if let Some(theirs) = &duplicate.triage {
                    triage.inherit_fix(duplicate.name.number, theirs);
                }
            }
        }
        Ok(Triaged { triage, terms, provider })
    }

    /// Returns the fix that a maintainer has named, or else those in the source, or else those in a changelog.
    async fn fixes_of(
        &self,
        inspection: Option<&Inspection>,
        known: Option<&KnownBug>,
        error: Option<&Finding>,
        reading: &Reading,
    ) -> anyhow::Result<Vec<Change>> {
        if let Some(known) = known.filter(|known| known.fixed_in.is_some()) {
            let fix = Change {
                commit: None,
                subject: format!("Group {} is marked as fixed", known.group_id),
                version: known.fixed_in.clone(),
                confidence: Confidence::High,
                reason: "A maintainer named the version.".to_owned(),
                url: None,
                is_lead: false,
            };
            return Ok(Vec::from_iter((known.should_upgrade != Some(false)).then_some(fix)));
        }
        if let Some(inspection) = inspection.filter(|inspection| !inspection.fixes.is_empty()) {
            return Ok(inspection.fixes.clone());
        }
        let resource_types: Vec<_> = reading
            .resource_type
            .iter()
            .chain(error.and_then(|error| error.resource_type.as_ref()))
            .cloned()
            .collect();
        Ok(fixes_in_changelog(
            error,
            Some(reading),
            &self.database.changelog_entries(&resource_types, None).await?,
        ))
    }
}
