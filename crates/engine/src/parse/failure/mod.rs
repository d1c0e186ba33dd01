//! What an ordinary error says: who raised it, doing what, with which status, code and message.

mod signals;

use super::diagnostic::Diagnostic;
use super::{Passage, pattern};
use crate::model::address::Provider;
use crate::model::analysis::ApiError;
use crate::model::enums::{ErrorKind, Operation};
use crate::model::observation::{Extent, Failure, Observation, Stage, Symptom};
use crate::tokenize;

pattern!(
    /// Errors with a parser of their own, and wrappers that say nothing.
    NOT_ORDINARY =
    r"^(?:provider|terraform|open tofu) (?:produce[sd]|returned) (?:an )?(?:inconsistent|invalid|null)|diffs? didnt match|returned an inconsistent result",
    r"|^(?:the )?terraform provider .* plugin crashed|^(?:error )?(?:applying|running|refreshing|during) (?:plan|state|apply)(?: [0-9]+ errors?(?: s)? occurred)?$",
    r"|^[0-9]+ errors?(?: s)? occurred$|^(?:[a-z]+ ){0,6}(?:exit(?:ed)? (?:with )?(?:status|code)|exit code) [0-9]+$|^recipe .* failed|^$",
);
pattern!(
    STATUS = r#"(?i-u)(?:status[ _]?code|status|http(?:/[12](?:\.[01])?)?(?: status| error| response| code)?|response(?: code)?|error(?: code)?|\bcode|returned|\bgot)"?[:= (\[]+"?([45][0-9]{2})\b"#,
    r"|\b([45][0-9]{2})[ :,(-]+(?:Bad|Unauth|Payment|Forbidden|Not ?[FAI]|Method|Conflict|Gone|Precondition|Unprocessable|Too ?Many|Internal|Service|Gateway|Request|request)",
    r"|^([45][0-9]{2})[ -]|(?:GET|POST|PUT|PATCH|DELETE) [!-~]+?:? ([45][0-9]{2})\b|\]\[([45][0-9]{2})\]",
);
pattern!(
    CODE = r#"(?-u)(?:api error |[cC]ode"?(?: = |=|: ?)"?|with error: |\(request "|^[45][0-9]{2}-|ERROR CODE: |reason: )([A-Z][A-Za-z0-9_.]{3,})"#,
    r"|(?:^|: |, )((?:[A-Z][a-z0-9]+|[A-Z]{2,}){2,}(?:\.[A-Za-z]+)*|Throttling|Forbidden|Unauthorized): ",
    r"|googleapi: (?u:.)*, ([a-z]+(?:[A-Z][a-z]+)*)$|\(([a-z]+(?:_[a-z]+)+)[,)]",
);
pattern!(QUOTED_MESSAGE = r#"(?-u)[mM]essage"?[=:] ?"((?u:[^"\\]|\\.){8,})"#);
pattern!(
    INNER_START = r"(?-u)Error [0-9]{3}: |desc = |last error: |Original Error: |[mM]essage: |returned an error: |got error: "
);
pattern!(FOREIGN_STACK = r"(?-u) at [!-~]+ ?\((?:node:|[!-~]+\.(?:[cm]?js|ts|java):[0-9])");
pattern!(TRAILER = r"(?i-u)[,.]?\s*(?:status code: [0-9]|request ?id[:=]|Suggestion: |Details?[=:])");
pattern!(
    /// Signs of an API or a network, as opposed to the provider's own checks.
    REMOTE = r"(?i-u)\bapi\b|https?://|rpc error|request ?id|response|\bserver\b|status"
);
pattern!(
    NAMED_PROVIDER = r#"(?-u)\barn:(aws)|\b(google)api: |Terraform (AWS|Azure[A-Z]*) Provider|terraform-provider-([a-z0-9]+)|(?:initializ|configur)ing ([a-z0-9]+) provider|provider\["[!-~]*/([a-z0-9-]+)""#
);

const OPERATIONS: [(Operation, &[&str]); 5] = [
    (Operation::Import, &["import", "importing"]),
    (
        Operation::Create,
        &[
            "create",
            "creating",
            "creation",
            "adding",
            "add",
            "launching",
            "attaching",
            "registering",
            "post",
            "installation",
        ],
    ),
    (
        Operation::Update,
        &[
            "update",
            "updating",
            "modify",
            "modifying",
            "put",
            "putting",
            "patch",
            "patching",
            "setting",
            "upgrade",
        ],
    ),
    (
        Operation::Delete,
        &[
            "delete",
            "deleting",
            "deletion",
            "destroy",
            "destroying",
            "removing",
            "remove",
            "detaching",
            "terminating",
        ],
    ),
    (
        Operation::Read,
        &[
            "read",
            "reading",
            "get",
            "getting",
            "retrieving",
            "retrieve",
            "describing",
            "listing",
            "list",
            "fetching",
            "fetch",
            "refreshing",
        ],
    ),
];

pub fn observe(passage: &Passage, diagnostic: &Diagnostic<'_>) -> Option<Observation> {
    let summary = tokenize::excerpt(diagnostic.summary.trim_matches(['`', '_']), 4000);
    let full =
        tokenize::excerpt(format!("{summary} {}", diagnostic.detail).trim_end_matches([' ', '`']), 4000);
    let title = tokenize::of(&summary);
    if NOT_ORDINARY.is_match(&title) || full.contains("returned an inconsistent result") {
        return None;
    }
    let location = &diagnostic.location;
    let status = STATUS
        .captures_iter(&full)
        .last()
        .and_then(|found| found.iter().skip(1).flatten().next()?.as_str().parse().ok());
    let code = CODE
        .captures_iter(&full)
        .filter_map(|found| found.iter().skip(1).flatten().next())
        .filter(|code| !is_call(&full, code.range()))
        .last();
    let operation = title
        .split(' ')
        .take(14)
        .find_map(|word| OPERATIONS.iter().find(|(_, verbs)| verbs.contains(&word)))
        .map(|&(operation, _)| operation);
    let error = ApiError {
        operation,
        http_status: status,
        code: code.map(|code| code.as_str().trim_end_matches('.').to_owned()),
        message: tokenize::excerpt(innermost(&full, code.map(|code| code.end())), 400),
    };

    let is_remote = status.is_some() || code.is_some() || REMOTE.is_match(&full);
    let clues = signals::Clues {
        text: &full,
        error: &error,
        is_remote,
        points_at_argument: location.points_at_argument,
    };
    let is_outside_resources = location.has_snippet
        && !matches!(location.block.as_deref(), Some("resource" | "data" | "ephemeral" | "provider"));
    let own = signals::of_core(
        &title,
        &clues,
        location.is_attributed && location.has_snippet,
        is_outside_resources && !location.is_attributed,
    );
    let (kind, signals) = own.map_or_else(
        || (ErrorKind::ProviderError, signals::of_provider(&clues)),
        |signals| (ErrorKind::CoreError, signals),
    );
    // Any program can print "Error:".
    if !diagnostic.is_framed && FOREIGN_STACK.is_match(&full) {
        return None;
    }
    if !diagnostic.is_framed
        && signals.is_empty()
        && operation.is_none()
        && !title.starts_with("plugin did not respond")
    {
        return None;
    }

    let mut observation = Observation::new(kind, Stage::None, Extent::Whole);
    location.apply(&mut observation);
    if kind == ErrorKind::CoreError {
        observation.provider = None;
    } else if observation.provider().is_none() {
        observation.provider = NAMED_PROVIDER
            .captures(&full)
            .and_then(|found| Some(Provider::named(found.iter().skip(1).flatten().next()?.as_str())));
        observation.is_provider_guessed = true;
    }
    let place = location
        .place
        .as_ref()
        .map(|place| format!(" ({})", tokenize::excerpt(place, 200)))
        .unwrap_or_default();
    observation.evidence.push(passage.remark(diagnostic.at, tokenize::excerpt(&full, 300) + &place));
    observation.symptom =
        Symptom::Failure(Failure { summary: tokenize::excerpt(&summary, 300), error, signals });
    Some(observation)
}

/// SDKs put the call's name where a code would stand: `operation error S3: PutBucketAcl`.
fn is_call(text: &str, code: std::ops::Range<usize>) -> bool {
    let is_verb = |word: &str| {
        ["Create", "Update", "Delete", "Get", "Put", "List", "Describe"]
            .iter()
            .any(|verb| word.starts_with(verb))
    };
    let name = &text[code.clone()];
    let is_fault =
        ["Exception", "Error", "Fault", "Conflict", "Failed"].iter().any(|ending| name.ends_with(ending));
    is_verb(name) && !is_fault
        || matches!(
            name,
            "RequestID" | "RequestId" | "HostID" | "StatusCode" | "DenyAssignmentId" | "DecisionReason"
        )
}

fn innermost(text: &str, code_end: Option<usize>) -> &str {
    if let Some(quoted) = QUOTED_MESSAGE.captures_iter(text).last().and_then(|found| found.get(1)) {
        return quoted.as_str().split("\\r").next().unwrap_or_default();
    }
    let after_code = code_end.filter(|&end| text.len() - end > 12 && !text[end..].starts_with(", "));
    let start = INNER_START.find_iter(text).map(|found| found.end()).chain(after_code).max().unwrap_or(0);
    let message = text[start..].trim_start_matches([':', ' ', '"', ')', ',']);
    TRAILER
        .find(message)
        .filter(|trailer| trailer.start() > 0)
        .map_or(message, |trailer| &message[..trailer.start()])
}
