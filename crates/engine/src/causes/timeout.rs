use super::rule::{Rule, When, by_signals, may_orphan};
use crate::model::enums::{Cause, MissingInfo, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::Timeout,
    title: "The provider gave up waiting",
    explanation: "The operation did not finish in the time allowed. It may still be running, or be waiting \
        for something that will never come.",
    summary: "The provider gave up waiting for {resource}.",
    test: |observation| by_signals(observation, Cause::Timeout),
    owner: |_| Owner::Unknown,
    next_step: may_orphan,
    needs: &[MissingInfo::ProviderVersion, MissingInfo::Trace],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[(
        When::Always,
        "Look at the object in the remote system. If it is only slow, try a longer time in a \
             `timeouts` block.",
    )],
    maintainer: &[(
        When::Always,
        "Check whether the last state in the message is one that the waiter should accept or \
             fail on, and whether the default time is realistic.",
    )],
};
