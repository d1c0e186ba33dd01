//! Parses "diffs didn't match during apply", from Terraform 0.11 and earlier, on the console and in logs.

mod explain;
mod reason;

use std::ops::Range;

use super::flatmap;
use super::instance_diff::InstanceDiff;
use crate::model::address::Address;
use crate::model::enums::ErrorKind;
use crate::model::observation::{Extent, Observation, Stage};
use crate::parse::CompactText;
use crate::pattern;
use reason::Reason;

pattern!(
    FIELD = r"(diff'?s(?:didn|don)[^t]{0,6}tmatch)|(resourceid:)|((?:mismatch|:)reason:)",
    r"|(diff(?:one|1)(?:\(usuallyfromplan\))?:)|(diff(?:two|2)(?:\(usuallyfromapply\))?:)",
);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    Headline,
    ResourceId,
    Reason,
    DiffOne,
    DiffTwo,
}

impl Field {
    /// Returns where in a message it stands, counted from 0.
    fn position(self) -> u8 {
        match self {
            Self::Headline => 0,
            Self::ResourceId => 1,
            Self::Reason => 2,
            Self::DiffOne => 3,
            Self::DiffTwo => 4,
        }
    }
}

/// The field for each group of `FIELD`.
const FIELDS: [Field; 5] =
    [Field::Headline, Field::ResourceId, Field::Reason, Field::DiffOne, Field::DiffTwo];

struct Found {
    field: Field,
    words: Range<usize>,
    rest: Range<usize>,
}

/// Returns an observation for each such error.
pub fn find_errors(compact: &CompactText<'_>) -> Vec<Observation> {
    let text = compact.text();
    let mut found: Vec<Found> = Vec::new();
    for captures in FIELD.captures_iter(text) {
        let Some((&field, Some(words))) =
            FIELDS.iter().zip(captures.iter().skip(1)).find(|(_, group)| group.is_some())
        else {
            continue;
        };
        if field == Field::Reason && !reason::starts(&text[words.end()..]) {
            continue;
        }
        if let Some(last) = found.last_mut() {
            last.rest.end = words.start();
        }
        found.push(Found { field, words: words.range(), rest: words.end()..text.len() });
    }
    let is_one_message = |one: &Found, next: &Found| {
        let may_be_long = matches!(one.field, Field::Reason | Field::DiffOne | Field::DiffTwo);
        one.field.position() < next.field.position() && (may_be_long || one.rest.len() < 600)
    };
    found.chunk_by(is_one_message).filter_map(|message| parse_message(compact, message)).collect()
}

fn parse_message(compact: &CompactText<'_>, message: &[Found]) -> Option<Observation> {
    let field = |field: Field| message.iter().find(|found| found.field == field);
    let dump =
        |name: Field| field(name).and_then(|found| InstanceDiff::parse(compact.original(found.rest.clone())));
    let reason = field(Field::Reason).and_then(|found| reason::parse(compact, found.rest.clone()));
    let (one, two) = (dump(Field::DiffOne), dump(Field::DiffTwo));
    if field(Field::Headline).is_none() && reason.is_none() && one.is_none() && two.is_none() {
        return None;
    }

    let start = compact.offset(message.first()?.words.start);
    let mut observation = Observation::new(ErrorKind::DiffsDidntMatch, Stage::Replan, Extent::Cut);
    observation.is_echo = compact.passage.is_log(start);
    let id = field(Field::ResourceId).and_then(|found| {
        address(compact.original(compact.head(found.rest.clone(), 400)).split_whitespace().next()?)
    });
    observation.set_address(addresses_before(compact, start, id));
    let shown = field(Field::Reason).unwrap_or(message.first()?);
    let line = compact
        .original(compact.head(shown.words.start..shown.rest.end, 400))
        .lines()
        .next()
        .unwrap_or_default();
    let at = compact.offset(shown.words.start);
    observation.evidence.push(compact.passage.quote(at..at + line.len()));

    if message.len() == 1 && shown.field == Field::Headline {
        let is_printed = compact.text()[shown.rest.clone()].starts_with("duringapply.thisisabug");
        if !is_printed {
            observation.extent = Extent::Mention;
        } else if observation.address.is_none() {
            observation.extent = Extent::Headline;
        }
        return Some(observation);
    }
    match &reason {
        Some(Reason::Missing(key)) => observation.name_attribute(flatmap::attribute(key)),
        Some(Reason::Extra(keys)) => {
            keys.iter().for_each(|key| observation.name_attribute(flatmap::attribute(key)))
        }
        _ => {}
    }
    explain::explain(reason.as_ref(), &one.unwrap_or_default(), &two.unwrap_or_default(), &mut observation);
    if let (Some(found), Some(keys)) = (field(Field::DiffOne), &observation.keys) {
        let remark = format!(
            "keys in the two diffs that break Terraform's comparison: {} of {}",
            keys.offending.len(),
            keys.offending.len() + keys.benign.len()
        );
        observation.evidence.push(compact.passage.remark(compact.offset(found.words.start), remark));
    }
    Some(observation)
}

/// Returns the fullest address. The headline follows `ADDRESS: ID: `, and only the first has the module.
fn addresses_before(compact: &CompactText<'_>, start: usize, id: Option<Address>) -> Option<Address> {
    let text = compact.passage.text();
    let lead = text[text.ceil_char_boundary(start.saturating_sub(600))..start].split_whitespace().rev();
    let printed = lead.map_while(|word| address(word.strip_suffix(':')?)).take(2).last();
    match (printed, id) {
        (Some(printed), Some(id)) if printed.resource_type != id.resource_type || printed.name != id.name => {
            Some(id)
        }
        (printed, id) => printed.or(id),
    }
}

/// Parses an address in which `aws_instance.web.0` is the first instance.
fn address(text: &str) -> Option<Address> {
    let (mut address, path) = Address::parse_with_path(text)?;
    if let Some(index) = path.attribute().filter(|index| index.parse::<u32>().is_ok()) {
        address.text = format!("{}[{index}]", address.text);
    }
    Some(address)
}
