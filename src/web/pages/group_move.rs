//! The page that shows what a merge, a split or an unmerge would do, and asks for a confirmation.

use askama::Template;
use askama_web::WebTemplate;
use axum::extract::{Query, State};

use super::fields::Fields;
use super::group_form::named_move;
use super::markup;
use crate::domain::GroupId;
use crate::domain::access::Maintainer;
use crate::domain::groups::GroupStatus;
use crate::service::groups::preview::{Move, Preview};
use crate::web::caller::Visitor;
use crate::web::extract::Id;
use crate::web::{App, Problem};

#[derive(Template, WebTemplate)]
#[template(path = "group_move.html")]
pub struct MovePage {
    visitor: Visitor,
    id: GroupId,
    planned: Move,
    preview: Preview,
}

impl MovePage {
    fn count(&self) -> i64 {
        self.preview.report_count
    }

    fn is_list_cut(&self) -> bool {
        self.count() > self.preview.reports.len() as i64
    }

    /// Returns each decision's name, with its value for the moving reports now and afterwards.
    fn decisions(&self) -> Vec<(&'static str, Option<String>, Option<String>)> {
        let after = self.preview.to.as_ref().map(|group| group.decisions.in_words());
        let rows =
            self.preview.from.decisions.in_words().into_iter().enumerate().map(|(place, (name, now))| {
                let of_new_group = (place == 0).then(|| GroupStatus::New.to_string());
                (name, now, after.as_ref().map_or(of_new_group, |after| after[place].1.clone()))
            });
        rows.filter(|(_, now, after)| now.is_some() || after.is_some()).collect()
    }
}

/// Reads the move that a query names.
pub fn planned_move(query: &Fields) -> Result<Move, Problem> {
    named_move(query)?.ok_or_else(Problem::not_found)
}

pub async fn show(
    State(app): State<App>,
    Id(id): Id<GroupId>,
    visitor: Visitor,
    maintainer: Maintainer,
    Query(query): Query<Fields>,
) -> Result<MovePage, Problem> {
    let planned = planned_move(&query)?;
    Ok(MovePage { preview: app.service.preview_move(id, &planned, &maintainer).await?, visitor, id, planned })
}
