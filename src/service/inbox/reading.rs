//! Reads a stored report as an issue of one tracker.

use std::sync::Arc;

use tftriage_engine::issues::{IssueText, ProviderTypes, Reading, Terms};
use tftriage_engine::{Analysis, Excerpt, IssueType};

use crate::domain::reports::Authorship;
use crate::domain::sources::ConnectedSource;
use crate::domain::threads::RepositoryName;
use crate::service::Service;
use crate::service::reports::view::ReportView;

/// What the author of a report wrote. Other people's comments may be about other bugs.
pub struct OwnText {
    title: String,
    body: Excerpt,
    pub analysis: Analysis,
}

impl OwnText {
    pub fn read(&self, types: &ProviderTypes, labelled_type: Option<IssueType>) -> (Reading, Terms) {
        IssueText { title: &self.title, body: &self.body, analysis: &self.analysis, labelled_type }
            .read(types)
    }
}

/// Returns the provider that a repository tracks: the one whose source it is, or the one that it is named after.
pub fn provider_of<'p>(repository: &'p RepositoryName, sources: &'p [ConnectedSource]) -> Option<&'p str> {
    let own = sources.iter().find(|source| source.is_repository(repository));
    own.map(|source| source.provider.as_str()).or(repository.provider())
}

impl Service {
    /// Returns the author's own text in a view, or `None` if the view holds no analysis.
    pub(in crate::service) async fn own_text(
        self: &Arc<Self>,
        view: &ReportView,
    ) -> anyhow::Result<Option<OwnText>> {
        let Some(mut analysis) = view.analysis.clone() else { return Ok(None) };
        analysis.findings.retain(|finding| !view.is_by_others(finding));
        let parts: Vec<_> =
            view.parts.iter().filter(|part| part.authorship == Authorship::Reporter).cloned().collect();
        let body = self.excerpt(view.id, &parts).await?;
        Ok(Some(OwnText { title: view.title.clone().unwrap_or_default(), body, analysis }))
    }

    /// Returns what these sources know of the provider that a repository tracks.
    pub(in crate::service) async fn provider_types(
        &self,
        repository: &RepositoryName,
        sources: &[ConnectedSource],
    ) -> anyhow::Result<ProviderTypes> {
        let provider = provider_of(repository, sources);
        let names = match sources.iter().find(|source| Some(source.provider.as_str()) == provider) {
            Some(source) => self.database.type_names(&source.provider).await?,
            None => Vec::new(),
        };
        Ok(ProviderTypes::new(provider, &names))
    }
}
