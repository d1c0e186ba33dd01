use super::rule::{Rule, When, by_signals, recurs_unless_early};
use crate::model::enums::{Cause, MissingInfo, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::RequestRejected,
    title: "The API rejected the request",
    explanation: "The API refused the content of the request. Either the configuration asks for something \
        that the service does not allow, or the provider built the request wrongly.",
    summary: "The API rejected what was sent for {resource}.",
    test: |observation| by_signals(observation, Cause::RequestRejected),
    owner: |_| Owner::Unknown,
    next_step: recurs_unless_early,
    needs: &[MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[
        (
            When::Always,
            "Compare the API's message with your arguments. If it names something that you did \
             not set, the provider is at fault.",
        ),
        (
            When::Says("cannot be assumed"),
            "If the role was made in this run, wait and apply again. Otherwise check its trust policy.",
        ),
    ],
    maintainer: &[(
        When::Always,
        "Check whether the rejected field came from the configuration. If so, try validating \
             it at plan time; if not, look at how the request is built.",
    )],
};
