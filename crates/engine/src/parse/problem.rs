//! Parses the `PATH: MESSAGE` that ends a consistency error since Terraform 0.12.

use std::ops::Range;

use regex::Captures;

use super::{CompactText, cty};
use crate::diff;
use crate::model::address::without_wraps;
use crate::model::leaf::{Leaf, Relation, Spelling};
use crate::model::observation::{Breach, Contradiction, Extent, Observation, Symptom};
use crate::model::path::{Path, key_step};
use crate::model::value::Value;
use crate::pattern;

pattern!(
    /// The first words of each message, in compact form: `was present, but now` is `waspresent,butnow`.
    MESSAGE = r"was(?P<presence>present|absent),?butnow|(?P<unknown>wasknown,?butnow)|(?P<values>was)(?:null|cty\.)",
    r#"|(?:new)?(?:element|blockkey)(?P<key>\\?".*?"|[0-9]+)has(?P<element>appeared|vanished)"#,
    r"|(?P<counted>blockcount|blocksetlength|length)changedfrom(?P<from>[0-9]+)to(?P<to>[0-9]+)",
    r"|(?P<set>planned|actual)setelement|(?P<sensitive>inconsistentvalues?forsensitive)",
    r"|(?P<type>wrongfinalvaluetype|finalvaluecty\.|nullblockvalue)|(?P<blocks>(?:attribute|element)representing)",
    r"|(?P<planned>plannedvalue)cty\.|(?P<left_unknown>returnedstatecontainsunknown|notwhollyknown)",
    r"|(?P<write_only>plannedvalueforwrite)|(?P<contradiction>sensitiveplannedvalue|plannedfor(?:absen[cs]e|existence)|plannedunknown",
    r#"|(?:block)?countinplan(?:\((?P<in_plan>[^ ]+?)\)disagreeswithcountinconfig\((?P<in_config>.*?[0-9]\)?)\))?|(?:block|map)key\\?".*?"from(?:plan|config))"#,
);

/// How far from its start a problem's message may begin.
const PATH_REACH: usize = 3000;

/// Returns where the message starts within a range of the compact text.
pub fn find(compact: &CompactText<'_>, range: Range<usize>) -> Option<usize> {
    let head = compact.head(range, PATH_REACH);
    MESSAGE.find(&compact.text()[head.clone()]).map(|message| head.start + message.start())
}

/// Parses the message at the start of `range` into the observation.
pub fn parse_into(
    compact: &CompactText<'_>,
    range: Range<usize>,
    path: &Path,
    observation: &mut Observation,
) {
    let Some(captures) = MESSAGE.captures(&compact.text()[compact.head(range.clone(), PATH_REACH)]) else {
        return;
    };
    let mut message = Message { compact, captures, range: range.clone(), path, is_whole: true };
    let (symptom, leaves) = message.parse();
    observation.symptom = symptom;
    observation.set_leaves(leaves);
    observation.extent = if message.is_whole { Extent::Whole } else { Extent::Cut };

    let start = compact.offset(range.start);
    let sentence = compact.original(compact.head(range, 1200)).split("\n\n").next().unwrap_or_default();
    let mut evidence = compact.passage.quote(start..start + sentence.len());
    if !path.0.is_empty() {
        evidence.text = format!("{path}: {}", evidence.text);
    }
    observation.evidence.push(evidence);
}

/// One match of `MESSAGE`, with the text that follows it.
struct Message<'m> {
    compact: &'m CompactText<'m>,
    captures: Captures<'m>,
    range: Range<usize>,
    path: &'m Path,
    /// Whether all values that were parsed so far are whole.
    is_whole: bool,
}

type Problem = (Symptom, Vec<Leaf>);

impl<'m> Message<'m> {
    fn parse(&mut self) -> Problem {
        if let Some(was) = self.group("presence") {
            self.presence(was == "present")
        } else if self.has("unknown") {
            (
                Symptom::Values,
                self.leaf(Value::described("known"), Value::Unknown(None), Relation::BecameUnknown),
            )
        } else if self.has("values") {
            self.two_values()
        } else if let Some(key) = self.captures.name("key") {
            self.element(key.range())
        } else if let (Some(from), Some(to)) = (self.group("from"), self.group("to")) {
            let relation =
                if (from.len(), from) < (to.len(), to) { Relation::Added } else { Relation::Removed };
            (Symptom::Values, self.leaf(count(from), count(to), relation))
        } else if let Some(side) = self.group("set") {
            self.set_element(side == "planned")
        } else if self.has("sensitive") {
            let hidden = Value::described("sensitive");
            (Symptom::SensitiveDiffers, self.leaf(hidden.clone(), hidden, Relation::NotShown))
        } else if self.has("type") {
            (Symptom::BreaksSchema(Breach::WrongType), Vec::new())
        } else if self.has("blocks") {
            (Symptom::BreaksSchema(Breach::NullBlocks), Vec::new())
        } else if self.has("left_unknown") {
            (Symptom::LeftUnknown, Vec::new())
        } else if self.has("write_only") {
            (Symptom::ContradictsConfig(Contradiction::WriteOnly), Vec::new())
        } else if self.has("planned") {
            self.planned_value()
        } else {
            let counts = self.group("in_plan").zip(self.group("in_config"));
            let leaves = counts.map(|(planned, configured)| {
                self.leaf(count(planned), count(configured), Relation::Replaced)
            });
            (Symptom::ContradictsConfig(Contradiction::Other), leaves.unwrap_or_default())
        }
    }

    /// Parses `was present, but now absent`, and the reverse.
    fn presence(&self, was_present: bool) -> Problem {
        let present = Value::described("present");
        let is_root = self.path.0.is_empty();
        match (was_present, is_root) {
            (true, true) => (Symptom::ResourceAbsent, Vec::new()),
            (false, true) => (Symptom::BreaksSchema(Breach::ObjectAfterDestroy), Vec::new()),
            (true, false) => (Symptom::Values, self.leaf(present, Value::Absent, Relation::Removed)),
            (false, false) => (Symptom::Values, self.leaf(Value::Absent, present, Relation::Added)),
        }
    }

    /// Parses `was cty.StringVal("a"), but now null`.
    fn two_values(&mut self) -> Problem {
        let rest = self.after("values");
        let split = self.compact.find(rest.clone(), &["butnowcty.", "butnownull", "butnowunknown"]);
        let planned = self.value(rest.start..split.unwrap_or(rest.end));
        let actual = self.value(split.map_or(rest.end, |split| split + "butnow".len())..rest.end);
        (Symptom::Values, changed_values(self.path, planned, actual))
    }

    /// Parses `new element "a" has appeared` and `element 1 has vanished`.
    fn element(&self, key: Range<usize>) -> Problem {
        let key = self.compact.original(self.range.start + key.start..self.range.start + key.end);
        let path =
            key_step(&without_wraps(key)).map_or_else(|| self.path.clone(), |step| self.path.join(step));
        let present = Value::described("present");
        let leaf = if self.group("element") == Some("appeared") {
            Leaf::new(path, Value::Absent, present, Relation::Added)
        } else {
            Leaf::new(path, present, Value::Absent, Relation::Removed)
        };
        (Symptom::Values, vec![leaf])
    }

    /// Parses `planned set element VALUE does not correlate with any element in actual`, and the reverse.
    fn set_element(&mut self, is_planned: bool) -> Problem {
        let start = self.after("set").start + "setelement".len();
        let element = self.value(self.until(start, &["doesnotcorrelate"]));
        let unmatched = Value::described("no matching element");
        let leaves = if is_planned {
            self.leaf(element, unmatched, Relation::Removed)
        } else {
            self.leaf(unmatched, element, Relation::Added)
        };
        (Symptom::SetMismatch, leaves)
    }

    /// Parses `planned value VALUE does not match config value VALUE` and `… for a non-computed attribute`.
    fn planned_value(&mut self) -> Problem {
        const BEFORE_CONFIGURED: &str = "doesnotmatchconfigvalue";
        let planned = self.until(
            self.after("planned").start,
            &[BEFORE_CONFIGURED, "foranon-computed", "forunknowndynamic"],
        );
        let rest = planned.end..self.range.end;
        let planned = self.value(planned);
        let configured = if self.compact.text()[rest.clone()].starts_with(BEFORE_CONFIGURED) {
            self.value(self.until(rest.start + BEFORE_CONFIGURED.len(), &["norpriorvalue"]))
        } else if rest.is_empty() {
            self.is_whole = false;
            Value::Unreadable
        } else {
            Value::Null
        };
        contradiction(self.path, planned, configured)
    }

    fn group(&self, name: &str) -> Option<&'m str> {
        self.captures.name(name).map(|found| found.as_str())
    }

    fn has(&self, name: &str) -> bool {
        self.captures.name(name).is_some()
    }

    /// Returns the range from the end of a group to the end of the message.
    fn after(&self, name: &str) -> Range<usize> {
        self.captures.name(name).map_or(self.range.end, |found| self.range.start + found.end())
            ..self.range.end
    }

    /// Returns the range from `start` to the first of some phrases, or to the end of the message.
    fn until(&self, start: usize, phrases: &[&str]) -> Range<usize> {
        start..self.compact.find(start..self.range.end, phrases).unwrap_or(self.range.end)
    }

    fn value(&mut self, range: Range<usize>) -> Value {
        let (value, is_whole) = cty::parse(self.compact.original(range).trim_start_matches('`'));
        self.is_whole &= is_whole;
        value
    }

    fn leaf(&self, planned: Value, actual: Value, relation: Relation) -> Vec<Leaf> {
        vec![Leaf::new(self.path.clone(), planned, actual, relation)]
    }
}

/// Returns at least one leaf, since Terraform says that the two differ even where the text no longer shows it.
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
