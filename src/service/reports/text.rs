//! The redacted text of a report's parts, whole or by the page.

use std::sync::Arc;

use futures_util::{Stream, StreamExt, stream};
use tftriage_engine::{Excerpt, excerpt};
use tftriage_intake::offline::part_heading;

use super::view::ReportView;
use crate::domain::reports::Part;
use crate::domain::{PartNumber, ReportId};
use crate::service::{Service, ServiceError};

const PAGE_LINES: u64 = 500;

/// Some numbered lines of a part.
pub struct TextPage {
    pub part: Part,
    pub lines: Vec<(u64, String)>,
    /// The first lines of the pages before and after.
    pub previous: Option<u64>,
    pub next: Option<u64>,
}

impl Service {
    /// Streams the redacted text of the parts in a view, one after another.
    pub fn text(self: Arc<Self>, view: ReportView) -> impl Stream<Item = anyhow::Result<String>> {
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

    /// Returns what the reporter wrote and saw in some parts of a report. Of a long part, it reads both ends.
    pub(in crate::service) async fn excerpt(
        self: &Arc<Self>,
        id: ReportId,
        parts: &[Part],
    ) -> anyhow::Result<Excerpt> {
        let mut excerpt = Excerpt::default();
        for part in parts {
            let (mut text, mut line) = (String::new(), 1);
            while !excerpt.is_full()
                && let Some(chunk) = self.database.chunk(id, part, line, &self.keys.sealing).await?
            {
                text.push_str(&chunk.text);
                line = chunk.next_line();
                if text.len() > excerpt::MAX_BYTES {
                    line = line.max(part.line_count);
                }
            }
            excerpt = self.run_blocking(move |_| excerpt.with_text(&text)).await?;
        }
        Ok(excerpt)
    }

    /// Returns the page of a part that holds a line.
    pub async fn text_page(
        &self,
        view: &ReportView,
        number: PartNumber,
        line: u64,
    ) -> Result<TextPage, ServiceError> {
        let part = view.parts.iter().find(|part| part.number == number).ok_or(ServiceError::NotFound)?;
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
        Ok(TextPage { part: part.clone(), lines, previous, next: (end <= part.line_count).then_some(end) })
    }
}
