//! Takes the operation, status, code and innermost message out of an error's text.

use crate::model::analysis::ApiError;
use crate::model::enums::Operation;
use crate::pattern;
use crate::tokenize;

const MAX_MESSAGE_BYTES: usize = 400;
/// How many of a headline's first words may name the operation.
const VERB_REACH: usize = 14;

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
    /// The other keys under which a JSON body says what is wrong.
    BODY_TEXT = r#"(?i-u)"(?:errors?|error_?description|error_?summary|error_?msg|detail|description|reason|msg|title)": ?\[?"((?u:[^"\\]|\\.){8,})"#
);
pattern!(
    INNER_START = r"(?-u)Error [0-9]{3}: |desc = |last error: |Original Error: |[mM]essage: |returned an error: |got error: |[rR]esponse body: |Reason: |Errors: \* "
);
pattern!(
    /// How Go prints an inner error that is nil, as the SDKs' waiters often do.
    NIL_ERROR = r"(?-u)[.,:]? *(?:[lL]ast error: |Original Error: )?(?:%![a-z]\(<nil>\)|<nil>)\.? *$"
);
pattern!(
    TRAILER =
        r"(?i-u)[,.]?\s*(?:status code: [0-9]|request ?id[:=]|\{ RespMetadata|Suggestion: |Details?[=:])"
);

/// Parses an error. `headline` is the words of its first sentence, and `text` all of it on one line.
pub fn parse(headline: &str, text: &str) -> ApiError {
    let status = STATUS.captures_iter(text).last().and_then(|found| found.iter().skip(1).flatten().next());
    let code = CODE
        .captures_iter(text)
        .filter_map(|found| found.iter().skip(1).flatten().next())
        .filter(|code| !is_call(code.as_str()))
        .last();
    ApiError {
        operation: headline.replace("modifying plan", "").split(' ').take(VERB_REACH).find_map(operation),
        http_status: status.and_then(|status| status.as_str().parse().ok()),
        code: code.map(|code| code.as_str().trim_end_matches('.').to_owned()),
        message: tokenize::excerpt(innermost(text, code.map(|code| code.end())), MAX_MESSAGE_BYTES),
    }
}

/// Returns the operation that a verb names. "Setting" names none, since a read sets attributes too.
fn operation(verb: &str) -> Option<Operation> {
    Some(match verb {
        "import" | "importing" => Operation::Import,
        "create" | "creating" | "creation" | "adding" | "add" | "launching" | "attaching" | "registering"
        | "post" | "installation" => Operation::Create,
        "update" | "updating" | "modify" | "modifying" | "put" | "putting" | "patch" | "patching"
        | "upgrade" => Operation::Update,
        "delete" | "deleting" | "deletion" | "destroy" | "destroying" | "removing" | "remove"
        | "detaching" | "terminating" => Operation::Delete,
        "read" | "reading" | "get" | "getting" | "retrieving" | "retrieve" | "describing" | "listing"
        | "list" | "fetching" | "fetch" | "refreshing" => Operation::Read,
        _ => return None,
    })
}

/// Returns whether a name is that of a call, which SDKs put where a code would stand:
/// `operation error S3: PutBucketAcl`.
fn is_call(name: &str) -> bool {
    let is_verb = |word: &str| {
        ["Create", "Update", "Delete", "Get", "Put", "List", "Describe"]
            .iter()
            .any(|verb| word.starts_with(verb))
    };
    let is_fault =
        ["Exception", "Error", "Fault", "Conflict", "Failed"].iter().any(|ending| name.ends_with(ending));
    is_verb(name) && !is_fault
        || matches!(
            name,
            "ERROR"
                | "RequestID"
                | "RequestId"
                | "HostID"
                | "StatusCode"
                | "DenyAssignmentId"
                | "DecisionReason"
        )
}

/// Returns the message that the wrappers of an error lead up to.
fn innermost(text: &str, code_end: Option<usize>) -> &str {
    let in_body =
        || BODY_TEXT.captures_iter(text).filter_map(|found| found.get(1)).max_by_key(|found| found.len());
    if let Some(quoted) =
        QUOTED_MESSAGE.captures_iter(text).last().and_then(|found| found.get(1)).or_else(in_body)
    {
        return quoted.as_str().split("\\r").next().unwrap_or_default();
    }
    let text = NIL_ERROR.find(text).filter(|nil| nil.start() > 0).map_or(text, |nil| &text[..nil.start()]);
    let after_code = code_end.filter(|&end| text.len() > end + 12 && !text[end..].starts_with(", "));
    let start = INNER_START.find_iter(text).map(|found| found.end()).chain(after_code).max().unwrap_or(0);
    let message = text[start..].trim_start_matches([':', ' ', '"', ')', ',']);
    let message = if message.contains(char::is_alphabetic) { message } else { text };
    TRAILER
        .find(message)
        .filter(|trailer| trailer.start() > 0)
        .map_or(message, |trailer| &message[..trailer.start()])
}
