//! Parses the errors with which Terraform 0.12 and later, and OpenTofu, refuse a provider's answer.
//!
//! A message is a headline, an opening that names the resource, and a verb that leads to the
//! problem. Any of them may be missing.

use std::ops::Range;

use super::{CompactText, problem};
use crate::model::address::{Address, Provider, without_wraps};
use crate::model::enums::{ErrorKind, Operation};
use crate::model::observation::{Action, ActionChange, Breach, Extent, Observation, Stage, Symptom};
use crate::model::path::Path;
use crate::pattern;

/// Each phrase as it reads without white space, with what it is and the kind that it belongs to.
const PHRASES: [(&str, Phrase, ErrorKind); 24] = [
    ("(?:produce[sd](?:an)?)?inconsistentfinalplan", Phrase::Headline, ErrorKind::InconsistentFinalPlan),
    (
        "providerproduce[sd](?:an)?inconsistentresult(?:afterapply)?|inconsistentresultafterapply",
        Phrase::Headline,
        ErrorKind::InconsistentResult,
    ),
    ("providerproduce[sd](?:an)?invalidplan", Phrase::Headline, ErrorKind::InvalidPlan),
    (
        "providerproduce[sd](?:an?)?(?:(?:invalid|null)(?:object|identity|ephemeralresource)|identitythatdoesn)|returned(?:an)?invalidresultobject",
        Phrase::Headline,
        ErrorKind::InvalidResult,
    ),
    ("(?:when)?expandingtheplanfor", Phrase::Opening, ErrorKind::InconsistentFinalPlan),
    ("whenapplying(?:the)?changesto", Phrase::Opening, ErrorKind::InconsistentResult),
    ("invalidnewvalue(?:for)?:?", Phrase::Problem, ErrorKind::InconsistentFinalPlan),
    (
        "(?:changedtheplannedaction|plannedactionchanged)from",
        Phrase::Action,
        ErrorKind::InconsistentFinalPlan,
    ),
    ("unexpectednewvalue(?:for|:)", Phrase::Problem, ErrorKind::InconsistentResult),
    ("didnotreturnanerrorwhenapplyingchangesfor", Phrase::Absent, ErrorKind::InconsistentResult),
    ("plannedaninvalidvaluefor", Phrase::AddressAndProblem, ErrorKind::InvalidPlan),
    ("plannedanon-nulldestroyvaluefor", Phrase::Breach(Breach::ObjectAfterDestroy), ErrorKind::InvalidPlan),
    (
        r#"hasindicated"?requiresreplacement"?on"#,
        Phrase::Breach(Breach::ReplacesMissingPath),
        ErrorKind::InvalidPlan,
    ),
    (
        r#"returnedavalueforthewrite-onlyattribute"?"#,
        Phrase::Breach(Breach::WriteOnlyValue),
        ErrorKind::InvalidResult,
    ),
    ("producedaninvalidvalue(?:afterapply)?for", Phrase::AddressAndProblem, ErrorKind::InvalidResult),
    ("producedaninvalidnilvalueafterapplyfor", Phrase::Breach(Breach::NullResult), ErrorKind::InvalidResult),
    ("producedanullvaluefor", Phrase::Breach(Breach::NullResult), ErrorKind::InvalidResult),
    (r#""producedavaluefor"#, Phrase::Unknown, ErrorKind::InvalidResult),
    ("stillindicatedanunknownvaluefor", Phrase::Unknown, ErrorKind::InvalidResult),
    ("theproviderreturnedanullobjectfor", Phrase::Absent, ErrorKind::InvalidResult),
    (
        "theproviderreturnedanon-nullobjectfor",
        Phrase::Breach(Breach::ObjectAfterDestroy),
        ErrorKind::InvalidResult,
    ),
    (
        r#""returnedanidentity(?:with(?:unknownvalues|marks|anestingtypeof[a-z]*?))?for"#,
        Phrase::Breach(Breach::Identity),
        ErrorKind::InvalidResult,
    ),
    ("theproviderfor[a-z0-9_]+producedaninconsistentresult:", Phrase::Ephemeral, ErrorKind::InvalidResult),
    (
        "thisisabugin(?:theprovider|terraform|opentofu)|butwearetolerating|[:,.]thefollowingproblems",
        Phrase::End,
        ErrorKind::InvalidResult,
    ),
];

/// What may follow an address.
const AFTER_ADDRESS: [&str; 15] = [
    ".destroyingshould",
    "thatdoesn",
    "duringimport",
    "toincludenew",
    ",provider",
    "provider\"",
    "providerproduce",
    ",butit",
    ".allvaluesmust",
    "duringrefresh",
    "duringplanning",
    "afterapply",
    "foranon-existent",
    "thatisnotwholly",
    "thisisa",
];

static PHRASE: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
    let groups: Vec<_> = PHRASES.iter().map(|(phrase, ..)| format!("({phrase})")).collect();
    regex::Regex::new(&groups.join("|")).expect("valid patterns")
});
pattern!(PROVIDER = r#"provider\\?"(.+?)(?:"(?:produce|changed|planned|has|returned)|$)"#);
pattern!(ACTIONS = r"^\s*([A-Za-z]+)\s+to\s+([A-Za-z]+)");
pattern!(VERTEX = r#"vertex\s+"(.+?)(?: \([a-z ,]+\))?"\s+error:"#);
pattern!(SNIPPET = r"(?m)^\s*with\s+(\S.*),$");
pattern!(LAST_PATH = r#"(\.(?:[A-Za-z0-9_.-]|\[[^\]]*\])+)[`:\s]*$"#);

/// The part that a phrase has in a message.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phrase {
    Headline,
    Opening,
    /// `PATH: MESSAGE` follows.
    Problem,
    /// `ADDRESS.PATH: MESSAGE` follows.
    AddressAndProblem,
    Action,
    Absent,
    Unknown,
    Ephemeral,
    Breach(Breach),
    End,
}

impl Phrase {
    /// Returns where in a message it stands, counted from 0.
    fn position(self) -> u8 {
        match self {
            Self::Headline => 0,
            Self::Opening => 1,
            Self::End => 3,
            Self::Problem
            | Self::AddressAndProblem
            | Self::Action
            | Self::Absent
            | Self::Unknown
            | Self::Ephemeral
            | Self::Breach(_) => 2,
        }
    }

    fn is_verb(self) -> bool {
        !matches!(self, Self::Headline | Self::Opening | Self::End)
    }
}

/// A phrase in the text.
struct Found {
    phrase: Phrase,
    kind: ErrorKind,
    words: Range<usize>,
    /// The text from the phrase to the next one.
    rest: Range<usize>,
}

/// Returns an observation for each consistency error.
pub fn find_errors(compact: &CompactText<'_>) -> Vec<Observation> {
    let text = compact.text();
    let mut found: Vec<Found> = Vec::new();
    for captures in PHRASE.captures_iter(text) {
        let Some((&(_, phrase, kind), Some(words))) =
            PHRASES.iter().zip(captures.iter().skip(1)).find(|(_, group)| group.is_some())
        else {
            continue;
        };
        if let Some(last) = found.last_mut() {
            last.rest.end = words.start();
        }
        found.push(Found { phrase, kind, words: words.range(), rest: words.end()..text.len() });
    }
    // Warnings use the same words, and have their own parser.
    found.retain(|found| {
        let rest = &text[compact.head(found.rest.clone(), 600)];
        let is_warning =
            text[found.rest.end..].starts_with("butwearetolerating") || rest.contains("duringrefresh.");
        found.phrase != Phrase::End && !(found.phrase == Phrase::Problem && is_warning)
    });
    let is_one_message = |one: &Found, next: &Found| {
        let kinds_agree = one.kind == next.kind
            || one.phrase == Phrase::Headline
                && matches!(next.phrase, Phrase::AddressAndProblem | Phrase::Breach(_));
        one.phrase.position() < next.phrase.position()
            && kinds_agree
            && one.rest.end == next.words.start
            && one.rest.len() < 3000
    };
    found.chunk_by(is_one_message).filter_map(|message| parse_message(compact, message)).collect()
}

fn parse_message(compact: &CompactText<'_>, message: &[Found]) -> Option<Observation> {
    let (first, last) = message.first().zip(message.last())?;
    let ending = &compact.text()[compact.head(last.rest.clone(), 600)];
    let during_refresh = ending.contains("duringrefresh");
    let kind = if last.phrase == Phrase::AddressAndProblem && during_refresh {
        ErrorKind::InvalidResult
    } else {
        first.kind
    };
    let stage = match kind {
        ErrorKind::InconsistentFinalPlan => Stage::Replan,
        ErrorKind::InvalidPlan => Stage::Plan,
        _ => Stage::Apply,
    };
    let mut observation = Observation::new(kind, stage, Extent::Cut);
    if during_refresh {
        observation.context.operation = Some(Operation::Read);
    } else if ending.contains("duringimport") {
        observation.context.operation = Some(Operation::Import);
    }
    for found in message {
        match found.phrase {
            Phrase::Headline => parse_headline(compact, found, message.len() == 1, &mut observation),
            Phrase::Opening => {
                observation.set_address(address(compact, found.rest.clone()).map(|(address, _)| address))
            }
            _ => parse_verb(compact, found, &mut observation),
        }
    }
    if observation.symptom == Symptom::BreaksSchema(Breach::ObjectAfterDestroy) {
        observation.context.operation = Some(Operation::Delete);
    }
    let lead_in = match message {
        [.., before, verb] if verb.phrase.is_verb() => before.words.end..verb.words.start + 1,
        [verb] if verb.phrase.is_verb() => {
            compact.text().ceil_char_boundary(verb.words.start.saturating_sub(200))..verb.words.start + 1
        }
        _ => compact.head(last.rest.clone(), 600),
    };
    observation.provider = PROVIDER.captures_iter(&compact.text()[lead_in]).last().and_then(|found| {
        let name = found[1].split('"').find(|piece| piece.contains('/')).or(found[1].split('"').next())?;
        Provider::parse(name)
    });
    if observation.evidence.is_empty() {
        observation.evidence.push(compact.passage.quote(compact.range(first.words.clone())));
    }
    // Without a headline, words such as "when applying changes to" may be anyone's prose.
    let is_prose = first.phrase != Phrase::Headline
        && observation.symptom == Symptom::Unread
        && (observation.address.is_none() || observation.provider.is_none());
    // Whoever has met the error quotes its verb; talk about it in general does not.
    let is_talk = observation.extent == Extent::Mention
        && kind == ErrorKind::InconsistentResult
        && !compact.text()[first.words.clone()].contains("produce");
    (!is_prose && !is_talk).then_some(observation)
}

fn parse_headline(compact: &CompactText<'_>, found: &Found, is_alone: bool, observation: &mut Observation) {
    let start = compact.offset(found.words.start);
    let lead = compact.passage.line_before(start, 600);
    let rest = compact.head(found.rest.clone(), 600);
    if let Some(vertex) = VERTEX.captures(lead) {
        observation.set_address(Address::parse(&vertex[1].replace("\\\"", "\"")));
        observation.is_echo = true;
    } else if let Some(snippet) = SNIPPET.captures(compact.original(compact.head(rest.clone(), 300))) {
        observation.set_address(Address::parse(&snippet[1]));
    }
    if !is_alone {
        return;
    }
    if !observation.is_echo
        && let Some(start) = problem::find(compact, rest.clone())
    {
        let lead = LAST_PATH.captures(compact.original(rest.start..start));
        parse_problem(
            compact,
            start..found.rest.end,
            &lead.map(|path| Path::parse(&path[1])).unwrap_or_default(),
            observation,
        );
    } else if observation.address.is_none() {
        let is_printed = lead.to_ascii_lowercase().contains("error:");
        observation.extent = if is_printed { Extent::Headline } else { Extent::Mention };
    }
}

fn parse_verb(compact: &CompactText<'_>, found: &Found, observation: &mut Observation) {
    let rest = found.rest.clone();
    let message = problem::find(compact, rest.clone());
    let symptom = match found.phrase {
        Phrase::Problem | Phrase::Ephemeral => {
            let end = message
                .or_else(|| compact.find(compact.head(rest.clone(), 300), &[":"]))
                .unwrap_or(rest.start);
            let path = without_wraps(compact.original(rest.start..end));
            let is_root = ["rootobject", "rootresource"].contains(&path.to_ascii_lowercase().as_str());
            let path = Path::parse(if is_root { "" } else { path.trim_end_matches(':') });
            parse_problem(compact, message.unwrap_or(rest.end)..rest.end, &path, observation);
            if found.phrase == Phrase::Problem {
                return;
            }
            let words = &compact.text()[found.words.clone()];
            let resource_type = words.trim_start_matches("theproviderfor").split("producedan").next();
            observation.resource_type = resource_type.map(|name| format!("ephemeral.{name}"));
            Symptom::BreaksSchema(Breach::Ephemeral)
        }
        Phrase::Action => match ACTIONS.captures(compact.original(compact.head(rest.clone(), 80))) {
            Some(actions) => Symptom::ActionChanged(ActionChange {
                from: Action::from_name(&actions[1]),
                to: Action::from_name(&actions[2]),
            }),
            None => Symptom::ActionChanged(ActionChange { from: Action::NotShown, to: Action::NotShown }),
        },
        _ => {
            let (address, path) = address(compact, rest.start..message.unwrap_or(rest.end)).unzip();
            observation.set_address(address);
            let path = path.unwrap_or_default();
            let message = if found.phrase == Phrase::AddressAndProblem { message } else { None };
            parse_problem(compact, message.unwrap_or(rest.end)..rest.end, &path, observation);
            match found.phrase {
                Phrase::Absent => Symptom::ResourceAbsent,
                Phrase::Unknown => Symptom::LeftUnknown,
                Phrase::Breach(breach) => Symptom::BreaksSchema(breach),
                _ if message.is_none() && has_own_message(compact, rest.clone()) => {
                    Symptom::BreaksSchema(Breach::WrongType)
                }
                _ => return,
            }
        }
    };
    observation.symptom = symptom;
    observation.extent = Extent::Whole;
    let sentence = compact.range(compact.head(found.words.start..rest.end, 400));
    let length = compact.passage.text()[sentence.clone()].find("\n\n").unwrap_or(sentence.len());
    observation.evidence.push(compact.passage.quote(sentence.start..sentence.start + length));
}

/// Returns whether a type error follows. Those come in cty's own words, which are not listed here.
fn has_own_message(compact: &CompactText<'_>, rest: Range<usize>) -> bool {
    let words = ["required", "unsupportedattribute", "mustbe", "musthave", "missing", "incorrect", "wrong"];
    compact
        .find(compact.head(rest.clone(), 600), &[":"])
        .is_some_and(|colon| compact.find(compact.head(colon..rest.end, 200), &words).is_some())
}

fn parse_problem(
    compact: &CompactText<'_>,
    message: Range<usize>,
    path: &Path,
    observation: &mut Observation,
) {
    observation.name_attribute(path.attribute().unwrap_or_default());
    problem::parse_into(compact, message, path, observation);
}

/// Parses the address at the start of a range, and the path that is glued to it.
fn address(compact: &CompactText<'_>, range: Range<usize>) -> Option<(Address, Path)> {
    let range = compact.head(range, 1500);
    let end = compact.find(range.clone(), &AFTER_ADDRESS).unwrap_or(range.end);
    let text = compact.original(range.start..end);
    let text = text.split("\n\n").next().unwrap_or_default();
    // Where the sentence breaks off, the address ends at the first space outside a key.
    let mut in_key = false;
    let end = text.char_indices().find(|&(at, c)| {
        in_key = (in_key || c == '[') && c != ']';
        !in_key
            && (matches!(c, ':' | ',' | '"')
                || c == ' '
                    && !text[at..].trim_start().starts_with('.')
                    && !text[..at].ends_with(['.', '\n', ' ']))
    });
    Address::parse_with_path(&text[..end.map_or(text.len(), |(at, _)| at)])
}
