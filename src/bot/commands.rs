//! Parses and runs the commands in comments, which are for people with write access.

use tftriage_engine::{Cause, Version};

use super::Bot;
use super::diagnosis::Diagnosis;
use super::reading::Discussion;
use crate::domain::GroupId;
use crate::domain::groups::{Change, Edit, GroupStatus};
use crate::domain::threads::Thread;
use crate::forge::User;
use crate::service::ServiceError;

const MAX_COMMANDS_IN_A_COMMENT: usize = 5;
const USAGE: &str =
    "The commands are `cause NAME`, `duplicate #N`, `fixed VERSION`, `ignore`, `unignore` and `rerun`.";

/// A command with its argument. `None` takes the decision back.
enum Command {
    Cause(Option<Cause>),
    Duplicate(Option<u32>),
    Fixed(Option<Version>),
    Ignore(bool),
    Rerun,
}

/// A command line that has not been dealt with yet.
pub(super) struct PendingCommand<'c> {
    /// The key under which it is recorded as done, so that it runs once.
    pub key: String,
    user: &'c User,
    words: Vec<&'c str>,
}

/// Returns the lines of a comment that are commands. Those in quotes and code blocks are not.
fn command_lines(body: &str) -> impl Iterator<Item = &str> {
    let mut is_fenced = false;
    let lines = body.lines().filter(move |line| {
        if ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence)) {
            is_fenced = !is_fenced;
        }
        !is_fenced && line.starts_with("/tftriage ")
    });
    lines.take(MAX_COMMANDS_IN_A_COMMENT)
}

/// Parses the words after `/tftriage`. The error is a sentence for their author.
fn parse(words: &[&str]) -> Result<Command, &'static str> {
    Ok(match *words {
        ["cause", "none"] => Command::Cause(None),
        ["cause", name] => {
            let cause = name.trim_matches('`').replace('-', "_").parse();
            Command::Cause(Some(cause.map_err(|_| "That is no cause; `tftriage explain` lists them.")?))
        }
        ["duplicate", "none"] => Command::Duplicate(None),
        ["duplicate", number] | ["duplicate", "of", number] => {
            Command::Duplicate(Some(number.trim_start_matches('#').parse().map_err(|_| USAGE)?))
        }
        ["fixed", "none"] => Command::Fixed(None),
        ["fixed", version] | ["fixed", "in", version] => {
            Command::Fixed(Some(Version::parse(version).ok_or("Write the version as 5.1.0.")?))
        }
        ["ignore"] => Command::Ignore(true),
        ["unignore"] => Command::Ignore(false),
        ["rerun"] => Command::Rerun,
        _ => return Err(USAGE),
    })
}

impl Bot {
    /// Returns the commands in a thread that have not been dealt with, the oldest first.
    pub(super) fn pending_commands<'c>(
        &self,
        discussion: &Discussion<'c>,
        thread: &Thread,
    ) -> Vec<PendingCommand<'c>> {
        let mut pending = Vec::new();
        for &comment in &discussion.comments {
            let Some(user) = &comment.user else { continue };
            for line in command_lines(comment.body()) {
                let key = format!("{} {}", comment.id, self.service.keyed_hash(line.as_bytes()));
                if !thread.state.commands_done.contains(&key) {
                    pending.push(PendingCommand {
                        key,
                        user,
                        words: line.split_whitespace().skip(1).collect(),
                    });
                }
            }
        }
        pending
    }

    /// Drops the commands in a thread whose report is deleted, up to a `rerun`, which allows a new report.
    pub(super) async fn skip_commands_until_rerun(
        &self,
        discussion: &Discussion<'_>,
        thread: &mut Thread,
    ) -> anyhow::Result<()> {
        let may_run = discussion.repository.effective_mode().may_run_commands();
        for command in self.pending_commands(discussion, thread) {
            let is_rerun = matches!(parse(&command.words), Ok(Command::Rerun));
            if is_rerun && may_run && discussion.client.has_write_access(command.user).await? == Some(true) {
                self.service.allow_report(thread).await?;
                break;
            }
            thread.state.commands_done.insert(command.key);
        }
        self.service.save_thread(thread).await
    }

    /// Runs a command, and returns whether it was carried out.
    ///
    /// The reason for a refusal goes into the thread's state. Someone without write access gets no answer.
    pub(super) async fn run_command(
        &self,
        pending: &PendingCommand<'_>,
        discussion: &Discussion<'_>,
        thread: &mut Thread,
        diagnosis: &Diagnosis,
    ) -> anyhow::Result<bool> {
        let command = match discussion.client.has_write_access(pending.user).await? {
            Some(true) => parse(&pending.words),
            Some(false) => return Ok(false),
            None => Err("The bot's token may not ask who has write access."),
        };
        let actor = format!("{} (on {})", pending.user.login.replace('\0', ""), thread.id);
        let outcome = match command {
            Ok(command) => self.execute(command, discussion, thread, diagnosis, &actor).await,
            Err(reason) => Err(ServiceError::Invalid(reason)),
        };
        thread.state.command_refusal = match outcome {
            Ok(()) => None,
            Err(ServiceError::Internal(error)) => return Err(error),
            Err(refusal) => Some(refusal.to_string()),
        };
        Ok(thread.state.command_refusal.is_none())
    }

    async fn execute(
        &self,
        command: Command,
        discussion: &Discussion<'_>,
        thread: &mut Thread,
        diagnosis: &Diagnosis,
        actor: &str,
    ) -> Result<(), ServiceError> {
        match command {
            Command::Cause(cause) => {
                self.decide(diagnosis, Change { corrected_cause: Some(cause), ..Change::default() }, actor)
                    .await?;
            }
            Command::Fixed(version) => {
                let status =
                    Some(if version.is_some() { GroupStatus::Fixed } else { GroupStatus::Confirmed });
                let fixed_in = Some(version.map(|version| version.as_str().to_owned()));
                self.decide(diagnosis, Change { status, fixed_in, ..Change::default() }, actor).await?;
            }
            Command::Duplicate(Some(number)) => {
                self.mark_duplicate(number.into(), discussion, thread, diagnosis, actor).await?;
            }
            Command::Duplicate(None) => {
                thread.state.duplicate_of = None;
                if let Some(merged) = thread.state.merged.take() {
                    self.service.edit_group(merged, Edit::Unmerge, actor).await?;
                }
            }
            Command::Ignore(is_ignored) => thread.state.is_ignored = is_ignored,
            Command::Rerun => {
                thread.state.content_hash = None;
                thread.state.comment_id = None;
                thread.state.is_ignored = false;
            }
        }
        Ok(())
    }

    /// Applies a decision to the group of the thread's main finding.
    async fn decide(&self, diagnosis: &Diagnosis, change: Change, actor: &str) -> Result<(), ServiceError> {
        let finding = diagnosis
            .main_finding()
            .ok_or(ServiceError::Invalid("The issue holds no error that it could be about."))?;
        self.service.decide_on_finding(&finding, change, actor).await
    }

    /// Marks the thread as a duplicate of another issue, and merges their groups if both findings are certain.
    async fn mark_duplicate(
        &self,
        number: i64,
        discussion: &Discussion<'_>,
        thread: &mut Thread,
        diagnosis: &Diagnosis,
        actor: &str,
    ) -> Result<(), ServiceError> {
        let client = discussion.client;
        let original = match client.issue(number).await {
            Ok(issue) if !issue.is_pull_request() && number != thread.id.number => issue,
            Err(error) if !error.is_gone() => return Err(anyhow::Error::from(error).into()),
            _ => return Err(ServiceError::Invalid("There is no other issue with that number.")),
        };
        let comments = client.comments(number).await.map_err(anyhow::Error::from)?;
        let original = self.import_issue(client, discussion.repository, &original, &comments).await?;
        if let Some(own) = certain_group(diagnosis)
            && let Some(other) = original.as_ref().and_then(certain_group)
            && own != other
        {
            self.service.edit_group(own, Edit::MergeInto(other), actor).await?;
            thread.state.merged = Some(own);
        }
        thread.state.duplicate_of = Some(number);
        Ok(())
    }
}

/// Returns the group of a thread's main finding, if that finding is certain.
fn certain_group(diagnosis: &Diagnosis) -> Option<GroupId> {
    diagnosis.main_finding().filter(|main| main.finding.is_certain()).map(|main| main.group)
}
