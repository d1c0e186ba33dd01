//! Seeded property tests of normalizing, parsing and redaction.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use tftriage_engine::{Analysis, Cause, Confidence};

use crate::support::fakes::{Fakes, changed, inconsistent_result};
use crate::support::{analysis, analyze, finding, fixture_files, fixtures, items, redact, string};

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` widen the search.
pub fn config(cases: u32) -> Config {
    let default = Config { failure_persistence: None, max_shrink_iters: 200, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_some() {
        default
    } else {
        Config { cases, rng_seed: RngSeed::Fixed(1), ..default }
    }
}

const PREFIXES: [&str; 9] = [
    "",
    "2026-03-02T10:00:#.1234567Z ",
    "[10:00:#] ",
    "10:00:#.120 STDERR tofu: ",
    "Step #3 - \"apply\": ",
    "infra-1  | ",
    "> ",
    "build\t02-Mar-2026 10:00:#\t",
    "[unheard-of runner] ",
];

static COLOUR: LazyLock<regex::Regex> = LazyLock::new(|| regex::Regex::new("\x1b\\[[0-9;]*m").unwrap());

#[derive(Debug, Clone)]
struct Damage {
    prefix: &'static str,
    /// Where prose is broken at spaces.
    width: Option<usize>,
    has_crlf: bool,
}

fn damage() -> impl Strategy<Value = Damage> {
    (select(&PREFIXES[..]), proptest::option::of(40..160_usize), any::<bool>())
        .prop_map(|(prefix, width, has_crlf)| Damage { prefix, width, has_crlf })
}

impl Damage {
    fn apply(&self, text: &str) -> String {
        let plain = COLOUR.replace_all(text, "");
        let lines: Vec<String> = match self.width {
            Some(width) => plain.lines().flat_map(|line| rewrap(line, width)).collect(),
            None => text.lines().map(str::to_owned).collect(),
        };
        let ending = if self.has_crlf { "\r\n" } else { "\n" };
        let prefixed = |(number, line): (usize, &String)| {
            format!("{}{line}{ending}", self.prefix.replace(":#", &format!(":{:02}", number % 60)))
        };
        lines.iter().enumerate().map(prefixed).collect()
    }
}

/// Plans and JSON are read by line, and no program wraps them at spaces.
fn rewrap(line: &str, width: usize) -> Vec<String> {
    if line.trim_start().starts_with(['{', '#', '+', '-', '~']) || line.contains(" => ") {
        return vec![line.to_owned()];
    }
    let (bar, body) = line.strip_prefix("│ ").map_or(("", line), |body| ("│ ", body));
    let options =
        textwrap::Options::new(width).break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(body, options).iter().map(|piece| format!("{bar}{piece}")).collect()
}

fn verdicts(analysis: &Value) -> Vec<Value> {
    let fields =
        ["kind", "provider", "resource_type", "attributes", "cause", "confidence", "owner", "fingerprint"];
    items(&analysis["findings"]).iter().map(|finding| json!(fields.map(|field| &finding[field]))).collect()
}

/// The reports and the plans, by name.
static SAMPLES: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    let reports = fixtures::reports().into_iter().map(|fixture| (fixture.name, fixture.text));
    reports.chain(fixture_files("plans")).collect()
});

/// Checks what must hold for the analysis of any text, however broken.
#[track_caller]
fn assert_sound(text: &str) {
    let analysis = analysis(text);
    let stored = serde_json::to_string(&analysis).unwrap();
    assert_eq!(serde_json::from_str::<Analysis>(&stored).unwrap(), analysis, "{text}");
    assert!(!analysis.findings.is_empty() || !analysis.missing.is_empty(), "nothing is asked for: {text}");
    let lines = 1..=text.split(['\n', '\r']).count() as u64;
    for finding in &analysis.findings {
        assert!(finding.evidence.iter().all(|evidence| lines.contains(&evidence.line)), "{stored} of {text}");
        assert!(!finding.advice.maintainer.is_empty(), "{stored} of {text}");
        assert!(!finding.alternatives.contains(&finding.cause), "{stored} of {text}");
        if finding.cause == Cause::Undetermined {
            assert_eq!(finding.confidence, Confidence::Low, "{text}");
        }
    }
}

#[derive(Debug, Clone)]
enum Tree {
    Text(String),
    Number(i32),
    List(Vec<Tree>),
    Object(BTreeMap<String, Tree>),
}

fn tree() -> impl Strategy<Value = Tree> {
    let leaf =
        prop_oneof!["[a-z\"\\\\(){},:é]{0,8}".prop_map(Tree::Text), any::<i32>().prop_map(Tree::Number)];
    leaf.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            proptest::collection::vec(inner.clone(), 1..4).prop_map(Tree::List),
            proptest::collection::btree_map("f[0-9]", inner, 1..4).prop_map(Tree::Object),
        ]
    })
}

impl Tree {
    fn cty(&self) -> String {
        match self {
            Self::Text(text) => format!("cty.StringVal({text:?})"),
            Self::Number(number) => format!("cty.NumberIntVal({number})"),
            Self::List(items) => format!(
                "cty.TupleVal([]cty.Value{{{}}})",
                items.iter().map(Self::cty).collect::<Vec<_>>().join(", ")
            ),
            Self::Object(fields) => {
                let fields: Vec<_> =
                    fields.iter().map(|(name, value)| format!("{name:?}:{}", value.cty())).collect();
                format!("cty.ObjectVal(map[string]cty.Value{{{}}})", fields.join(", "))
            }
        }
    }

    fn go(&self) -> String {
        match self {
            Self::Text(text) => format!("{text:?}"),
            Self::Number(number) => number.to_string(),
            Self::List(items) => {
                format!("[]interface {{}}{{{}}}", items.iter().map(Self::go).collect::<Vec<_>>().join(", "))
            }
            Self::Object(fields) => {
                let fields: Vec<_> =
                    fields.iter().map(|(name, value)| format!("{name:?}:{}", value.go())).collect();
                format!("map[string]interface {{}}{{{}}}", fields.join(", "))
            }
        }
    }

    /// Changes one leaf, and returns how a difference shows its old value.
    fn change(&mut self, choice: Index) -> String {
        let shown = match self {
            Self::List(items) => return choice.get_mut(items).change(choice),
            Self::Object(fields) => {
                let index = choice.index(fields.len());
                return fields.values_mut().nth(index).unwrap().change(choice);
            }
            _ => self.go(),
        };
        *self = Self::Text("CHANGED".to_owned());
        shown
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn damage_keeps_the_verdict_and_the_fingerprint(name in select(SAMPLES.keys().cloned().collect::<Vec<_>>()), damage in damage()) {
        let text = &SAMPLES[&name];
        prop_assert_eq!(verdicts(&analyze(damage.apply(text))), verdicts(&analyze(text)));
    }

    #[test]
    fn damage_reveals_no_secret(seed in any::<u64>(), damage in damage(), terminal in proptest::option::of(40..70_usize)) {
        let mut fakes = Fakes::new(seed);
        let secrets = [fakes.password(), fakes.password(), fakes.account_id(), format!("gh{}_{}", 'p', fakes.of("abcdef123", 36))];
        let problems = [
            changed("password", &format!("{} {}", secrets[0], secrets[1]), ""),
            changed("note", &format!("arn:aws:iam::{}:role/x", secrets[2]), &secrets[3]),
        ];
        let mut text = problems.map(|problem| inconsistent_result("acme_user.app", &problem)).join("\n");
        if let Some(width) = terminal.filter(|_| damage.width.is_none()) {
            text = text.lines().flat_map(|line| if line.is_empty() { vec![&b""[..]] } else { line.as_bytes().chunks(width).collect() })
                .map(|piece| format!("{}\n", std::str::from_utf8(piece).unwrap())).collect();
        }
        let damaged = damage.apply(&text);
        let redacted = redact(&damaged);
        let seen = format!("{redacted}{}", analyze(&damaged));
        for secret in secrets {
            prop_assert!((0..=secret.len() - 7).all(|at| !seen.contains(&secret[at..at + 7])), "{secret} in {redacted}");
        }
        prop_assert_eq!(redact(&redacted), redacted);
    }

    #[test]
    fn a_known_secret_is_found_in_base64_whatever_leads_it(lead in "[ -~]{5}") {
        let encoded = STANDARD.encode(format!("{lead} mellow-harbour"));
        prop_assume!(encoded[..8].contains(char::is_uppercase));
        let redacted = redact(format!("password = \"mellow-harbour\"\n\nSent {encoded}\n"));
        prop_assert!(redacted.contains("Sent «encoded-1»"), "{redacted}");
    }

    #[test]
    fn printed_values_parse_back(tree in tree(), choice in any::<Index>()) {
        let mut other = tree.clone();
        let old = other.change(choice);
        let config = |tree: &Tree| format!("&terraform.ResourceConfig{{Config:map[string]interface {{}}{{\"tree\":{}}}}}", tree.go());
        for text in [
            inconsistent_result("acme_team.ops", &format!(".tree: was {}, but now {}", tree.cty(), other.cty())),
            format!("* ReadDataDiff \"data.acme_team.ops\" had unequal configs (real, then shadow):\n\n{}\n\n{}\n", config(&tree), config(&other)),
        ] {
            let found = finding(text);
            let pairs: Vec<_> = items(&found["differences"]).iter().map(|pair| (string(&pair["planned"]), string(&pair["actual"]))).collect();
            prop_assert_eq!(pairs, [(old.as_str(), "\"CHANGED\"")]);
        }
    }

    #[test]
    fn spliced_samples_get_a_sound_analysis_and_redact_once(pieces in proptest::collection::vec(any::<[Index; 3]>(), 1..5)) {
        let samples: Vec<_> = SAMPLES.values().collect();
        let (mut anywhere, mut at_lines) = ("Output:\n".to_owned(), "Output:\n".to_owned());
        for [sample, start, length] in pieces {
            let sample = sample.get(&samples);
            let rest = &sample[sample.floor_char_boundary(start.index(sample.len()))..];
            anywhere.push_str(&rest[..rest.floor_char_boundary(length.index(rest.len()))]);
            let lines: Vec<_> = sample.split_inclusive('\n').collect();
            at_lines.extend(lines.iter().copied().skip(start.index(lines.len())).take(1 + length.index(lines.len())));
        }
        assert_sound(&anywhere);
        let redacted = redact(&at_lines);
        prop_assert_eq!(redact(&redacted), redacted);
    }
}

/// Tries every 97th cut, from a different start in each sample; with `PROPTEST_CASES` set, every cut.
#[test]
fn every_prefix_of_a_sample_gets_a_sound_analysis() {
    let stride = if std::env::var_os("PROPTEST_CASES").is_some() { 1 } else { 97 };
    for (number, text) in SAMPLES.values().enumerate() {
        for end in (number % stride..text.len()).step_by(stride) {
            assert_sound(&text[..text.floor_char_boundary(end)]);
        }
    }
}
