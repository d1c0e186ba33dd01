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
use crate::domain::groups::Group;
use crate::domain::search::{Cursor, Listed, ListedReport, Selection};
use crate::service::ServiceError;
use crate::web::extract::{BaseUrl, Id};
use crate::web::list_query::{ListQuery, MAX_LIMIT};
use crate::web::{App, Problem};

const GROUP_COLUMNS: &str = "id title status fixed_in is_regressed kind cause owner provider resource_type report_count first_seen last_seen workaround url fixed_product";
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
    app.service.log_export(listed, &maintainer).await?;
    let columns = if listed == Listed::Groups { GROUP_COLUMNS } else { REPORT_COLUMNS };
    let pages = stream::try_unfold(Some(selection), move |selection| {
        let (app, base, maintainer) = (app.clone(), BaseUrl(base.clone()), maintainer.clone());
        async move {
            let Some(selection) = selection else { return anyhow::Ok(None) };
            let (rows, next) = load_rows(&app, &maintainer, &base, listed, format, &selection).await?;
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

/// Returns one page of the list as rows, and the cursor of the next page.
async fn load_rows(
    app: &App,
    maintainer: &Maintainer,
    base: &BaseUrl,
    listed: Listed,
    format: Format,
    selection: &Selection,
) -> Result<(Vec<Value>, Option<Cursor>), ServiceError> {
    Ok(match listed {
        Listed::Groups => {
            let page = app.service.list_groups(selection, maintainer).await?;
            (page.items.iter().map(|group| group_row(group, base)).collect(), page.next)
        }
        Listed::Reports => {
            let page = app.service.list_reports(selection, maintainer).await?;
            (page.items.into_iter().map(|report| report_row(report, base, format)).collect(), page.next)
        }
    })
}

fn group_row(group: &Group, base: &BaseUrl) -> Value {
    with_fields(
        json!(group),
        json!({ "title": group.title(), "url": format!("{}/groups/{}", base.0, group.id) }),
    )
}

/// Returns a report's row. In CSV, the fields of the matching finding or of the subject stand beside its own.
fn report_row(report: ListedReport, base: &BaseUrl, format: Format) -> Value {
    let flattened = match (format, report.matched(), &report.analysis) {
        (Format::Csv, Some(finding), _) => json!(finding),
        (Format::Csv, None, Some(analysis)) => json!(analysis.subject),
        _ => Value::Null,
    };
    let title = json!({ "title": report.shown_title() });
    with_fields(with_fields(json!(ReportDocument::from_listed(report, base)), flattened), title)
}

fn with_fields(mut row: Value, more: Value) -> Value {
    if let (Some(row), Value::Object(more)) = (row.as_object_mut(), more) {
        row.extend(more);
    }
    row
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
