//! Reading and changing one group. Each change answers with the group to look at next.

use axum::Json;
use axum::extract::{Query, State};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::body::Body;
use crate::domain::access::Maintainer;
use crate::domain::access_log::LogEntry;
use crate::domain::groups::{Change, Edit, Group, Issue};
use crate::domain::{GroupId, ReportId};
use crate::service::groups::details::GroupDetails;
use crate::web::extract::Id;
use crate::web::{App, Problem};

type Answer = Result<Json<GroupDocument>, Problem>;

#[derive(Serialize, ToSchema)]
pub struct GroupDocument {
    #[serde(flatten)]
    group: Group,
    merged_group_ids: Vec<GroupId>,
    issues: Vec<Issue>,
    /// The newest 100 notes and changes.
    history: Vec<LogEntry>,
}

#[derive(Deserialize, ToSchema)]
pub struct Note {
    text: String,
}

#[derive(Deserialize, ToSchema)]
pub struct Merge {
    into: GroupId,
}

#[derive(Deserialize, ToSchema)]
pub struct Split {
    reports: Vec<ReportId>,
}

#[derive(Deserialize, IntoParams)]
pub struct Linked {
    url: String,
}

/// Read a group
#[utoipa::path(get, path = "/api/v1/groups/{id}", operation_id = "show_group", params(("id" = i64, Path)), responses((status = 200, description = "The group", body = GroupDocument)))]
pub async fn show(State(app): State<App>, Id(id): Id<GroupId>, maintainer: Maintainer) -> Answer {
    let GroupDetails { group, merged, issues, history } = app.service.group_details(id, &maintainer).await?;
    let merged_group_ids = merged.iter().map(|group| group.id).collect();
    Ok(Json(GroupDocument { group, merged_group_ids, issues, history }))
}

async fn edit(app: App, id: GroupId, maintainer: Maintainer, edit: Edit) -> Answer {
    let next = app.service.edit_group(id, edit, &maintainer.name).await?;
    show(State(app), Id(next), maintainer).await
}

/// Set a group's status, workaround, cause or owner
#[utoipa::path(patch, path = "/api/v1/groups/{id}", params(("id" = i64, Path)), request_body = Change, responses((status = 200, description = "The group", body = GroupDocument)))]
pub async fn change(
    State(app): State<App>,
    Id(id): Id<GroupId>,
    maintainer: Maintainer,
    Body(change): Body<Change>,
) -> Answer {
    edit(app, id, maintainer, Edit::Change(change)).await
}

/// Add a note, which only maintainers see
#[utoipa::path(post, path = "/api/v1/groups/{id}/notes", params(("id" = i64, Path)), request_body = Note, responses((status = 200, description = "The group", body = GroupDocument)))]
pub async fn note(
    State(app): State<App>,
    Id(id): Id<GroupId>,
    maintainer: Maintainer,
    Body(note): Body<Note>,
) -> Answer {
    edit(app, id, maintainer, Edit::Note(note.text)).await
}

/// Merge a group, with its future reports, into another
#[utoipa::path(post, path = "/api/v1/groups/{id}/merge", params(("id" = i64, Path)), request_body = Merge, responses((status = 200, description = "The other group", body = GroupDocument)))]
pub async fn merge(
    State(app): State<App>,
    Id(id): Id<GroupId>,
    maintainer: Maintainer,
    Body(merge): Body<Merge>,
) -> Answer {
    edit(app, id, maintainer, Edit::MergeInto(merge.into)).await
}

/// Take a merged group out again
#[utoipa::path(delete, path = "/api/v1/groups/{id}/merge", params(("id" = i64, Path)), responses((status = 200, description = "The group", body = GroupDocument)))]
pub async fn unmerge(State(app): State<App>, Id(id): Id<GroupId>, maintainer: Maintainer) -> Answer {
    edit(app, id, maintainer, Edit::Unmerge).await
}

/// Move some of a group's reports to a new group
#[utoipa::path(post, path = "/api/v1/groups/{id}/split", params(("id" = i64, Path)), request_body = Split, responses((status = 200, description = "The new group", body = GroupDocument)))]
pub async fn split(
    State(app): State<App>,
    Id(id): Id<GroupId>,
    maintainer: Maintainer,
    Body(split): Body<Split>,
) -> Answer {
    edit(app, id, maintainer, Edit::Split(split.reports)).await
}

/// Link an issue
#[utoipa::path(post, path = "/api/v1/groups/{id}/issues", params(("id" = i64, Path)), request_body = Issue, responses((status = 200, description = "The group", body = GroupDocument)))]
pub async fn link(
    State(app): State<App>,
    Id(id): Id<GroupId>,
    maintainer: Maintainer,
    Body(issue): Body<Issue>,
) -> Answer {
    edit(app, id, maintainer, Edit::Link(issue)).await
}

/// Unlink an issue
#[utoipa::path(delete, path = "/api/v1/groups/{id}/issues", params(("id" = i64, Path), Linked), responses((status = 200, description = "The group", body = GroupDocument)))]
pub async fn unlink(
    State(app): State<App>,
    Id(id): Id<GroupId>,
    maintainer: Maintainer,
    Query(issue): Query<Linked>,
) -> Answer {
    edit(app, id, maintainer, Edit::Unlink(issue.url)).await
}
