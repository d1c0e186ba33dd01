//! The cause `remote_failure`: the remote service failed.

use super::rule::{Condition, Rule, Status, When, Wording, may_orphan};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, Owner};
use crate::model::observation::Observation;

const IS_UNLISTED_STATE: Condition =
    Condition { label: "If the state is not a failed one", test: is_unlisted_state };

pub static RULE: Rule = Rule {
    cause: Cause::RemoteFailure,
    title: "The remote service failed",
    explanation: "The API answered with a server error, or accepted the request and the operation then \
        ended in a failed state.",
    summary: "The remote service failed while working on {resource}.",
    wording: Wording {
        phrases: &[
            (8, "internal server error|internal error|internal failure|service unavailable|bad gateway"),
            (8, "gateway timeout|unexpected state * failed|create failed|failed state|state failed"),
            (8, "provisioning failed|provisioning state * failed|status failed|backend error"),
            (8, "unexpected error occurred|rollback complete|internal service"),
            (8, "extension provisioning error|deployment failed"),
            (7, "unexpected state|error waiting * error code|polling failed|operation failed"),
            (7, "failed to start|has a failed status|job failed|ended in * state|finished with * error"),
            (7, "failed with status|entered * failed|status error|state error|unhealthy"),
            (7, "something went wrong|unknown error|temporarily unavailable|crash loop|failed to become"),
            (7, "failed to complete|exited with|start failed|task failed"),
            (2, "try again later|unavailable|server error"),
        ],
        statuses: &[Status::AnyServerError],
        ..Wording::NONE
    },
    owner,
    next_step: may_orphan,
    needs: &[MissingInfo::ProviderVersion],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[
        (
            When::Unless(IS_UNLISTED_STATE),
            "Look at the object's events and the service's status page. If it persists, give the request id \
             to the service's support.",
        ),
        (
            When::If(IS_UNLISTED_STATE),
            "The object may be sound and only slow. Look at it in the remote system.",
        ),
    ],
    maintainer: &[
        (
            When::If(IS_UNLISTED_STATE),
            "Add the state that the message names to the waiter's `Pending` or `Target`, spelled as the API \
             does.",
        ),
        (
            When::Unless(IS_UNLISTED_STATE),
            "If one input always brings it on, look at the request that is built from it. If it comes and \
             goes, retry the call.",
        ),
    ],
    priority: 10,
    special_summary,
    ..Rule::DEFAULTS
};

/// Returns whether a waiter stopped at a state whose name does not speak of failure.
fn is_unlisted_state(observation: &Observation) -> bool {
    const FAILURES: [&str; 14] = [
        "fail",
        "err",
        "rollback",
        "cancel",
        "abort",
        "delet",
        "terminat",
        "unhealthy",
        "invalid",
        "incompatible",
        "stop",
        "reject",
        "degrad",
        "broken",
    ];
    let Some(ordinary) = observation.ordinary_error() else { return false };
    let state = ordinary.summary.split_once("unexpected state '").and_then(|(_, rest)| rest.split_once('\''));
    state.is_some_and(|(state, _)| !FAILURES.iter().any(|failure| state.to_lowercase().contains(failure)))
}

/// Returns the owner. A bare 500 or a failed state may as well be the answer to a wrong request.
fn owner(observation: &Observation) -> Owner {
    let status = observation.ordinary_error().and_then(|ordinary| ordinary.error.http_status);
    if is_unlisted_state(observation) {
        Owner::Provider
    } else if matches!(status, Some(502..=504)) {
        Owner::RemoteService
    } else {
        Owner::Unknown
    }
}

fn special_summary(observation: &Observation) -> Option<String> {
    is_unlisted_state(observation)
        .then(|| "{resource} reached a state that the provider's waiter does not expect.".to_owned())
}
