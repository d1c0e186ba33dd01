//! Parses the error "function returned an inconsistent result".

use super::{CompactText, cty, diagnostic, problem};
use crate::model::enums::ErrorKind;
use crate::model::observation::{Extent, Observation, Stage, Symptom};
use crate::model::path::Path;
use crate::pattern;

const MESSAGE: &str = "functionreturnedaninconsistentresult";
const SNIPPET_REACH: usize = 2000;

pattern!(FUNCTION = r#"calltofunction"([a-z0-9_:]{1,80})"failed:(?:provider)?$"#);

/// Returns an observation for each such error.
pub fn find_errors(compact: &CompactText<'_>) -> Vec<Observation> {
    let text = compact.text();
    let starts: Vec<_> = text.match_indices(MESSAGE).map(|(start, _)| start).collect();
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    let read_one = |(&start, end): (&usize, usize)| {
        let lead = text.ceil_char_boundary(start.saturating_sub(SNIPPET_REACH))..start;
        let lead =
            text[lead.clone()].rfind("error:").map_or(lead.start, |headline| lead.start + headline)..start;
        let function = FUNCTION.captures(&text[lead.clone()]).map(|found| found[1].to_owned());
        let extent = if function.is_some() { Extent::Whole } else { Extent::Mention };
        let mut observation = Observation::new(ErrorKind::ImpureFunction, Stage::Replan, extent);
        diagnostic::locate(compact.original(lead), &mut observation);
        // A provider block may hold the call, but the provider has no part in it.
        observation.provider = None;
        observation.evidence.push(compact.passage.quote(compact.range(start..start + MESSAGE.len())));
        if function.is_some() {
            observation.symptom = Symptom::FunctionResultChanged;
        }

        let rest = start + MESSAGE.len()..end;
        if text[rest.clone()].starts_with(",was:")
            && let Some(split) = compact.find(rest.clone(), &[",now:"])
        {
            let [was, now] = [rest.start + ",was:".len()..split, split + ",now:".len()..end]
                .map(|range| cty::parse(compact.original(range)).0);
            observation.set_leaves(problem::changed_values(
                &Path::from_name(function.as_deref().unwrap_or("result")),
                was,
                now,
            ));
        }
        observation.context.impure_function = function;
        observation
    };
    starts.iter().zip(ends).map(read_one).collect()
}
