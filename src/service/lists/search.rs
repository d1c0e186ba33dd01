//! Searching and exporting the lists of groups and reports.

use crate::domain::access::Maintainer;
use crate::domain::access_log::{About, Action};
use crate::domain::groups::Group;
use crate::domain::search::{Cursor, Facets, Listed, ListedReport, Page, Selection};
use crate::service::{Service, ServiceError};

/// A page of either list, with the counts of the list's start. The other list's field is empty.
pub struct CountedPage {
    pub facets: Facets,
    pub groups: Vec<Group>,
    pub reports: Vec<ListedReport>,
    pub next: Option<Cursor>,
}

impl Service {
    /// Returns a page of the groups that match.
    pub async fn list_groups(
        &self,
        selection: &Selection,
        _: &Maintainer,
    ) -> Result<Page<Group>, ServiceError> {
        Ok(self.database.list_groups(selection).await?)
    }

    /// Returns a page of the reports that match.
    pub async fn list_reports(
        &self,
        selection: &Selection,
        _: &Maintainer,
    ) -> Result<Page<ListedReport>, ServiceError> {
        Ok(self.database.list_reports(selection).await?)
    }

    /// Counts the start of a list by provider, resource type, cause and status.
    pub async fn count_facets(
        &self,
        listed: Listed,
        selection: &Selection,
        _: &Maintainer,
    ) -> Result<Facets, ServiceError> {
        Ok(self.database.facets(selection, listed).await?)
    }

    /// Returns a page of a list together with its counts, which usually takes one search.
    pub async fn list_and_count(
        &self,
        listed: Listed,
        selection: &Selection,
        _: &Maintainer,
    ) -> Result<CountedPage, ServiceError> {
        let (facets, rows) = self.database.facets_and_page(selection, listed).await?;
        let mut page = CountedPage { facets, groups: Vec::new(), reports: Vec::new(), next: rows.next };
        match listed {
            Listed::Groups => page.groups = self.database.load_groups_on(rows).await?.items,
            Listed::Reports => page.reports = self.database.load_reports_on(rows).await?.items,
        }
        Ok(page)
    }

    /// Records that a maintainer is about to download a whole list.
    pub async fn log_export(&self, listed: Listed, maintainer: &Maintainer) -> Result<(), ServiceError> {
        Ok(self.database.log(&maintainer.name, Action::Exported, About::Site, &listed.to_string()).await?)
    }
}
