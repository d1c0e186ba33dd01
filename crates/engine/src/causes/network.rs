//! The cause `network`: a network failure.

use super::rule::{Rule, When, Wording, says};
use crate::model::cause::Cause;
use crate::model::enums::{NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::Network,
    title: "A network failure",
    explanation: "A name did not resolve, a connection was refused or reset, or TLS failed. A provider that \
        calls localhost usually got an empty or unknown endpoint in its configuration.",
    summary: "The endpoint could not be reached.",
    wording: Wording {
        phrases: &[
            (10, "dial tcp|no such host|connection refused|connection reset|x509|tls handshake"),
            (10, "network is unreachable|no route to host|broken pipe|i o timeout|proxyconnect"),
            (10, "failed to verify certificate|server misbehaving|temporary failure in name resolution"),
            (10, "actively refused|forcibly closed|remote error tls"),
            (7, "certificate signed by unknown|connection timed out|connection closed|connection lost"),
            (7, "client timeout exceeded|could not connect|unable to connect|failed to connect|tls"),
            (7, "bad certificate|certificate has expired|handshake failure|handshake failed|host is down"),
            (7, "no such device or address|connection was refused|name or service not known"),
            (7, "unsupported protocol scheme|server closed idle"),
            (5, "eof|unreachable|send request failed|bad connection"),
        ],
        is_access_problem: true,
        ..Wording::NONE
    },
    owner: |_| Owner::Environment,
    next_step: |observation| {
        let is_passing = says(
            observation,
            &["reset", "timeout", "timed out", "eof", "temporary", "broken pipe", "closed", "misbehaving"],
        );
        if is_passing { NextStep::ApplyAgain } else { NextStep::WillRecur }
    },
    needs: &[],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[(
        When::Always,
        "Check the endpoint, DNS, proxy and certificates from the machine that runs \
             Terraform. If the provider's settings come from a resource, apply that first with \
             `-target`.",
    )],
    maintainer: &[(When::Always, "This is most likely no bug in the provider.")],
    priority: 20,
    ..Rule::DEFAULTS
};
