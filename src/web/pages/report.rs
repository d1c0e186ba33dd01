//! A report, and the same page as its author's receipt.

use askama::Template;
use askama_web::WebTemplate;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Redirect, Response};

use super::{Message, markup};
use crate::analysis::{Analysis, Finding, Missing, Verdict};
use crate::intake::ReceiptKey;
use crate::store::ReportId;
use crate::store::access::Access;
use crate::store::parts::Readers;
use crate::store::reports::Status;
use crate::store::uploads::Upload;
use crate::triage::{Caller, ReportView};
use crate::web::caller::{BaseUrl, Id};
use crate::web::{App, Problem};

#[derive(Template, WebTemplate)]
#[template(path = "report.html")]
pub struct ReportPage {
    report: ReportView,
    /// This page's own path, which links to the text start with.
    path: String,
    receipt: Option<Receipt>,
    originals: Vec<Upload>,
    accesses: Vec<Access>,
}

struct Receipt {
    key: ReceiptKey,
    public_url: String,
    issue_text: String,
    age_recipient: String,
}

/// What anyone may see, for pasting into an issue.
#[derive(Template)]
#[template(path = "issue.md", escape = "none")]
struct IssueText<'t> {
    analysis: Option<&'t Analysis>,
    verdicts: &'t [Verdict],
    url: &'t str,
}

impl ReportPage {
    fn findings(&self, are_noise: bool) -> Vec<&Finding> {
        self.report
            .analysis
            .iter()
            .flat_map(|analysis| &analysis.findings)
            .filter(|finding| finding.noise == are_noise)
            .collect()
    }

    fn has_findings(&self) -> bool {
        !self.findings(false).is_empty()
            || self.report.verdicts.iter().any(|verdict| !verdict.findings.is_empty())
    }

    fn missing(&self) -> Vec<Missing> {
        Verdict::still_missing(self.report.analysis.as_ref(), &self.report.verdicts)
    }

    fn heading(&self) -> &str {
        let withheld =
            self.report.verdicts.iter().flat_map(|verdict| &verdict.findings).map(|finding| finding.kind);
        let kind =
            self.findings(false).first().map(|finding| finding.kind).into_iter().chain(withheld).next();
        self.report.title.as_deref().or(kind.map(|kind| kind.label())).unwrap_or("Report")
    }
}

pub async fn show(
    State(app): State<App>,
    Id(id): Id<ReportId>,
    caller: Caller,
) -> Result<ReportPage, Problem> {
    let report = app.view(id, &caller).await?;
    let mut page = ReportPage {
        report,
        path: format!("/reports/{id}"),
        receipt: None,
        originals: Vec::new(),
        accesses: Vec::new(),
    };
    if page.report.audience == Readers::Maintainers {
        page.originals = app.service.database.uploads(id).await?;
        page.originals.retain(|upload| !upload.is_paste);
        page.accesses = app.service.database.accesses(id).await?;
    }
    Ok(page)
}

pub async fn receipt(
    State(app): State<App>,
    Id((id, key)): Id<(ReportId, ReceiptKey)>,
    base: BaseUrl,
) -> Result<ReportPage, Problem> {
    let report = app.view(id, &Caller::Holder(key.clone())).await?;
    if report.audience != Readers::Author {
        return Err(Problem::not_found());
    }
    let public_url = format!("{}/reports/{id}", base.0);
    let issue_text = report.public.as_ref().map(|public| {
        IssueText { analysis: public.analysis.as_ref(), verdicts: &public.verdicts, url: &public_url }
            .render()
    });
    let issue_text = issue_text.transpose().map_err(anyhow::Error::from)?.unwrap_or_default();
    let path = receipt_path(id, &key);
    let receipt = Receipt {
        key,
        public_url,
        issue_text,
        age_recipient: app.service.keys.keys()?.age_recipient.clone(),
    };
    Ok(ReportPage { report, path, receipt: Some(receipt), originals: Vec::new(), accesses: Vec::new() })
}

pub async fn add(
    State(app): State<App>,
    Id((id, key)): Id<(ReportId, ReceiptKey)>,
    request: Request,
) -> Result<Redirect, Problem> {
    app.add_to(id, &Caller::Holder(key.clone()), request).await?;
    Ok(Redirect::to(&receipt_path(id, &key)))
}

pub async fn delete(
    State(app): State<App>,
    Id((id, key)): Id<(ReportId, ReceiptKey)>,
) -> Result<Response, Problem> {
    app.delete(id, &Caller::Holder(key)).await?;
    Ok(Message { heading: "Deleted", text: "The report, its text and its files are deleted." }
        .into_response())
}

pub fn receipt_path(id: ReportId, key: &ReceiptKey) -> String {
    format!("/reports/{id}/receipt/{}", percent_encoding::utf8_percent_encode(key.as_str(), NOT_IN_KEYS))
}

/// A client that makes its own key may put anything in it.
const NOT_IN_KEYS: &percent_encoding::AsciiSet =
    &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'_');
