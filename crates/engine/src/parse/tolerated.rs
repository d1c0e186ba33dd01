//! Parses the log warning about an inconsistency that Terraform lets the legacy SDK get away with.

use super::{CompactText, problem};
use crate::model::address::{Address, Provider, without_wraps};
use crate::model::enums::ErrorKind;
use crate::model::observation::{Extent, Observation, Stage};
use crate::model::path::Path;
use crate::pattern;

pattern!(
    WARNING = r#"producedan(?:(?P<plan>invalidplan)|unexpectednewvalue)for(?P<address>(?:[^,"]|"[^"]*")+),butwearetolerating"#
);
pattern!(
    /// The dash that starts a problem.
    ITEM = r"(?:^|\s)-\s+(?:\.|[Rr]oot |was |planned )"
);

/// Returns an observation for each problem that a warning lists.
pub fn find_warnings(compact: &CompactText<'_>) -> Vec<Observation> {
    let text = compact.text();
    if !text.contains("butwearetolerating") {
        return Vec::new();
    }
    let warnings: Vec<_> = WARNING.captures_iter(text).collect();
    let ends = warnings.iter().skip(1).map(|next| next.get_match().start()).chain([text.len()]);
    let mut observations = Vec::new();
    for (warning, end) in warnings.iter().zip(ends) {
        let words = warning.get_match().range();
        let stage = if warning.name("plan").is_some() { Stage::Plan } else { Stage::Apply };
        let mut blank = Observation::new(ErrorKind::ToleratedInconsistency, stage, Extent::Cut);
        blank.set_address(
            warning.name("address").and_then(|address| Address::parse(compact.original(address.range()))),
        );
        let lead = &text[text.ceil_char_boundary(words.start.saturating_sub(300))..words.start];
        blank.provider = lead.rsplit_once("provider\"").and_then(|(_, name)| Provider::parse(name));

        let before = observations.len();
        let items = items(compact, words.end..end);
        for (index, &start) in items.iter().enumerate() {
            let end = items.get(index + 1).map_or(end, |next| next - 1);
            let Some(message) = problem::find(compact, start..end) else { continue };
            let path = without_wraps(compact.original(start..message));
            let path = Path::parse(path.strip_prefix('.').unwrap_or_default().trim_end_matches(':'));
            let mut observation = blank.clone();
            observation.name_attribute(path.attribute().unwrap_or_default());
            problem::parse_into(compact, message..end, &path, &mut observation);
            // A log has no blank line to end the sentence, and the next record follows at once.
            let own = compact.range(start..end);
            let line = compact.passage.text()[own.clone()].lines().next().unwrap_or_default();
            observation.evidence = vec![compact.passage.quote(own.start..own.start + line.len())];
            observations.push(observation);
        }
        if observations.len() == before {
            blank.evidence.push(compact.passage.quote(compact.range(words)));
            observations.push(blank);
        }
    }
    observations
}

/// Returns where each problem starts, after its dash. The list ends where other output begins.
fn items(compact: &CompactText<'_>, range: std::ops::Range<usize>) -> Vec<usize> {
    const INTRODUCTION: usize = 200;
    let original = compact.range(range);
    let text = &compact.passage.text()[original.clone()];
    let mut starts = Vec::new();
    let mut last = 0;
    for item in ITEM.find_iter(text) {
        let gap = &text[last..item.start()];
        if gap.contains("\n\n")
            || starts.is_empty() && gap.split_whitespace().map(str::len).sum::<usize>() > INTRODUCTION
        {
            break;
        }
        last = item.start();
        starts.push(
            compact.position(original.start + item.start() + item.as_str().find('-').unwrap_or_default()) + 1,
        );
    }
    starts
}
