//! One visit to an issue: read it, run its commands, and set the comment and the labels right.
//!
//! A visit may be cut off anywhere, since the next one starts from what the forge shows.

use std::time::Duration;

use anyhow::Context;
use reqwest::StatusCode;

use super::diagnosis::{Diagnosis, Subject};
use super::reading::Discussion;
use super::{Bot, comment, labels, posting};
use crate::domain::inbox::Origin;
use crate::domain::jobs::VisitScope;
use crate::domain::threads::{LabelState, Mode, Posting, Repository, Thread, ThreadId};
use crate::forge::{Comment, ForgeError, Issue, RepoClient};

/// How a visit is to be made.
#[derive(Clone, Copy)]
pub struct VisitOptions {
    pub scope: VisitScope,
    /// Whether a linked file that is out of reach for now fails the visit, so that it is tried again.
    pub waits_for_files: bool,
}

/// Returns how long the forge wants no more calls, if that is why a visit failed.
pub fn rate_limit(error: &anyhow::Error) -> Option<Duration> {
    match error.downcast_ref() {
        Some(&ForgeError::RateLimited(wait)) => Some(wait),
        _ => None,
    }
}

fn may_start_comment(issue: &Issue, scope: VisitScope) -> bool {
    scope == VisitScope::Full && issue.is_open() && !issue.locked
}

impl Bot {
    /// Visits an issue once. The caller must hold the bot's lock.
    pub async fn visit(&self, id: &ThreadId, options: VisitOptions) -> anyhow::Result<()> {
        let outcome = self.fetch_and_update(id, options).await;
        if let Err(error) = &outcome
            && let Some(ForgeError::Status(StatusCode::UNAUTHORIZED)) = error.downcast_ref()
        {
            // An installation's token may have been revoked, so the next try asks for a new one.
            self.tokens.clear().await;
        }
        outcome
    }

    async fn fetch_and_update(&self, id: &ThreadId, options: VisitOptions) -> anyhow::Result<()> {
        let is_upkeep = options.scope == VisitScope::Upkeep;
        let Some(known) = self.service.repository(&id.repository).await? else { return Ok(()) };
        // A deleted issue loses its text whatever the mode is.
        if !known.effective_mode().may_read()
            && !is_upkeep
            && self.service.ensure_thread(id).await?.deleted_if_missing_at.is_none()
        {
            return Ok(());
        }
        let client = self.client_for(&known).await?;
        anyhow::ensure!(
            client.has_token(),
            "the bot has no token; set TFTRIAGE_GITHUB_TOKEN, or create the App on the settings page"
        );
        // This comes first, so that the issues of a repository that is out of reach are not taken for deleted.
        let info = self.check_access(&client, &known).await?;
        let repository = self.service.confirm_repository(&known.name, info.id, info.private).await?;
        let mut thread = self.service.ensure_thread(id).await?;

        let Some(issue) = self.find_issue(&client, &mut thread).await? else { return Ok(()) };
        if issue.is_pull_request() {
            return self.service.delete_thread(id).await;
        }
        if !repository.effective_mode().may_read() || is_upkeep && !thread.is_comment_outdated {
            return Ok(());
        }
        self.update_thread(&client, &repository, &issue, &mut thread, options).await
    }

    /// Brings the report, the comment and the labels in line with an issue.
    async fn update_thread(
        &self,
        client: &RepoClient<'_>,
        repository: &Repository,
        issue: &Issue,
        thread: &mut Thread,
        VisitOptions { scope, waits_for_files }: VisitOptions,
    ) -> anyhow::Result<()> {
        let all_comments = client.comments(issue.number).await?;
        let own = self.find_own_comment(client, thread, &all_comments).await?;
        if let Some(own) = own {
            thread.state.comment_id = Some(own.id);
        }
        let comments =
            all_comments.iter().filter(|comment| own.is_none_or(|own| own.id != comment.id)).collect();
        let discussion = Discussion { client, repository, issue, comments, waits_for_files };

        if thread.is_report_deleted && scope == VisitScope::Full {
            self.skip_commands_until_rerun(&discussion, thread).await?;
        }
        if !thread.is_report_deleted {
            // A label that asks for information makes sense only beside a comment that says which.
            let will_start = thread.state.comment_id.is_none() && may_start_comment(issue, scope);
            let has_comment =
                repository.effective_mode() != Mode::LabelsOnly && (own.is_some() || will_start);
            self.diagnose(&discussion, thread, scope, has_comment).await?;
        }
        self.write_to_forge(&discussion, thread, own, scope).await?;
        if thread.is_comment_outdated {
            self.service.mark_comment_current(thread).await?;
        }
        if scope == VisitScope::Full {
            thread.updated_at = Some(issue.updated_at);
        }
        self.service.save_thread(thread).await
    }

    /// Reads the thread, runs its new commands, and stores what the bot has to say.
    async fn diagnose(
        &self,
        discussion: &Discussion<'_>,
        thread: &mut Thread,
        scope: VisitScope,
        has_comment: bool,
    ) -> anyhow::Result<()> {
        let mut diagnosis = self.read_thread(discussion, thread).await?;
        if scope == VisitScope::Full {
            let may_run = discussion.repository.effective_mode().may_run_commands();
            for command in self.pending_commands(discussion, thread) {
                let counts = may_run || command.origin == Origin::Comment;
                if counts && self.run_command(&command, discussion, thread, &diagnosis).await? {
                    diagnosis = self.read_thread(discussion, thread).await?;
                }
                // What is typed during a dry run counts as done too, or it would take effect long after.
                thread.state.commands_done.insert(command.key);
                self.service.save_thread(thread).await?;
            }
        }
        self.compose(diagnosis, discussion.repository, thread, has_comment).await
    }

    /// Stores the comment and the labels that a thread should have.
    pub(super) async fn compose(
        &self,
        mut diagnosis: Diagnosis,
        repository: &Repository,
        thread: &mut Thread,
        has_comment: bool,
    ) -> anyhow::Result<()> {
        self.triage(diagnosis.view.id).await?;
        self.add_source_answer(&mut diagnosis, &repository.name).await?;
        let issue =
            self.service.inbox_issue(diagnosis.view.id).await?.context("the report was deleted meanwhile")?;
        let subject = Subject { diagnosis: &diagnosis, issue: &issue, thread, repository };
        let comment = comment::Comment::about(subject, self.public_url());
        let asks = has_comment && comment.asks_for_information();
        (thread.state.comment, thread.state.wanted_labels) = (comment.text()?, labels::wanted(subject, asks));
        // Until the forge has been looked at, nothing may pass for posted.
        thread.state.posting =
            Some(if thread.state.comment_id.is_some() { Posting::Behind } else { Posting::NotPosted });
        self.service.save_thread(thread).await
    }

    /// Sets the comment and the labels, as far as the repository's mode and the visit's scope allow.
    async fn write_to_forge(
        &self,
        discussion: &Discussion<'_>,
        thread: &mut Thread,
        own: Option<&Comment>,
        scope: VisitScope,
    ) -> anyhow::Result<()> {
        let Discussion { client, issue, .. } = *discussion;
        let mode = discussion.repository.effective_mode();
        thread.state.posting = Some(posting::compare(thread, own));
        self.service.save_thread(thread).await?;
        if mode.may_comment() && !thread.state.is_ignored {
            self.set_comment(client, thread, own, may_start_comment(issue, scope)).await?;
        } else if thread.is_comment_outdated
            && let Some(own) = own
        {
            posting::retract_if_outdated(client, thread, own).await?;
        }
        let has_labelled = thread.state.labels.values().any(|&label| label == LabelState::Added);
        let may_label = mode.may_label() && !thread.state.is_ignored && !thread.is_report_deleted;
        if may_label && (has_labelled || scope == VisitScope::Full) {
            self.set_labels(client, thread, issue).await?;
        }
        Ok(())
    }
}
