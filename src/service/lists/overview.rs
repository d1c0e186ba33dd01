//! The figures of the dashboard.

use super::search::CountedPage;
use crate::domain::access::Maintainer;
use crate::domain::reports::DayCount;
use crate::domain::search::query::Search;
use crate::domain::search::{Facets, Listed, ListedReport, Selection, Sort};
use crate::domain::threads::ThreadFilter;
use crate::service::{Service, ServiceError};

const DAYS: i32 = 30;
const LATEST_REPORTS: u16 = 10;

/// What has come in lately.
pub struct Overview {
    pub latest_reports: Vec<ListedReport>,
    /// The counts of the latest thousand reports.
    pub facets: Facets,
    pub days: Vec<DayCount>,
    /// The number of issues that may hold a real credential.
    pub issues_with_credential: usize,
}

impl Service {
    /// Gathers the dashboard's figures.
    pub async fn overview(&self, maintainer: &Maintainer) -> Result<Overview, ServiceError> {
        let latest =
            Selection { search: Search::default(), sort: Sort::Latest, cursor: None, limit: LATEST_REPORTS };
        let CountedPage { facets, reports, .. } =
            self.list_and_count(Listed::Reports, &latest, maintainer).await?;
        Ok(Overview {
            latest_reports: reports,
            facets,
            days: self.reports_per_day(maintainer).await?,
            issues_with_credential: self.database.threads(ThreadFilter::WithCredential).await?.len(),
        })
    }

    /// Counts the reports of each of the last 30 days, the oldest first.
    pub async fn reports_per_day(&self, _: &Maintainer) -> Result<Vec<DayCount>, ServiceError> {
        Ok(self.database.day_counts(DAYS).await?)
    }
}
