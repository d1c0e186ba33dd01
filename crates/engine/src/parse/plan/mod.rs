//! Parses plans as Terraform 0.12 and later print them. Brackets give the structure, since pasting
//! loses indentation.

pub mod changes;
pub mod json;
mod lines;

use std::collections::BTreeMap;

use super::Passage;
use crate::diff;
use crate::model::address::Address;
use crate::model::leaf::{Leaf, Relation, Spelling};
use crate::model::observation::Observation;
use crate::model::path::{Path, Step};
use crate::model::value::{MAX_DEPTH, Value};
use crate::normalize::unescape;
use crate::pattern;
use changes::PlannedChanges;
use lines::{Marker, PlanLine, PlanLines};

pattern!(
    RESOURCE = r#"(?m)^[ \t]*(?P<marker>[~!+-]|-/\+|\+/-|<=)?[ \t]*(?:resource|data)\s+"(?P<type>[^"\s]+)"\s+"(?P<name>[^"]*)"\s+\{"#
);
pattern!(HEADING = r"#\s+([^#]+?)\s+(?:\(deposed[^)]*\)\s+)?((?:will|must|is|has)\s[^#]*)(?:#\s+\([^#]*)*$");
pattern!(ATTRIBUTE = r#"^("(?:[^"\\]|\\.)*"|[^\s="]+)\s*=\s*(.*)$"#);
pattern!(BLOCK = r#"^([A-Za-z_][A-Za-z0-9_-]*)(?:\s+"[^"]*")?\s*\{(\})?$"#);

pattern!(
    /// A line that only a plan has, in a paste that lacks the resource's own line.
    CHANGE = r"(?m)^[ \t]*(?:~ [a-z_0-9]+ *(?:= .* -> .|(?:= )?[{\[]|= jsonencode\()|[+-] [a-z_0-9]+ *= .*(?:-> null|# forces replacement))"
);

/// Returns an observation for each resource that is updated or replaced.
pub fn find_changes(passage: &Passage) -> Vec<Observation> {
    let text = passage.text();
    let resources: Vec<_> = RESOURCE.captures_iter(text).collect();
    if resources.iter().all(|resource| resource.name("marker").is_none())
        && let Some(fragment) = without_header(passage, &resources)
    {
        return vec![fragment];
    }
    // What a refresh found is no part of the plan, and counts only where it is all that was pasted.
    let is_refresh_alone = !["Plan: ", "No changes", "will perform"].iter().any(|words| text.contains(words));
    let ends = resources.iter().skip(1).map(|next| next.get_match().start()).chain([text.len()]);
    let read_one = |(resource, end): (&regex::Captures<'_>, usize)| {
        let opening = resource.get_match().range();
        let heading = HEADING
            .captures(&text[text.ceil_char_boundary(opening.start.saturating_sub(700))..opening.start]);
        let action = heading
            .as_ref()
            .map_or(String::new(), |heading| heading[2].split_whitespace().collect::<Vec<_>>().join(" "));
        let changes = resource
            .name("marker")
            .map_or(action.contains("updated in-place") || action.contains("replaced"), |marker| {
                matches!(marker.as_str(), "~" | "!" | "-/+" | "+/-")
            });
        let is_refreshed = action.starts_with("has ");
        if !changes || is_refreshed && !is_refresh_alone {
            return None;
        }
        let named = heading
            .and_then(|heading| Address::parse(&heading[1]))
            .filter(|address| address.resource_type == resource["type"]);
        let address =
            named.or_else(|| Address::parse(&format!("{}.{}", &resource["type"], &resource["name"])));

        let is_deliberate = is_refreshed
            || ["tainted", "as requested", "replace_triggered_by"].iter().any(|words| action.contains(words));
        let changes = PlannedChanges { is_deliberate, ..parse_body(&text[opening.end..end]) };
        Some(changes.observe(address, passage.quote(opening)))
    };
    resources.iter().zip(ends).filter_map(read_one).collect()
}

/// Parses the lines of a resource's changes where the paste starts after `resource "TYPE" "NAME" {`.
fn without_header(passage: &Passage, resources: &[regex::Captures<'_>]) -> Option<Observation> {
    let text = passage.text();
    if !text.contains(" -> ") && !text.contains("# forces replacement") {
        return None;
    }
    let first = CHANGE.find(text)?;
    let lead = &text[..first.start()];
    let last_block = resources.iter().rev().find_map(|resource| lead.get(resource.get_match().start()..));
    let is_in_block = last_block.is_some_and(|block| block.matches('{').count() > block.matches('}').count());
    if is_in_block || lead.contains("Changes to Outputs") {
        return None;
    }
    let heading = lead.lines().rev().take(3).find_map(|line| HEADING.captures(line));
    let changes = parse_body(text[first.start()..].split("\n\n\n").next()?);
    let observation = changes
        .observe(heading.and_then(|heading| Address::parse(&heading[1])), passage.quote(first.range()));
    (!observation.leaves.is_empty()).then_some(Observation { are_attributes_guessed: true, ..observation })
}

/// Parses the lines inside a resource's braces.
fn parse_body(text: &str) -> PlannedChanges {
    let mut parser = Parser { lines: PlanLines::new(text), changes: PlannedChanges::default() };
    let sides = parser.container(&Path::default(), '{', 0);
    parser.changes.leaves.extend(diff::compare(&Path::default(), &sides.after, &sides.before));
    parser.changes
}

/// A value before and after the change.
struct Sides {
    before: Value,
    after: Value,
}

impl Sides {
    fn marked(self, marker: Marker) -> Self {
        match marker {
            Marker::Add => Self { before: Value::Absent, ..self },
            Marker::Remove if !matches!(self.after, Value::Unknown(_)) => {
                Self { after: Value::Absent, ..self }
            }
            _ => self,
        }
    }
}

/// One side of an object or a list, as its lines come in.
#[derive(Default)]
struct Collected {
    fields: BTreeMap<String, Value>,
    blocks: BTreeMap<String, Vec<Value>>,
    elements: Vec<Value>,
}

/// What a line opens inside a container.
enum Entry {
    Attribute(String),
    Block(String),
    Element,
}

impl Entry {
    /// Returns the entry on a line, and the source of its value.
    fn parse(body: &str, opener: char) -> Option<(Self, &str)> {
        if opener != '{' {
            return Some((Self::Element, body));
        }
        if let Some(attribute) = ATTRIBUTE.captures(body) {
            return Some((
                Self::Attribute(unescape(attribute[1].trim_matches('"'))),
                attribute.get(2)?.as_str(),
            ));
        }
        let block = BLOCK.captures(body)?;
        Some((Self::Block(block[1].to_owned()), if block.get(2).is_some() { "{}" } else { "{" }))
    }
}

impl Collected {
    fn add(&mut self, entry: &Entry, value: Value) {
        if value == Value::Absent {
            return;
        }
        match entry {
            Entry::Attribute(name) => drop(self.fields.insert(name.clone(), value)),
            Entry::Block(name) => self.blocks.entry(name.clone()).or_default().push(value),
            Entry::Element => self.elements.push(value),
        }
    }
}

struct Parser<'t> {
    lines: PlanLines<'t>,
    changes: PlannedChanges,
}

impl Parser<'_> {
    /// Reads up to the closing bracket, and what follows it on its line.
    fn container(&mut self, path: &Path, opener: char, depth: usize) -> Sides {
        let (mut before, mut after) = (Collected::default(), Collected::default());
        let mut replacement = None;
        loop {
            let Some(line) = self.lines.next() else {
                self.changes.is_cut = true;
                break;
            };
            if depth >= MAX_DEPTH {
                self.changes.is_cut = true;
                break;
            }
            if let Some(rest) = line.body.strip_prefix(['}', ']', ')']) {
                self.note_if_forcing(&line, path);
                replacement = rest
                    .trim_start_matches(')')
                    .trim()
                    .strip_prefix("->")
                    .map(|value| self.value(value.trim(), path, depth).after);
                break;
            }
            let Some((entry, source)) = Entry::parse(&line.body, opener) else { continue };
            let sides = self.entry(&line, &entry, source, path, depth);
            before.add(&entry, sides.before);
            after.add(&entry, sides.after);
        }
        if opener == '[' && !before.elements.is_empty() && after.elements.len() > before.elements.len() {
            self.changes.grown_lists.push(path.clone());
        }
        let mut sides = assemble(opener, before, after);
        sides.after = replacement.unwrap_or(sides.after);
        sides
    }

    /// Reads the value of one entry in the container at `parent`.
    fn entry(&mut self, line: &PlanLine, entry: &Entry, source: &str, parent: &Path, depth: usize) -> Sides {
        let path = match entry {
            Entry::Attribute(name) | Entry::Block(name) => parent.join(Step::Name(name.clone())),
            Entry::Element => parent.clone(),
        };
        self.note_if_forcing(line, &path);
        let sides = self.value(source, &path, depth).marked(line.marker);
        let is_added_block = line.marker == Marker::Add && matches!(entry, Entry::Block(_)) && source == "{";
        if line.marker == Marker::Change && sides.before == sides.after {
            self.note_unshown_change(source, path);
        } else if is_added_block && sides.after == Value::Map(BTreeMap::new()) {
            // An empty block is printed as `{}`. This one holds only the remark that it is sensitive.
            self.note_unshown_change("(sensitive", path);
        }
        sides
    }

    fn value(&mut self, source: &str, path: &Path, depth: usize) -> Sides {
        if depth < MAX_DEPTH
            && let Some((old, new)) = lines::split_outside_strings(source, "->")
        {
            return Sides {
                before: scalar(old.trim()),
                after: self.value(new.trim(), path, depth + 1).after,
            };
        }
        match source {
            "{" | "[" | "jsonencode(" => {
                self.container(path, source.chars().next_back().unwrap_or('{'), depth + 1)
            }
            _ if source.starts_with("<<") => {
                let (before, after, replacement) = self.lines.heredoc();
                Sides {
                    before: Value::text(before),
                    after: replacement.map_or_else(|| Value::text(after), scalar),
                }
            }
            _ => Sides { before: scalar(source), after: scalar(source) },
        }
    }

    fn note_if_forcing(&mut self, line: &PlanLine, path: &Path) {
        if line.forces_replacement {
            self.changes.forcing.push(path.clone());
        }
    }

    /// Records a value that is marked as changed although both sides are printed alike.
    fn note_unshown_change(&mut self, source: &str, path: Path) {
        let (shown, relation) = match source {
            "jsonencode(" => ("a JSON document", Relation::Respelled(Spelling::Layout)),
            _ if source.starts_with("<<") => {
                ("a multi-line string", Relation::Respelled(Spelling::Whitespace))
            }
            _ if source.starts_with("(sensitive") => ("sensitive", Relation::NotShown),
            _ if source.contains("->") => ("the same text", Relation::NotShown),
            _ => ("not shown", Relation::NotShown),
        };
        let is_explained = self.changes.leaves.last().is_some_and(|leaf| leaf.path.0.starts_with(&path.0));
        if !is_explained {
            self.changes.leaves.push(Leaf::new(
                path,
                Value::described(shown),
                Value::described(shown),
                relation,
            ));
        }
    }
}

fn assemble(opener: char, mut before: Collected, mut after: Collected) -> Sides {
    // Hidden siblings make positions meaningless, unless the order is all that changes.
    let collections = |before: Vec<Value>, after: Vec<Value>| match diff::is_reordering(&after, &before) {
        true => Sides { before: Value::List(before), after: Value::List(after) },
        false => Sides { before: Value::Set(before), after: Value::Set(after) },
    };
    match opener {
        '[' => collections(before.elements, after.elements),
        '(' => Sides {
            before: before.elements.pop().unwrap_or(Value::Absent),
            after: after.elements.pop().unwrap_or(Value::Absent),
        },
        _ => {
            let names: Vec<_> = before.blocks.keys().chain(after.blocks.keys()).cloned().collect();
            for name in names {
                let [old, new] = [&mut before, &mut after].map(|side| side.blocks.remove(&name));
                if old.is_some() || new.is_some() {
                    let sides = collections(old.unwrap_or_default(), new.unwrap_or_default());
                    before.fields.insert(name.clone(), sides.before);
                    after.fields.insert(name, sides.after);
                }
            }
            Sides { before: Value::Map(before.fields), after: Value::Map(after.fields) }
        }
    }
}

fn scalar(source: &str) -> Value {
    match source {
        "null" => Value::Null,
        "true" | "false" => Value::Bool(source == "true"),
        "{}" | "jsonencode({})" => Value::Map(BTreeMap::new()),
        "[]" | "jsonencode([])" => Value::List(Vec::new()),
        _ if source.starts_with("(known after") => Value::Unknown(None),
        _ if source.starts_with('(') => {
            Value::described(source.trim_matches(['(', ')']).trim_end_matches(" value"))
        }
        _ => match source.strip_prefix('"') {
            Some(quoted) => Value::text(unescape(quoted.strip_suffix('"').unwrap_or(quoted))),
            None => Value::Number(source.to_owned()),
        },
    }
}
