//! Commands in comments, for people with write access.

use super::Bot;
use super::forge::{Comment, Repo};
use super::reading::Diagnosis;
use crate::analysis::{Cause, Version};
use crate::store::GroupId;
use crate::store::groups::GroupStatus;
use crate::store::repositories::Repository;
use crate::store::threads::Thread;
use crate::triage::Refusal;
use crate::triage::decide::{Change, Edit};

const MAX_COMMANDS_IN_A_COMMENT: usize = 5;

/// `None` takes a decision back.
enum Command {
    Cause(Option<Cause>),
    Duplicate(Option<u32>),
    Fixed(Option<Version>),
    Ignore(bool),
    Rerun,
}

/// Each with its line. Quotes and code are not commands.
fn parse(body: &str) -> Vec<(&str, Command)> {
    let mut is_fenced = false;
    let commands = body.lines().filter_map(|line| {
        is_fenced ^= ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        let words: Vec<_> =
            line.strip_prefix("/tftriage ").filter(|_| !is_fenced)?.split_whitespace().collect();
        let command = match words[..] {
            ["cause", "none"] => Command::Cause(None),
            ["cause", name] => Command::Cause(Some(name.trim_matches('`').replace('-', "_").parse().ok()?)),
            ["duplicate", "none"] => Command::Duplicate(None),
            ["duplicate", number] | ["duplicate", "of", number] => {
                Command::Duplicate(Some(number.trim_start_matches('#').parse().ok()?))
            }
            ["fixed", "none"] => Command::Fixed(None),
            ["fixed", version] | ["fixed", "in", version] => Command::Fixed(Some(Version::parse(version)?)),
            ["ignore"] => Command::Ignore(true),
            ["unignore"] => Command::Ignore(false),
            ["rerun"] => Command::Rerun,
            _ => return None,
        };
        Some((line, command))
    });
    commands.take(MAX_COMMANDS_IN_A_COMMENT).collect()
}

fn group_of(diagnosis: &Diagnosis) -> Option<GroupId> {
    Some(diagnosis.known(diagnosis.findings().0.first()?)?.group_id)
}

impl Bot {
    /// Each command runs once. Returns whether any did.
    pub(super) async fn obey(
        &self,
        repo: &Repo<'_>,
        repository: &Repository,
        thread: &mut Thread,
        comments: &[&Comment],
        diagnosis: &Diagnosis,
    ) -> anyhow::Result<bool> {
        let mut has_obeyed = false;
        for comment in comments {
            let Some(user) = &comment.user else { continue };
            for (line, command) in parse(comment.body()) {
                let key = format!("{} {}", comment.id, self.service.keys.sealing.keyed_hash(line.as_bytes()));
                if thread.memory.commands_done.contains(&key) {
                    continue;
                }
                if repo.may_write(user).await? {
                    let edit = self.edit_for(command, repo, repository, thread, diagnosis).await?;
                    let actor = format!(
                        "{} (on {}#{})",
                        user.login.replace('\0', ""),
                        thread.repository,
                        thread.number
                    );
                    if let Some((group, edit)) = edit
                        && let Err(Refusal::Internal(error)) =
                            self.service.edit_group(group, edit, &actor).await
                    {
                        return Err(error);
                    }
                    has_obeyed = true;
                }
                thread.memory.commands_done.insert(key);
                self.service.database.remember(thread).await?;
            }
        }
        Ok(has_obeyed)
    }

    /// Changes the thread's memory, and gives what is to change in a group.
    async fn edit_for(
        &self,
        command: Command,
        repo: &Repo<'_>,
        repository: &Repository,
        thread: &mut Thread,
        diagnosis: &Diagnosis,
    ) -> anyhow::Result<Option<(GroupId, Edit)>> {
        let (group, memory) = (group_of(diagnosis), &mut thread.memory);
        let change = match command {
            Command::Cause(cause) => Change { corrected_cause: Some(cause), ..Change::default() },
            Command::Fixed(version) => Change {
                status: Some(if version.is_some() { GroupStatus::Fixed } else { GroupStatus::Confirmed }),
                fixed_in: Some(version.map(|version| version.as_str().to_owned())),
                ..Change::default()
            },
            Command::Duplicate(Some(number)) if i64::from(number) != thread.number => {
                let twin = match repo.issue(number.into()).await {
                    Ok(twin) if !twin.is_pull_request() => self.import_issue(repo, repository, &twin).await?,
                    Err(error) if error.may_pass() => return Err(error.into()),
                    _ => return Ok(None),
                };
                // A group of undetermined findings holds all sorts of bugs.
                let certain = |diagnosis: &Diagnosis| {
                    group_of(diagnosis).filter(|_| !diagnosis.certain_fingerprints().is_empty())
                };
                let merge = certain(diagnosis).zip(certain(&twin)).filter(|(own, other)| own != other);
                (memory.duplicate_of, memory.merged) =
                    (Some(number.into()), merge.map(|(own, _)| own).or(memory.merged));
                return Ok(merge.map(|(own, other)| (own, Edit::MergeInto(other))));
            }
            Command::Duplicate(_) => {
                memory.duplicate_of = None;
                return Ok(memory.merged.take().map(|merged| (merged, Edit::Unmerge)));
            }
            Command::Ignore(is_ignored) => {
                memory.is_ignored = is_ignored;
                return Ok(None);
            }
            Command::Rerun => {
                (memory.content_hash, memory.comment_id, memory.is_ignored) = (None, None, false);
                return Ok(None);
            }
        };
        Ok(group.map(|group| (group, Edit::Change(change))))
    }
}
