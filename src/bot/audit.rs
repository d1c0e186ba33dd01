//! One report on a repository's backlog, with no server, database or writes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use askama::Template;
use tftriage_engine::changelog::{self, Entry};
use tftriage_engine::{Cause, ErrorKind, Finding, Owner, Version};
use tftriage_intake::offline::Offline;

use crate::forge::{Issue, Repo, patiently};
use crate::markdown::code;

struct Audited {
    number: i64,
    url: String,
    is_open: bool,
    finding: Finding,
    /// Where the finding should be reported.
    tracker: Option<String>,
}

#[derive(Template)]
#[template(path = "audit.md", escape = "none")]
pub struct Audit {
    repository: String,
    issue_count: u64,
    without_error: u64,
    undetermined: u64,
    /// The oldest first.
    diagnosed: Vec<Audited>,
    changelog: Option<Vec<Entry>>,
}

pub async fn run(
    repo: &Repo<'_>,
    offline: &Offline,
    changelog: Option<Vec<Entry>>,
    limit: u64,
    progress: impl Fn(u64),
) -> anyhow::Result<Audit> {
    let mut audit = Audit {
        repository: repo.name.to_string(),
        issue_count: 0,
        without_error: 0,
        undetermined: 0,
        diagnosed: Vec::new(),
        changelog,
    };
    let mut next = Some(repo.first_page(None));
    while let Some(page) = next.filter(|_| audit.issue_count < limit) {
        let issues;
        (issues, next) = patiently(async || repo.issues(&page).await).await?;
        for issue in issues.iter().take(usize::try_from(limit - audit.issue_count).unwrap_or(usize::MAX)) {
            let mut text = format!("{}\n\n{}", issue.title, issue.post.body());
            let mut found = diagnose(offline, issue, &text);
            // Each thread costs a request, and without a token there are sixty an hour.
            if issue.comments > 0
                && repo.token.is_some()
                && found.as_ref().is_none_or(|found| found.finding.cause == Cause::Undetermined)
            {
                let comments = patiently(async || repo.comments(issue.number).await).await?;
                text.extend(
                    comments
                        .iter()
                        .filter(|comment| comment.author() == issue.post.author())
                        .flat_map(|comment| ["\n\n", comment.body()]),
                );
                found = diagnose(offline, issue, &text);
            }
            match found {
                None => audit.without_error += 1,
                Some(found) if !found.finding.is_certain() => audit.undetermined += 1,
                Some(found) => audit.diagnosed.push(found),
            }
            audit.issue_count += 1;
            progress(audit.issue_count);
        }
    }
    audit.diagnosed.sort_by_key(|audited| audited.number);
    Ok(audit)
}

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
    fn link(&self) -> String {
        format!("[#{}]({})", self.number, self.url.replace([')', ' ', '\n', '\x1b'], ""))
    }
}

impl Audit {
    fn open(&self) -> impl Iterator<Item = &Audited> {
        self.diagnosed.iter().filter(|audited| audited.is_open)
    }

    /// Each bug's open and closed issues, those with the most open ones first.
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

    fn clusters(&self) -> Vec<Vec<&Audited>> {
        self.bugs().into_iter().map(|(open, _)| open).filter(|open| open.len() > 1).collect()
    }

    fn twins(&self) -> Vec<(Vec<&Audited>, Vec<&Audited>)> {
        self.bugs().into_iter().filter(|(open, closed)| !open.is_empty() && !closed.is_empty()).collect()
    }

    fn maybe_fixed(&self) -> Vec<(&Audited, &Entry)> {
        let with_fix = self.open().filter_map(|audited| {
            let finding = &audited.finding;
            let (words, resource_type) = (
                changelog::telling_words(finding),
                finding.resource_type.as_ref()?.trim_start_matches("data."),
            );
            let reported =
                finding.provider_version.as_deref().and_then(Version::parse).map(|version| version.key());
            let entries = self.changelog.iter().flatten().filter(|entry| {
                entry.is_bug_fix
                    && entry.resource_types.iter().any(|name| name == resource_type)
                    && entry.words.iter().any(|word| words.contains(word))
                    && Some(entry.version.key()) > reported
            });
            let has_symptom = |entry: &Entry| {
                entry.words.iter().any(|word| changelog::symptom_words(finding).contains(&word.as_str()))
            };
            Some((audited, entries.max_by_key(|entry| (has_symptom(entry), entry.version.key()))?))
        });
        with_fix.collect()
    }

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
