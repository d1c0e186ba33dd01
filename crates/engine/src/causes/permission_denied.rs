//! The cause `permission_denied`: permission denied.

use super::rule::{Rule, Status, When, Wording, recurs_unless_early};
use crate::model::cause::Cause;
use crate::model::enums::Owner;

pub static RULE: Rule = Rule {
    cause: Cause::PermissionDenied,
    title: "Permission denied",
    explanation: "The caller is known, but may not do this. A permission that was granted in the same run \
        can take a while to be in effect.",
    summary: "The caller lacks a permission that {resource} needs.",
    wording: Wording {
        phrases: &[
            (9, "access denied|permission denied|not authorized to|unauthorized operation"),
            (9, "authorization failed|does not have * permission|do not have * permission"),
            (9, "dont have * permission|insufficient permissions|insufficient privileges"),
            (9, "does not have authorization|not accessible by|explicit deny|insufficient * scopes"),
            (9, "is forbidden user|request denied|disallowed by policy|permission * denied"),
            (9, "is not authorized"),
            (8, "must be superuser|must be owner|must be * admin|must be a member of"),
            (8, "must have * privilege|must have * rights|must have * permission|requires * privilege"),
            (8, "requires * role|requires * scope|lacks * permission|not have access|no permission"),
            (8, "insufficient access|insufficient rights|missing * scope|required scopes|command denied"),
            (7, "forbidden|access is denied|not permitted|requires * permission|not entitled"),
            (7, "has not been used in project|service disabled|opt in required|missing permission"),
            (7, "not allowed to perform|not licensed|not available * plan|upgrade * plan"),
            (7, "not registered to use|billing * disabled|missing subscription registration"),
            (5, "not authorized|permissions|denied"),
        ],
        statuses: &[Status::Exactly(403)],
        is_access_problem: true,
        ..Wording::NONE
    },
    owner: |_| Owner::Environment,
    next_step: recurs_unless_early,
    needs: &[],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[
        (
            When::Always,
            "Grant the permission that the message names. If it was granted moments ago, wait and \
             apply again.",
        ),
        (
            When::Says("has not been used in project"),
            "Enable the API that the message names in that project, and wait a few minutes.",
        ),
    ],
    maintainer: &[(
        When::Always,
        "This is most likely no bug in the provider. If an upgrade brought it on, check \
             whether the provider makes a new call, and document the permission.",
    )],
    priority: 110,
    ..Rule::DEFAULTS
};
