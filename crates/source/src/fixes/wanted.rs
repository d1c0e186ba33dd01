//! What a commit that is about a report would touch and say.

use rustc_hash::{FxHashMap, FxHashSet};
use tftriage_engine::{Cause, ErrorKind};

use super::changes::Edit;
use crate::case::{Case, Issue, Target};
use crate::index::Role;
use crate::repository::{Commit, FileChange};
use crate::suspects::Vote;
use crate::uses::Spellings;
use crate::words::{Words, file_name, share, singular, subject_words};

/// The most files that are read of one commit.
const MAX_FILES: usize = 12;
/// How much a suspect counts at least, against the best.
const LEAST_WEIGHT: f64 = 0.5;

const GENERAL_WORDS: [&str; 16] = [
    "the",
    "and",
    "not",
    "for",
    "with",
    "when",
    "from",
    "does",
    "bug",
    "fix",
    "error",
    "fail",
    "issue",
    "resource",
    "provider",
    "terraform",
];
const CRASH_WORDS: &str = "panic|crash|nil|npe|segf|segv|dereferenc|out of range";

/// The marks of a commit that is about a report.
pub struct Wanted {
    provider: String,
    /// The words of the resource's type.
    pub subject: Vec<String>,
    pub type_name: String,
    pub is_data_source: bool,
    /// The suspects by their names, each with a weight up to 1.
    pub suspects: FxHashMap<String, f64>,
    pub attributes: Vec<Spellings>,
    /// Whether the error names the attributes. Otherwise only the reporter's words do.
    pub are_attributes_certain: bool,
    /// The function that crashed, and its line if that is known.
    pub crash: Option<(String, Option<String>)>,
    /// The starts of words by which a commit would name the symptom, with `|` between them.
    pub symptoms: String,
    pub error: Words,
    /// The report's words, each with a weight for how rare it is in the commits' messages.
    pub words: FxHashMap<String, f64>,
    /// The words of an issue's title, without those of the resource's type and those that any title has.
    title_words: FxHashSet<String>,
    /// Names in the report, with an underscore, that the resource's code does not have yet.
    pub new_names: Vec<String>,
    pub issue_number: Option<u64>,
    pub is_request: bool,
    files: FxHashSet<String>,
}

impl Wanted {
    pub fn new(case: &Case<'_, '_>, suspects: &[Vote<'_>]) -> Self {
        let best = suspects.first().map_or(1.0, |best| best.score);
        let weight =
            |vote: &Vote<'_>| (vote.declaration.name().to_owned(), (vote.score / best).max(LEAST_WEIGHT));
        let own = case.resource.iter().flat_map(|resource| {
            resource.operations.iter().map(|&(_, function)| function).chain([resource.schema])
        });
        let reached = case
            .reach
            .declarations
            .iter()
            .copied()
            .filter(|declaration| case.is_own_file(declaration.file()));
        let files = suspects.iter().map(|vote| vote.declaration).chain(own).chain(reached);
        let issue = case.report.issue;
        let stated_type =
            issue.and_then(Issue::resource_type).or(case.report.analysis.subject.resource_type.as_deref());
        let resource_type = case
            .resource
            .as_ref()
            .map(|resource| resource.resource_type.as_str())
            .or(stated_type)
            .unwrap_or_default();
        let type_name = resource_type.rsplit('.').next().unwrap_or_default();
        let crash = case.frames.first().map(|&(function, line)| {
            (function.name().to_owned(), line.and_then(|line| function.code_at(line)).map(str::to_owned))
        });

        let prose = case.report.excerpt.prose();
        let mut words = FxHashMap::default();
        for (text, weight) in [(prose.as_str(), 0.4), (issue.map_or("", |issue| issue.title), 1.0)] {
            words.extend(Words::of(text).iter().take(400).map(|word| (singular(word).to_owned(), weight)));
        }
        let subject = subject_words(type_name, &case.provider);
        words.retain(|word, _| word.len() > 2 && !subject.contains(word));
        let title = Words::of(issue.map_or("", |issue| issue.title));
        let title_words = title.iter().map(singular).filter(|word| {
            words.contains_key(*word) && !GENERAL_WORDS.contains(word) && !type_name.contains(word)
        });
        Self {
            title_words: title_words.map(str::to_owned).collect(),
            provider: case.provider.clone(),
            subject,
            type_name: type_name.to_owned(),
            is_data_source: resource_type.starts_with("data."),
            suspects: suspects.iter().map(weight).collect(),
            attributes: attributes(case),
            are_attributes_certain: case.targets.iter().any(is_surely_meant)
                || case.finding.is_some_and(|finding| !finding.attributes.is_empty()),
            crash,
            symptoms: symptoms(case),
            error: Words::of(&case.error),
            words,
            new_names: new_names(case, &prose),
            issue_number: issue.and_then(|issue| issue.number),
            is_request: issue.is_some_and(Issue::is_request),
            files: files.map(|declaration| declaration.file().to_owned()).collect(),
        }
    }

    /// Returns how much it counts against a commit that many others came first.
    ///
    /// With only words to go by, some commit of the following years always fits by chance.
    pub fn cost_of_distance(&self) -> f64 {
        if self.are_attributes_certain || self.crash.is_some() { 0.15 } else { 0.5 }
    }

    /// Makes a word count less, the more commits have it.
    pub fn weigh_words(&mut self, commits: &[Commit]) {
        let mut counts = FxHashMap::<String, f64>::default();
        for commit in commits {
            let message = Words::of(&commit.subject);
            for word in message.iter().map(singular).filter(|word| self.words.contains_key(*word)) {
                *counts.entry(word.to_owned()).or_default() += 1.0;
            }
        }
        // A short range says little about which words are common.
        let total = commits.len().max(200) as f64;
        for (word, weight) in &mut self.words {
            *weight *= (total / (1.0 + counts.get(word).unwrap_or(&0.0))).ln().max(0.0) / total.ln();
        }
    }

    fn has_subject(&self, path: &str) -> bool {
        let (in_path, in_name) =
            (subject_words(path, &self.provider), subject_words(file_name(path), &self.provider));
        let is_data_source = file_name(path).starts_with("data");
        !self.subject.is_empty()
            && is_data_source == self.is_data_source
            && share(&self.subject, &in_path) == 1.0
            && in_name.iter().all(|word| self.subject.contains(word))
    }

    /// Returns a commit's files that hold the resource's code, and follows that code where the commit moves it.
    pub fn files_to_read<'c>(&mut self, commit: &'c Commit) -> Vec<&'c FileChange> {
        for gone in commit.files.iter().filter(|file| file.new.is_none()) {
            if self.files.contains(&gone.path) {
                let words = subject_words(&gone.path, &self.provider);
                let likeness = |file: &FileChange| {
                    let other = subject_words(&file.path, &self.provider);
                    share(&words, &other)
                        + share(&other, &words)
                        + f64::from(file_name(&file.path).get(..4) == file_name(&gone.path).get(..4))
                };
                let added = commit.files.iter().filter(|file| file.old.is_none());
                self.files.extend(
                    added
                        .max_by(|one, other| likeness(one).total_cmp(&likeness(other)))
                        .map(|file| file.path.clone()),
                );
            }
        }
        let is_own = |file: &&FileChange| self.files.contains(&file.path) || self.has_subject(&file.path);
        let own: Vec<_> = commit.files.iter().filter(is_own).take(MAX_FILES).collect();
        if own.is_empty() && self.is_named_in(commit) {
            commit.files.iter().take(MAX_FILES).collect()
        } else {
            own
        }
    }

    pub fn is_own_file(&self, path: &str) -> bool {
        self.files.contains(path) || self.has_subject(path)
    }

    /// Returns whether a commit's message alone makes it worth a look.
    pub fn is_named_in(&self, commit: &Commit) -> bool {
        let is_specific = |name: &String| name.contains('_') && commit.subject.contains(name.as_str());
        self.attributes.iter().map(|attribute| &attribute.name).chain(&self.new_names).any(is_specific)
            || self.closes_issue(commit)
            || self.mentions_issue(commit)
            || self.shared_words(&commit.subject) > 1.2
    }

    pub fn is_about_a_crash(&self) -> bool {
        self.symptoms.contains(CRASH_WORDS)
    }

    pub fn mentions_issue(&self, commit: &Commit) -> bool {
        let Some(reference) = self.issue_number.map(|number| format!("#{number}")) else { return false };
        [&commit.subject, &commit.body].iter().any(|text| {
            text.match_indices(&reference).any(|(at, _)| {
                // `owner/repo#12` is another tracker's issue, and `(#12)` is the commit's own pull request.
                !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '(')
                    && !text[at + reference.len()..].starts_with(|c: char| c.is_ascii_digit())
            })
        })
    }

    /// Returns how many of the title's telling words a commit's subject has. It may join two, as in `mountoptions`.
    pub fn title_words_in(&self, commit: &Commit) -> usize {
        let subject = Words::of(&commit.subject);
        let is_joined = |own: &str, word: &str| {
            let other = own.strip_prefix(word).or(own.strip_suffix(word));
            other.is_some_and(|other| self.title_words.contains(other))
        };
        let has =
            |word: &&String| subject.iter().map(singular).any(|own| own == *word || is_joined(own, word));
        self.title_words.iter().filter(has).count()
    }

    pub fn closes_issue(&self, commit: &Commit) -> bool {
        self.issue_number.is_some_and(|number| {
            let reference = number.to_string();
            [&commit.subject, &commit.body].iter().filter(|text| text.contains(&reference)).any(|text| {
                let words = Words::of(&text.replace("/issues/", " "));
                let all: Vec<_> = words.iter().collect();
                let closes =
                    |word: &&str| ["fix", "close", "resolve"].iter().any(|start| word.starts_with(start));
                all.windows(2).any(|pair| pair[1] == reference && closes(&pair[0]))
                    && text.contains(&format!("#{number}"))
            })
        })
    }

    /// Returns the weight of the report's words that a text has.
    pub fn shared_words(&self, text: &str) -> f64 {
        let words = Words::of(text);
        let distinct: std::collections::BTreeSet<_> = words.iter().map(singular).collect();
        distinct.into_iter().filter_map(|word| self.words.get(word)).sum()
    }

    /// Forgets the new names that a commit has added, since only the first to add one ships it.
    pub fn note(&mut self, edits: &[Edit]) {
        self.new_names.retain(|name| !edits.iter().any(|edit| edit.adds_string(name)));
    }
}

impl Edit {
    pub fn adds_string(&self, text: &str) -> bool {
        let quoted = format!("\"{text}\"");
        self.added.iter().any(|line| line.contains(&quoted))
            && !self.removed.iter().any(|line| line.contains(&quoted))
    }
}

/// Returns whether the error means an attribute. An API's "disk" or "volume" may be just a word.
fn is_surely_meant(target: &Target<'_, '_>) -> bool {
    target.is_in_error && (target.difference.is_some() || target.attribute.name().contains('_'))
}

fn attributes(case: &Case<'_, '_>) -> Vec<Spellings> {
    let in_schema: Vec<_> = case.targets.iter().filter(|target| target.is_in_error).collect();
    match case.finding.filter(|finding| in_schema.is_empty() && !finding.attributes.is_empty()) {
        // This revision may be older than the attribute.
        Some(finding) => finding
            .attributes
            .iter()
            .map(|name| Spellings { name: name.clone(), identifiers: Vec::new() })
            .collect(),
        None => case.targets.iter().map(|target| target.uses.spellings.clone()).collect(),
    }
}

fn new_names(case: &Case<'_, '_>, prose: &str) -> Vec<String> {
    let text = [case.report.issue.map_or("", |issue| issue.title), prose, &case.error].join(" ");
    let is_known = |name: &&str| {
        case.resource.iter().flat_map(|own| &own.attributes).any(|attribute| attribute.name() == *name)
            || case
                .finding
                .is_some_and(|finding| finding.attributes.iter().any(|attribute| attribute == name))
    };
    let names = text
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|name| name.trim_matches('_').contains('_'));
    let own_type = case.resource.as_ref().map(|resource| resource.type_name());
    let mut names: Vec<_> =
        names.filter(|name| !is_known(name) && own_type != Some(name)).take(30).map(str::to_owned).collect();
    names.sort();
    names.dedup();
    names
}

fn symptoms(case: &Case<'_, '_>) -> String {
    let Some(finding) = case.finding else {
        let is_crash = case.report.issue.is_some_and(|issue| issue.reading.is_crash);
        return if is_crash { CRASH_WORDS } else { "" }.to_owned();
    };
    let of_kind = match finding.kind {
        ErrorKind::Panic => CRASH_WORDS,
        ErrorKind::UnexpectedDiff | ErrorKind::ToleratedInconsistency => {
            "diff|drift|perpetual|permadiff|known after|spurious|idempot"
        }
        ErrorKind::InvalidPlan => "invalid plan|plan modifier",
        ErrorKind::ProviderError | ErrorKind::CoreError => "",
        _ => "inconsisten|unexpected new|after apply",
    };
    let of_cause = match finding.cause {
        Cause::NullVsEmpty => "null|empty",
        Cause::ServerDefault => "computed|default",
        Cause::OrderChanged => "order|sort",
        Cause::ValueNormalized => "normali|case insens|semantic",
        Cause::UnknownAfterApply | Cause::StaleComputed | Cause::UnknownForcesChange => "unknown",
        Cause::NotFound | Cause::ResourceVanished => "404|not found|non exist|nonexist|not exist|consistency",
        Cause::Timeout => "timeout|wait",
        Cause::LimitReached => "rate limit|429|throttl",
        Cause::Conflict => "409|conflict|retry",
        Cause::ResponseUnreadable | Cause::ProviderDefect => "conver|unmarshal|invalid address|unknown|type",
        Cause::StateUpgradeFailed => "upgrad|migrat",
        _ => "",
    };
    let of_operation = if case.roles()[0] == Role::Import { "import" } else { "" };
    [of_kind, of_cause, of_operation]
        .into_iter()
        .filter(|list| !list.is_empty())
        .collect::<Vec<_>>()
        .join("|")
}
