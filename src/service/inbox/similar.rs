//! Looks up the stored issues that resemble a text.

use std::sync::Arc;

use tftriage_engine::Finding;
use tftriage_engine::issues::similar::{self, Place};
use tftriage_engine::issues::{Reading, Terms};

use super::reading::provider_of;
use crate::domain::inbox::{InboxIssue, SimilarIssue};
use crate::domain::sources::ConnectedSource;
use crate::domain::threads::RepositoryName;
use crate::domain::triage::{CANDIDATES, Triage};
use crate::service::Service;
use crate::service::reports::view::ReportView;

const MAX_REPOSITORIES: usize = 5;
const MAX_SHOWN: usize = 3;

impl Service {
    /// Compares a text with a repository's issues before a place. Returns the result, and the similar issues.
    pub(super) async fn compare_with_earlier(
        &self,
        repository: &RepositoryName,
        place: Place,
        (reading, terms): (Reading, &Terms),
        error: Option<&Finding>,
    ) -> anyhow::Result<(Triage, Vec<InboxIssue>)> {
        let postings = self.database.postings(repository, terms, place.number).await?;
        let similar = similar::rank(place, terms, &postings.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let numbers: Vec<_> = similar.iter().take(CANDIDATES).map(|other| other.number).collect();
        let earlier = self.database.numbered_issues(repository, &numbers).await?;
        let triage_of =
            |number: i64| earlier.iter().find(|other| other.name.number == number)?.triage.as_ref();
        Ok((Triage::new(reading, error, similar, triage_of), earlier))
    }

    /// Returns the public issues that resemble a report, worked out from nothing but what its reader may see.
    pub async fn similar_public_issues(
        self: &Arc<Self>,
        view: &ReportView,
    ) -> anyhow::Result<Vec<SimilarIssue>> {
        let mut sources = self.database.sources().await?;
        sources.retain(ConnectedSource::is_public);
        let wanted = view.analysis.as_ref().and_then(|analysis| analysis.subject.provider.as_deref());
        let mut repositories = self.database.repositories().await?;
        repositories.retain(|repository| {
            let tracked = provider_of(&repository.name, &sources);
            repository.is_known_to_be_public()
                && tracked.zip(wanted).is_none_or(|(tracked, wanted)| tracked == wanted)
        });
        repositories.sort_by_key(|repository| provider_of(&repository.name, &sources) != wanted);
        if repositories.is_empty() {
            return Ok(Vec::new());
        }
        let Some(text) = self.own_text(view).await?.map(Arc::new) else { return Ok(Vec::new()) };

        let place = Place { number: i64::MAX, opened_at: view.created_at.timestamp() };
        let mut found = Vec::new();
        for repository in repositories.iter().take(MAX_REPOSITORIES) {
            let (types, own) = (self.provider_types(&repository.name, &sources).await?, Arc::clone(&text));
            let (reading, terms) = self.run_blocking(move |_| own.read(&types, None)).await?;
            let error = text.analysis.errors().next();
            let (triage, issues) =
                self.compare_with_earlier(&repository.name, place, (reading, &terms), error).await?;
            found.extend(triage.related().filter_map(|other| {
                let issue = issues
                    .iter()
                    .find(|issue| issue.name.number == other.number && issue.report_id != view.id)?;
                Some(SimilarIssue {
                    name: issue.name.clone(),
                    score: other.score,
                    reason: other.reason.clone(),
                })
            }));
        }
        found.sort_by(|one, other| other.score.total_cmp(&one.score));
        found.truncate(MAX_SHOWN);
        Ok(found)
    }
}
