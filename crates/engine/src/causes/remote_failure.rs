//! The cause `remote_failure`: the remote service failed.

use super::rule::{Rule, Status, When, Wording, may_orphan};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, Owner};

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
    owner: |_| Owner::RemoteService,
    next_step: may_orphan,
    needs: &[MissingInfo::ProviderVersion],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[(
        When::Always,
        "Look at the object's events and the service's status page. If it persists, give the \
             request id to the service's support.",
    )],
    maintainer: &[(
        When::Always,
        "If it is transient, try retrying. If one input always brings it on, try validating \
             that input.",
    )],
    priority: 10,
    ..Rule::DEFAULTS
};
