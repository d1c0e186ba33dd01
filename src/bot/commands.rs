//! Commands in comments, for people with write access.

use tftriage_engine::{Cause, Version};

use super::Bot;
use super::diagnosis::Diagnosis;
use crate::domain::GroupId;
use crate::domain::groups::{Change, Edit, GroupStatus};
use crate::forge::{Comment, Repo, User};
use crate::service::ServiceError;
use crate::store::threads::Thread;
use crate::store::threads::repositories::{Mode, Repository};

const MAX_COMMANDS_IN_A_COMMENT: usize = 5;
const UNKNOWN: &str =
    "The commands are `cause NAME`, `duplicate #N`, `fixed VERSION`, `ignore`, `unignore` and `rerun`.";

/// `None` takes a decision back.
enum Command {
    Cause(Option<Cause>),
    Duplicate(Option<u32>),
    Fixed(Option<Version>),
    Ignore(bool),
    Rerun,
}

/// A command as someone gave it.
pub(super) struct Order<'c> {
    /// By which it is remembered, so that it runs once.
    pub key: String,
    user: &'c User,
    words: Vec<&'c str>,
}

/// Quotes and code are not commands.
fn command_lines(body: &str) -> impl Iterator<Item = &str> {
    let mut is_fenced = false;
    let lines = body.lines().filter(move |line| {
        is_fenced ^= ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        !is_fenced && line.starts_with("/tftriage ")
    });
    lines.take(MAX_COMMANDS_IN_A_COMMENT)
}

fn parse(words: &[&str]) -> Result<Command, &'static str> {
    Ok(match *words {
        ["cause", "none"] => Command::Cause(None),
        ["cause", name] => {
            let cause = name.trim_matches('`').replace('-', "_").parse();
            Command::Cause(Some(cause.map_err(|_| "That is no cause; `tftriage explain` lists them.")?))
        }
        ["duplicate", "none"] => Command::Duplicate(None),
        ["duplicate", number] | ["duplicate", "of", number] => {
            Command::Duplicate(Some(number.trim_start_matches('#').parse().map_err(|_| UNKNOWN)?))
        }
        ["fixed", "none"] => Command::Fixed(None),
        ["fixed", version] | ["fixed", "in", version] => {
            Command::Fixed(Some(Version::parse(version).ok_or("Write the version as 5.1.0.")?))
        }
        ["ignore"] => Command::Ignore(true),
        ["unignore"] => Command::Ignore(false),
        ["rerun"] => Command::Rerun,
        _ => return Err(UNKNOWN),
    })
}

impl Bot {
    pub(super) fn new_orders<'c>(&self, thread: &Thread, comments: &[&'c Comment]) -> Vec<Order<'c>> {
        let orders = comments.iter().filter_map(|&comment| Some((comment, comment.user.as_ref()?)));
        let orders = orders.flat_map(|(comment, user)| {
            command_lines(comment.body()).map(move |line| Order {
                key: format!("{} {}", comment.id, self.service.keys.sealing.keyed_hash(line.as_bytes())),
                user,
                words: line.split_whitespace().skip(1).collect(),
            })
        });
        orders.filter(|order| !thread.memory.commands_done.contains(&order.key)).collect()
    }

    /// Drops the new commands in a thread whose report is deleted, up to a `rerun`, which allows a new report.
    pub(super) async fn look_for_rerun(
        &self,
        repo: &Repo<'_>,
        thread: &mut Thread,
        comments: &[&Comment],
        mode: Mode,
    ) -> anyhow::Result<()> {
        for order in self.new_orders(thread, comments) {
            let is_rerun = matches!(parse(&order.words), Ok(Command::Rerun));
            if is_rerun && mode > Mode::DryRun && repo.may_write(order.user).await? == Some(true) {
                self.service.database.allow_report(thread).await?;
                thread.is_report_deleted = false;
                break;
            }
            thread.memory.commands_done.insert(order.key);
        }
        Ok(self.service.database.remember(thread).await?)
    }

    /// Returns whether it was carried out. Someone without write access gets no answer.
    pub(super) async fn obey(
        &self,
        order: &Order<'_>,
        repo: &Repo<'_>,
        repository: &Repository,
        thread: &mut Thread,
        diagnosis: &Diagnosis,
    ) -> anyhow::Result<bool> {
        let actor =
            format!("{} (on {}#{})", order.user.login.replace('\0', ""), thread.repository, thread.number);
        let memory = &mut thread.memory;
        let outcome = match (repo.may_write(order.user).await?, parse(&order.words)) {
            (Some(false), _) => return Ok(false),
            (None, _) => Err(ServiceError::Invalid("The bot's token may not ask who has write access.")),
            (_, Err(reason)) => Err(ServiceError::Invalid(reason)),
            (_, Ok(Command::Cause(cause))) => {
                self.change(diagnosis, Change { corrected_cause: Some(cause), ..Change::default() }, &actor)
                    .await
            }
            (_, Ok(Command::Fixed(version))) => {
                let status =
                    Some(if version.is_some() { GroupStatus::Fixed } else { GroupStatus::Confirmed });
                let fixed_in = Some(version.map(|version| version.as_str().to_owned()));
                self.change(diagnosis, Change { status, fixed_in, ..Change::default() }, &actor).await
            }
            (_, Ok(Command::Duplicate(Some(number)))) => {
                self.join_twin(number.into(), repo, repository, thread, diagnosis, &actor).await
            }
            (_, Ok(Command::Duplicate(None))) => {
                memory.duplicate_of = None;
                match memory.merged.take() {
                    Some(merged) => self.service.edit_group(merged, Edit::Unmerge, &actor).await.map(drop),
                    None => Ok(()),
                }
            }
            (_, Ok(Command::Ignore(is_ignored))) => {
                memory.is_ignored = is_ignored;
                Ok(())
            }
            (_, Ok(Command::Rerun)) => {
                (memory.content_hash, memory.comment_id, memory.is_ignored) = (None, None, false);
                Ok(())
            }
        };
        thread.memory.command_refusal = match outcome {
            Err(ServiceError::Internal(error)) => return Err(error),
            outcome => outcome.err().map(|refusal| refusal.to_string()),
        };
        Ok(thread.memory.command_refusal.is_none())
    }

    async fn change(&self, diagnosis: &Diagnosis, change: Change, actor: &str) -> Result<(), ServiceError> {
        let (finding, report, mut group) = diagnosis
            .main_bug()
            .ok_or(ServiceError::Invalid("The issue holds no error that it could be about."))?;
        // A group of undetermined findings holds all sorts of bugs, and would go on collecting them.
        if finding.cause == Cause::Undetermined
            && self.service.database.group(group).await?.is_some_and(|group| group.fingerprint.is_some())
        {
            group = self.service.edit_group(group, Edit::Split(vec![report]), actor).await?;
        }
        self.service.edit_group(group, Edit::Change(change), actor).await.map(drop)
    }

    async fn join_twin(
        &self,
        number: i64,
        repo: &Repo<'_>,
        repository: &Repository,
        thread: &mut Thread,
        diagnosis: &Diagnosis,
        actor: &str,
    ) -> Result<(), ServiceError> {
        let twin = match repo.issue(number).await {
            Ok(twin) if !twin.is_pull_request() && number != thread.number => {
                self.import_issue(repo, repository, &twin).await?
            }
            Err(error) if !error.is_gone() => return Err(anyhow::Error::from(error).into()),
            _ => return Err(ServiceError::Invalid("There is no other issue with that number.")),
        };
        if let Some((own, other)) = certain_group(diagnosis)
            .zip(twin.as_ref().and_then(certain_group))
            .filter(|(own, other)| own != other)
        {
            self.service.edit_group(own, Edit::MergeInto(other), actor).await?;
            thread.memory.merged = Some(own);
        }
        thread.memory.duplicate_of = Some(number);
        Ok(())
    }
}

fn certain_group(diagnosis: &Diagnosis) -> Option<GroupId> {
    let (finding, _, group) = diagnosis.main_bug()?;
    finding.is_certain().then_some(group)
}
