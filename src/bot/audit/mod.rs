//! Triages a repository's backlog with no server, database or writes.

pub mod input;
mod output;

use std::sync::atomic::{AtomicUsize, Ordering};

use tftriage_engine::changelog::Entry;
use tftriage_engine::issues::similar::{Index, Place};
use tftriage_engine::issues::{IssueText, ProviderTypes, Reading, Terms};
use tftriage_engine::{Analysis, Excerpt, Finding};
use tftriage_intake::offline::Offline;
use tftriage_source::{Inspection, Issue, Report, Source, fixes_in_changelog};

use crate::domain::release::ProductName;
use crate::domain::triage::Triage;
use input::RawIssue;
pub use output::Audit;

/// How many issues are read at a time, so that only their terms are in memory at once.
const BATCH: usize = 1000;

/// What an audit works with.
pub struct Auditor {
    pub offline: Offline,
    pub provider: ProviderTypes,
    pub source: Option<Source>,
    pub changelog: Option<Vec<Entry>>,
}

/// A redacted issue, with all that was worked out about it.
pub struct Audited {
    number: i64,
    title: String,
    url: Option<String>,
    is_open: bool,
    /// It is `None` for an issue whose text could not be read.
    analysis: Option<Analysis>,
    triage: Triage,
    /// Why only its title was read, or nothing.
    unread: Option<String>,
    /// Why the source could not be searched for it.
    pub source_error: Option<String>,
}

impl Audited {
    fn first_error(&self) -> Option<&Finding> {
        self.analysis.as_ref()?.errors().next()
    }
}

impl Auditor {
    /// Triages issues, and calls `on_issue` after each. They come back in the order of their numbers.
    pub fn run(&self, mut issues: Vec<RawIssue>, on_issue: impl Fn() + Sync) -> Vec<Audited> {
        issues.sort_by_key(|issue| issue.number);
        issues.dedup_by_key(|issue| issue.number);
        let mut index = Index::default();
        let mut all: Vec<Audited> = Vec::new();
        for batch in issues.chunks(BATCH) {
            let read = on_all_cores(batch, |issue| {
                let read = self.read(issue);
                on_issue();
                read
            });
            for (issue, (mut audited, terms)) in batch.iter().zip(read) {
                let place = Place { number: issue.number, opened_at: issue.opened_at().unwrap_or_default() };
                let triage_of = |number: i64| {
                    Some(&all[all.binary_search_by_key(&number, |earlier| earlier.number).ok()?].triage)
                };
                let Triage { reading, fixes, suspects, suspect_commits, .. } =
                    std::mem::take(&mut audited.triage);
                let similar = index.find_and_add(place, terms);
                audited.triage = Triage {
                    fixes,
                    suspects,
                    suspect_commits,
                    product: self.provider.name().map(ProductName::named),
                    ..Triage::new(reading, audited.first_error(), similar, triage_of)
                };
                all.push(audited);
            }
        }
        // From the newest back, so that a fix travels along a chain of duplicates.
        for place in (0..all.len()).rev() {
            let (earlier, later) = all.split_at_mut(place);
            let Audited { number, triage, .. } = &later[0];
            if let Some(Ok(original)) =
                triage.likely_original.map(|own| earlier.binary_search_by_key(&own, |other| other.number))
            {
                earlier[original].triage.inherit_fix(*number, triage);
            }
        }
        all
    }

    /// Works out all that needs no other issue.
    fn read(&self, issue: &RawIssue) -> (Audited, Terms) {
        let mut audited = Audited {
            number: issue.number,
            title: String::new(),
            url: issue.url.clone(),
            is_open: issue.is_open(),
            analysis: None,
            triage: Triage::default(),
            unread: None,
            source_error: None,
        };
        let analysed = self.offline.analyze(&issue.text().as_bytes()).or_else(|error| {
            audited.unread = Some(error.to_string());
            self.offline.analyze(&issue.title_line().as_bytes())
        });
        let Ok(mut analysed) = analysed else {
            return (audited, Terms::default());
        };
        audited.title = analysed.excerpt.take_first_line();
        let (body, analysis) = (&analysed.excerpt, &analysed.analysis);
        let text = IssueText { title: &audited.title, body, analysis, labelled_type: issue.labelled_type() };
        let (mut reading, terms) = text.read(&self.provider);
        if audited.unread.is_some() {
            reading.missing.clear();
        }
        if audited.is_open {
            match self.inspect(issue, &audited.title, body, analysis, &reading) {
                Ok(Inspection { fixes, suspects, suspect_commits, .. }) => {
                    audited.triage = Triage { fixes, suspects, suspect_commits, ..Triage::default() };
                }
                Err(error) => audited.source_error = Some(error.to_string()),
            }
        }
        audited.triage.reading = reading;
        audited.analysis = Some(analysed.analysis);
        (audited, terms)
    }

    /// Looks an issue up in the source, and in the changelog if that shows no fix.
    fn inspect(
        &self,
        issue: &RawIssue,
        title: &str,
        excerpt: &Excerpt,
        analysis: &Analysis,
        reading: &Reading,
    ) -> Result<Inspection, tftriage_source::SourceError> {
        let mut found = Inspection::default();
        if let Some(source) = &self.source {
            let issue = Issue {
                number: Some(issue.number.unsigned_abs()),
                title,
                reading,
                created_at: issue.opened_at(),
            };
            found = source.inspect(Report { analysis, excerpt, issue: Some(issue) })?;
        }
        let error = analysis.errors().next();
        if !error.is_some_and(Finding::may_be_a_bug) {
            found.suspects.clear();
        }
        if let Some(entries) = self.changelog.as_ref().filter(|_| found.fixes.is_empty()) {
            found.fixes = fixes_in_changelog(error, Some(reading), entries);
        }
        Ok(found)
    }
}

/// Maps the items on threads of their own, since the analysis waits for the shared pool and so cannot run in it.
fn on_all_cores<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        places.map_while(|place| Some((place, work(items.get(place)?)))).collect::<Vec<_>>()
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from).min(8);
    let mut done: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..cores).map(|_| scope.spawn(worker)).collect();
        let joined = threads.into_iter().map(|thread| thread.join());
        joined.flat_map(|done| done.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    });
    done.sort_by_key(|&(place, _)| place);
    done.into_iter().map(|(_, result)| result).collect()
}
