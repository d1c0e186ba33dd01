//! The maintainers' list of reports.

use askama::Template;
use askama_web::WebTemplate;
use axum::extract::State;

use super::markup;
use crate::store::lists::{Facets, Filter, ListedReport, Page};
use crate::triage::Maintainer;
use crate::web::list_query::ListQuery;
use crate::web::{App, Problem};

#[derive(Template, WebTemplate)]
#[template(path = "dashboard.html")]
pub struct Dashboard {
    filter: Filter,
    facets: Facets,
    reports: Page<ListedReport>,
}

impl Dashboard {
    /// The filter as a form's fields.
    fn fields(&self) -> [(&'static str, String); 5] {
        let Filter { words, provider, resource_type, cause, group } = self.filter.clone();
        let fields = [
            ("q", words),
            ("provider", provider),
            ("resource_type", resource_type),
            ("cause", cause.map(|cause| cause.to_string())),
            ("group", group.map(|group| group.to_string())),
        ];
        fields.map(|(name, value)| (name, value.unwrap_or_default()))
    }

    fn is_chosen(&self, field: &str, value: &str) -> bool {
        self.fields().iter().any(|(name, chosen)| *name == field && chosen == value)
    }

    fn is_filtered(&self) -> bool {
        self.fields().iter().any(|(_, value)| !value.is_empty())
    }

    /// The finding that the filter is about, or else the most important one.
    fn shown<'r>(&self, report: &'r ListedReport) -> Option<&'r crate::analysis::Finding> {
        let findings = &report.analysis.as_ref()?.findings;
        let Filter { provider, resource_type, cause, .. } = &self.filter;
        let matching = findings.iter().find(|finding| {
            cause.is_none_or(|cause| cause == finding.cause)
                && (provider.is_none() || *provider == finding.provider)
                && (resource_type.is_none() || *resource_type == finding.resource_type)
        });
        matching.or(findings.first())
    }
}

pub async fn show(State(app): State<App>, _: Maintainer, query: ListQuery) -> Result<Dashboard, Problem> {
    let database = &app.service.database;
    let reports = database.list_reports(&query.filter, query.cursor, query.limit).await?;
    Ok(Dashboard { filter: query.filter, facets: database.facets().await?, reports })
}
