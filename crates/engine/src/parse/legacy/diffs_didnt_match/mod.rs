//! "diffs didn't match during apply", from Terraform 0.11 and earlier, on the console and in logs.

mod explain;

use std::ops::Range;

use super::flatmap;
use super::instance_diff::InstanceDiff;
use crate::model::address::Address;
use crate::model::enums::ErrorKind;
use crate::model::observation::{Extent, Observation, Stage};
use crate::parse::{Squeezed, pattern};

pattern!(
    FIELD = r"(diff'?s(?:didn|don)[^t]{0,6}tmatch)|(resourceid:)|((?:mismatch|:)reason:)",
    r"|(diff(?:one|1)(?:\(usuallyfromplan\))?:)|(diff(?:two|2)(?:\(usuallyfromapply\))?:)",
);
pattern!(
    REASON = r"^(?:(?P<keys>attributemismatch:|extraattributes:)|diff:?(?P<flag>requiresnew|destroy);?old:(?P<old>true|false)|(?:one|both)nil)"
);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Field {
    Headline,
    ResourceId,
    Reason,
    DiffOne,
    DiffTwo,
}

const FIELDS: [Field; 5] =
    [Field::Headline, Field::ResourceId, Field::Reason, Field::DiffOne, Field::DiffTwo];

enum Reason {
    /// The key is only in the first diff.
    Missing(String),
    /// The keys are only in the second.
    Extra(Vec<String>),
    Replacement {
        was_planned: bool,
    },
    NoDiff,
}

struct Found {
    field: Field,
    words: Range<usize>,
    rest: Range<usize>,
}

pub fn read(squeezed: &Squeezed<'_>) -> Vec<Observation> {
    let text = squeezed.text();
    let mut found: Vec<Found> = Vec::new();
    for captures in FIELD.captures_iter(text) {
        let Some((&field, Some(words))) =
            FIELDS.iter().zip(captures.iter().skip(1)).find(|(_, group)| group.is_some())
        else {
            continue;
        };
        if field == Field::Reason && !REASON.is_match(&text[words.end()..]) {
            continue;
        }
        if let Some(last) = found.last_mut() {
            last.rest.end = words.start();
        }
        found.push(Found { field, words: words.range(), rest: words.end()..text.len() });
    }
    let is_one_message = |one: &Found, next: &Found| {
        one.field < next.field && (one.field >= Field::Reason || one.rest.len() < 600)
    };
    found.chunk_by(is_one_message).filter_map(|message| read_message(squeezed, message)).collect()
}

fn read_message(squeezed: &Squeezed<'_>, message: &[Found]) -> Option<Observation> {
    let field = |field: Field| message.iter().find(|found| found.field == field);
    let dump = |name: Field| {
        field(name).and_then(|found| InstanceDiff::parse(squeezed.original(found.rest.clone())))
    };
    let reason = field(Field::Reason).and_then(|found| reason(squeezed, found.rest.clone()));
    let (one, two) = (dump(Field::DiffOne), dump(Field::DiffTwo));
    if field(Field::Headline).is_none() && reason.is_none() && one.is_none() && two.is_none() {
        return None;
    }

    let start = squeezed.offset(message.first()?.words.start);
    let mut observation = Observation::new(ErrorKind::DiffsDidntMatch, Stage::Replan, Extent::Cut);
    observation.is_echo = squeezed.passage.is_log(start);
    let id = field(Field::ResourceId).and_then(|found| {
        address(squeezed.original(squeezed.head(found.rest.clone(), 400)).split_whitespace().next()?)
    });
    observation.set_address(addresses_before(squeezed, start, id));
    let shown = field(Field::Reason).unwrap_or(message.first()?);
    let line = squeezed
        .original(squeezed.head(shown.words.start..shown.rest.end, 400))
        .lines()
        .next()
        .unwrap_or_default();
    let at = squeezed.offset(shown.words.start);
    observation.evidence.push(squeezed.passage.quote(at..at + line.len()));

    if message.len() == 1 && shown.field == Field::Headline {
        let is_printed = squeezed.text()[shown.rest.clone()].starts_with("duringapply.thisisabug");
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
        observation.evidence.push(squeezed.passage.remark(squeezed.offset(found.words.start), remark));
    }
    Some(observation)
}

/// The headline follows `ADDRESS: ID: `, and only the first of those has the module.
fn addresses_before(squeezed: &Squeezed<'_>, start: usize, id: Option<Address>) -> Option<Address> {
    let text = squeezed.passage.text();
    let lead = text[text.ceil_char_boundary(start.saturating_sub(600))..start].split_whitespace().rev();
    let printed = lead.map_while(|word| address(word.strip_suffix(':')?)).take(2).last();
    match (printed, id) {
        (Some(printed), Some(id)) if printed.resource_type != id.resource_type || printed.name != id.name => {
            Some(id)
        }
        (printed, id) => printed.or(id),
    }
}

/// `aws_instance.web.0` is the first instance.
fn address(text: &str) -> Option<Address> {
    let (mut address, path) = Address::parse_with_path(text)?;
    if let Some(index) = path.attribute().filter(|index| index.parse::<u32>().is_ok()) {
        address.text = format!("{}[{index}]", address.text);
    }
    Some(address)
}

fn reason(squeezed: &Squeezed<'_>, rest: Range<usize>) -> Option<Reason> {
    let reason = REASON.captures(&squeezed.text()[rest.clone()])?;
    let Some(words) = reason.name("keys") else {
        return Some(
            reason
                .name("old")
                .map_or(Reason::NoDiff, |old| Reason::Replacement { was_planned: old.as_str() == "true" }),
        );
    };
    let mut list = String::new();
    for line in squeezed.original(rest.start + words.end()..rest.end).lines().map(str::trim) {
        list.push_str(line.trim_end_matches('`'));
        if !line.ends_with(',') {
            break;
        }
    }
    Some(match words.as_str() {
        "attributemismatch:" => Reason::Missing(list),
        _ => Reason::Extra(
            list.split(',').map(str::trim).filter(|key| !key.is_empty()).map(str::to_owned).collect(),
        ),
    })
}
