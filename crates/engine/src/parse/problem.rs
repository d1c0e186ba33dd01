//! The `PATH: MESSAGE` that ends a consistency error since Terraform 0.12.

use std::ops::Range;

use super::{Squeezed, cty, pattern};
use crate::diff::{self, Leaf, Relation, Spelling};
use crate::model::observation::{Contradiction, Extent, Observation, Symptom};
use crate::model::path::{Path, key_step};
use crate::model::value::Value;

pattern!(
    MESSAGE = r"was(?P<presence>present|absent),?butnow|(?P<unknown>wasknown,?butnow)|(?P<values>was)(?:null|cty\.)",
    r#"|(?:new)?(?:element|blockkey)(?P<key>\\?".*?"|[0-9]+)has(?P<element>appeared|vanished)"#,
    r"|(?P<counted>blockcount|blocksetlength|length)changedfrom(?P<from>[0-9]+)to(?P<to>[0-9]+)",
    r"|(?P<set>planned|actual)setelement|(?P<sensitive>inconsistentvalues?forsensitive)",
    r"|(?P<type>wrongfinalvaluetype|finalvaluecty\.|nullblockvalue)|(?P<blocks>(?:attribute|element)representing)",
    r"|(?P<planned>plannedvalue)cty\.|(?P<left_unknown>returnedstatecontainsunknown|notwhollyknown)",
    r"|(?P<contradiction>sensitiveplannedvalue|plannedvalueforwrite|plannedfor(?:absen[cs]e|existence)|plannedunknown",
    r#"|(?:block)?countinplan(?:\((?P<in_plan>[^ ]+?)\)disagreeswithcountinconfig\((?P<in_config>.*?[0-9]\)?)\))?|(?:block|map)key\\?".*?"from(?:plan|config))"#,
);

/// How far from its start a problem's message may begin.
const PATH_REACH: usize = 3000;
const AFTER_PLANNED_VALUE: [&str; 3] = ["doesnotmatchconfigvalue", "foranon-computed", "forunknowndynamic"];

/// Where the message starts within a range of the squeezed text.
pub fn find(squeezed: &Squeezed<'_>, range: Range<usize>) -> Option<usize> {
    let head = squeezed.head(range, PATH_REACH);
    MESSAGE.find(&squeezed.text()[head.clone()]).map(|message| head.start + message.start())
}

/// Reads the message at the start of `range` into the observation.
pub fn read(squeezed: &Squeezed<'_>, range: Range<usize>, path: &Path, observation: &mut Observation) {
    let Some(message) = MESSAGE.captures(&squeezed.text()[squeezed.head(range.clone(), PATH_REACH)]) else {
        return;
    };
    let word = |name: &str| message.name(name).map(|found| found.as_str());
    let after =
        |name: &str| message.name(name).map_or(range.end, |found| range.start + found.end())..range.end;
    let leaf = |planned, actual, relation| vec![Leaf::new(path.clone(), planned, actual, relation)];
    let present = || Value::described("present");
    let mut is_whole = true;
    let mut value_in = |range: Range<usize>| {
        let (value, whole) = cty::parse(squeezed.original(range).trim_start_matches('`'));
        is_whole &= whole;
        value
    };

    let (symptom, leaves) = if let Some(was) = word("presence") {
        match (was, path.0.is_empty()) {
            ("present", true) => (Symptom::ResourceAbsent, Vec::new()),
            (_, true) => (Symptom::BreaksSchema("an object was returned where none was planned"), Vec::new()),
            ("present", false) => (Symptom::Values, leaf(present(), Value::Absent, Relation::Removed)),
            _ => (Symptom::Values, leaf(Value::Absent, present(), Relation::Added)),
        }
    } else if word("unknown").is_some() {
        (Symptom::Values, leaf(Value::described("known"), Value::Unknown(None), Relation::BecameUnknown))
    } else if word("values").is_some() {
        let rest = after("values");
        let split = squeezed.find(rest.clone(), &["butnowcty.", "butnownull", "butnowunknown"]);
        let planned = value_in(rest.start..split.unwrap_or(rest.end));
        let actual = value_in(split.map_or(rest.end, |split| split + "butnow".len())..rest.end);
        (Symptom::Values, changed_values(path, planned, actual))
    } else if let (Some(change), Some(key)) = (word("element"), message.name("key")) {
        let key = squeezed.original(range.start + key.start()..range.start + key.end());
        let path = key_step(&crate::model::address::without_wraps(key))
            .map_or_else(|| path.clone(), |step| path.join(step));
        let leaf = match change {
            "appeared" => Leaf::new(path, Value::Absent, present(), Relation::Added),
            _ => Leaf::new(path, present(), Value::Absent, Relation::Removed),
        };
        (Symptom::Values, vec![leaf])
    } else if let (Some(from), Some(to)) = (word("from"), word("to")) {
        let relation = if (from.len(), from) < (to.len(), to) { Relation::Added } else { Relation::Removed };
        (Symptom::Values, leaf(count(from), count(to), relation))
    } else if let Some(side) = word("set") {
        let rest = after("set");
        let start = rest.start + "setelement".len();
        let element =
            value_in(start..squeezed.find(start..rest.end, &["doesnotcorrelate"]).unwrap_or(rest.end));
        let unmatched = Value::described("no matching element");
        match side {
            "planned" => (Symptom::SetMismatch, leaf(element, unmatched, Relation::Removed)),
            _ => (Symptom::SetMismatch, leaf(unmatched, element, Relation::Added)),
        }
    } else if word("sensitive").is_some() {
        (
            Symptom::SensitiveDiffers,
            leaf(Value::described("sensitive"), Value::described("sensitive"), Relation::NotShown),
        )
    } else if word("type").is_some() {
        (Symptom::BreaksSchema("the value's type is not the planned one"), Vec::new())
    } else if word("blocks").is_some() {
        (Symptom::BreaksSchema("nested blocks are null or unknown"), Vec::new())
    } else if word("left_unknown").is_some() {
        (Symptom::LeftUnknown, Vec::new())
    } else if word("planned").is_some() {
        let rest = after("planned");
        let split = squeezed.find(rest.clone(), &AFTER_PLANNED_VALUE).unwrap_or(rest.end);
        let planned = value_in(rest.start..split);
        let configured = match squeezed.text()[split..rest.end].strip_prefix(AFTER_PLANNED_VALUE[0]) {
            Some(value) => value_in(
                rest.end - value.len()
                    ..squeezed.find(split..rest.end, &["norpriorvalue"]).unwrap_or(rest.end),
            ),
            None if split == rest.end => value_in(split..split),
            None => Value::Null,
        };
        contradiction(path, planned, configured)
    } else {
        let counts = word("in_plan").zip(word("in_config"));
        let leaves =
            counts.map(|(planned, configured)| leaf(count(planned), count(configured), Relation::Replaced));
        (Symptom::ContradictsConfig(Contradiction::Other), leaves.unwrap_or_default())
    };

    observation.symptom = symptom;
    observation.set_leaves(leaves);
    observation.extent = if is_whole { Extent::Whole } else { Extent::Cut };
    let start = squeezed.offset(range.start);
    let sentence = squeezed.original(squeezed.head(range, 1200)).split("\n\n").next().unwrap_or_default();
    let mut evidence = squeezed.passage.quote(start..start + sentence.len());
    if !path.0.is_empty() {
        evidence.text = format!("{path}: {}", evidence.text);
    }
    observation.evidence.push(evidence);
}

/// Terraform says that the two differ, even where the text no longer shows it.
pub fn changed_values(path: &Path, planned: Value, actual: Value) -> Vec<Leaf> {
    let leaves = diff::compare(path, &planned, &actual);
    if !leaves.is_empty() {
        return leaves;
    }
    let relation = match (&planned, &actual) {
        (Value::Text(one), Value::Text(other)) if one.wrapped || other.wrapped => {
            Relation::Respelled(Spelling::LostInWrapping)
        }
        _ => Relation::NotShown,
    };
    vec![Leaf::new(path.clone(), planned, actual, relation)]
}

fn contradiction(path: &Path, planned: Value, configured: Value) -> (Symptom, Vec<Leaf>) {
    let looks_equal = diff::compare(path, &planned, &configured).is_empty();
    let contradiction = match configured {
        Value::Null => Contradiction::NotComputed,
        _ if looks_equal && planned.holds_unknown() => Contradiction::Refinement,
        _ => Contradiction::Other,
    };
    (Symptom::ContradictsConfig(contradiction), changed_values(path, planned, configured))
}

fn count(text: &str) -> Value {
    let digits: String = text.chars().filter(char::is_ascii_digit).take(12).collect();
    Value::described(format!("{digits} element{}", if digits == "1" { "" } else { "s" }))
}
