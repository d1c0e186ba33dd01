//! Parses and runs the commands in comments, which are for people with write access.
//!
//! "Duplicate of #N" counts as one, since that is how maintainers say it on GitHub.

use tftriage_engine::{Cause, Version, pattern};

use super::Bot;
use super::diagnosis::Diagnosis;
use super::reading::Discussion;
use crate::domain::GroupId;
use crate::domain::groups::{Change, Edit, GroupStatus};
use crate::domain::inbox::{Origin, Queue};
use crate::domain::release::ProductName;
use crate::domain::threads::Thread;
use crate::domain::triage::Suggestion;
use crate::forge::{Issue, User};
use crate::service::ServiceError;

const MAX_COMMANDS_IN_A_COMMENT: usize = 5;
const USAGE: &str =
    "The commands are `cause NAME`, `duplicate #N`, `fixed VERSION`, `ignore`, `unignore` and `rerun`.";

pattern!(
    /// A line that starts by stating it. A question, such as "Duplicate of #12?", does not match.
    DUPLICATE_OF = r"(?i)^(?:clos(?:ing|ed)(?: this)?(?: issue)? as (?:an? )?|this is an? )?duplicate of #([0-9]{1,9})\s*(?:$|[.,;!-][^?]*$)"
);

/// A command with its argument. `None` takes the decision back.
enum Command {
    Cause(Option<Cause>),
    Duplicate(Option<u32>),
    Fixed(Option<Version>),
    Ignore(bool),
    Rerun,
}

/// Who gave a command, and how.
#[derive(Clone, Copy)]
struct Author<'a> {
    name: &'a str,
    origin: Origin,
}

/// A command line that has not been dealt with yet.
pub(super) struct PendingCommand<'c> {
    /// The key under which it is recorded as done, so that it runs once.
    pub key: String,
    pub origin: Origin,
    user: &'c User,
    words: Vec<&'c str>,
}

/// Returns the lines of a comment that are commands, with their words. Those in quotes and code blocks are not.
fn command_lines(body: &str) -> impl Iterator<Item = (&str, Origin, Vec<&str>)> {
    let mut is_fenced = false;
    let lines = body.lines().filter_map(move |line| {
        if ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence)) {
            is_fenced = !is_fenced;
        }
        if is_fenced {
            None
        } else if let Some(words) = line.strip_prefix("/tftriage ") {
            Some((line, Origin::Command, words.split_whitespace().collect()))
        } else {
            Some((line, Origin::Comment, vec!["duplicate", DUPLICATE_OF.captures(line)?.get(1)?.as_str()]))
        }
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
            for (line, origin, words) in command_lines(comment.body()) {
                let key = format!("{} {}", comment.id, self.service.keyed_hash(line.as_bytes()));
                // A later word on the matter holds, also over one that was never run.
                if words.first() == Some(&"duplicate")
                    && origin == Origin::Command
                    && thread.state.commands_done.contains(&key)
                {
                    pending.retain(|earlier: &PendingCommand<'_>| earlier.origin != Origin::Comment);
                }
                if !thread.state.commands_done.contains(&key) {
                    pending.push(PendingCommand { key, origin, user, words });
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

    /// Records what maintainers have said in their own words, unless the issue has been reopened. It runs no command.
    pub(super) async fn take_maintainers_words(
        &self,
        discussion: &Discussion<'_>,
        thread: &mut Thread,
        diagnosis: &Diagnosis,
    ) -> anyhow::Result<()> {
        for command in self.pending_commands(discussion, thread) {
            if command.origin == Origin::Comment {
                if !discussion.issue.is_reopened() {
                    self.run_command(&command, discussion, thread, diagnosis).await?;
                }
                thread.state.commands_done.insert(command.key);
                self.service.save_thread(thread).await?;
            }
        }
        Ok(())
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
        let author = Author { name: &actor, origin: pending.origin };
        let outcome = match command {
            Ok(command) => self.execute(command, discussion, thread, diagnosis, author).await,
            Err(reason) => Err(ServiceError::Invalid(reason)),
        };
        let refusal = match outcome {
            Ok(()) => None,
            Err(ServiceError::Internal(error)) => return Err(error),
            Err(refusal) => Some(refusal.to_string()),
        };
        let was_carried_out = refusal.is_none();
        // Words that were not addressed to the bot get no complaint from it.
        if pending.origin == Origin::Command {
            thread.state.command_refusal = refusal;
        }
        Ok(was_carried_out)
    }

    /// Carries a command out. A decision is about the group of the main finding, or else about the issue alone.
    async fn execute(
        &self,
        command: Command,
        discussion: &Discussion<'_>,
        thread: &mut Thread,
        diagnosis: &Diagnosis,
        author: Author<'_>,
    ) -> Result<(), ServiceError> {
        let decide_on_issue = async |kind: Queue, suggestion: Option<Suggestion>| {
            self.service
                .decide_on_tracker(diagnosis.view.id, kind, suggestion.as_ref(), author.origin, author.name)
                .await
        };
        match (command, diagnosis.main_finding()) {
            (Command::Cause(cause), Some(finding)) => {
                thread.state.cause = None;
                let change = Change { corrected_cause: Some(cause), ..Change::default() };
                self.service.decide_on_finding(&finding, change, author.name).await?;
            }
            (Command::Cause(cause), None) => thread.state.cause = cause,
            (Command::Fixed(version), Some(finding)) => {
                decide_on_issue(Queue::Shipped, None).await?;
                let status =
                    Some(if version.is_some() { GroupStatus::Fixed } else { GroupStatus::Confirmed });
                let fixed_in = Some(version.map(|version| version.as_str().to_owned()));
                let fixed_product = Some(ProductName::to_fix(finding.finding).as_str().to_owned());
                self.service
                    .decide_on_finding(
                        &finding,
                        Change { status, fixed_in, fixed_product, ..Change::default() },
                        author.name,
                    )
                    .await?;
            }
            (Command::Fixed(version), None) => {
                let issue = self.service.inbox_issue(diagnosis.view.id).await?;
                let product = issue.and_then(|issue| issue.triage?.product).or(thread
                    .id
                    .repository
                    .provider()
                    .map(ProductName::named));
                let shipped = version
                    .map(|version| Suggestion::Shipped { version: version.as_str().to_owned(), product });
                decide_on_issue(Queue::Shipped, shipped).await?;
            }
            (Command::Duplicate(Some(number)), _) => {
                let original = other_issue(discussion, number.into()).await?;
                // A remark on two issues does not say that all reports of two errors are one bug.
                if author.origin == Origin::Command {
                    self.merge_with_original(&original, discussion, thread, diagnosis, author.name).await?;
                }
                decide_on_issue(Queue::Duplicates, Some(Suggestion::Duplicate { number: number.into() }))
                    .await?;
            }
            (Command::Duplicate(None), _) => {
                decide_on_issue(Queue::Duplicates, None).await?;
                if let Some(merged) = thread.state.merged.take() {
                    self.service.edit_group(merged, Edit::Unmerge, author.name).await?;
                }
            }
            (Command::Ignore(is_ignored), _) => thread.state.is_ignored = is_ignored,
            (Command::Rerun, _) => {
                thread.state.content_hash = None;
                thread.state.comment_id = None;
                thread.state.is_ignored = false;
            }
        }
        Ok(())
    }

    /// Reads the issue that a thread duplicates, and merges their groups if both findings are certain.
    async fn merge_with_original(
        &self,
        original: &Issue,
        discussion: &Discussion<'_>,
        thread: &mut Thread,
        diagnosis: &Diagnosis,
        actor: &str,
    ) -> Result<(), ServiceError> {
        let client = discussion.client;
        let comments = client.comments(original.number).await.map_err(anyhow::Error::from)?;
        let original = self.import_issue(client, discussion.repository, original, &comments).await?;
        if let Some(own) = certain_group(diagnosis)
            && let Some(other) = original.as_ref().and_then(certain_group)
            && own != other
        {
            self.service.edit_group(own, Edit::MergeInto(other), actor).await?;
            thread.state.merged = Some(own);
        }
        Ok(())
    }
}

/// Fetches another issue of the same repository.
async fn other_issue(discussion: &Discussion<'_>, number: i64) -> Result<Issue, ServiceError> {
    match discussion.client.issue(number).await {
        Ok(issue) if !issue.is_pull_request() && number != discussion.issue.number => Ok(issue),
        Err(error) if !error.is_gone() => Err(anyhow::Error::from(error).into()),
        _ => Err(ServiceError::Invalid("There is no other issue with that number.")),
    }
}

/// Returns the group of a thread's main finding, if that finding is certain.
fn certain_group(diagnosis: &Diagnosis) -> Option<GroupId> {
    diagnosis.main_finding().filter(|main| main.finding.is_certain()).map(|main| main.group)
}
