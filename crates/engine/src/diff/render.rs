//! Turns leaves into the differences that a person reads.

use super::shapes::{shared_end, shared_start};
use crate::model::analysis::Difference;
use crate::model::leaf::{Leaf, Relation};
use crate::model::value::{Text, Value};

const MAX_SHOWN_BYTES: usize = 600;
const CONTEXT_BYTES: usize = 60;
/// Past this many changed lines the changed region is shown as one, which keeps the time linear.
const MAX_ALIGNED_LINES: usize = 400;

/// Returns one difference for a leaf, or one for each run of changed lines in a multi-line string.
pub fn differences(leaf: &Leaf) -> Vec<Difference> {
    let note = match leaf.relation {
        Relation::Respelled(spelling) => Some(spelling.label()),
        Relation::Reordered => Some("the same elements in another order"),
        Relation::KeyReplaced => Some("these are keys of the map"),
        Relation::NotShown => Some("the text does not show how they differ"),
        _ => leaf.in_document.then_some("inside a JSON or YAML string"),
    };
    let difference = |planned: &Value, actual: &Value, note: Option<String>| {
        let (planned, actual) = clip(&planned.to_string(), &actual.to_string());
        Difference { path: leaf.path.to_string(), planned, actual, note }
    };
    if let (Value::Text(one), Value::Text(other), Relation::Replaced) =
        (&leaf.planned, &leaf.actual, leaf.relation)
        && one.content.trim_end().contains('\n')
        && let hunks = changed_lines(one, other)
        && !hunks.is_empty()
    {
        let hunk = |(line, planned, actual)| {
            difference(&planned, &actual, Some(format!("line {line} of the string")))
        };
        return hunks.into_iter().map(hunk).collect();
    }
    vec![difference(&leaf.planned, &leaf.actual, note.map(str::to_owned))]
}

/// Returns each run of changed lines with its line number. Changes of spacing alone do not count.
fn changed_lines(planned: &Text, actual: &Text) -> Vec<(usize, Value, Value)> {
    let [one, other] = [planned, actual].map(|text| text.content.lines().collect::<Vec<_>>());
    let [old, new] = [&one, &other].map(|lines| {
        lines.iter().map(|line| line.split_whitespace().collect::<String>()).collect::<Vec<_>>()
    });
    let start = old.iter().zip(&new).take_while(|(one, other)| one == other).count();
    let end = old[start..]
        .iter()
        .rev()
        .zip(new[start..].iter().rev())
        .take_while(|(one, other)| one == other)
        .count();
    let (old, new) = (&old[start..old.len() - end], &new[start..new.len() - end]);

    let regions = if old.len().max(new.len()) > MAX_ALIGNED_LINES {
        vec![(0..old.len(), 0..new.len())]
    } else {
        let operations = similar::capture_diff_slices(similar::Algorithm::Myers, old, new);
        let changes = operations.iter().filter(|operation| operation.tag() != similar::DiffTag::Equal);
        changes.map(|change| (change.old_range(), change.new_range())).collect()
    };
    let side = |lines: &[&str]| if lines.is_empty() { Value::Absent } else { Value::text(lines.join("\n")) };
    // What follows a cut is not a change.
    let shown = if planned.cut || actual.cut { 1 } else { regions.len() };
    let hunks = regions.into_iter().take(shown);
    hunks
        .map(|(old, new)| (start + old.start + 1, side(&one[start..][old]), side(&other[start..][new])))
        .collect()
}

/// Shortens long values around the place where they differ.
fn clip(planned: &str, actual: &str) -> (String, String) {
    let start = shared_start(planned, actual);
    let end = shared_end(&planned[start..], &actual[start..]);
    let is_long = planned.len().max(actual.len()) > MAX_SHOWN_BYTES / 2;
    let clipped = |text: &str| {
        if !is_long {
            return text.to_owned();
        }
        let from = text.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES));
        let to = text.floor_char_boundary((text.len() - end + CONTEXT_BYTES).min(from + MAX_SHOWN_BYTES));
        let ellipsis = |is_cut: bool| if is_cut { "…" } else { "" };
        format!("{}{}{}", ellipsis(from > 0), &text[from..to], ellipsis(to < text.len()))
    };
    (clipped(planned), clipped(actual))
}
