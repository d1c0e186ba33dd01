//! Searches the history for the commit that fixed a bug, or that brought it.

mod changes;
mod evidence;
pub mod removal;
mod wanted;
pub mod wish;

use rustc_hash::FxHashSet;
use tftriage_engine::changelog::{Entry, FixQuery};
use tftriage_engine::issues::Reading;
use tftriage_engine::{Confidence, Finding, IssueType, Version};

use crate::SourceError;
use crate::case::Case;
use crate::inspection::Change;
use crate::repository::{Commit, Git, Tags};
use crate::suspects::Vote;
use crate::words::{Words, one_line};
use evidence::Evidence;
use wanted::Wanted;

pub const MAX_LISTED: usize = 3;
/// The most commits whose code is read. Those are the first after the report.
const MAX_READ_COMMITS: usize = 600;
/// The score below which a commit has nothing to do with the report.
const MIN_SCORE: f64 = 1.2;
const LIKELY_SCORE: f64 = 3.0;
/// The same for an issue, whose many words give any commit to its resource some score.
const LIKELY_SCORE_FOR_ISSUE: f64 = 4.5;
/// How far a sure fix must be ahead of the next commit.
const SURE_LEAD: f64 = 0.5;

/// What a search looks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Fix,
    /// The commit that brought a regression.
    Cause,
}

/// A search in the commits between two revisions.
pub struct Search<'s> {
    pub git: &'s Git,
    pub goal: Goal,
    pub from: &'s str,
    pub to: &'s str,
    /// The version that `from` is, if it is one.
    pub version: Option<Version>,
}

impl Search<'_> {
    pub fn run(&self, case: &Case<'_, '_>, suspects: &[Vote<'_>]) -> Result<Vec<Change>, SourceError> {
        let range = format!("{}..{}", self.from, self.to);
        let mut commits = self.git.commits(&[&range])?;
        let wanted = Wanted::new(case, suspects);
        // An issue may be settled in the documentation alone.
        if let Some(number) = wanted.issue_number.filter(|_| self.goal == Goal::Fix) {
            let mut others = self.git.commits_with_number(&range, number)?;
            // The search for #12 finds #123 too.
            others.retain(|other| wanted.closes_issue(other) || wanted.mentions_issue(other));
            others.retain(|other| commits.iter().all(|commit| commit.hash != other.hash));
            commits.splice(..0, others);
        }
        let mut ranked = self.rank(&commits, wanted)?;
        if ranked.is_empty() {
            return Ok(Vec::new());
        }
        // A patch release is often cut from another branch, with copies of commits.
        let on_other_branches = self.git.commits(&["--tags", self.from, "--not", self.to])?;
        let own_branch = if on_other_branches.is_empty() {
            Vec::new()
        } else {
            self.git.commits(&[self.from, "--not", self.to])?
        };
        ranked.retain(|(commit, _)| !own_branch.iter().any(|own| own.is_copy_of(commit)));

        let second = ranked.get(1).map_or(0.0, |(_, evidence)| evidence.score);
        let likely_score = if case.report.issue.is_some() { LIKELY_SCORE_FOR_ISSUE } else { LIKELY_SCORE };
        let mut found = Vec::new();
        for (commit, evidence) in ranked.into_iter().take(MAX_LISTED) {
            let copies = on_other_branches.iter().filter(|other| other.is_copy_of(commit));
            let hashes: Vec<_> = copies.chain([commit]).map(|commit| commit.hash.as_str()).collect();
            let confidence =
                if found.is_empty() && evidence.is_conclusive && evidence.score >= second + SURE_LEAD {
                    Confidence::High
                } else if evidence.score_without_mention() >= likely_score {
                    Confidence::Medium
                } else {
                    Confidence::Low
                };
            found.push(Change {
                commit: Some(commit.hash.clone()),
                subject: one_line(&commit.subject),
                version: Tags::holding(self.git, &hashes)?
                    .first_after(self.version.as_ref())
                    .map(str::to_owned),
                confidence,
                reason: evidence.reason(),
                url: None,
                is_lead: evidence.is_lead,
            });
        }
        Ok(found)
    }

    fn rank<'c>(
        &self,
        commits: &'c [Commit],
        mut wanted: Wanted,
    ) -> Result<Vec<(&'c Commit, Evidence)>, SourceError> {
        let reverted: FxHashSet<_> = commits
            .iter()
            .filter_map(|commit| commit.body.split_once("This reverts commit ")?.1.get(..40))
            .collect();
        wanted.weigh_words(commits);
        let mut blobs = self.git.blobs()?;
        let mut ranked = Vec::new();
        let mut read_count = 0;
        for commit in commits {
            let files = wanted.files_to_read(commit);
            if files.is_empty() && !wanted.is_named_in(commit) || reverted.contains(commit.hash.as_str()) {
                continue;
            }
            let edits =
                if read_count < MAX_READ_COMMITS { changes::edits(&mut blobs, &files)? } else { Vec::new() };
            let evidence = Evidence::weigh(commit, &edits, &wanted, self.goal, read_count);
            read_count += 1;
            wanted.note(&edits);
            if evidence.score >= MIN_SCORE {
                ranked.push((commit, evidence));
            }
        }
        // Words that fit several fixes single out none of them.
        if ranked.iter().filter(|(_, evidence)| evidence.is_lead).count() > 1 {
            ranked.iter_mut().for_each(|(_, evidence)| evidence.is_lead &= !evidence.is_lead_by_words);
        }
        ranked.sort_by(|(_, one), (_, other)| other.score.total_cmp(&one.score));
        Ok(ranked)
    }
}

/// Returns the entries of a changelog that may fix an error, or else what an issue is about.
pub fn in_changelog(error: Option<&Finding>, issue: Option<&Reading>, entries: &[Entry]) -> Vec<Change> {
    let Some(query) = error.and_then(FixQuery::new).or_else(|| FixQuery::for_issue(issue?)) else {
        return Vec::new();
    };
    let Some(request) = issue.filter(|issue| error.is_none() && issue.issue_type == Some(IssueType::Feature))
    else {
        return query.matches(entries).into_iter().take(MAX_LISTED).map(Change::from_changelog).collect();
    };
    let mut found = query.matches(entries);
    found.retain(|entry| !entry.is_bug_fix);
    // A request may name attributes that exist. With only one, that is what it asks for.
    let confidence = if request.attributes.len() == 1 { Confidence::Medium } else { Confidence::Low };
    let granted = |entry: &Entry| {
        let adds = Words::of(&entry.text).has_start("add|new|support");
        Change {
            confidence: if adds { confidence } else { Confidence::Low },
            is_lead: adds,
            ..Change::from_changelog(entry)
        }
    };
    found.into_iter().take(MAX_LISTED).map(granted).collect()
}
