//! Chooses and sets labels. The bot removes only those that it added, and never restores one that a person removed.

use std::collections::{BTreeMap, BTreeSet};

use tftriage_engine::{Cause, Confidence, Owner};

use super::Bot;
use super::diagnosis::{Diagnosis, Subject};
use crate::domain::threads::{Extra, LabelState, MAX_LABEL_BYTES, Repository, Thread};
use crate::domain::triage::Suggestion;
use crate::forge::{Issue, RepoClient};

/// What labels are made from, which a readable finding and a verdict both have.
struct Judgement<'j> {
    provider: Option<&'j str>,
    cause: Cause,
    confidence: Confidence,
    owner: Owner,
}

/// Returns the labels that a thread should have, under the repository's names for them.
pub(super) fn wanted(subject: Subject<'_>, asks_for_information: bool) -> BTreeSet<String> {
    let Subject { diagnosis, thread, repository, .. } = subject;
    let best = best_judgement(diagnosis);
    let mut names = extra_labels(subject);
    if let Some(provider) = best.as_ref().and_then(|best| best.provider).or(diagnosis.provider()) {
        names.push(format!("provider/{provider}"));
    }
    if let Some(cause) = thread.state.cause {
        names.push(format!("cause/{cause}"));
    } else if let Some(best) =
        best.filter(|best| best.cause != Cause::Undetermined && best.confidence != Confidence::Low)
    {
        names.push(format!("cause/{}", best.cause));
        if best.owner != Owner::Unknown {
            names.push(format!("owner/{}", best.owner));
        }
    }
    if asks_for_information {
        names.push("needs-information".to_owned());
    }
    let renamed = names.into_iter().map(|name| rename(name, repository));
    renamed.filter(|name| (1..=MAX_LABEL_BYTES).contains(&name.len())).collect()
}

/// Returns the labels that the repository has turned on.
fn extra_labels(Subject { issue, repository, .. }: Subject<'_>) -> Vec<String> {
    let Some(reading) = issue.triage.as_ref().map(|triage| &triage.reading) else { return Vec::new() };
    let label = |extra: &Extra| match extra {
        Extra::RelatedIssues => None,
        Extra::TypeLabels => reading.issue_type.map(|own| format!("type/{own}")),
        Extra::ResourceLabels => reading.resource_type.as_ref().map(|name| format!("resource/{name}")),
        Extra::RegressionLabel => {
            let is_dismissed = issue.has_dismissed(&Suggestion::Regression(reading.regression.clone()?));
            (!is_dismissed).then(|| "regression".to_owned())
        }
    };
    repository.extras.iter().filter_map(label).collect()
}

/// Returns the first finding or verdict whose confidence is not low, or else the first of all.
fn best_judgement(diagnosis: &Diagnosis) -> Option<Judgement<'_>> {
    let readable = diagnosis.findings().main.into_iter().map(|found| Judgement {
        provider: found.provider.as_deref(),
        cause: found.cause,
        confidence: found.confidence,
        owner: found.owner,
    });
    let withheld = diagnosis.verdicts().into_iter().map(|found| Judgement {
        provider: found.provider.as_deref(),
        cause: found.cause,
        confidence: found.confidence,
        owner: found.owner,
    });
    readable.chain(withheld).min_by_key(|judgement| judgement.confidence == Confidence::Low)
}

/// Returns the repository's name for a label. An entry such as `provider/*` stands for all labels of its kind.
fn rename(name: String, repository: &Repository) -> String {
    if let Some(theirs) = repository.label_names.get(&name) {
        return theirs.clone();
    }
    if let Some((kind, value)) = name.split_once('/')
        && let Some(pattern) = repository.label_names.get(&format!("{kind}/*"))
    {
        return pattern.replace('*', value);
    }
    name
}

/// Returns the key of a label in a thread's state. Forges do not tell names apart by case.
fn state_key(name: &str) -> String {
    name.to_lowercase().replace('\0', "")
}

/// Updates the states of the labels from those that are on the issue now.
fn reconcile(states: &mut BTreeMap<String, LabelState>, issue: &Issue) {
    let present: BTreeSet<_> = issue.labels().iter().map(|label| state_key(&label.name)).collect();
    states.retain(|key, state| *state != LabelState::Adding || present.contains(key));
    for (key, state) in states.iter_mut() {
        *state = match (*state, present.contains(key)) {
            (LabelState::Adding | LabelState::Added, true) => LabelState::Added,
            (LabelState::Theirs | LabelState::Refused, true) => LabelState::Theirs,
            (_, false) => LabelState::Refused,
        };
    }
    for key in present {
        states.entry(key).or_insert(LabelState::Theirs);
    }
}

impl Bot {
    /// Adds the wanted labels that the issue has never had, and removes the bot's that are no longer wanted.
    pub(super) async fn set_labels(
        &self,
        client: &RepoClient<'_>,
        thread: &mut Thread,
        issue: &Issue,
    ) -> anyhow::Result<()> {
        reconcile(&mut thread.state.labels, issue);
        let wanted = thread.state.wanted_labels.clone();
        let new: Vec<_> =
            wanted.iter().filter(|name| !thread.state.labels.contains_key(&state_key(name))).collect();
        thread.state.labels.extend(new.iter().map(|name| (state_key(name), LabelState::Adding)));
        // They are recorded first, so that after a crash they are still known to be the bot's.
        self.service.save_thread(thread).await?;

        if !new.is_empty() {
            client.add_labels(thread.id.number, &new).await?;
            thread.state.labels.extend(new.iter().map(|name| (state_key(name), LabelState::Added)));
        }
        for label in issue.labels() {
            let key = state_key(&label.name);
            let is_wanted = wanted.iter().any(|name| state_key(name) == key);
            if !is_wanted && thread.state.labels.get(&key) == Some(&LabelState::Added) {
                client.remove_label(thread.id.number, label).await?;
                thread.state.labels.remove(&key);
            }
        }
        self.service.save_thread(thread).await
    }
}
