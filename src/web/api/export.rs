//! A whole list as a file, written page by page.

use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::documents::ReportDocument;
use crate::domain::access::Maintainer;
use crate::domain::access_log::{About, Action};
use crate::domain::search::{Cursor, Listed, Selection};
use crate::web::caller::{BaseUrl, Id};
use crate::web::list_query::{ListQuery, MAX_LIMIT};
use crate::web::{App, Problem};

const GROUP_COLUMNS: &str = "id title status fixed_in is_regressed kind cause owner provider resource_type report_count first_seen last_seen workaround url";
const REPORT_COLUMNS: &str = "id created_at status title kind cause confidence owner provider provider_version resource_type summary url";

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Csv,
    Jsonl,
}

/// Export all that a search matches
#[utoipa::path(
    get,
    path = "/api/v1/export/{list}/{format}",
    params(("list" = inline(Listed), Path), ("format" = inline(Format), Path), ListQuery),
    responses((status = 200, description = "The file", content((String = "text/csv"), (String = "application/jsonl"))))
)]
pub async fn export(
    State(app): State<App>,
    Id((listed, format)): Id<(Listed, Format)>,
    maintainer: Maintainer,
    BaseUrl(base): BaseUrl,
    query: ListQuery,
) -> Result<Response, Problem> {
    let selection = Selection { cursor: None, limit: MAX_LIMIT, ..query.selection()? };
    app.service.database.log(&maintainer.name, Action::Exported, About::Site, &listed.to_string()).await?;
    let columns = if listed == Listed::Groups { GROUP_COLUMNS } else { REPORT_COLUMNS };
    let pages = stream::try_unfold(Some(selection), move |selection| {
        let (app, base) = (app.clone(), BaseUrl(base.clone()));
        async move {
            let Some(selection) = selection else { return anyhow::Ok(None) };
            let (rows, next) = page(&app, &base, listed, format, &selection).await?;
            let bytes = match format {
                Format::Jsonl => rows.iter().flat_map(|row| format!("{row}\n").into_bytes()).collect(),
                Format::Csv => as_csv(columns, &rows, selection.cursor.is_none())?,
            };
            Ok(Some((bytes, next.map(|cursor| Selection { cursor: Some(cursor), ..selection }))))
        }
    });
    let (media_type, extension) = if format == Format::Csv {
        ("text/csv; charset=utf-8", "csv")
    } else {
        ("application/jsonl", "jsonl")
    };
    let disposition = format!("attachment; filename=\"{listed}.{extension}\"");
    Ok((
        [(header::CONTENT_TYPE, media_type), (header::CONTENT_DISPOSITION, &disposition)],
        Body::from_stream(pages),
    )
        .into_response())
}

async fn page(
    app: &App,
    base: &BaseUrl,
    listed: Listed,
    format: Format,
    selection: &Selection,
) -> sqlx::Result<(Vec<Value>, Option<Cursor>)> {
    let with = |mut row: Value, more: Value| {
        if let (Some(row), Value::Object(more)) = (row.as_object_mut(), more) {
            row.extend(more);
        }
        row
    };
    if listed == Listed::Groups {
        let page = app.service.database.list_groups(selection).await?;
        let rows = page.items.iter().map(|group| {
            with(
                json!(group),
                json!({ "title": group.title(), "url": format!("{}/groups/{}", base.0, group.id) }),
            )
        });
        return Ok((rows.collect(), page.next));
    }
    let page = app.service.database.list_reports(selection).await?;
    let rows = page.items.into_iter().map(|report| {
        let subject = || report.analysis.as_ref().map(|analysis| json!(analysis.subject));
        let flat =
            report.matched().map(|finding| json!(finding)).or_else(subject).filter(|_| format == Format::Csv);
        with(json!(ReportDocument::listed(report, base)), flat.unwrap_or_default())
    });
    Ok((rows.collect(), page.next))
}

fn as_csv(columns: &str, rows: &[Value], has_head: bool) -> anyhow::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    if has_head {
        writer.write_record(columns.split(' '))?;
    }
    for row in rows {
        writer.write_record(columns.split(' ').map(|column| match &row[column] {
            Value::Null => String::new(),
            // A spreadsheet would run it as a formula.
            Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        }))?;
    }
    Ok(writer.into_inner()?)
}
