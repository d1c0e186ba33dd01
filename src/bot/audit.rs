//! Writes one report on a repository's backlog, with no server, database or writes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use askama::Template;
use tftriage_engine::changelog::{Entry, FixQuery};
use tftriage_engine::{Cause, ErrorKind, Finding, Owner};
use tftriage_intake::offline::Offline;

use crate::forge::{Issue, RepoClient, with_retries};
use crate::markdown::code;

/// An issue with its first error.
struct Audited {
    number: i64,
    url: String,
    is_open: bool,
    finding: Finding,
    /// The tracker where the finding should be reported.
    tracker: Option<String>,
}

/// The report, which displays as Markdown.
#[derive(Template)]
#[template(path = "audit.md", escape = "none")]
pub struct Audit {
    repository: String,
    issue_count: u64,
    without_error: u64,
    undetermined: u64,
    /// The issues with a certain finding, the oldest first.
    diagnosed: Vec<Audited>,
    changelog: Option<Vec<Entry>>,
}

/// Diagnoses a repository's newest issues, up to a limit, and reports how many it has read as it goes.
pub async fn run(
    client: &RepoClient<'_>,
    offline: &Offline,
    changelog: Option<Vec<Entry>>,
    limit: u64,
    progress: impl Fn(u64),
) -> anyhow::Result<Audit> {
    let mut audit = Audit {
        repository: client.name().to_string(),
        issue_count: 0,
        without_error: 0,
        undetermined: 0,
        diagnosed: Vec::new(),
        changelog,
    };
    let mut next = Some(client.first_page(None));
    while let Some(path) = next
        && audit.issue_count < limit
    {
        let page = with_retries(async || client.issues(&path).await).await?;
        for issue in page.items.iter().take(usize::try_from(limit - audit.issue_count).unwrap_or(usize::MAX))
        {
            match diagnose_issue(client, offline, issue).await? {
                None => audit.without_error += 1,
                Some(found) if !found.finding.is_certain() => audit.undetermined += 1,
                Some(found) => audit.diagnosed.push(found),
            }
            audit.issue_count += 1;
            progress(audit.issue_count);
        }
        next = page.next;
    }
    audit.diagnosed.sort_by_key(|audited| audited.number);
    Ok(audit)
}

/// Diagnoses an issue from its text, and from its author's comments too if the text says too little.
async fn diagnose_issue(
    client: &RepoClient<'_>,
    offline: &Offline,
    issue: &Issue,
) -> anyhow::Result<Option<Audited>> {
    let mut text = format!("{}\n\n{}", issue.title, issue.post.body());
    let found = diagnose(offline, issue, &text);
    let is_explained = found.as_ref().is_some_and(|found| found.finding.cause != Cause::Undetermined);
    // Each thread costs a request, and without a token there are sixty an hour.
    if is_explained || issue.comments == 0 || !client.has_token() {
        return Ok(found);
    }
    for comment in with_retries(async || client.comments(issue.number).await).await? {
        if comment.author() == issue.post.author() {
            text.extend(["\n\n", comment.body()]);
        }
    }
    Ok(diagnose(offline, issue, &text))
}

/// Returns an issue with the first error in a text, if there is one.
fn diagnose(offline: &Offline, issue: &Issue, text: &str) -> Option<Audited> {
    let analysis = offline.analyze(&text.as_bytes()).ok()?.analysis;
    let finding =
        analysis.findings.into_iter().find(|finding| finding.kind != ErrorKind::ToleratedInconsistency)?;
    let tracker = finding.tracker(analysis.terraform.as_ref());
    Some(Audited {
        number: issue.number,
        url: issue.html_url.clone(),
        is_open: issue.is_open(),
        finding,
        tracker,
    })
}

impl Audited {
    /// Returns a Markdown link to the issue.
    fn link(&self) -> String {
        format!("[#{}]({})", self.number, self.url.replace([')', ' ', '\n', '\x1b'], ""))
    }
}

impl Audit {
    fn open(&self) -> impl Iterator<Item = &Audited> {
        self.diagnosed.iter().filter(|audited| audited.is_open)
    }

    /// Returns each bug's open and closed issues, the bugs with the most open ones first.
    fn bugs(&self) -> Vec<(Vec<&Audited>, Vec<&Audited>)> {
        let mut by_fingerprint: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for audited in self.diagnosed.iter().filter(|audited| audited.finding.may_be_a_bug()) {
            by_fingerprint.entry(&audited.finding.fingerprint).or_default().push(audited);
        }
        let mut bugs: Vec<(Vec<_>, Vec<_>)> = by_fingerprint
            .into_values()
            .map(|all| all.into_iter().partition(|audited| audited.is_open))
            .collect();
        bugs.sort_by_key(|(open, _)| Reverse(open.len()));
        bugs
    }

    /// Returns each set of open issues that share a bug.
    fn clusters(&self) -> Vec<Vec<&Audited>> {
        self.bugs().into_iter().map(|(open, _)| open).filter(|open| open.len() > 1).collect()
    }

    /// Returns the open and closed issues of each bug that has both.
    fn twins(&self) -> Vec<(Vec<&Audited>, Vec<&Audited>)> {
        self.bugs().into_iter().filter(|(open, closed)| !open.is_empty() && !closed.is_empty()).collect()
    }

    fn maybe_fixed(&self) -> Vec<(&Audited, &Entry)> {
        let with_fix = self.open().filter_map(|audited| {
            let entries = FixQuery::new(&audited.finding)?.matches(self.changelog.iter().flatten());
            Some((audited, entries.into_iter().find(|entry| entry.is_bug_fix)?))
        });
        with_fix.collect()
    }

    /// Returns the open issues that belong in another tracker, each with that tracker, or with "" if it is no
    /// bug.
    ///
    /// A fork or a mirror has another owner, so only the repository's own name counts.
    fn elsewhere(&self) -> Vec<(&Audited, &str)> {
        let name = |repository: &str| repository.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
        let is_core = ["terraform", "opentofu"].contains(&name(&self.repository).as_str());
        let misplaced = self.open().filter_map(|audited| {
            let owner = audited.finding.owner;
            match audited.tracker.as_deref() {
                Some(tracker) if name(tracker) == name(&self.repository) || owner == Owner::Unknown => None,
                _ if owner == Owner::Core && is_core => None,
                Some(tracker)
                    if owner != Owner::Provider
                        || is_core
                        || name(&self.repository).starts_with("terraform-provider-") =>
                {
                    Some((audited, tracker))
                }
                _ if !audited.finding.may_be_a_bug() => Some((audited, "")),
                _ => None,
            }
        });
        misplaced.collect()
    }
}
