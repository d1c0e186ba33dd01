//! The cause `limit_reached`: a limit was reached.

use super::rule::{Rule, Status, When, Wording};
use crate::model::cause::Cause;
use crate::model::enums::{NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::LimitReached,
    title: "A limit was reached",
    explanation: "The API throttled the caller, or the account or region is out of quota or capacity.",
    summary: "A rate limit, quota or lack of capacity stopped {resource}.",
    wording: Wording {
        phrases: &[
            (9, "limit exceeded|quota exceeded|rate exceeded|throttling|throttled|too many requests"),
            (9, "rate limit|quota * exceeded|exceeded * quota|exceeding * quota|exceeds * quota"),
            (9, "resource exhausted|insufficient * capacity|maximum number of * reached|limit * reached"),
            (9, "reached * limit|out of * capacity|enough resources available|pool exhausted"),
            (9, "sku not available|slow down|insufficient * quota|allocation failed"),
            (7, "quota|too many|resource unavailable|no space left|limit * exceeded|insufficient free"),
            (7, "insufficient resources|reached the maximum|not enough|out of stock|exhausted"),
            (7, "maximum number of|exceed * maximum number|over * limit|exceeds * limit of"),
            (7, "insufficient * balance|insufficient funds|insufficient * memory|insufficient * space"),
            (7, "insufficient cpu"),
            (5, "no * available|no available|no free|no more"),
        ],
        statuses: &[
            Status::Exactly(402),
            Status::Exactly(429),
            // Some APIs refuse with 403 what is over a quota or a rate limit.
            Status::WithPhrase { status: 403, min_weight: 9, rules_out: Some(Cause::PermissionDenied) },
        ],
        ..Wording::NONE
    },
    owner: |_| Owner::Environment,
    next_step: |_| NextStep::Unknown,
    needs: &[],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[(
        When::Always,
        "For throttling, apply again with a lower `-parallelism`. For a quota, raise it or free some up; \
             for capacity, try another zone or size.",
    )],
    maintainer: &[(
        When::Always,
        "This is most likely no bug in the provider. For throttling, check that the call is \
             retried with backoff.",
    )],
    priority: 40,
    ..Rule::DEFAULTS
};
