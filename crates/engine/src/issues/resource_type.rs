//! Chooses the resource type that an issue is about, also where its author calls that "the VM".

use rustc_hash::{FxHashMap, FxHashSet};

use super::template::Body;
use super::{IssueText, SNAKE_CASE, snake_case_names};
use crate::model::enums::IssueType;
use crate::parse::configuration::Block;
use crate::parse::issue_form::{Mention, Mentions};
use crate::{pattern, tokenize};

/// The most words of a type's name that are looked for in a sentence.
const MAX_NAME_WORDS: usize = 8;
/// The votes that a type needs, and its lead over the next.
const MIN_VOTES: f64 = 1.5;
const MIN_LEAD: f64 = 0.4;
/// The share of a provider's types that must start with a word for people to leave it out.
const COMMON_START: f64 = 0.4;

pattern!(DATA_SOURCE = r"(?i-u)\bdata[ _-]?sources?\b|\bdata[ .]+`?[a-z0-9]+_");

/// The provider whose tracker an issue is in, with its types where its source has been read.
#[derive(Default)]
pub struct ProviderTypes {
    name: Option<String>,
    types: FxHashSet<String>,
    /// Each type by its words, in the singular and without the start that most types share.
    by_words: FxHashMap<String, String>,
    common_start: Vec<String>,
}

/// The provider's types that an issue names in full, by where they stand.
struct Named {
    failed: Vec<String>,
    configured: Vec<String>,
    in_title: Vec<String>,
    /// Those under a heading such as "Affected Resources".
    affected: Vec<String>,
    in_body: Vec<String>,
}

/// The evidence for each type, by its name without a mode.
#[derive(Default)]
struct Votes(FxHashMap<String, f64>);

impl Votes {
    fn add(&mut self, resource_type: &str, weight: f64) {
        *self.0.entry(bare(resource_type).to_owned()).or_default() += weight;
    }

    /// Adds one vote for each type in a list, with a weight of its own for the first.
    fn add_list(&mut self, names: &[String], first: f64, further: f64) {
        let mut seen = FxHashSet::default();
        for (place, name) in names.iter().enumerate().filter(|(_, name)| seen.insert(bare(name))) {
            self.add(name, if place == 0 { first } else { further });
        }
    }

    /// Adds a full vote for a type's first mention, and a little for the next two.
    fn add_mentions<'m>(&mut self, names: impl IntoIterator<Item = &'m str>, weight: f64) {
        let mut counts = FxHashMap::<&str, u32>::default();
        names.into_iter().for_each(|name| *counts.entry(bare(name)).or_default() += 1);
        for (name, count) in counts {
            self.add(name, weight * (0.75 + 0.25 * f64::from(count.min(3))));
        }
    }

    fn winner(self) -> Option<String> {
        let mut ranked = Vec::from_iter(self.0);
        ranked.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        let second = ranked.get(1).map_or(0.0, |&(_, votes)| votes);
        let (name, votes) = ranked.into_iter().next()?;
        (votes >= MIN_VOTES && votes >= second + MIN_LEAD).then_some(name)
    }
}

fn bare(resource_type: &str) -> &str {
    resource_type.rsplit('.').next().unwrap_or_default()
}

fn singular_words(text: &str) -> Vec<String> {
    let singular = |word: &str| match word.strip_suffix("ies") {
        Some(stem) => format!("{stem}y"),
        None => word.strip_suffix('s').filter(|stem| stem.len() > 1).unwrap_or(word).to_owned(),
    };
    tokenize::words(text).split_ascii_whitespace().map(singular).collect()
}

/// Returns the words of a sentence without those in names, since `user_account` is not about `user`.
fn sentence_words(text: &str) -> Vec<String> {
    singular_words(&SNAKE_CASE.replace_all(text, " x "))
}

impl ProviderTypes {
    /// Takes the provider's name and the names of its types, as far as either is known.
    pub fn new(name: Option<&str>, type_names: &[String]) -> Self {
        let mut all: Vec<_> = type_names.iter().map(|name| (name, singular_words(name))).collect();
        let mut common_start: Vec<String> = Vec::new();
        while let Some(word) = most_common_next_word(&all, &common_start) {
            common_start.push(word);
        }
        // Of two types with the same words, the one of the larger family counts, and then the singular.
        all.sort_by_key(|(name, words)| (words.starts_with(&common_start), std::cmp::Reverse(name.len())));
        let by_words = all.iter().map(|&(name, ref words)| {
            let shared = words.iter().zip(&common_start).take_while(|(own, common)| own == common).count();
            (words[shared.min(words.len().saturating_sub(1))..].join(" "), name.clone())
        });
        Self {
            name: name.map(str::to_owned),
            types: type_names.iter().cloned().collect(),
            by_words: by_words.collect(),
            common_start,
        }
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Returns whether a word stands in the names of most types, and so tells no issue from another.
    pub(super) fn is_common_word(&self, word: &str) -> bool {
        self.name() == Some(word) || self.common_start.iter().any(|common| common == word)
    }

    pub(super) fn has_type_ending(&self, name: &str) -> bool {
        self.type_ending(name).is_some()
    }

    /// Returns the type that a name without its provider's prefix stands for.
    fn type_ending(&self, name: &str) -> Option<&str> {
        let whole = self.types.get(&format!("{}_{name}", self.name()?));
        let short = || self.by_words.get(&singular_words(name).join(" "));
        short().or(whole).map(String::as_str)
    }

    fn is_own(&self, resource_type: &str) -> bool {
        let name = bare(resource_type);
        let has_prefix = |provider: &str| name.split('_').next() == provider.split('-').next();
        self.types.contains(name) || self.name().is_some_and(has_prefix)
    }

    /// Returns the types whose words stand in a text. Where one name holds another, the longer counts.
    fn spelled_in(&self, words: &[String]) -> Vec<&str> {
        let (mut found, mut start) = (Vec::new(), 0);
        while start < words.len() && !self.by_words.is_empty() {
            let mut ends = (start + 1..=words.len().min(start + MAX_NAME_WORDS)).rev();
            let longest = ends.find_map(|end| Some((end, self.by_words.get(&words[start..end].join(" "))?)));
            found.extend(longest.map(|(_, name)| name.as_str()));
            start = longest.map_or(start + 1, |(end, _)| end);
        }
        found
    }

    /// Returns whether a title joins one family's first word with another's last, as a request for a new type does.
    fn names_a_new_type(&self, title: &[String]) -> bool {
        title.windows(2).any(|pair| {
            let (first, last) = (format!("{} ", pair[0]), format!(" {}", pair[1]));
            let names = || self.by_words.keys();
            names().filter(|name| name.starts_with(&first)).count() > 1
                && names().any(|name| name.ends_with(&last) || *name == pair[1])
                && !names().any(|name| name.starts_with(&first) && name.contains(&last))
        })
    }

    pub(super) fn most_likely(
        &self,
        issue: IssueText<'_>,
        body: &Body<'_>,
        issue_type: Option<IssueType>,
    ) -> Option<String> {
        if self.name.is_none() {
            return issue.analysis.subject.resource_type.clone();
        }
        let named = self.named_in(issue, body);
        let title = singular_words(issue.title);
        let is_new = issue_type == Some(IssueType::Feature) && self.names_a_new_type(&title);
        if is_new && named.in_title.is_empty() && named.affected.is_empty() {
            return None;
        }

        let mut votes = Votes::default();
        votes.add_list(&named.in_title, 7.0, 5.0);
        votes.add_mentions(snake_case_names(issue.title).filter_map(|name| self.type_ending(name)), 5.0);
        votes.add_list(&named.failed, 5.0, 5.0);
        votes.add_mentions(self.crashed_type(issue), 5.0);
        votes.add_list(&named.affected, 4.0, 3.0);
        votes.add_list(&named.in_body, 3.0, 3.0);
        votes.add_list(&named.configured, 1.0, 1.0);

        // An everyday word such as "node" may be a type's name by chance, so it counts for less beside a whole name.
        let has_names = !votes.0.is_empty();
        let mut spelled = self.spelled_in(&sentence_words(issue.title));
        spelled.retain(|name| {
            !has_names || name.matches('_').count() > self.common_start.len() || votes.0.contains_key(*name)
        });
        votes.add_mentions(spelled.first().copied(), 1.0);
        votes.add_mentions(spelled, 2.5);
        if !has_names {
            let errors = issue
                .analysis
                .errors()
                .take(1)
                .flat_map(|finding| &finding.evidence)
                .map(|evidence| &evidence.text);
            for text in errors.chain([&body.prose]) {
                votes.add_mentions(self.spelled_in(&sentence_words(text)), 1.1);
            }
        }

        let name = votes.winner()?;
        if DATA_SOURCE.is_match(issue.title) && !issue.title.to_lowercase().contains("resource and") {
            return Some(format!("data.{name}"));
        }
        let Named { failed, configured, in_title, affected, in_body } = named;
        let with_modes = [failed, configured, in_title, affected, in_body].concat();
        Some(with_modes.into_iter().find(|other| bare(other) == name).unwrap_or(name))
    }

    fn named_in(&self, issue: IssueText<'_>, body: &Body<'_>) -> Named {
        let mut mentions = Mentions::default();
        mentions.read(&format!("{}\n{}", issue.title.replace('\n', " "), body.text), true);
        let own = |names: Vec<String>| names.into_iter().filter(|name| self.is_own(name)).collect();
        let types =
            |mentions: Vec<Mention>| own(mentions.into_iter().map(|mention| mention.resource_type).collect());
        let failed = issue.analysis.errors().take(1).filter(|finding| finding.address.is_some());
        Named {
            failed: own(failed.filter_map(|finding| finding.resource_type.clone()).collect()),
            configured: own(Block::all_in(body.text)
                .into_iter()
                .filter_map(|block| block.resource_type)
                .collect()),
            in_title: types(mentions.in_title),
            affected: types(mentions.affected),
            in_body: types(mentions.in_prose),
        }
    }

    /// Returns the type that the innermost telling frame of a crash is named after.
    fn crashed_type(&self, issue: IssueText<'_>) -> Option<&str> {
        let frames = issue.analysis.errors().find_map(|finding| finding.stack.as_ref())?.frames.iter();
        frames.filter(|frame| !frame.function.contains("terraform-plugin")).find_map(|frame| {
            let function = frame.function.rsplit('/').next()?.split_once('.')?.1;
            self.spelled_in(&singular_words(function)).into_iter().max_by_key(|name| name.len())
        })
    }
}

/// Returns the word that follows a start in many of the names, if more words follow that.
fn most_common_next_word(all: &[(&String, Vec<String>)], start: &[String]) -> Option<String> {
    let mut counts = FxHashMap::<&String, usize>::default();
    for (_, words) in
        all.iter().filter(|(_, words)| words.starts_with(start) && words.len() > start.len() + 1)
    {
        *counts.entry(&words[start.len()]).or_default() += 1;
    }
    let (word, count) = counts.into_iter().max_by_key(|&(word, count)| (count, word))?;
    let is_common = count as f64 > COMMON_START * all.len() as f64 && (start.is_empty() || count >= 10);
    is_common.then(|| word.clone())
}
