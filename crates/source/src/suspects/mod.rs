//! Ranks the places where a fix may belong. Each kind of clue votes, and the votes for one function add up.

mod attribute;
mod crash;
pub mod operation;
mod wording;

use crate::case::Case;
use crate::go::Declaration;

const MAX_SUSPECTS: usize = 6;
/// The share of its further votes that a function gets on top of its best.
const FURTHER_VOTES: f64 = 0.2;
/// The share of the best score below which a suspect is not worth a look.
const MIN_SHARE: f64 = 0.25;
const GENERATED: f64 = 0.7;

/// A clue's vote for a place.
pub struct Vote<'p> {
    pub declaration: Declaration<'p>,
    pub line: usize,
    /// About 1 for a place that such clues mostly lead to.
    pub score: f64,
    pub reason: String,
}

/// Returns one vote for each suspect, best first.
pub fn rank<'p>(case: &Case<'_, 'p>) -> Vec<Vote<'p>> {
    let mut votes = crash::votes(case);
    votes.extend(attribute::votes(case));
    votes.extend(wording::votes(case));
    votes.extend(operation::votes(case));
    // Where only some of the code is generated, maintainers rather change the rest.
    for vote in votes.iter_mut().filter(|vote| vote.declaration.is_generated()) {
        vote.score *= GENERATED;
    }
    votes.sort_by(|one, other| other.score.total_cmp(&one.score));

    let mut suspects: Vec<(Vote<'p>, bool)> = Vec::new();
    for vote in votes {
        match suspects.iter_mut().find(|(own, _)| own.declaration == vote.declaration) {
            // Only the second vote counts, or a long function would win by naming many things.
            Some((own, has_second @ false)) if own.reason != vote.reason => {
                own.score += FURTHER_VOTES * vote.score;
                *has_second = true;
            }
            Some(_) => {}
            None => suspects.push((vote, false)),
        }
    }
    let mut suspects: Vec<_> = suspects.into_iter().map(|(vote, _)| vote).collect();
    suspects.sort_by(|one, other| other.score.total_cmp(&one.score));
    let least = suspects.first().map_or(0.0, |best| best.score * MIN_SHARE);
    suspects.retain(|suspect| suspect.score >= least);
    suspects.truncate(MAX_SUSPECTS);
    suspects
}

/// Returns how much a function counts for being the resource's own, and near to the operation that failed.
fn nearness<'p>(case: &Case<'_, 'p>, function: Declaration<'p>) -> f64 {
    let in_operation = match case.reach.nearest(case.roles(), function) {
        Some(distance) => 0.98_f64.powi(distance.min(20) as i32),
        None => 0.55,
    };
    in_operation * if case.is_own_file(function.file()) { 1.0 } else { 0.85 }
}
