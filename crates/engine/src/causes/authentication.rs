//! The cause `authentication`: credentials are missing, wrong or expired.

use super::rule::{Grouping, Rule, Status, When, Wording};
use crate::model::cause::Cause;
use crate::model::enums::{NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::Authentication,
    title: "Credentials are missing, wrong or expired",
    explanation: "The API or the state backend does not know who is calling.",
    summary: "The credentials are missing, wrong or expired.",
    wording: Wording {
        phrases: &[
            // The search for credentials ends at a metadata service, whose silence is not the fault.
            (13, "no valid credential|no credential providers|could not find default credentials"),
            // MySQL's words for a wrong password.
            (10, "using password"),
            (9, "expired token|token * expired|credentials * expired|session * expired"),
            (9, "invalid client token|invalid grant|invalid client|unrecognized client"),
            (9, "signature does not match|bad credentials|invalid credentials|unauthenticated"),
            (9, "auth failure|authentication failed|authentication failure|failed to authenticate"),
            (9, "unable to authenticate|not authenticated|az login|invalid access key|invalid api key"),
            (9, "invalid api token|invalid access token|invalid authentication|aadsts"),
            (9, "incorrect username or password|invalid username or password"),
            (9, "failed to refresh cached credentials|cannot fetch token"),
            (8, "invalid token|invalid session|requires auth|authentication required|authentication error"),
            (8, "build authorizer|provide credentials|must be logged in|login failed|missing credentials"),
            (8, "no credentials|credentials not|token * invalid|key * is invalid or|missing * api key"),
            (8, "missing * api token|could not authenticate|validating provider credentials"),
            (8, "missing client token|no vault token|default auth|get shared config profile"),
            (8, "password authentication|token * revoked|token is not valid|token is missing"),
            (8, "expired * token|invalid password|wrong password|invalid signature|failed to login"),
            (8, "failed to log in|unable to log in|not logged in|reauth|api key * invalid"),
            (8, "api key not valid|no api key|no valid * token|signature expired"),
            (8, "unable to locate credentials"),
            (7, "unauthorized|unauthorised"),
            (2, "credentials|authentication|oauth2"),
        ],
        statuses: &[Status::Exactly(401)],
        is_access_problem: true,
        ..Wording::NONE
    },
    owner: |_| Owner::Environment,
    next_step: |_| NextStep::WillRecur,
    needs: &[],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[(
        When::Always,
        "Sign in again or renew the token, and check which profile and environment variables \
             the run uses.",
    )],
    maintainer: &[(
        When::Always,
        "This is most likely no bug in the provider. If it strikes only in long runs, check \
             that tokens are refreshed.",
    )],
    priority: 120,
    grouping: Grouping::ByCode,
    ..Rule::DEFAULTS
};
