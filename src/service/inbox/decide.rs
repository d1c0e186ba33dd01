//! Records maintainers' answers to suggestions, and takes them back.

use serde::Serialize;
use utoipa::ToSchema;

use crate::domain::access::Maintainer;
use crate::domain::access_log::{About, Action};
use crate::domain::inbox::{Choice, InboxIssue, Origin, Queue};
use crate::domain::triage::Suggestion;
use crate::domain::{DecisionId, ReportId};
use crate::service::{Service, ServiceError};
use crate::store::access::log;
use crate::store::inbox::decisions::{self, NewDecision};
use crate::store::threads::follow_decision;
use crate::store::{Transaction, inbox};

const MAX_CHOICES: usize = 200;

/// What became of some answers.
#[derive(Default, Serialize, ToSchema)]
pub struct Decided {
    pub decision_ids: Vec<DecisionId>,
    /// The issues that were left alone, since they or their suggestions had changed meanwhile.
    pub skipped: Vec<ReportId>,
}

impl Service {
    /// Accepts or dismisses suggestions, and has the bot act on that.
    pub async fn decide_issues(
        &self,
        choices: &[Choice],
        is_accepted: bool,
        maintainer: &Maintainer,
    ) -> Result<Decided, ServiceError> {
        if !(1..=MAX_CHOICES).contains(&choices.len()) {
            return Err(ServiceError::Invalid("Choose from 1 to 200 issues."));
        }
        let mut decided = Decided::default();
        for (place, choice) in (0..).zip(choices) {
            let mut transaction = self.database.begin().await?;
            let issue = inbox::lock(&mut transaction, choice.report_id).await?;
            let Some((suggestion, issue)) =
                issue.and_then(|issue| Some((issue.offered(&choice.key)?, issue)))
            else {
                decided.skipped.push(choice.report_id);
                continue;
            };
            let decision = NewDecision {
                suggestion: &suggestion,
                is_accepted,
                origin: Origin::Inbox,
                actor: &maintainer.name,
            };
            decided.decision_ids.push(record(&mut transaction, &issue, &decision).await?);
            if suggestion != Suggestion::Read {
                let is_to_be_told = is_accepted && !matches!(suggestion, Suggestion::Regression(_));
                follow_decision(&mut transaction, issue.name.thread_id(), is_to_be_told, place).await?;
            }
            transaction.commit().await?;
        }
        Ok(decided)
    }

    /// Takes a decision back, which puts its issue in the inbox again.
    pub async fn undo_decision(&self, id: DecisionId, maintainer: &Maintainer) -> Result<(), ServiceError> {
        let report = self.database.decided_report(id).await?.ok_or(ServiceError::NotFound)?;
        let mut transaction = self.database.begin().await?;
        let issue = inbox::lock(&mut transaction, report).await?.ok_or(ServiceError::NotFound)?;
        let decision =
            issue.decisions.iter().find(|decision| decision.id == id).ok_or(ServiceError::NotFound)?;
        decisions::delete(&mut transaction, report, id).await?;
        let detail = format!("{}: {}", issue.name.thread_id(), decision.suggestion.key());
        log::write(&mut transaction, &maintainer.name, Action::UndidTriage, About::Report(report), &detail)
            .await?;
        if decision.suggestion != Suggestion::Read {
            follow_decision(&mut transaction, issue.name.thread_id(), false, 0).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Records what a maintainer has said on the tracker, in place of what was accepted of that kind.
    pub async fn decide_on_tracker(
        &self,
        report: ReportId,
        kind: Queue,
        suggestion: Option<&Suggestion>,
        origin: Origin,
        actor: &str,
    ) -> Result<(), ServiceError> {
        let mut transaction = self.database.begin().await?;
        let Some(issue) = inbox::lock(&mut transaction, report).await? else { return Ok(()) };
        for former in issue.accepted().filter(|decision| Queue::of(&decision.suggestion) == kind) {
            decisions::delete(&mut transaction, report, former.id).await?;
        }
        if let Some(suggestion) = suggestion {
            record(&mut transaction, &issue, &NewDecision { suggestion, is_accepted: true, origin, actor })
                .await?;
        }
        Ok(transaction.commit().await?)
    }
}

async fn record(
    transaction: &mut Transaction,
    issue: &InboxIssue,
    decision: &NewDecision<'_>,
) -> sqlx::Result<DecisionId> {
    let answer = if decision.is_accepted { "accepted" } else { "dismissed" };
    let detail = format!("{}: {answer} {}", issue.name.thread_id(), decision.suggestion.key());
    log::write(transaction, decision.actor, Action::Triaged, About::Report(issue.report_id), &detail).await?;
    decisions::insert(transaction, issue.report_id, decision).await
}
