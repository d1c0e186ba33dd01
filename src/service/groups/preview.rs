//! What a merge, a split or an unmerge would move, and which decisions would hold afterwards.

use crate::domain::access::Maintainer;
use crate::domain::groups::{Edit, Group, Issue, SplitOff};
use crate::domain::search::{Cursor, ListedReport, Page};
use crate::domain::{GroupId, ReportId};
use crate::service::{Service, ServiceError};

const LISTED_REPORTS: i64 = 20;

/// A move that a maintainer has yet to confirm.
pub enum Move {
    MergeInto(GroupId),
    Split(Vec<ReportId>),
    Unmerge,
}

impl From<Move> for Edit {
    fn from(confirmed: Move) -> Self {
        match confirmed {
            Move::MergeInto(other) => Self::MergeInto(other),
            Move::Split(reports) => Self::Split(reports),
            Move::Unmerge => Self::Unmerge,
        }
    }
}

pub struct Preview {
    /// The group that the reports are in now.
    pub from: Group,
    /// The group that they would be in, whose decisions would hold. A split makes a new one.
    pub to: Option<Group>,
    pub report_count: i64,
    /// The newest of the reports that would move.
    pub reports: Vec<ListedReport>,
    /// The issues that a merge would take along.
    pub issues: Vec<Issue>,
    /// The reports that were once the moving group's, and stay where they are.
    pub split_off: Vec<SplitOff>,
}

impl Service {
    /// Works out what a move of a group's reports would do.
    pub async fn preview_move(
        &self,
        id: GroupId,
        planned: &Move,
        _: &Maintainer,
    ) -> Result<Preview, ServiceError> {
        let group = self.database.group(id).await?.ok_or(ServiceError::NotFound)?;
        let (report_count, positions) = match planned {
            Move::Split(reports) => {
                let positions = self.database.positions_in_group(id, reports).await?;
                (positions.len() as i64, positions)
            }
            Move::MergeInto(_) | Move::Unmerge => self.database.own_reports(id, LISTED_REPORTS).await?,
        };
        let rows = positions.into_iter().map(|key| Cursor { key, id: 0 }).collect();
        let reports = self.database.load_reports_on(Page { items: rows, next: None }).await?.items;
        let preview =
            |from, to| Preview { from, to, report_count, reports, issues: Vec::new(), split_off: Vec::new() };
        match planned {
            Move::Split(_) if report_count == 0 => {
                Err(ServiceError::Invalid("Choose at least one report of this group."))
            }
            Move::Split(_) => Ok(preview(group, None)),
            Move::MergeInto(other) => {
                let target = self
                    .root_group(*other)
                    .await?
                    .ok_or(ServiceError::Invalid("There is no group with that number."))?;
                if target.id == id {
                    return Err(ServiceError::Invalid("These two are one group already."));
                }
                Ok(Preview { issues: self.database.issues(id).await?, ..preview(group, Some(target)) })
            }
            Move::Unmerge => {
                let root = self.root_group(id).await?.filter(|root| root.id != id);
                let root = root.ok_or(ServiceError::Invalid("This group is not merged into another."))?;
                Ok(Preview { split_off: self.database.split_off(id).await?, ..preview(root, Some(group)) })
            }
        }
    }

    /// Returns the group at the end of a chain of merges.
    async fn root_group(&self, mut id: GroupId) -> Result<Option<Group>, ServiceError> {
        loop {
            match self.database.group(id).await? {
                Some(Group { merged_into: Some(next), .. }) => id = next,
                group => return Ok(group),
            }
        }
    }
}
