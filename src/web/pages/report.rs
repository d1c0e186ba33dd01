//! The page of a report, which is also its author's receipt.

use std::collections::BTreeSet;

use askama::Template;
use askama_web::WebTemplate;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Redirect, Response};
use tftriage_engine::tokenize::excerpt;
use tftriage_engine::{Analysis, Finding, MissingInfo, Verdict};
use tftriage_intake::ReceiptKey;

use super::message::Message;
use super::{brief, charts, issue_text, markup};
use crate::domain::ReportId;
use crate::domain::access::{Caller, Maintainer};
use crate::domain::groups::KnownBug;
use crate::domain::inbox::SimilarIssue;
use crate::domain::reports::{Audience, Status};
use crate::service::reports::read::MaintainerDetails;
use crate::service::reports::view::ReportView;
use crate::web::caller::Visitor;
use crate::web::extract::{BaseUrl, Id};
use crate::web::{App, Problem, submission};

/// GitHub refuses a longer address.
const MAX_BODY_IN_URL: usize = 6000;
const OPENING_LINES: usize = 80;
const OPENING_LINE_CHARS: usize = 2000;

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
    /// Empty for anyone but a maintainer.
    details: MaintainerDetails,
    brief: Option<String>,
    /// The first lines of an issue without an error, since its text is all there is.
    opening: Option<String>,
}

struct Receipt {
    key: ReceiptKey,
    age_recipient: String,
    similar: Vec<SimilarIssue>,
    /// Why an addition was refused, and the text that was typed for it.
    error: Option<String>,
    typed: String,
}

impl ReportPage {
    fn new(report: ReportView, visitor: Visitor, base: &BaseUrl) -> anyhow::Result<Self> {
        let path = format!("/reports/{}", report.id);
        let public_url = format!("{}{path}", base.0);
        let issue_text = report.public.as_ref().map(|public| issue_text::render(public, &public_url));
        let issue_text = issue_text.transpose()?.unwrap_or_default();
        Ok(Self {
            visitor,
            report,
            public_url,
            issue_text,
            path,
            receipt: None,
            brief: None,
            opening: None,
            details: MaintainerDetails::default(),
        })
    }

    fn known(&self, finding: &Finding) -> Option<&KnownBug> {
        self.report.known_bugs(finding).first().copied()
    }

    /// Returns what to tell the reporter about a fix in the source, unless a maintainer has named the version.
    fn upgrade_advice(&self, finding: &Finding) -> Option<String> {
        let is_decided = self.known(finding).is_some_and(|known| known.fixed_in.is_some());
        self.report
            .source
            .as_ref()
            .filter(|_| !is_decided)?
            .about(finding.fingerprint.as_str())?
            .upgrade_advice()
    }

    /// Returns the public issues about the finding's further attributes.
    fn further_issues(&self, finding: &Finding) -> BTreeSet<&String> {
        self.report.known_bugs(finding).into_iter().skip(1).flat_map(|known| &known.issues).collect()
    }

    fn without_findings(&self) -> &'static str {
        self.report.analysis.as_ref().and_then(Analysis::without_findings).unwrap_or(Analysis::NO_FINDINGS)
    }

    /// Returns a title for an issue, from what anyone may see.
    fn issue_title(&self) -> String {
        let public = self.report.public.iter();
        let readable = public.clone().flat_map(|view| &view.analysis).flat_map(Analysis::errors);
        let withheld = public.flat_map(|view| &view.verdicts).flat_map(|verdict| &verdict.findings);
        let mut errors = readable
            .map(|error| {
                (error.culprit_resource_type.as_ref(), &error.resource_type, error.kind, &error.attributes)
            })
            .chain(withheld.map(|error| {
                (error.culprit_resource_type.as_ref(), &error.resource_type, error.kind, &error.attributes)
            }));
        let described = errors.next().map(|(culprit, resource_type, kind, attributes)| {
            if let Some((culprit, victim)) = culprit.zip(resource_type.as_ref()) {
                return format!("{culprit}: a value changes during apply, which breaks {victim}");
            }
            let subject = resource_type.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
            let detail = attributes.first().map(|name| format!(" ({name})")).unwrap_or_default();
            format!("{subject}{}{detail}", kind.label())
        });
        self.report.title.clone().or(described).unwrap_or_default()
    }

    /// Returns the tracker's name and the address of its form, filled in with what anyone may see.
    fn new_issue(&self, finding: &Finding) -> Option<(String, String)> {
        let analysis = self
            .report
            .analysis
            .as_ref()
            .filter(|analysis| !analysis.missing.contains(&MissingInfo::ErrorOutput))?;
        let tracker = finding.tracker(analysis.terraform.as_ref())?;
        let (title, mut body) = (markup::in_url(&self.issue_title()), markup::in_url(&self.issue_text));
        if body.len() > MAX_BODY_IN_URL {
            body = markup::in_url(&format!("The whole report, without its secrets: {}", self.public_url));
        }
        Some((tracker.clone(), format!("https://github.com/{tracker}/issues/new?title={title}&body={body}")))
    }

    fn findings(&self) -> Vec<&Finding> {
        self.findings_and_noise().filter(|finding| !finding.noise).collect()
    }

    fn noise(&self) -> Vec<&Finding> {
        self.findings_and_noise().filter(|finding| finding.noise).collect()
    }

    fn findings_and_noise(&self) -> impl Iterator<Item = &Finding> {
        self.report.analysis.iter().flat_map(|analysis| &analysis.findings)
    }

    fn has_findings(&self) -> bool {
        !self.findings().is_empty() || self.report.verdicts.iter().any(|verdict| !verdict.findings.is_empty())
    }

    fn missing(&self) -> Vec<MissingInfo> {
        // The triage knows better what such an issue lacks.
        if self.opening.is_some() {
            return Vec::new();
        }
        Verdict::still_missing(self.report.analysis.as_ref(), &self.report.verdicts)
    }

    fn heading(&self) -> &str {
        let withheld =
            self.report.verdicts.iter().flat_map(|verdict| &verdict.findings).map(|finding| finding.kind);
        let kind = self.findings().first().map(|finding| finding.kind).into_iter().chain(withheld).next();
        self.report.title.as_deref().or(kind.map(|kind| kind.label())).unwrap_or("Report")
    }
}

/// Shows a report to whoever has its link.
pub async fn show(
    State(app): State<App>,
    Id(id): Id<ReportId>,
    visitor: Visitor,
    base: BaseUrl,
) -> Result<ReportPage, Problem> {
    let mut page =
        ReportPage::new(app.service.read_report_with_source(id, &visitor.caller).await?, visitor, &base)?;
    if let Some(maintainer) = page.visitor.maintainer() {
        page.details = app.service.maintainer_details(&page.report, maintainer).await?;
        page.brief =
            brief::render(&page.report, page.details.groups.first(), &base.0).map_err(anyhow::Error::from)?;
    }
    let is_prose = page.details.issue.is_some() && !page.has_findings();
    if let Some(part) = page.report.parts.first().filter(|_| is_prose) {
        let lines =
            app.service.text_page(&page.report, part.number, 1).await?.lines.into_iter().take(OPENING_LINES);
        page.opening = Some(
            lines
                .map(|(_, line)| excerpt(&line, OPENING_LINE_CHARS).to_string())
                .collect::<Vec<_>>()
                .join("\n"),
        );
    }
    Ok(page)
}

/// Shows a report to its author, with the forms that add to it and delete it.
pub async fn receipt(
    State(app): State<App>,
    Id((id, key)): Id<(ReportId, ReceiptKey)>,
    visitor: Visitor,
    base: BaseUrl,
) -> Result<ReportPage, Problem> {
    let report = app.service.read_receipt(id, &key).await?;
    let path = receipt_path(id, &key);
    let similar = app.service.similar_public_issues(&report).await?;
    let receipt = Some(Receipt {
        key,
        age_recipient: app.service.public_keys()?.age_recipient,
        similar,
        error: None,
        typed: String::new(),
    });
    Ok(ReportPage { path, receipt, ..ReportPage::new(report, visitor, &base)? })
}

pub async fn retry(
    State(app): State<App>,
    Id(id): Id<ReportId>,
    maintainer: Maintainer,
) -> Result<Redirect, Problem> {
    app.service.retry_uploads(id, &maintainer).await?;
    Ok(Redirect::to(&format!("/reports/{id}")))
}

pub async fn delete_as_maintainer(
    State(app): State<App>,
    Id(id): Id<ReportId>,
    caller: Caller,
) -> Result<Redirect, Problem> {
    app.service.delete_report(id, &caller).await?;
    Ok(Redirect::to("/reports"))
}

/// Adds the author's text and files, and goes back to the receipt. After an error, that shows what was typed.
pub async fn add(
    State(app): State<App>,
    Id((id, key)): Id<(ReportId, ReceiptKey)>,
    visitor: Visitor,
    base: BaseUrl,
    request: Request,
) -> Result<Response, Problem> {
    let caller = Caller::Holder(key.clone());
    let own = app.service.require_author(id, &caller).await?;
    let (received, outcome) = submission::receive_form(&app, &caller, request).await;
    let added = async {
        outcome?;
        Ok::<_, Problem>(app.service.add_to(own, received.submission).await?)
    };
    let Err(problem) = added.await else { return Ok(Redirect::to(&receipt_path(id, &key)).into_response()) };
    let mut page = receipt(State(app), Id((id, key)), visitor, base).await?;
    if let Some(receipt) = &mut page.receipt {
        receipt.typed = String::from_utf8_lossy(&received.typed_text).into_owned();
        receipt.error = Some(problem.detail);
    }
    Ok((problem.status, page).into_response())
}

pub async fn delete(
    State(app): State<App>,
    Id((id, key)): Id<(ReportId, ReceiptKey)>,
    visitor: Visitor,
) -> Result<Response, Problem> {
    app.service.delete_report(id, &Caller::Holder(key)).await?;
    Ok(Message { visitor, heading: "Deleted", text: "The report, its text and its files are deleted." }
        .into_response())
}

pub fn receipt_path(id: ReportId, key: &ReceiptKey) -> String {
    format!("/reports/{id}/receipt/{}", percent_encoding::utf8_percent_encode(key.as_str(), NOT_IN_KEYS))
}

/// The characters that are escaped in a key. A client that makes its own may put anything in it.
const NOT_IN_KEYS: &percent_encoding::AsciiSet =
    &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'_');
