//! Fills a cause's texts with one finding's names.

use crate::model::analysis::Finding;
use crate::model::observation::{Observation, Symptom};
use crate::parse::panic::{frame_at_fault, short_name};

/// Each blank, and what stands for it where the name is not known or may not be shown.
const BLANKS: [(&str, &str); 7] = [
    ("{resource}", "the resource"),
    ("{address}", "ADDRESS"),
    ("{attribute}", "the attribute"),
    ("{culprit}", "the upstream resource"),
    ("{culprit_attribute}", "the upstream attribute"),
    ("{function}", "a file, template or function"),
    ("{frame}", "the first frame that is not Go's own"),
];
const MAX_OTHER_ATTRIBUTES: usize = 2;

pub struct Names([Option<String>; BLANKS.len()]);

impl Names {
    /// Quotes nothing.
    pub fn general() -> Self {
        Self(Default::default())
    }

    pub fn of(observation: &Observation) -> Self {
        let code = |name: &str| format!("`{}`", name.replace('`', "'"));
        let address = observation.address.as_ref().map(|address| address.text.replace('`', "'"));
        let culprit = observation.culprit();
        let lead = observation.leaves.first().map(|leaf| &leaf.path).filter(|path| !path.0.is_empty());
        // The leaves of a dump lie inside the set, which is what the texts speak of.
        let lead = lead.filter(|_| observation.symptom != Symptom::SetMismatch || observation.keys.is_none());
        let attribute = match observation.attributes.as_slice() {
            // In brackets, so that the sentence around it stays in the singular.
            [first, others @ ..] if !others.is_empty() => {
                let listed: Vec<_> =
                    others.iter().take(MAX_OTHER_ATTRIBUTES).map(|name| code(name)).collect();
                let more = if others.len() > MAX_OTHER_ATTRIBUTES { " and others" } else { "" };
                Some(format!("{} (also {}{more})", code(first), listed.join(", ")))
            }
            one => lead.map(ToString::to_string).or(one.first().cloned()).map(|path| code(&path)),
        };
        Self([
            address.as_deref().or(observation.resource_type.as_deref()).map(code),
            // For a command line, where an instance key needs quoting.
            address.map(|address| if address.contains('[') { format!("'{address}'") } else { address }),
            attribute,
            culprit.map(|culprit| code(&culprit.address)),
            culprit.and_then(|culprit| {
                Some(code(&format!("{}.{}", culprit.address, culprit.attribute.as_ref()?)))
            }),
            observation.context.impure_function.as_deref().map(code),
            observation.stack().and_then(frame_at_fault).map(|frame| {
                let location = frame
                    .location
                    .as_ref()
                    .map(|location| format!(" at {}", code(location)))
                    .unwrap_or_default();
                code(short_name(&frame.function)) + &location
            }),
        ])
    }

    /// From a finding whose observation is gone.
    pub fn of_finding(finding: &Finding) -> Self {
        let code = |name: &String| format!("`{}`", name.replace('`', "'"));
        let mut names = Self::general();
        names.0[0] = finding.address.as_ref().or(finding.resource_type.as_ref()).map(code);
        names.0[2] = finding
            .differences
            .first()
            .map(|difference| &difference.path)
            .or(finding.attributes.first())
            .map(code);
        names
    }

    pub fn fill(&self, template: &str) -> String {
        let mut text = String::new();
        // One pass, so that a name that looks like a blank stays as it is.
        for (index, piece) in template.split('{').enumerate() {
            let blank = BLANKS.iter().zip(&self.0).find_map(|((blank, general), name)| {
                Some((name.as_deref().unwrap_or(general), piece.strip_prefix(&blank[1..])?))
            });
            match blank {
                _ if index == 0 => text.push_str(piece),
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
