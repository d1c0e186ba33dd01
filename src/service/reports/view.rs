//! A report as far as the caller may see it. Every route reads reports through this.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use futures_util::{Stream, StreamExt, stream};
use subtle::ConstantTimeEq;
use tftriage_engine::{Analysis, Verdict};
use tftriage_intake::Spool;
use tftriage_intake::offline::part_heading;

use crate::domain::access::{Caller, Maintainer};
use crate::domain::access_log::{About, Action};
use crate::domain::reports::{Audience, Part, Status, View};
use crate::domain::{GroupId, PartNumber, ReportId, UploadId};
use crate::service::{KnownBug, Service};
use crate::store::reports::Report;

const PAGE_LINES: u64 = 500;

pub struct ReportView {
    pub id: ReportId,
    pub created_at: DateTime<Utc>,
    pub status: Status,
    pub error: Option<String>,
    pub title: Option<String>,
    /// Who the caller is to this report.
    pub audience: Audience,
    pub notices: Vec<String>,
    /// Of the parts that the caller may read.
    pub analysis: Option<Analysis>,
    /// Of each ciphertext that the caller may not.
    pub verdicts: Vec<Verdict>,
    /// What anyone may see of the whole report.
    pub public: Option<View>,
    pub parts: Vec<Part>,
    /// Of the findings in `analysis`.
    pub known: Vec<KnownBug>,
}

impl ReportView {
    /// Without what is known of its bugs.
    pub(crate) fn new(report: Report, caller: &Caller) -> Self {
        let audience = match caller {
            Caller::Maintainer(_) => Audience::Maintainers,
            Caller::Holder(key) if key.hash().0[..].ct_eq(&report.receipt_hash).into() => Audience::Author,
            _ => Audience::Anyone,
        };
        let is_done = report.status == Status::Done;
        // Until the parts have been read, nobody knows which words of the title are secrets.
        let title = report.title.filter(|_| report.analysis.is_some());
        let whole = View { analysis: report.analysis, verdicts: Vec::new() };
        let public = report.public_view.unwrap_or_else(|| whole.clone());
        let View { analysis, verdicts } = match audience {
            _ if !is_done => View { analysis: None, verdicts: Vec::new() },
            Audience::Maintainers => whole,
            Audience::Author => report.author_view.unwrap_or(whole),
            Audience::Anyone => public.clone(),
        };
        let notices = report
            .notices
            .into_iter()
            .filter(|notice| !notice.is_confidential || audience == Audience::Maintainers);
        Self {
            id: report.id,
            created_at: report.created_at,
            status: report.status,
            error: report.error,
            title,
            audience,
            notices: notices.map(|notice| notice.text).collect(),
            known: Vec::new(),
            analysis,
            verdicts,
            public: is_done.then_some(public),
            parts: report.parts.into_iter().filter(|part| audience.may_read(part.readers)).collect(),
        }
    }

    pub fn group_ids(&self) -> Vec<GroupId> {
        let mut ids = Vec::new();
        for known in &self.known {
            ids.extend(Some(known.group_id).filter(|id| !ids.contains(id)));
        }
        ids
    }
}

pub struct TextPage {
    pub part: Part,
    pub lines: Vec<(u64, String)>,
    /// The first lines of the pages before and after.
    pub previous: Option<u64>,
    pub next: Option<u64>,
}

impl Service {
    pub async fn view(&self, id: ReportId, caller: &Caller) -> sqlx::Result<Option<ReportView>> {
        let Some(report) = self.database.report(id).await? else { return Ok(None) };
        let mut view = ReportView::new(report, caller);
        self.add_known(std::slice::from_mut(&mut view)).await?;
        Ok(Some(view))
    }

    /// The redacted text of the parts in a view, one after another.
    pub fn text(self: Arc<Self>, view: ReportView) -> impl Stream<Item = sqlx::Result<String>> {
        let id = view.id;
        stream::iter(view.parts.into_iter().enumerate()).flat_map(move |(index, part)| {
            let heading = (index > 0).then(|| Ok(part_heading(part.name.as_deref())));
            let chunks =
                stream::try_unfold((Arc::clone(&self), part, 1), move |(service, part, line)| async move {
                    let chunk = service.database.chunk(id, &part, line, &service.keys.sealing).await?;
                    Ok(chunk
                        .map(|chunk| (chunk.next_line(), chunk.text))
                        .map(|(next, text)| (text, (service, part, next))))
                });
            stream::iter(heading).chain(chunks)
        })
    }

    /// The page of a part that holds a line.
    pub async fn text_page(
        &self,
        view: &ReportView,
        number: PartNumber,
        line: u64,
    ) -> sqlx::Result<Option<TextPage>> {
        let Some(part) = view.parts.iter().find(|part| part.number == number) else { return Ok(None) };
        let first = line.min(part.line_count).saturating_sub(1) / PAGE_LINES * PAGE_LINES + 1;
        let end = first + PAGE_LINES;
        let mut lines = Vec::new();
        let mut next = first;
        while next < end
            && let Some(chunk) = self.database.chunk(view.id, part, next, &self.keys.sealing).await?
        {
            let numbered = (chunk.first_line..)
                .zip(chunk.text.lines())
                .filter(|(number, _)| (first..end).contains(number));
            lines.extend(numbered.map(|(number, text)| (number, text.to_owned())));
            next = chunk.next_line();
        }
        let previous = first.checked_sub(PAGE_LINES).filter(|&line| line > 0);
        Ok(Some(TextPage {
            part: part.clone(),
            lines,
            previous,
            next: (end <= part.line_count).then_some(end),
        }))
    }

    /// An upload as it was sent. The download is logged before it starts.
    pub async fn original(
        &self,
        report: ReportId,
        id: UploadId,
        maintainer: &Maintainer,
    ) -> anyhow::Result<Option<Spool>> {
        if !self.database.uploads(report).await?.iter().any(|upload| upload.id == id && !upload.is_paste) {
            return Ok(None);
        }
        self.database.log(&maintainer.name, Action::DownloadedOriginal, About::Report(report), "").await?;
        self.blobs.get(id, &self.keys.sealing).await.map(Some)
    }
}
