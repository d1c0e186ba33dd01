//! Weighs an ordinary error against the [`Wording`] of every cause. It knows no cause by name.

use std::cmp::Reverse;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use strum::IntoEnumIterator;

use crate::causes::rule::{Fit, OnAccessProblem, Status, Wording, weight};
use crate::model::cause::Cause;
use crate::model::ordinary_error::{ErrorText, Signal};
use crate::tokenize;

/// What a phrase gains by standing in an API's code, which is chosen with more care than a message.
const IN_CODE: u8 = 4;
/// What a phrase gains where the status or the circumstances say the same.
const AGREEMENT: u8 = 3;
/// How many words a `*` in a phrase may stand for.
const GAP_WORDS: usize = 6;

/// One phrase of one cause, as words with a space at both ends.
struct Phrase {
    cause: Cause,
    words: String,
}

/// How well a cause's phrases match. Of two with one weight, the later is the innermost error's, and wins.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    weight: u8,
    position: usize,
}

type Scores = FxHashMap<Cause, Score>;

static PHRASES: LazyLock<Vec<(u8, Phrase)>> = LazyLock::new(|| {
    let mut all = Vec::new();
    for cause in Cause::iter() {
        for &(weight, list) in wording(cause).phrases {
            all.extend(split_phrases(cause, list).map(|phrase| (weight, phrase)));
        }
    }
    all
});
static HEADLINES: LazyLock<Vec<Phrase>> = LazyLock::new(|| headlines(|wording| wording.headlines));
static SHARED_HEADLINES: LazyLock<Vec<Phrase>> =
    LazyLock::new(|| headlines(|wording| wording.shared_headlines));

fn wording(cause: Cause) -> &'static Wording {
    &cause.rule().wording
}

fn headlines(lists: fn(&Wording) -> &'static [&'static str]) -> Vec<Phrase> {
    Cause::iter()
        .flat_map(|cause| lists(wording(cause)).iter().flat_map(move |list| split_phrases(cause, list)))
        .collect()
}

fn split_phrases(cause: Cause, list: &'static str) -> impl Iterator<Item = Phrase> {
    list.split('|').map(move |phrase| {
        let pieces: Vec<_> = phrase.split('*').map(tokenize::words).collect();
        Phrase { cause, words: format!(" {} ", pieces.join(" * ")) }
    })
}

/// Returns how well an error's signals fit one cause.
pub fn fit(signals: &[Signal], cause: Cause) -> Option<Fit> {
    const CLEAR: u8 = 9;
    const TYPICAL: u8 = 5;
    const CLOSE: u8 = 3;
    let place = signals.iter().position(|signal| signal.cause == cause)?;
    let best = signals[0].weight;
    let is_contested =
        signals.get(1).is_some_and(|second| second.weight >= TYPICAL && second.weight + CLOSE > best);
    match place {
        0 if best >= CLEAR && !is_contested => Some(Fit::Proves),
        0 if best >= TYPICAL => Some(Fit::Suggests),
        0 if best >= CLOSE => Some(Fit::Possible),
        1 if is_contested => Some(Fit::Possible),
        _ => None,
    }
}

/// Returns the causes that a provider's error speaks for, the strongest first.
pub fn in_provider_error(error: &ErrorText) -> Vec<Signal> {
    let mut scores = score_phrases(error);
    if let Some(status) = error.error.http_status {
        add_status(status, &mut scores);
    }
    for cause in Cause::iter().filter(|&cause| (wording(cause).fits_circumstances)(error)) {
        let score = scores.entry(cause).or_default();
        score.weight = weight::LIKELY.max(score.weight + AGREEMENT);
    }
    let mut scores: Vec<_> = scores.into_iter().collect();
    scores.sort_by_key(|&(cause, score)| (Reverse(score), cause.rule().tie_break()));
    scores.into_iter().map(|(cause, score)| Signal { cause, weight: score.weight }).collect()
}

fn score_phrases(error: &ErrorText) -> Scores {
    // Names, URLs and ids hold any words at all.
    let is_prose = |word: &&str| !word.contains('/') && !word.contains("arn:") || word.len() < 16;
    let prose: Vec<_> = error.text.split(' ').filter(is_prose).collect();
    let text = format!(" {} ", tokenize::words(&prose.join(" ")));
    let code = format!(" {} ", tokenize::words(error.error.code.as_deref().unwrap_or_default()));

    let mut scores = Scores::default();
    for &(weight, Phrase { cause, ref words }) in PHRASES.iter() {
        let score = if last_match(&code, words).is_some() {
            Score { weight: weight + IN_CODE, position: text.len() }
        } else if let Some(position) = last_match(&text, words) {
            Score { weight, position }
        } else {
            continue;
        };
        let best = scores.entry((wording(cause).phrases_count_for)(error).unwrap_or(cause)).or_default();
        *best = score.max(*best);
    }
    scores
}

fn add_status(actual: u16, scores: &mut Scores) {
    let claims =
        Cause::iter().flat_map(|cause| wording(cause).statuses.iter().map(move |&status| (cause, status)));
    let claim = claims
        .filter(|(cause, status)| status.covers(actual, scores.get(cause).map_or(0, |score| score.weight)))
        .min_by_key(|(cause, status)| (status.rank(), cause.rule().tie_break()));
    let Some((cause, status)) = claim else { return };
    if let Status::WithPhrase { rules_out: Some(other), .. } = status {
        scores.remove(&other);
    }
    let score = scores.entry(cause).or_default();
    score.weight = if status == Status::AnyClientError {
        weight::LIKELY.max(score.weight)
    } else {
        (weight::LIKELY + 1).max(score.weight + AGREEMENT)
    };
}

/// Returns the causes of an error that Terraform itself raised, or `None` if it did not.
pub fn in_core_error(error: &ErrorText) -> Option<Vec<Signal>> {
    let headline = format!(" {} ", error.headline.strip_prefix("error ").unwrap_or(&error.headline));
    let mut by_headline = match_headline(&headline, &HEADLINES);
    if by_headline.is_none() && !error.is_attributed_to_provider {
        by_headline = match_headline(&headline, &SHARED_HEADLINES);
    }
    let claims = Cause::iter().filter_map(|cause| {
        Some(Signal { cause, weight: (wording(cause).claims_core_error)(error, by_headline)? })
    });
    if let Some(claim) = claims.min_by_key(|claim| (Reverse(claim.weight), claim.cause.rule().tie_break())) {
        return Some(vec![claim]);
    }

    let cause = by_headline?;
    let is_access_problem =
        |signal: &Signal| signal.weight >= weight::LIKELY && wording(signal.cause).is_access_problem;
    let access_problem = in_provider_error(error).into_iter().find(is_access_problem);
    Some(match (wording(cause).on_access_problem, access_problem) {
        (OnAccessProblem::GiveWay, Some(problem)) => vec![problem],
        (OnAccessProblem::OfferAsAlternative, Some(problem)) => {
            vec![Signal { cause, weight: weight::LIKELY + 1 }, Signal { weight: weight::LIKELY, ..problem }]
        }
        (OnAccessProblem::Ignore, _) | (_, None) => {
            vec![Signal { cause, weight: wording(cause).headline_weight }]
        }
    })
}

/// Returns the cause with a phrase that the headline starts with.
fn match_headline(headline: &str, phrases: &[Phrase]) -> Option<Cause> {
    let opens_headline = |phrase: &&Phrase| match phrase.words.split_once(" * ") {
        Some((start, _)) => headline.starts_with(start) && last_match(headline, &phrase.words).is_some(),
        None => headline.starts_with(&phrase.words),
    };
    phrases
        .iter()
        .filter(opens_headline)
        .map(|phrase| phrase.cause)
        .min_by_key(|cause| cause.rule().tie_break())
}

/// Returns where a phrase last stands in a text of words.
fn last_match(text: &str, phrase: &str) -> Option<usize> {
    let Some((head, tail)) = phrase.split_once('*') else { return text.rfind(phrase) };
    text.rmatch_indices(head).map(|(at, _)| at).find(|at| {
        let rest = &text[at + head.len() - 1..];
        let reach =
            rest.match_indices(' ').nth(GAP_WORDS).map_or(rest.len(), |(space, _)| space + tail.len());
        rest[..reach.min(rest.len())].contains(tail)
    })
}
