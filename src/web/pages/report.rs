//! A report, and the same page as its author's receipt.

use askama::Template;
use askama_web::WebTemplate;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Redirect, Response};
use tftriage_engine::{Analysis, Finding, MissingInfo, Verdict};
use tftriage_intake::ReceiptKey;

use super::{Message, charts, markup};
use crate::domain::ReportId;
use crate::domain::access::Caller;
use crate::domain::access_log::{About, LogEntry};
use crate::domain::groups::Group;
use crate::domain::reports::{Audience, Status};
use crate::service::{KnownBug, ReportView};
use crate::store::reports::uploads::Upload;
use crate::store::threads::Thread;
use crate::web::caller::{BaseUrl, Id, Visitor};
use crate::web::{App, Problem};

#[derive(Template, WebTemplate)]
#[template(path = "report.html")]
pub struct ReportPage {
    visitor: Visitor,
    report: ReportView,
    public_url: String,
    issue_text: String,
    /// This page's own path, which links to the text start with.
    path: String,
    receipt: Option<Receipt>,
    originals: Vec<Upload>,
    accesses: Vec<LogEntry>,
    groups: Vec<Group>,
    similar: Vec<Group>,
    thread: Option<Thread>,
    can_retry: bool,
}

struct Receipt {
    key: ReceiptKey,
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
    fn new(report: ReportView, visitor: Visitor, base: &BaseUrl) -> anyhow::Result<Self> {
        let path = format!("/reports/{}", report.id);
        let public_url = format!("{}{path}", base.0);
        let issue_text = report.public.as_ref().map(|public| {
            IssueText { analysis: public.analysis.as_ref(), verdicts: &public.verdicts, url: &public_url }
                .render()
        });
        let issue_text = issue_text.transpose()?.unwrap_or_default();
        Ok(Self {
            visitor,
            report,
            public_url,
            issue_text,
            path,
            receipt: None,
            originals: Vec::new(),
            accesses: Vec::new(),
            groups: Vec::new(),
            similar: Vec::new(),
            thread: None,
            can_retry: false,
        })
    }

    fn known(&self, finding: &Finding) -> Option<&KnownBug> {
        self.report.known.iter().find(|known| known.fingerprint == finding.fingerprint.as_str())
    }

    /// The tracker's name, and the address of its form. That holds no more than a verdict does.
    fn new_issue(&self, finding: &Finding) -> Option<(String, String)> {
        let analysis = self
            .report
            .analysis
            .as_ref()
            .filter(|analysis| !analysis.missing.contains(&MissingInfo::ErrorOutput))?;
        let tracker = finding.tracker(analysis.terraform.as_ref())?;
        let subject = finding.resource_type.iter().map(|name| format!("{name}: ")).collect::<String>();
        let [title, body] = [&format!("{subject}{}", finding.kind.label()), &self.issue_text]
            .map(|text| markup::in_url(text));
        Some((tracker.clone(), format!("https://github.com/{tracker}/issues/new?title={title}&body={body}")))
    }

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

    fn missing(&self) -> Vec<MissingInfo> {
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
    visitor: Visitor,
    base: BaseUrl,
) -> Result<ReportPage, Problem> {
    let mut page = ReportPage::new(app.view(id, &visitor.caller).await?, visitor, &base)?;
    if page.report.audience == Audience::Maintainers {
        let database = &app.service.database;
        page.originals = database.uploads(id).await?;
        page.can_retry = page.originals.iter().any(|upload| upload.is_unread);
        page.originals.retain(|upload| !upload.is_paste);
        page.accesses = database.log_entries(About::Report(id), None).await?;
        page.thread = database.thread_of(id).await?;
        let ids = page.report.group_ids();
        page.groups = database.groups(&ids).await?;
        if let Some(&first) = ids.first() {
            page.similar = database.similar_groups(first).await?;
            page.similar.retain(|group| !ids.contains(&group.id));
        }
    }
    Ok(page)
}

pub async fn receipt(
    State(app): State<App>,
    Id((id, key)): Id<(ReportId, ReceiptKey)>,
    visitor: Visitor,
    base: BaseUrl,
) -> Result<ReportPage, Problem> {
    let report = app.view(id, &Caller::Holder(key.clone())).await?;
    if report.audience != Audience::Author {
        return Err(Problem::not_found());
    }
    let path = receipt_path(id, &key);
    let receipt = Some(Receipt { key, age_recipient: app.service.keys.keys()?.age_recipient.clone() });
    Ok(ReportPage { path, receipt, ..ReportPage::new(report, visitor, &base)? })
}

pub async fn retry(State(app): State<App>, Id(id): Id<ReportId>) -> Result<Redirect, Problem> {
    app.service.retry(id).await?;
    Ok(Redirect::to(&format!("/reports/{id}")))
}

pub async fn delete_as_maintainer(
    State(app): State<App>,
    Id(id): Id<ReportId>,
    caller: Caller,
) -> Result<Redirect, Problem> {
    app.delete(id, &caller).await?;
    Ok(Redirect::to("/reports"))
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
    Ok(Message {
        visitor: Visitor::stranger(),
        heading: "Deleted",
        text: "The report, its text and its files are deleted.",
    }
    .into_response())
}

pub fn receipt_path(id: ReportId, key: &ReceiptKey) -> String {
    format!("/reports/{id}/receipt/{}", percent_encoding::utf8_percent_encode(key.as_str(), NOT_IN_KEYS))
}

/// A client that makes its own key may put anything in it.
const NOT_IN_KEYS: &percent_encoding::AsciiSet =
    &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'_');
