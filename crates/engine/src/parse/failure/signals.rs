//! Weighs an error's wording, code and status for each cause. The wording is in the two data files.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::model::analysis::ApiError;
use crate::model::enums::Cause;
use crate::tokenize;

/// An API's code is chosen with more care than its message.
const IN_CODE: u8 = 4;
const BY_STATUS: u8 = 6;
const AGREEMENT: u8 = 3;
const CERTAIN: u8 = 12;
/// How many words a `*` in a phrase may stand for.
const GAP_WORDS: usize = 6;

pub struct Clues<'c> {
    pub text: &'c str,
    pub error: &'c ApiError,
    pub is_remote: bool,
    pub points_at_argument: bool,
}

struct Phrases {
    cause: Cause,
    weight: u8,
    /// Each with a space at both ends.
    phrases: Vec<String>,
}

fn load(file: &'static str) -> Vec<Phrases> {
    let row = |row: Vec<&str>| Phrases {
        cause: row[0].parse().expect("a cause"),
        weight: row[1].parse().expect("a weight"),
        phrases: row[2].split('|').map(|phrase| format!(" {phrase} ")).collect(),
    };
    tokenize::rows(file).map(row).collect()
}

static PROVIDER_PHRASES: LazyLock<Vec<Phrases>> =
    LazyLock::new(|| load(include_str!("provider_phrases.tsv")));
static CORE_PHRASES: LazyLock<Vec<Phrases>> = LazyLock::new(|| load(include_str!("core_phrases.tsv")));

/// The causes with their weights. Of two with one weight, the innermost error's comes first.
pub fn of_provider(clues: &Clues<'_>) -> Vec<(Cause, u8)> {
    // Names, URLs and ids hold any words at all.
    let prose: Vec<_> = clues
        .text
        .split(' ')
        .filter(|word| !word.contains('/') && !word.contains("arn:") || word.len() < 16)
        .collect();
    let text = format!(" {} ", tokenize::of(&prose.join(" ")));
    let code = format!(" {} ", tokenize::of(clues.error.code.as_deref().unwrap_or_default()));

    let mut found: BTreeMap<Cause, (u8, usize)> = BTreeMap::new();
    for row in PROVIDER_PHRASES.iter() {
        let cause = match row.cause {
            Cause::ValidationFailed if clues.error.http_status.is_some() || clues.error.code.is_some() => {
                Cause::RequestRejected
            }
            Cause::RequestRejected
                if !clues.is_remote && (clues.error.operation.is_none() || clues.points_at_argument) =>
            {
                Cause::ValidationFailed
            }
            cause => cause,
        };
        for phrase in &row.phrases {
            let in_code = last_match(&code, phrase).map(|_| (row.weight + IN_CODE, text.len()));
            if let Some(signal) = in_code.or_else(|| Some((row.weight, last_match(&text, phrase)?))) {
                let best = found.entry(cause).or_default();
                *best = signal.max(*best);
            }
        }
    }
    let by_status = clues.error.http_status.and_then(|status| match status {
        401 => Some(Cause::Authentication),
        // Some APIs refuse with 403 what is over a quota or a rate limit.
        403 if found.get(&Cause::LimitReached).is_some_and(|&(weight, _)| weight > BY_STATUS + 2) => {
            found.remove(&Cause::PermissionDenied);
            Some(Cause::LimitReached)
        }
        403 => Some(Cause::PermissionDenied),
        404 | 410 => Some(Cause::NotFound),
        408 => Some(Cause::Timeout),
        409 if found.contains_key(&Cause::AlreadyExists) => Some(Cause::AlreadyExists),
        409 | 412 | 423 => Some(Cause::Conflict),
        402 | 429 => Some(Cause::LimitReached),
        400..500 => Some(Cause::RequestRejected),
        500..600 => Some(Cause::RemoteFailure),
        _ => None,
    });
    if let Some(cause) = by_status {
        let (weight, _) = found.entry(cause).or_default();
        *weight = match cause {
            // Some APIs answer every fault with 400.
            Cause::RequestRejected => BY_STATUS.max(*weight),
            _ => (BY_STATUS + 1).max(*weight + AGREEMENT),
        };
    } else if clues.points_at_argument && !clues.is_remote {
        let (weight, _) = found.entry(Cause::ValidationFailed).or_default();
        *weight = BY_STATUS.max(*weight + AGREEMENT);
    }

    let mut signals: Vec<_> = found.into_iter().collect();
    signals.sort_by_key(|&(_, signal)| Reverse(signal));
    signals.into_iter().map(|(cause, (weight, _))| (cause, weight)).collect()
}

/// The causes of an error that Terraform itself raised, or `None` if it did not.
pub fn of_core(
    title: &str,
    clues: &Clues<'_>,
    names_provider: bool,
    is_outside_resources: bool,
) -> Option<Vec<(Cause, u8)>> {
    let title = format!(" {} ", title.strip_prefix("error ").unwrap_or(title));
    let opens_title = |phrase: &String| {
        phrase.split_once(" * ").map_or_else(
            || title.starts_with(phrase),
            |(head, _)| title.starts_with(head) && last_match(&title, phrase).is_some(),
        )
    };
    let row = CORE_PHRASES.iter().find(|row| row.phrases.iter().any(opens_title));
    let cause = match row {
        // Providers borrow these headlines for their own checks.
        Some(row) if names_provider && row.weight < CERTAIN => return None,
        Some(row) => row.cause,
        None if is_outside_resources => return Some(vec![(Cause::InvalidConfiguration, BY_STATUS)]),
        None => return None,
    };

    let text = tokenize::of(clues.text);
    if cause == Cause::InvalidConfiguration
        && ["cannot be determined until apply", "known only after apply", "cannot be computed"]
            .iter()
            .any(|phrase| text.contains(phrase))
    {
        let is_about_count = [" count ", " for each ", " import id "].iter().any(|word| title.contains(word));
        return Some(vec![(Cause::UnknownAtPlan, if is_about_count { CERTAIN } else { BY_STATUS })]);
    }
    let is_access = |&(inner, weight): &(Cause, u8)| {
        weight >= BY_STATUS
            && matches!(inner, Cause::Authentication | Cause::PermissionDenied | Cause::Network)
    };
    let access = of_provider(clues).into_iter().find(is_access);
    Some(match (cause, access) {
        (Cause::BackendFailure | Cause::StateLocked, Some(access)) => vec![access],
        (Cause::ProviderInstall | Cause::ModuleInstall, Some((inner, _))) => {
            vec![(cause, BY_STATUS + 1), (inner, BY_STATUS)]
        }
        (Cause::BackendFailure, None) => vec![(cause, BY_STATUS)],
        _ => vec![(cause, CERTAIN)],
    })
}

/// Where a phrase last stands in a text of words.
fn last_match(text: &str, phrase: &str) -> Option<usize> {
    let Some((head, tail)) = phrase.split_once('*') else { return text.rfind(phrase) };
    text.rmatch_indices(head).map(|(at, _)| at).find(|at| {
        let rest = &text[at + head.len() - 1..];
        let reach =
            rest.match_indices(' ').nth(GAP_WORDS).map_or(rest.len(), |(space, _)| space + tail.len());
        rest[..reach.min(rest.len())].contains(tail)
    })
}
