//! Turns a diagnostic that has no parser of its own into the text that the causes are matched against.

use super::diagnostic::{Diagnostic, Form, Location};
use super::{Passage, api_error};
use crate::model::address::{Address, Provider};
use crate::model::analysis::Evidence;
use crate::model::enums::Operation;
use crate::model::ordinary_error::ErrorText;
use crate::model::path::is_identifier;
use crate::pattern;
use crate::tokenize;

/// How much of an error is read.
const MAX_TEXT_BYTES: usize = 4000;
/// How much of an error is quoted.
const MAX_QUOTED_BYTES: usize = 300;
/// What makes `my_file.json` a file and no address.
const FILE_ENDINGS: [&str; 12] =
    ["tf", "tfvars", "tfstate", "tftpl", "tpl", "hcl", "json", "yaml", "yml", "sh", "zip", "go"];

pattern!(
    /// Errors with a parser of their own, and wrappers that say nothing.
    NOT_ORDINARY =
    r"^(?:provider|terraform|open tofu) (?:produce[sd]|returned) (?:an )?(?:inconsistent|invalid (?:plan|object|result|identity|ephemeral)|null|identity that)|diffs? didnt match|returned an inconsistent result",
    r"|^(?:the )?terraform provider .* plugin crashed|^(?:error )?(?:applying|running|refreshing|during) (?:plan|state|apply)(?: [0-9]+ errors?(?: s)? occurred)?$",
    r"|^[0-9]+ errors?(?: s)? occurred$|^(?:[a-z]+ ){0,6}(?:exit(?:ed)? (?:with )?(?:status|code)|exit code) [0-9]+$|^recipe .* failed|^$",
);
pattern!(FOREIGN_STACK = r"(?-u) at [!-~]+ ?\((?:node:|[!-~]+\.(?:[cm]?js|ts|java):[0-9])");
pattern!(
    /// Signs of an API or a network, as opposed to the provider's own checks.
    REMOTE = r"(?i-u)\bapi\b|https?://|rpc error|request ?id|response|\bserver\b|status|graphql|variable \$"
);
pattern!(
    NAMED_PROVIDER = r#"(?-u)\barn:(aws)|\b(google)api: |Terraform (AWS|Azure[A-Z]*) Provider|terraform-provider-([a-z0-9]+)|(?:initializ|configur)ing ([a-z0-9]+) provider|provider\["[!-~]*/([a-z0-9-]+)"|registry\.(?:terraform\.io|opentofu\.org)/[\w-]+/([a-z0-9-]+)(?:[ ",:]|\. |$)"#
);

pattern!(
    /// The address of a resource inside a sentence.
    ADDRESS = r#"(?-u)(?:^|[ "])((?:module\.[\w-]+(?:\[[!-\\^-~]*\])?\.)*(?:data\.|ephemeral\.)?[a-z][a-z0-9]*_\w+\.[A-Za-z_][\w-]*(?:\[[!-\\^-~]*\])?)"#
);
pattern!(
    FIELD = r#"(?-u)Path(?: Expression)?: ([a-z][!-~]*)|\[\]string\{([ -|]*)\}|not found in (?:struct|object): ([a-z]\w*)|Attribute Name \((\w+)\)"#,
    r#"|(?:of type|named|[aA]rgument|[aA]ttribute) "([a-z][\w.]*)"|"([a-z][\w.]*)": |(?:^|[ "])([a-z][a-z0-9]*_[a-z0-9_.]+)(?:$|[ :"])"#,
);
pattern!(
    /// The call that core made, and what the framework and SDKv2 say about theirs.
    CALL = r"\(\*GRPCProvider\)\.(Apply|Plan|Validate|Read|Upgrade|Import|Configure|Get)|During the (read|update|planning) operation|After (Create|Read|Update)(?-u:\b)"
);

/// An error of which it is not yet known who raised it, or why.
pub struct ParsedError {
    pub text: ErrorText,
    /// The start of the headline, as it was printed.
    pub summary: String,
    pub location: Location,
    pub form: Form,
    /// Whether it is printed in a way that only Terraform prints.
    pub is_framed: bool,
    pub evidence: Evidence,
}

impl ParsedError {
    /// Returns `None` for an error with a parser of its own, an empty wrapper, or another program's stack.
    pub fn new(passage: &Passage, diagnostic: Diagnostic<'_>) -> Option<Self> {
        let Diagnostic { at, summary, detail, aftertext, location, form, is_framed } = diagnostic;
        let summary = tokenize::excerpt(summary.trim_matches(['`', '_']), MAX_TEXT_BYTES);
        let text =
            tokenize::excerpt(format!("{summary} {detail}").trim_end_matches([' ', '`']), MAX_TEXT_BYTES);
        let headline = tokenize::words(&summary);
        if NOT_ORDINARY.is_match(&headline)
            || text.contains("returned an inconsistent result")
            || !is_framed && FOREIGN_STACK.is_match(&text)
        {
            return None;
        }

        let mut quote = tokenize::excerpt(&text, MAX_QUOTED_BYTES);
        if let Some(place) = &location.place {
            quote += &format!(" ({})", tokenize::excerpt(place, 200));
        }
        let error = api_error::parse(&headline, &text);
        let is_providers_block =
            matches!(location.block.as_deref(), Some("resource" | "data" | "ephemeral" | "provider"));
        let text = ErrorText {
            is_remote: error.http_status.is_some() || error.code.is_some() || REMOTE.is_match(&text),
            points_at_argument: location.points_at_argument,
            is_attributed_to_provider: location.has_snippet && location.is_attributed,
            is_outside_resources: location.has_snippet && !location.is_attributed && !is_providers_block,
            headline: summary.clone(),
            surroundings: format!(
                "{} {}",
                location.place_line,
                tokenize::excerpt(&aftertext, MAX_TEXT_BYTES)
            ),
            text,
            error,
        };
        let summary = tokenize::excerpt(&summary, MAX_QUOTED_BYTES);
        Some(Self { text, summary, location, form, is_framed, evidence: passage.remark(at, quote) })
    }

    /// Returns the resource that the detail names, if it names only one.
    pub fn address_in_text(&self) -> Option<Address> {
        let mut addresses = ADDRESS
            .captures_iter(self.text.text.strip_prefix(&self.text.headline)?)
            .filter_map(|found| Address::parse(&found[1]));
        let first = addresses.next().filter(|address| !FILE_ENDINGS.contains(&address.name.as_str()))?;
        addresses.all(|other| other == first).then_some(first)
    }

    /// Returns the operation that the name of a call to the provider shows.
    pub fn operation_of_call(&self) -> Option<Operation> {
        let found = CALL.captures(&self.text.text)?;
        Some(match found.iter().skip(1).flatten().next()?.as_str() {
            "Apply" => Operation::Apply,
            "Create" => Operation::Create,
            "Update" | "update" => Operation::Update,
            "Read" | "read" | "Upgrade" => Operation::Read,
            "Import" => Operation::Import,
            _ => Operation::Plan,
        })
    }

    /// Returns the provider that the message names in passing.
    pub fn provider_in_text(&self) -> Option<Provider> {
        let found = NAMED_PROVIDER.captures(&self.text.text)?;
        Some(Provider::named(found.iter().skip(1).flatten().next()?.as_str()))
    }
}

/// Returns the attribute or the field that a fixed message names, without its indexes and keys.
pub fn field_at_fault(text: &str) -> Option<String> {
    let found = FIELD.captures(text)?;
    let path = found.iter().skip(1).flatten().next()?.as_str();
    let names = path.split('[').next()?.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    Some(names.filter(|name| is_identifier(name)).collect::<Vec<_>>().join("."))
        .filter(|field| !field.is_empty())
}
