//! The suspects that hold an error's own words.

use tftriage_engine::{ErrorKind, pattern};

use super::{Vote, nearness};
use crate::case::Case;
use crate::go::Declaration;
use crate::go::tokens::tokens;
use crate::words::{Words, one_line};

/// The words that a message must share with the error, in the resource's code and elsewhere.
const MIN_WORDS_IN_REACH: usize = 2;
const MIN_WORDS_ELSEWHERE: usize = 4;
/// A message that more functions hold says nothing about any of them.
const MAX_HOLDERS: usize = 5;

pattern!(FORMAT_VERB = r"%[-+#0-9.\[\]]*[a-zA-Z]|\\[nt]");
pattern!(
    /// A value that an error quotes, such as a state that a waiter did not expect.
    QUOTED = r#"['"]([\w-]{3,40})['"]"#
);

pub fn votes<'p>(case: &Case<'_, 'p>) -> Vec<Vote<'p>> {
    let Some(finding) =
        case.finding.filter(|finding| matches!(finding.kind, ErrorKind::ProviderError | ErrorKind::Panic))
    else {
        return Vec::new();
    };
    let error = Words::of(&case.error);
    let mut votes = messages(case, &error, case.reach.declarations.iter().copied(), MIN_WORDS_IN_REACH);
    if votes.is_empty() && case.frames.is_empty() {
        votes = messages(case, &error, case.program.declarations(), MIN_WORDS_ELSEWHERE);
    }
    if finding.kind == ErrorKind::ProviderError {
        votes.extend(quoted_values(case));
    }
    votes
}

fn messages<'p>(
    case: &Case<'_, 'p>,
    error: &Words,
    declarations: impl Iterator<Item = Declaration<'p>>,
    min_words: usize,
) -> Vec<Vote<'p>> {
    let mut found = Vec::new();
    // An `Error` method puts every error of its type into words, so it says nothing about this one.
    for declaration in declarations.filter(|declaration| !declaration.name().ends_with(".Error")) {
        let strings = tokens(declaration.code()).filter_map(|token| Some((token.start, token.content()?)));
        let matches = strings
            .filter(|(_, text)| text.contains(' ') && text.len() < 600)
            // An attribute's description is no message.
            .filter(|&(start, _)| !declaration.code()[..start].trim_end().ends_with("Description:"))
            .map(|(start, text)| (shared_words(text, error), start, text));
        // Of equal messages the first is taken.
        let best = matches
            .filter(|&(count, ..)| count >= min_words)
            .min_by_key(|&(count, ..)| std::cmp::Reverse(count));
        found.extend(best.map(|best| (declaration, best)));
    }
    let holders = |text: &str| found.iter().filter(|(_, (.., other))| *other == text).count();
    let vote = |&(declaration, (count, start, text)): &(Declaration<'p>, (usize, usize, &str))| Vote {
        declaration,
        line: declaration.line_at(start),
        score: (0.8 + 0.12 * count.min(8) as f64) * nearness(case, declaration).sqrt()
            / (holders(text) as f64).powf(0.25),
        reason: format!("It holds the error's words: `{}`.", one_line(text).replace('`', "'")),
    };
    found.iter().take(500).filter(|(_, (.., text))| holders(text) <= MAX_HOLDERS).map(vote).collect()
}

/// Returns the number of a format's words, if the error holds all of its pieces.
fn shared_words(format: &str, error: &Words) -> usize {
    let pieces = FORMAT_VERB.split(format).map(Words::of).filter(|piece| piece.count() > 0);
    pieces.map(|piece| error.holds(&piece).then(|| piece.count())).sum::<Option<usize>>().unwrap_or(0)
}

fn quoted_values<'p>(case: &Case<'_, 'p>) -> Vec<Vote<'p>> {
    let is_attribute = |value: &&str| {
        case.resource.iter().flat_map(|own| &own.attributes).any(|attribute| attribute.name() == *value)
    };
    let values = QUOTED.captures_iter(&case.error).filter_map(|found| Some(found.get(1)?.as_str()));
    let values: Vec<_> = values.filter(|value| !is_attribute(value)).take(10).collect();
    let mut votes = Vec::new();
    for &declaration in
        case.reach.declarations.iter().filter(|declaration| case.is_own_file(declaration.file()))
    {
        let is_value = |text: &str| values.iter().any(|value| value.eq_ignore_ascii_case(text));
        if let Some(token) = tokens(declaration.code()).find(|token| token.content().is_some_and(is_value)) {
            let reason = format!("It holds `{}`, which the error quotes.", token.text);
            votes.push(Vote {
                declaration,
                line: declaration.line_at(token.start),
                score: 0.8 * nearness(case, declaration),
                reason,
            });
        }
    }
    votes
}
