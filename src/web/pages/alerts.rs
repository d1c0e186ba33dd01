//! The history of alerts, and their Atom feed.

use askama::Template;
use askama_web::WebTemplate;
use axum::extract::{Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Redirect, Response};
use chrono::{DateTime, Utc};
use serde::Deserialize;

use super::markup;
use super::paging::Paging;
use crate::domain::AlertId;
use crate::domain::access::Maintainer;
use crate::domain::alerts::{Alert, AlertDelivery};
use crate::service::alerts::AlertPage;
use crate::web::caller::Visitor;
use crate::web::extract::{BaseUrl, Id};
use crate::web::{App, Problem};

#[derive(Template, WebTemplate)]
#[template(path = "alerts.html")]
pub struct HistoryPage {
    visitor: Visitor,
    page: AlertPage,
    paging: Paging,
    feed_url: String,
    has_webhook: bool,
}

#[derive(Template)]
#[template(path = "alerts.xml")]
struct Feed {
    alerts: Vec<Alert>,
    base: String,
    updated: DateTime<Utc>,
}

#[derive(Deserialize)]
pub struct Start {
    cursor: Option<AlertId>,
}

pub async fn show(
    State(app): State<App>,
    visitor: Visitor,
    maintainer: Maintainer,
    BaseUrl(base): BaseUrl,
    Query(start): Query<Start>,
    paging: Paging,
) -> Result<HistoryPage, Problem> {
    Ok(HistoryPage {
        visitor,
        paging,
        page: app.service.alerts(start.cursor, &maintainer).await?,
        feed_url: format!("{base}/alerts/feed/{}", app.service.feed_key(&maintainer).await?),
        has_webhook: app.settings.has_alert_webhook,
    })
}

pub async fn feed(
    State(app): State<App>,
    Id(key): Id<String>,
    BaseUrl(base): BaseUrl,
) -> Result<Response, Problem> {
    let alerts = app.service.feed(&key).await?;
    let updated = alerts.first().map_or(DateTime::UNIX_EPOCH, |newest| newest.at);
    let feed = Feed { alerts, base, updated }.render().map_err(anyhow::Error::from)?;
    Ok(([(header::CONTENT_TYPE, "application/atom+xml; charset=utf-8")], feed).into_response())
}

pub async fn renew_feed(State(app): State<App>, admin: Maintainer) -> Result<Redirect, Problem> {
    app.service.renew_feed_key(&admin).await?;
    Ok(Redirect::to("/alerts"))
}
