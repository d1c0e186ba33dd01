//! The cause `plugin_stopped`: the provider's process stopped.

use super::rule::{LeftBehind, Rule, When};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::PluginStopped,
    title: "The provider's process stopped",
    explanation: "Terraform lost its connection to the provider, which runs as a process on the same machine. The \
        provider crashed, ran out of memory or was killed. This is not the network.",
    summary: "The provider's process stopped[[ while it worked on {resource}]], and no stack trace was pasted.",
    owner: |_| Owner::Unknown,
    next_step: |observation| match observation.operation() {
        Some(operation) if operation.may_create() => NextStep::InspectState,
        _ => NextStep::Unknown,
    },
    needs: &[MissingInfo::ProviderVersion, MissingInfo::Trace],
    how_to_confirm: "A stack trace in the output shows a crash. Without one, the system log shows whether memory ran \
        out.",
    reporter: &[(
        When::Always,
        "Look further down in the output for \"panic:\", and send that. If there is none, even with `TF_LOG=error`, give the run \
             more memory or lower `-parallelism`.",
    )],
    maintainer: &[(
        When::Always,
        "Ask for the stack trace. If there is none, look at how much memory the provider uses.",
    )],
    left_behind: Some(LeftBehind::Untracked),
    ..Rule::DEFAULTS
};
