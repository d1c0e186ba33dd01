use super::rule::{Rule, When, by_signals, may_orphan};
use crate::model::enums::{Cause, MissingInfo, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::RemoteFailure,
    title: "The remote service failed",
    explanation: "The API answered with a server error, or accepted the request and the operation then \
        ended in a failed state.",
    summary: "The remote service failed while working on {resource}.",
    test: |observation| by_signals(observation, Cause::RemoteFailure),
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
};
