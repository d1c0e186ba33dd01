//! Reads a part block by block, keeping only what a diagnosis can use.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::facts::PartFacts;
use super::ordinary_error;
use crate::model::enums::ErrorKind;
use crate::model::observation::Observation;
use crate::normalize::{Line, Origin, line_ranges};
use crate::parse::plan::json::PlanReader;
use crate::parse::{self, Passage, json_output, regression};
use crate::pattern;
use crate::redact::{Counts, Redacted, RedactedBlock};

/// The length from which a passage is parsed and dropped at the next break in the output.
const PASSAGE_BYTES: usize = 1 << 20;
const MAX_PASSAGE_BYTES: usize = 40 << 20;
/// The most lines in a passage. The parsers keep several times a short line's length for each.
const MAX_PASSAGE_LINES: usize = 250_000;
/// The limit for each kind, so that a flood of warnings cannot push out the error that follows them.
const MAX_OBSERVATIONS_OF_A_KIND: usize = 20_000;
const MAX_EMPTY_LINES: usize = 10;
const MAX_STACK_LINES: usize = 200;

pattern!(
    STACK_LINE = r"^\s*$|terraform-provider-\S+:\s*$|goroutine [0-9]|\[signal |\.go:[0-9]|\)$|created by "
);
pattern!(
    /// Lines of a JSON log that are worth parsing.
    TELLING_JSON = r#""type":|Transformer: |tolerating| error: |panic: |fatal error: |(?:Terraform|OpenTofu) version|starting plugin"#
);

/// The start of a log message that opens a crash.
const CRASH_START: &str = r"(?:\S+ ?terraform-provider-\S+: )?(?:panic|fatal error): ";
/// The start of a log message that names a version.
const VERSION_START: &str =
    r"(?:Terraform|OpenTofu) version: |(?:provider|plugin)(?:\.|: )(?:terraform-provider|starting plugin)";
/// The start of a log message that the parsers read.
const TELLING_START: &str =
    r#"Provider(?: "|$)|vertex ".*" error: |(?:\S+: )?Response contains error diagnostic"#;

static CRASH: LazyLock<Regex> = LazyLock::new(|| starting_with(&[CRASH_START]));
static VERSION: LazyLock<Regex> = LazyLock::new(|| starting_with(&[VERSION_START]));
static TELLING: LazyLock<Regex> = LazyLock::new(|| starting_with(&[TELLING_START]));
/// Most messages start with none of the three, and one search shows that.
static ANY_START: LazyLock<Regex> =
    LazyLock::new(|| starting_with(&[CRASH_START, VERSION_START, TELLING_START]));
pattern!(
    /// Words anywhere in a log message that the parsers read. Each starts with a literal, for speed.
    TELLING_WORDS = r"but we are tolerating|diff'?s (?:didn|don).t match|: reason: |[dD]iff (?:one|two|1|2): "
);

fn starting_with(patterns: &[&str]) -> Regex {
    Regex::new(&format!("^(?:{})", patterns.join("|"))).expect("valid patterns")
}

impl PartFacts {
    /// Reads a title, which names the subject and may name the error.
    pub fn from_title(title: &Redacted) -> Self {
        let mut reader = PartReader::new(0);
        reader.passage.push(title.as_str(), Line { number: 1, origin: Origin::Plain });
        let mut found = reader.finish(Counts::new());
        // The title is no part, so it has no line to point at.
        found.observations.iter_mut().for_each(Observation::demote_to_mention);
        found
    }
}

/// Runs the parsers over one part of a report.
pub struct PartReader {
    part: usize,
    found: PartFacts,
    passage: Passage,
    is_first_passage: bool,
    plans: PlanReader,
    /// How many more log lines may belong to a panic's stack.
    stack_lines: usize,
    /// The hashes of the observations so far, without their evidence.
    seen: FxHashSet<u64>,
    counts: FxHashMap<ErrorKind, usize>,
}

impl PartReader {
    /// Starts on the part that has this place in its report.
    pub fn new(part: usize) -> Self {
        Self {
            part,
            found: PartFacts::default(),
            passage: Passage::default(),
            is_first_passage: true,
            plans: PlanReader::default(),
            stack_lines: 0,
            seen: FxHashSet::default(),
            counts: FxHashMap::default(),
        }
    }

    /// Reads the part's next block.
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

    /// Ends the part. `redactions` counts what was removed from it.
    pub fn finish(mut self, redactions: Counts) -> PartFacts {
        self.parse_passage();
        PartFacts { redactions, ..self.found }
    }

    fn json_record(&mut self, text: &str, line: Line) {
        if self.stack_lines == 0 && text.ends_with('}') && !TELLING_JSON.is_match(text) {
            self.found.facts.log_lines += 1;
            return;
        }
        match json_output::record_text(text) {
            Some((message, Origin::Log)) => {
                self.found.facts.versions.read(text);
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
        let facts = &mut self.found.facts;
        facts.log_lines += 1;
        let head = &message[..message.floor_char_boundary(600)];
        if facts.dependencies.read(message) {
            return;
        }
        let has_known_start = ANY_START.is_match(head);
        if has_known_start && VERSION.is_match(head) {
            facts.versions.read(head);
        }
        if has_known_start && CRASH.is_match(head) {
            self.stack_lines = MAX_STACK_LINES;
            self.passage.push(message, line);
        } else if self.stack_lines > 0 && STACK_LINE.is_match(message)
            || has_known_start && TELLING.is_match(head)
            || TELLING_WORDS.is_match(head)
        {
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
        let facts = &mut self.found.facts;
        facts.versions.read(passage.text());
        let is_first = std::mem::take(&mut self.is_first_passage);
        if is_first {
            facts.versions.regression = regression::find(&passage);
        }
        facts.mentions.read(passage.text(), is_first);
        facts.configuration.read(passage.text());
        facts.progress.read(passage.text());

        let is_about_resource = facts.log_lines == 0 && facts.names_a_resource();
        let mut observations = parse::errors_with_own_format(&passage);
        observations.extend(
            parse::ordinary_errors(&passage)
                .filter_map(|parsed| ordinary_error::observe(parsed, is_about_resource)),
        );
        observations.extend(parse::printed_plans(&passage));
        observations.extend(self.plans.read(&passage));
        if is_first && observations.is_empty() && self.found.facts.log_lines == 0 {
            observations.extend(ordinary_error::observe_bare_message(&passage));
        }
        for mut observation in observations {
            let evidence = std::mem::take(&mut observation.evidence);
            let count = self.counts.entry(observation.kind).or_default();
            if *count < MAX_OBSERVATIONS_OF_A_KIND && self.seen.insert(FxBuildHasher.hash_one(&observation)) {
                *count += 1;
                observation.evidence = evidence;
                observation.evidence.iter_mut().for_each(|evidence| evidence.part = self.part);
                self.found.observations.push(observation);
            }
        }
    }
}
