//! Labels. The bot removes only those that it added, and never restores one that a person removed.

use std::collections::BTreeSet;

use tftriage_engine::{Cause, Confidence, Owner};

use super::Bot;
use super::diagnosis::Diagnosis;
use crate::forge::{Issue, Repo};
use crate::store::threads::repositories::Repository;
use crate::store::threads::{Label, Thread};

const MAX_NAME_BYTES: usize = 50;

/// For the most important finding. A name such as `provider/*` in the repository's list stands for all of its kind.
pub fn wanted(diagnosis: &Diagnosis, repository: &Repository) -> BTreeSet<String> {
    let readable = diagnosis
        .findings()
        .0
        .into_iter()
        .map(|found| (found.provider.as_deref(), found.cause, found.confidence, found.owner));
    let withheld = diagnosis
        .verdicts()
        .into_iter()
        .map(|found| (found.provider.as_deref(), found.cause, found.confidence, found.owner));
    let best = readable.chain(withheld).min_by_key(|&(_, _, confidence, _)| confidence == Confidence::Low);
    let is_sure = best.is_some_and(|(_, cause, confidence, _)| {
        cause != Cause::Undetermined && confidence != Confidence::Low
    });
    let names = [
        best.and_then(|(provider, ..)| provider)
            .or(diagnosis.provider())
            .map(|name| format!("provider/{name}")),
        best.filter(|_| is_sure).map(|(_, cause, ..)| format!("cause/{cause}")),
        best.filter(|&(.., owner)| is_sure && owner != Owner::Unknown)
            .map(|(.., owner)| format!("owner/{owner}")),
        (best.is_some() && !diagnosis.missing().is_empty()).then(|| "needs-information".to_owned()),
    ];
    let renamed = |name: String| {
        let for_all = name.split_once('/').and_then(|(kind, value)| {
            Some(repository.label_names.get(&format!("{kind}/*"))?.replace('*', value))
        });
        repository.label_names.get(&name).cloned().or(for_all).unwrap_or(name)
    };
    names
        .into_iter()
        .flatten()
        .map(renamed)
        .filter(|name| (1..=MAX_NAME_BYTES).contains(&name.len()))
        .collect()
}

impl Bot {
    pub(super) async fn set_labels(
        &self,
        repo: &Repo<'_>,
        thread: &mut Thread,
        issue: &Issue,
    ) -> anyhow::Result<()> {
        let present = || issue.labels.iter().flatten();
        let memory = &mut thread.memory;
        // Forges do not tell names apart by case.
        let key = |name: &str| name.to_lowercase().replace('\0', "");
        memory.labels.retain(|name, state| {
            let is_present = present().any(|label| key(&label.name) == *name);
            *state = match (*state, is_present) {
                (Label::Adding, false) => return false,
                (Label::Adding | Label::Added, true) => Label::Added,
                (_, true) => Label::Theirs,
                (_, false) => Label::Refused,
            };
            true
        });
        present().for_each(|label| _ = memory.labels.entry(key(&label.name)).or_insert(Label::Theirs));
        let wanted = memory.wanted_labels.clone();
        let new: Vec<_> = wanted.iter().filter(|name| !memory.labels.contains_key(&key(name))).collect();
        memory.labels.extend(new.iter().map(|name| (key(name), Label::Adding)));
        // Recorded first, so that after a crash the labels are still known to be the bot's.
        self.service.database.remember(thread).await?;

        if !new.is_empty() {
            repo.add_labels(thread.number, &new).await?;
            thread.memory.labels.extend(new.iter().map(|name| (key(name), Label::Added)));
        }
        for label in present().filter(|label| !wanted.iter().any(|name| key(name) == key(&label.name))) {
            if thread.memory.labels.get(&key(&label.name)) == Some(&Label::Added) {
                repo.remove_label(thread.number, label).await?;
                thread.memory.labels.remove(&key(&label.name));
            }
        }
        Ok(self.service.database.remember(thread).await?)
    }
}
