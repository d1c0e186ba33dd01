//! The cause `timeout`: the provider gave up waiting.

use super::rule::{Rule, Status, When, Wording, may_orphan};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::Timeout,
    title: "The provider gave up waiting",
    explanation: "The operation did not finish in the time allowed. It may still be running, or be waiting \
        for something that will never come.",
    summary: "The provider gave up waiting for {resource}.",
    wording: Wording {
        phrases: &[
            (9, "timeout while waiting|timed out waiting|deadline exceeded|timeout waiting"),
            (9, "timed out while|exceeded max wait|timeout exceeded while"),
            (7, "timed out|timeout error|timeout reached|but was in state|still in state|did not become"),
            (7, "gave up waiting|taking too long|timeout after|timeout while|timeout expired"),
            (7, "timeout occurred|max retries|retries exceeded|not * within|did not complete"),
            (2, "timeout|waiting for"),
        ],
        statuses: &[Status::Exactly(408)],
        ..Wording::NONE
    },
    owner: |_| Owner::Unknown,
    next_step: may_orphan,
    needs: &[MissingInfo::ProviderVersion, MissingInfo::Trace],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[(
        When::Always,
        "Look at the object in the remote system. If it is only slow and the resource has a `timeouts` \
             block, allow more time there.",
    )],
    maintainer: &[(
        When::Always,
        "Check whether the last state in the message is one that the waiter should accept or \
             fail on, and whether the default time is realistic.",
    )],
    priority: 30,
    ..Rule::DEFAULTS
};
