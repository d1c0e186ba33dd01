//! Ranks earlier issues by the terms that they share with one, and says why.
//!
//! Only the newest issues with each term are looked at, so a look-up costs the same in a tracker of any size.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::terms::{Term, Terms, WeightedTerm};

/// How many of the newest issues with a term are looked at.
pub const MAX_POSTINGS: usize = 100;
const MAX_SIMILAR: usize = 10;
/// The score below which two issues only share a word or two.
const MIN_SCORE: f32 = 0.02;
/// The number of unseen issues that is assumed, so that words are rare in a small tracker too.
const PRIOR_ISSUES: f32 = 20.0;
const RARITY_POWER: f32 = 1.4;
const SAME_ERROR_SCORE: f32 = 0.9;
const SMALL_TRACKER: f32 = 50.0;
const CHANCE_PER_TENFOLD: f32 = 0.2;
const MAX_CHANCE: f32 = 0.45;
const WORDS_IN_REASON: usize = 4;
const SECONDS_A_WEEK: f32 = 604_800.0;

/// An issue's place in its tracker.
#[derive(Debug, Clone, Copy)]
pub struct Place {
    pub number: i64,
    /// When it was opened, in seconds since 1970.
    pub opened_at: i64,
}

/// An issue that has a term, and the term's weight in it.
#[derive(Debug, Clone, Copy)]
pub struct Posting {
    pub place: Place,
    pub weight: f32,
}

/// An earlier issue that resembles one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Similar {
    pub number: i64,
    /// From 0 to 1. An issue that was opened shortly before scores higher.
    pub score: f32,
    pub reason: String,
    /// How much of the issue's text the other has too, beyond chance and their resource's name, from 0 to 1.
    pub likeness: f32,
    /// Whether both hold an error with one fingerprint.
    pub has_same_error: bool,
}

/// A sum of the weights of terms.
#[derive(Default)]
struct Shares {
    /// Of the resource itself.
    resource: f32,
    /// Of the words in the resource's name.
    name: f32,
    rest: f32,
}

impl Shares {
    fn add(&mut self, term: &Term, weight: f32, resource: Option<&String>) {
        *match term {
            Term::Resource(_) => &mut self.resource,
            Term::Word(stem) if resource.is_some_and(|name| name.contains(stem.as_str())) => &mut self.name,
            _ => &mut self.rest,
        } += weight;
    }

    fn sum(&self) -> f32 {
        self.resource + self.name + self.rest
    }

    /// Returns how much of an issue's whole is shared. All issues about one resource share its name.
    fn likeness(&self, whole: &Self) -> f32 {
        if self.resource > 0.0 {
            share(self.rest, whole.rest)
        } else {
            share(self.name + self.rest, whole.name + whole.rest)
        }
    }
}

fn share(part: f32, whole: f32) -> f32 {
    (part / whole.max(f32::MIN_POSITIVE)).min(1.0)
}

struct Candidate {
    place: Place,
    shared: Shares,
    has_same_error: bool,
}

impl Candidate {
    fn new(place: Place) -> Self {
        Self { place, shared: Shares::default(), has_same_error: false }
    }
}

/// The terms of a tracker's issues, in memory.
#[derive(Default)]
pub struct Index(FxHashMap<Term, Vec<Posting>>);

impl Index {
    /// Returns the issues so far that resemble this one, and then adds it. Issues must come in the order of their numbers.
    pub fn find_and_add(&mut self, place: Place, terms: Terms) -> Vec<Similar> {
        let newest = |own: &WeightedTerm| {
            let all = self.0.get(&own.term).map_or(&[][..], Vec::as_slice);
            &all[all.len().saturating_sub(MAX_POSTINGS)..]
        };
        let similar = rank(place, &terms, &terms.0.iter().map(newest).collect::<Vec<_>>());
        for WeightedTerm { term, weight, .. } in terms.0 {
            self.0.entry(term).or_default().push(Posting { place, weight });
        }
        similar
    }
}

/// Ranks the issues in the postings, of which there is a list for each term, in the order of the issues' numbers.
pub fn rank(place: Place, terms: &Terms, postings: &[&[Posting]]) -> Vec<Similar> {
    let lists = || terms.0.iter().zip(postings.iter().copied());
    let Some((_, any)) = lists().find(|(own, _)| own.term == Term::Any) else { return Vec::new() };
    let newest = any.last().map_or(0, |last| last.place.number);
    let total = estimated_count(any, newest) + PRIOR_ISSUES;
    let rarity =
        |list: &[Posting]| (total / (estimated_count(list, newest) + 1.0)).ln().max(0.0).powf(RARITY_POWER);

    let resource =
        terms.0.iter().find_map(|own| if let Term::Resource(name) = &own.term { Some(name) } else { None });
    let mut candidates = FxHashMap::<i64, Candidate>::default();
    let mut whole = Shares::default();
    for (own, list) in lists().filter(|(own, _)| own.term != Term::Any) {
        let weight = own.weight * rarity(list);
        whole.add(&own.term, weight * own.weight, resource);
        for posting in list {
            let candidate = candidates.entry(posting.place.number).or_insert(Candidate::new(posting.place));
            candidate.shared.add(&own.term, weight * posting.weight, resource);
            candidate.has_same_error |= matches!(own.term, Term::Error(_));
        }
    }
    // The larger a tracker is, the more some issue in it resembles any text by chance.
    let chance = (CHANCE_PER_TENFOLD * (total / SMALL_TRACKER).log10()).clamp(0.0, MAX_CHANCE);
    let scored = candidates.into_values().map(|Candidate { place: other, shared, has_same_error }| {
        let score = 1.0 - (-share(shared.sum(), whole.sum()) * recency(place, other)).exp();
        // Of the issues with one error, the first is the one that the others duplicate.
        let score = if has_same_error { SAME_ERROR_SCORE } else { score.min(SAME_ERROR_SCORE - 0.01) };
        let likeness = (shared.likeness(&whole) - chance).max(0.0) / (1.0 - chance);
        Similar { number: other.number, score, reason: String::new(), likeness, has_same_error }
    });
    let mut similar: Vec<_> = scored.filter(|other| other.score >= MIN_SCORE).collect();
    let order = |one: &Similar, other: &Similar| {
        other.score.total_cmp(&one.score).then(one.number.cmp(&other.number))
    };
    if similar.len() > MAX_SIMILAR {
        similar.select_nth_unstable_by(MAX_SIMILAR, order);
        similar.truncate(MAX_SIMILAR);
        similar.shrink_to_fit();
    }
    similar.sort_by(order);

    let mut by_weight: Vec<_> = lists().map(|(own, list)| (own.weight * rarity(list), own, list)).collect();
    by_weight.sort_by(|(one, ..), (other, ..)| other.total_cmp(one));
    for other in &mut similar {
        let has = |list: &[Posting]| {
            list.binary_search_by_key(&other.number, |posting| posting.place.number).is_ok()
        };
        other.reason = reason(
            &by_weight.iter().filter(|(.., list)| has(list)).map(|&(_, own, _)| own).collect::<Vec<_>>(),
        );
        [other.score, other.likeness] =
            [other.score, other.likeness].map(|share| (share * 100.0).round() / 100.0);
    }
    similar
}

/// Returns how many issues have a term. Of a full list, that follows from how far back it reaches.
fn estimated_count(list: &[Posting], newest: i64) -> f32 {
    match list.first() {
        Some(oldest) if list.len() >= MAX_POSTINGS => {
            list.len() as f32 * newest as f32 / (newest - oldest.place.number + 1).max(1) as f32
        }
        _ => list.len() as f32,
    }
}

/// Returns a factor from about 4, for the same day, down towards 1. Most duplicates follow soon.
fn recency(own: Place, other: Place) -> f32 {
    1.0 + 2.0 / (2.0 + own.opened_at.abs_diff(other.opened_at) as f32 / SECONDS_A_WEEK).ln()
}

/// Names the most telling of the shared terms.
fn reason(shared: &[&WeightedTerm]) -> String {
    let first = |is_wanted: fn(&Term) -> Option<&str>| shared.iter().find_map(|own| is_wanted(&own.term));
    let resource = first(|term| if let Term::Resource(name) = term { Some(name) } else { None });
    let attribute = first(|term| if let Term::Attribute(name) = term { Some(name) } else { None });
    let is_said = |word: &str| resource.into_iter().chain(attribute).any(|name| name.contains(word));
    let words = shared.iter().filter(|own| matches!(&own.term, Term::Word(stem) if !is_said(stem)));
    let words: Vec<_> = words.take(WORDS_IN_REASON).map(|own| format!("`{}`", own.spelling)).collect();

    let has_same_error = shared.iter().any(|own| matches!(own.term, Term::Error(_)));
    let pieces = [
        has_same_error.then(|| "the same error".to_owned()),
        resource.map(|name| format!("the resource `{name}`")),
        attribute.map(|name| format!("the attribute `{name}`")),
        (!words.is_empty() && !has_same_error)
            .then(|| format!("the word{} {}", if words.len() == 1 { "" } else { "s" }, words.join(", "))),
    ];
    match Vec::from_iter(pieces.into_iter().flatten()).split_last() {
        None => "Both have an error with the same cause.".to_owned(),
        Some((only, [])) => format!("Both have {only}."),
        Some((last, others)) => format!("Both have {} and {last}.", others.join(", ")),
    }
}
