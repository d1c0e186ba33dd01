//! Fills the blanks in a cause's texts with one finding's names.

use crate::model::analysis::Finding;
use crate::model::observation::{Observation, Symptom};
use crate::model::stack::{Backtrace, StackFrame, short_name};

const MAX_OTHER_ATTRIBUTES: usize = 2;

/// The name for each blank. The default has none, and so quotes nothing from a report.
#[derive(Default)]
pub struct Names {
    resource: Option<String>,
    /// The address as a command line needs it.
    address: Option<String>,
    attribute: Option<String>,
    culprit: Option<String>,
    culprit_attribute: Option<String>,
    function: Option<String>,
    frame: Option<String>,
}

impl Names {
    pub fn from_observation(observation: &Observation) -> Self {
        let address = observation.address.as_ref().map(|address| address.text.replace('`', "'"));
        let culprit = observation.culprit();
        Self {
            resource: address.as_deref().or(observation.resource_type.as_deref()).map(code),
            address: address
                .map(|address| if address.contains('[') { format!("'{address}'") } else { address }),
            attribute: attribute(observation),
            culprit: culprit.map(|culprit| code(&culprit.address)),
            culprit_attribute: culprit
                .filter(|culprit| culprit.attribute.is_some())
                .map(|culprit| code(&culprit.to_string())),
            function: observation.context.impure_function.as_deref().map(code),
            frame: observation.backtrace().and_then(Backtrace::frame_at_fault).map(frame),
        }
    }

    /// Takes the names from a stored finding, whose observation is gone.
    pub fn from_finding(finding: &Finding) -> Self {
        let path = finding.differences.first().map(|difference| &difference.path);
        Self {
            resource: finding.address.as_deref().or(finding.resource_type.as_deref()).map(code),
            attribute: path.or(finding.attributes.first()).map(|path| code(path)),
            ..Self::default()
        }
    }

    /// Returns the name for a blank, or what stands for it where the name is unknown or may not be shown.
    fn get(&self, blank: &str) -> Option<&str> {
        let (name, general) = match blank {
            "resource" => (&self.resource, "the resource"),
            "address" => (&self.address, "ADDRESS"),
            "attribute" => (&self.attribute, "the attribute"),
            "culprit" => (&self.culprit, "the upstream resource"),
            "culprit_attribute" => (&self.culprit_attribute, "the upstream attribute"),
            "function" => (&self.function, "a file, template or function"),
            "frame" => (&self.frame, "the first frame that is not Go's own"),
            _ => return None,
        };
        Some(name.as_deref().unwrap_or(general))
    }

    /// Replaces each blank, such as `{resource}`, with its name.
    pub fn fill(&self, template: &str) -> String {
        // One pass, so that a name that looks like a blank stays as it is.
        let mut pieces = template.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece.split_once('}').and_then(|(blank, rest)| Some((self.get(blank)?, rest))) {
                Some((name, rest)) => text.extend([name, rest]),
                None => text.extend(["{", piece]),
            }
        }
        if template.starts_with('{') && text.starts_with(|c: char| c.is_ascii_lowercase()) {
            text[..1].make_ascii_uppercase();
        }
        text
    }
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
