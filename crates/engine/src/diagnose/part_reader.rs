//! Reads a part block by block, keeping only what a diagnosis can use.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::model::enums::ErrorKind;
use crate::model::observation::{Failure, Observation, Symptom};
use crate::normalize::{Line, Origin, line_ranges};
use crate::parse::configuration::Configuration;
use crate::parse::dependencies::Dependencies;
use crate::parse::issue_form::Mentions;
use crate::parse::plan::json::PlanReader;
use crate::parse::progress::Progress;
use crate::parse::versions::Versions;
use crate::parse::{self, Passage, json_output, pattern};
use crate::redact::{Counts, Redacted, RedactedBlock};

/// A passage is parsed and dropped at the next break in the output once it is this long.
const PASSAGE_BYTES: usize = 1 << 20;
const MAX_PASSAGE_BYTES: usize = 40 << 20;
/// The parsers keep several times a short line's length for it.
const MAX_PASSAGE_LINES: usize = 250_000;
/// Counted apart, so that a flood of warnings cannot push out the error that follows them.
const MAX_OBSERVATIONS_OF_A_KIND: usize = 20_000;
const MAX_EMPTY_LINES: usize = 10;
const MAX_STACK_LINES: usize = 200;

pattern!(
    /// Log messages that the parsers read.
    TELLING = r#"^Provider(?: "|$)|but we are tolerating|diff'?s (?:didn|don).t match|: reason: |[dD]iff (?:one|two|1|2): |^vertex ".*" error: "#
);
pattern!(CRASH = r"^(?:\S+ ?terraform-provider-\S+: )?(?:panic|fatal error): ");
pattern!(
    STACK_LINE = r"^\s*$|terraform-provider-\S+:\s*$|goroutine [0-9]|\[signal |\.go:[0-9]|\)$|created by "
);
pattern!(
    NAMES_VERSION = r"^(?:(?:Terraform|OpenTofu) version: |(?:provider|plugin)(?:\.|: )(?:terraform-provider|starting plugin))"
);
pattern!(
    /// Lines of a JSON log that are worth parsing.
    TELLING_JSON = r#""type":|Transformer: |tolerating| error: |panic: |fatal error: |(?:Terraform|OpenTofu) version|starting plugin"#
);

/// Whatever `TELLING`, `CRASH` or `NAMES_VERSION` matches has one of these or starts with "Provider".
/// Most messages do not, which is much quicker to see.
static HINTS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let telling = ["tolerating", "t match", " reason: ", "iff one", "iff two", "iff 1", "iff 2"];
    let others = [" error: ", "panic: ", " version: ", "-provider", "g plugin"];
    let mut builder = AhoCorasick::builder();
    builder.match_kind(aho_corasick::MatchKind::LeftmostFirst);
    builder.build(telling.iter().chain(&others)).expect("a few short words")
});

/// What a part tells apart from its errors.
#[derive(Debug, Clone, Default)]
pub struct Facts {
    pub versions: Versions,
    pub mentions: Mentions,
    pub configuration: Configuration,
    pub dependencies: Dependencies,
    pub progress: Progress,
    pub log_lines: u64,
}

#[derive(Debug, Clone, Default)]
pub struct PartFacts {
    pub(crate) observations: Vec<Observation>,
    pub(crate) facts: Facts,
    pub(crate) redactions: Counts,
}

impl PartFacts {
    /// A title names the subject, and may name the error.
    pub fn of_title(title: &Redacted) -> Self {
        let mut reader = PartReader::new(0);
        reader.passage.push(title.as_str(), Line { number: 1, origin: Origin::Plain });
        let mut reading = reader.finish(Counts::new());
        // The title is no part, so it has no line to point at.
        reading.observations.iter_mut().for_each(|observation| observation.demote_to_mention());
        reading
    }

    pub(crate) fn merged<'r>(readings: impl IntoIterator<Item = &'r Self>) -> Self {
        let mut all = Self::default();
        for Self { observations, facts, redactions } in readings {
            let is_unnamed = |observation: &Observation| {
                observation.kind == ErrorKind::ProviderError && observation.resource_type.is_none()
            };
            // Of several different errors, any may be the unfinished resource's. Their ids and times do not count.
            let errors: FxHashSet<_> = observations
                .iter()
                .filter(|observation| is_unnamed(observation) && !observation.is_echo)
                .filter_map(|observation| match &observation.symptom {
                    Symptom::Failure(Failure { error, signals, .. }) => {
                        Some((error.http_status, &error.code, signals))
                    }
                    _ => None,
                })
                .collect();
            let unnamed = facts.progress.unnamed_failure().filter(|_| errors.len() <= 1);
            let with_progress = observations.iter().cloned().map(|mut observation| {
                if is_unnamed(&observation) {
                    observation.set_address(unnamed.clone());
                }
                observation.context.operation =
                    observation.address.as_ref().and_then(|address| facts.progress.operation(&address.text));
                observation
            });
            all.observations.extend(with_progress);
            all.facts.versions.merge(&facts.versions);
            all.facts.configuration.merge(&facts.configuration);
            all.facts.dependencies.merge(&facts.dependencies);
            all.facts.mentions.affected.extend_from_slice(&facts.mentions.affected);
            all.facts.mentions.in_title.extend_from_slice(&facts.mentions.in_title);
            all.facts.mentions.in_prose.extend_from_slice(&facts.mentions.in_prose);
            all.facts.log_lines += facts.log_lines;
            for (&kind, count) in redactions {
                *all.redactions.entry(kind).or_default() += count;
            }
        }
        all
    }
}

pub struct PartReader {
    part: usize,
    reading: PartFacts,
    passage: Passage,
    is_first_passage: bool,
    plans: PlanReader,
    /// How many more log lines may belong to a panic's stack.
    stack_lines: usize,
    seen: FxHashSet<u64>,
    counts: std::collections::BTreeMap<ErrorKind, usize>,
}

impl PartReader {
    /// `part` is the part's place in its report.
    pub fn new(part: usize) -> Self {
        Self {
            part,
            reading: PartFacts::default(),
            passage: Passage::default(),
            is_first_passage: true,
            plans: PlanReader::default(),
            stack_lines: 0,
            seen: FxHashSet::default(),
            counts: std::collections::BTreeMap::new(),
        }
    }

    pub fn read(&mut self, block: &RedactedBlock) {
        let whole = block.normalized.as_str();
        // A flood of empty lines says no more than a few of them do.
        let is_blank = whole.bytes().all(|byte| byte == b'\n');
        let whole = if is_blank { &whole[..whole.len().min(MAX_EMPTY_LINES)] } else { whole };
        for (text, &line) in line_ranges(whole).map(|range| &whole[range]).chain([""]).zip(&block.lines) {
            let is_break = line.origin == Origin::Log && self.stack_lines == 0 || text.starts_with("Error: ");
            let is_full =
                self.passage.text().len() > if is_break { PASSAGE_BYTES } else { MAX_PASSAGE_BYTES };
            if is_full || self.passage.line_count() > MAX_PASSAGE_LINES {
                self.parse_passage();
            }
            if line.origin == Origin::Log {
                self.log_message(text, line);
            } else if text.trim_ascii_start().starts_with("{\"@") {
                self.json_record(text, line);
            } else {
                // A paste may start in the middle of a plugin's log line.
                if text.starts_with("panic: ") {
                    self.stack_lines = MAX_STACK_LINES;
                }
                self.passage.push(text, line);
            }
        }
    }

    pub fn finish(mut self, redactions: Counts) -> PartFacts {
        self.parse_passage();
        PartFacts { redactions, ..self.reading }
    }

    fn json_record(&mut self, text: &str, line: Line) {
        if self.stack_lines == 0 && text.ends_with('}') && !TELLING_JSON.is_match(text) {
            self.reading.facts.log_lines += 1;
            return;
        }
        match json_output::line(text) {
            Some((message, Origin::Log)) => {
                self.reading.facts.versions.read(text);
                self.log_message(&message, Line { origin: Origin::Log, ..line });
            }
            Some((console, origin)) => self.push_framed(&console, Line { origin, ..line }),
            None => {}
        }
    }

    fn push_framed(&mut self, text: &str, line: Line) {
        self.passage.push(text, line);
        self.passage.push("", Line { origin: Origin::Edge, ..line });
    }

    fn log_message(&mut self, message: &str, line: Line) {
        let facts = &mut self.reading.facts;
        facts.log_lines += 1;
        let head = &message[..message.floor_char_boundary(600)];
        let may_tell = || self.stack_lines > 0 || head.starts_with("Provider") || HINTS.find(head).is_some();
        if facts.dependencies.read(message) || !may_tell() {
            return;
        }
        if NAMES_VERSION.is_match(head) {
            facts.versions.read(head);
        }
        if CRASH.is_match(head) {
            self.stack_lines = MAX_STACK_LINES;
            self.passage.push(message, line);
        } else if self.stack_lines > 0 && STACK_LINE.is_match(message) || TELLING.is_match(head) {
            self.passage.push(message, line);
        }
        self.stack_lines = self.stack_lines.saturating_sub(1);
    }

    fn parse_passage(&mut self) {
        for (at, diagnostic) in json_output::validations(self.passage.text()) {
            let number = self.passage.remark(at, String::new()).line;
            self.push_framed(&diagnostic, Line { number, origin: Origin::Boxed });
        }
        let passage = std::mem::take(&mut self.passage);
        let facts = &mut self.reading.facts;
        facts.versions.read(passage.text());
        facts.mentions.read(passage.text(), std::mem::take(&mut self.is_first_passage));
        facts.configuration.read(passage.text());
        facts.progress.read(passage.text());

        for mut observation in parse::observations(&passage).into_iter().chain(self.plans.read(&passage)) {
            let evidence = std::mem::take(&mut observation.evidence);
            let count = self.counts.entry(observation.kind).or_default();
            if *count < MAX_OBSERVATIONS_OF_A_KIND && self.seen.insert(FxBuildHasher.hash_one(&observation)) {
                *count += 1;
                observation.evidence = evidence;
                observation.evidence.iter_mut().for_each(|evidence| evidence.part = self.part);
                self.reading.observations.push(observation);
            }
        }
    }
}
