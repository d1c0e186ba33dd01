//! Weighs an ordinary error against the [`Wording`] of every cause. It knows no cause by name.

use std::cmp::Reverse;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use strum::IntoEnumIterator;

use crate::causes::rule::{Fit, OnAccessProblem, Status, Wording, weight};
use crate::model::cause::Cause;
use crate::model::enums::NextStep;
use crate::model::fixed_message::FixedMessage;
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

fn wording(cause: Cause) -> &'static Wording {
    &cause.rule().wording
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

/// Returns the causes of a fixed message: its own, unless the detail shows what lies behind it.
pub fn in_fixed_message(message: &FixedMessage, error: &ErrorText) -> Vec<Signal> {
    let cause = message.cause;
    let on_access_problem = wording(cause).on_access_problem;
    let has_detail = !message.details.is_empty() && cause != Cause::Undetermined;
    let is_refused =
        on_access_problem == OnAccessProblem::GiveWay && matches!(error.error.http_status, Some(401 | 403));
    // That a state was not saved matters more than why.
    if message.next_step == Some(NextStep::InspectState) || has_detail && !is_refused {
        return vec![Signal { cause, weight: weight::CERTAIN }];
    }
    let is_access_problem =
        |signal: &Signal| signal.weight >= weight::LIKELY && wording(signal.cause).is_access_problem;
    let access_problem = in_provider_error(error).into_iter().find(is_access_problem);
    match (on_access_problem, access_problem) {
        (OnAccessProblem::GiveWay, Some(problem)) => vec![problem],
        (OnAccessProblem::OfferAsAlternative, Some(problem)) => {
            vec![Signal { cause, weight: weight::LIKELY + 1 }, Signal { weight: weight::LIKELY, ..problem }]
        }
        (OnAccessProblem::Ignore, _) | (_, None) => {
            vec![Signal {
                cause,
                weight: if has_detail { weight::CERTAIN } else { wording(cause).headline_weight },
            }]
        }
    }
}

/// Returns the cause of an error that the catalog lacks, if Terraform itself must have raised it.
pub fn in_other_core_error(error: &ErrorText) -> Option<Signal> {
    let claims = Cause::iter().filter(|&cause| (wording(cause).claims_core_error)(error));
    claims.min_by_key(|cause| cause.rule().tie_break()).map(|cause| Signal { cause, weight: weight::LIKELY })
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
