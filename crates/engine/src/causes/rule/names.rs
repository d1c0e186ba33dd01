//! Fills the blanks in a cause's texts with one finding's names.

use crate::model::analysis::Finding;
use crate::model::enums::Product;
use crate::model::observation::{Observation, Symptom};
use crate::model::stack::{Backtrace, StackFrame, short_name};
use crate::pattern;

const MAX_OTHER_ATTRIBUTES: usize = 2;

/// The name for each blank. The default has none, and so quotes nothing from a report.
#[derive(Default)]
pub struct Names {
    is_opentofu: bool,
    resource: Option<String>,
    /// The address as a command line needs it.
    address: Option<String>,
    attribute: Option<String>,
    /// The top-level attribute that `attribute` lies in.
    top_attribute: Option<String>,
    culprit: Option<String>,
    culprit_attribute: Option<String>,
    function: Option<String>,
    frame: Option<String>,
    /// The message of a crash that has no frames.
    panic: Option<String>,
}

impl Names {
    /// Returns no names but that of the program.
    pub fn of_product(product: Product) -> Self {
        Self { is_opentofu: product == Product::Opentofu, ..Self::default() }
    }

    pub fn from_observation(observation: &Observation, product: Product) -> Self {
        let address = observation.address.as_ref().map(|address| address.text.as_str());
        let culprit = observation.culprit();
        let backtrace = observation.backtrace();
        let frame_at_fault = backtrace.and_then(Backtrace::frame_at_fault);
        let message = backtrace.and_then(|backtrace| backtrace.message.as_deref());
        Self {
            resource: address.or(observation.resource_type.as_deref()).map(code),
            address: address.and_then(in_command),
            attribute: attribute(observation),
            top_attribute: observation.attributes.first().map(|name| code(name)),
            culprit: culprit.map(|culprit| code(&culprit.address)),
            culprit_attribute: culprit
                .filter(|culprit| culprit.attribute.is_some())
                .map(|culprit| code(&culprit.to_string())),
            function: observation.context.impure_function.as_deref().map(code),
            frame: frame_at_fault.map(frame),
            panic: message.filter(|_| frame_at_fault.is_none()).map(code),
            ..Self::of_product(product)
        }
    }

    /// Takes the names from a stored finding, whose observation is gone.
    pub fn from_finding(finding: &Finding, product: Product) -> Self {
        let path = finding.differences.first().map(|difference| &difference.path);
        let frame = finding.stack.as_ref().and_then(|stack| stack.frames.first());
        Self {
            resource: finding.address.as_deref().or(finding.resource_type.as_deref()).map(code),
            address: finding.address.as_deref().and_then(in_command),
            attribute: path.or(finding.attributes.first()).map(|path| code(path)),
            top_attribute: finding.attributes.first().map(|name| code(name)),
            culprit: finding.culprit.as_ref().map(|culprit| code(&culprit.address)),
            frame: frame.map(|frame| code(short_name(&frame.function))),
            ..Self::of_product(product)
        }
    }

    /// Returns the name for a blank if it is known, and the words that otherwise stand for it.
    fn get(&self, blank: &str) -> Option<(Option<&str>, Option<&'static str>)> {
        let (name, general) = match blank {
            // This one is empty, and marks an optional piece as untrue of OpenTofu.
            "not_opentofu" => return Some(((!self.is_opentofu).then_some(""), None)),
            "resource" => (&self.resource, Some("the resource")),
            "attribute" => (&self.attribute, Some("the attribute")),
            "top_attribute" => (&self.top_attribute, Some("the top-level attribute")),
            "culprit" => (&self.culprit, Some("the upstream resource")),
            "culprit_attribute" => (&self.culprit_attribute, Some("the upstream attribute")),
            // No words read well in the place of these, so they must stand in an optional piece.
            "address" => (&self.address, None),
            "function" => (&self.function, None),
            "frame" => (&self.frame, None),
            "panic" => (&self.panic, None),
            _ => return None,
        };
        Some((name.as_deref(), general))
    }

    /// Replaces each blank, such as `{resource}`, with its name.
    ///
    /// A piece in `[[` and `]]` is left out unless the names of its blanks are known.
    pub fn fill(&self, template: &str) -> String {
        let template = self.for_product(&self.choose_pieces(template));
        // One pass, so that a name that looks like a blank stays as it is.
        let mut pieces = template.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let filled = piece.split_once('}').and_then(|(blank, rest)| {
                let (name, general) = self.get(blank)?;
                Some([name.or(general)?, rest])
            });
            text.extend(filled.unwrap_or(["{", piece]));
        }
        if template.starts_with('{') && text.starts_with(|c: char| c.is_ascii_lowercase()) {
            text[..1].make_ascii_uppercase();
        }
        text
    }

    fn choose_pieces(&self, template: &str) -> String {
        let is_unknown = |blank: &str| {
            blank
                .split_once('}')
                .and_then(|(blank, _)| self.get(blank))
                .is_some_and(|(name, _)| name.is_none())
        };
        let mut pieces = template.split("[[");
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece.split_once("]]") {
                Some((optional, rest)) if optional.split('{').any(is_unknown) => text.push_str(rest),
                Some((optional, rest)) if optional.contains('{') => text.extend([optional, rest]),
                _ => text.extend(["[[", piece]),
            }
        }
        text
    }

    /// Names OpenTofu and its command, except before a version, which is one of Terraform's.
    fn for_product(&self, template: &str) -> String {
        if !self.is_opentofu {
            return template.to_owned();
        }
        let replace = |found: &regex::Captures<'_>| match (&found[0], found.name("command")) {
            (_, Some(command)) => format!("`tofu {}", command.as_str()),
            ("Terraform", None) => "OpenTofu".to_owned(),
            (other, None) => other.to_owned(),
        };
        PRODUCT.replace_all(template, replace).into_owned()
    }
}

pattern!(
    PRODUCT = r"`terraform (?P<command>[a-z])|HCP Terraform|Terraform(?: [0-9]| Enterprise| Cloud| Stacks| or OpenTofu)?"
);

/// Returns an address as a shell needs it, unless a part of it is redacted or cannot be quoted.
fn in_command(address: &str) -> Option<String> {
    if address.contains(['`', '\'', '«', '<', '…']) {
        return None;
    }
    let is_plain = address.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    Some(if is_plain { address.to_owned() } else { format!("'{address}'") })
}

fn code(name: &str) -> String {
    format!("`{}`", name.replace('`', "'"))
}

fn attribute(observation: &Observation) -> Option<String> {
    if let [first, others @ ..] = observation.attributes.as_slice()
        && !others.is_empty()
    {
        let listed: Vec<_> = others.iter().take(MAX_OTHER_ATTRIBUTES).map(|name| code(name)).collect();
        let more = if others.len() > MAX_OTHER_ATTRIBUTES { " and others" } else { "" };
        // The brackets keep the sentence around it in the singular.
        return Some(format!("{} (also {}{more})", code(first), listed.join(", ")));
    }
    // The leaves of a dump lie inside the set, which is what the texts speak of.
    let is_dumped_set = observation.symptom == Symptom::SetMismatch && observation.keys.is_some();
    match observation.leaves.first() {
        Some(leaf) if !leaf.path.0.is_empty() && !is_dumped_set => Some(code(&leaf.path.to_string())),
        _ => observation.attributes.first().map(|name| code(name)),
    }
}

fn frame(frame: &StackFrame) -> String {
    let function = code(short_name(&frame.symbol()));
    match frame.location() {
        Some(location) => format!("{function} at {}", code(&location)),
        None => function,
    }
}
