//! Loads the groups and reports on a page of a list.

use serde::Deserialize;
use sqlx::types::Json;
use tftriage_engine::{Analysis, Cause, Owner, Product};

use super::matches::Matches;
use crate::domain::groups::Group;
use crate::domain::search::{Cursor, Listed, ListedReport, Page, Selection};
use crate::domain::{GroupId, ReportId};
use crate::store::{Database, parse_enum};

/// The group of a report's findings with one fingerprint, and that group's corrections.
#[derive(Debug, Deserialize)]
struct Grouped {
    fingerprint: String,
    group: GroupId,
    cause: Option<Cause>,
    owner: Option<Owner>,
}

impl Database {
    pub(super) async fn page(&self, selection: &Selection, listed: Listed) -> sqlx::Result<Page<Cursor>> {
        let limit = usize::from(selection.limit);
        self.matches(selection, listed, "", limit..=limit).await.map(Matches::into_page)
    }

    pub async fn list_groups(&self, selection: &Selection) -> sqlx::Result<Page<Group>> {
        self.load_groups_on(self.page(selection, Listed::Groups).await?).await
    }

    pub async fn load_groups_on(&self, Page { items, next }: Page<Cursor>) -> sqlx::Result<Page<Group>> {
        let ids: Vec<_> = items.into_iter().map(|row| GroupId(row.id)).collect();
        Ok(Page { items: self.groups(&ids).await?, next })
    }

    /// Lists reports. One matches by any one of its findings or, if it has none, by its subject.
    pub async fn list_reports(&self, selection: &Selection) -> sqlx::Result<Page<ListedReport>> {
        self.load_reports_on(self.page(selection, Listed::Reports).await?).await
    }

    pub async fn load_reports_on(
        &self,
        Page { items, next }: Page<Cursor>,
    ) -> sqlx::Result<Page<ListedReport>> {
        let (positions, ranks): (Vec<_>, Vec<_>) = items.into_iter().map(|row| (row.key, row.id)).unzip();
        let rows = sqlx::query!(
            r#"SELECT id, time_of(position) AS "created_at!", status, error, title, analysis AS "analysis: Json<Analysis>", matched AS "rank!",
                   to_jsonb(ARRAY(
                       SELECT jsonb_build_object('fingerprint', listings.fingerprint, 'group', group_id, 'cause', corrected_cause, 'owner', corrected_owner)
                       FROM listings JOIN groups ON groups.id = group_id WHERE position = reports.position ORDER BY rank
                   )) AS "filed!: Json<Vec<Grouped>>"
               FROM unnest($1::bigint[], $2::bigint[]) WITH ORDINALITY AS page (position, matched, place) JOIN reports USING (position)
               ORDER BY place"#,
            &positions,
            &ranks,
        );
        let items = rows.fetch_all(&self.pool).await?.into_iter().map(|row| {
            let mut analysis = row.analysis.map(|json| json.0);
            let mut group_ids = Vec::new();
            for filed in row.filed.0 {
                let product = analysis.as_ref().map_or(Product::Terraform, Analysis::product);
                let findings = analysis.iter_mut().flat_map(|analysis| &mut analysis.findings);
                for finding in findings.filter(|finding| finding.fingerprint.as_str() == filed.fingerprint) {
                    finding.correct(filed.cause, filed.owner, product);
                }
                if !group_ids.contains(&filed.group) {
                    group_ids.push(filed.group);
                }
            }
            Ok(ListedReport {
                id: ReportId(row.id),
                created_at: row.created_at,
                status: parse_enum(&row.status)?,
                error: row.error,
                title: row.title,
                analysis,
                group_ids,
                rank: usize::try_from(row.rank).unwrap_or_default(),
            })
        });
        Ok(Page { items: items.collect::<sqlx::Result<_>>()?, next })
    }
}
