//! Weighs how well one commit fits a report, by the code that it touches and by its words.

use super::Goal;
use super::changes::Edit;
use super::wanted::Wanted;
use crate::repository::Commit;
use crate::uses::Spellings;
use crate::words::{Words, share, subject_words};

const FIX_WORDS: &str = "fix|bug|handl|prevent|avoid|correct|resolv|guard|preserv|hotfix|stop|dont|do not|check|ensur|ignor|suppress|keep";
const FEATURE_WORDS: &str = "feat|add support|support|new|implement|introduc";
const CHORE_WORDS: &str = "refactor|lint|chore|bump|migrat|renam|mov|reorgani|format|typo|doc|cleanup|clean up|deprecat|upgrade sdk|revert";
/// The changed lines in the resource's code from which a commit does more than fix one bug.
const SMALL_LINES: f64 = 40.0;
/// The changed lines up to which a commit can do only one thing.
const TINY_LINES: usize = 10;
/// How many of the error's words a message must have in a row to quote it.
const QUOTE_WORDS: usize = 4;
const MENTION_SCORE: f64 = 3.0;

/// What speaks for a commit.
#[derive(Default)]
pub struct Evidence {
    pub score: f64,
    /// Whether its code and its words each show, by themselves, that it is about this very fault.
    pub is_conclusive: bool,
    /// Whether it is worth a look, whatever its score.
    pub is_lead: bool,
    /// Whether nothing but some words of the issue's title makes it a lead.
    pub is_lead_by_words: bool,
    mentions_issue: bool,
    reasons: Vec<String>,
}

/// What a commit's code shows.
#[derive(Default)]
struct InCode<'c> {
    /// The best suspect that it changes, with its weight.
    suspect: Option<(&'c str, f64)>,
    is_in_resource: bool,
    attribute: Option<&'c str>,
    new_name: Option<&'c str>,
    changes_crashed_function: bool,
    is_at_crash: bool,
    guards_crashed_function: bool,
    line_count: usize,
}

/// What a commit's message shows.
struct InMessage<'c> {
    attribute: Option<&'c str>,
    is_attribute_in_subject: bool,
    /// The share of the resource's words that it has.
    resource: f64,
    has_symptom: bool,
    quotes_error: bool,
    is_fix: bool,
    is_feature: bool,
    is_chore: bool,
}

impl Evidence {
    /// `earlier_count` is the number of commits before this one that touched the resource.
    pub fn weigh(commit: &Commit, edits: &[Edit], wanted: &Wanted, goal: Goal, earlier_count: usize) -> Self {
        let (code, message) = (InCode::of(edits, wanted), InMessage::of(commit, wanted));
        let mut evidence = Self::default();
        let certainty = if wanted.are_attributes_certain { 1.0 } else { 0.6 };
        // A large change touches everything, whatever it is about. It can break everything too.
        let focus = match goal {
            Goal::Fix => (SMALL_LINES / code.line_count.max(1) as f64).min(1.0).powf(0.35),
            Goal::Cause => 1.0,
        };

        evidence.score += if code.is_in_resource { 0.5 } else { 0.0 };
        evidence.add(code.suspect.map(|(name, weight)| (1.5 * weight * focus, format!("changes `{name}`"))));
        evidence.add(
            code.attribute.map(|name| (1.8 * certainty * focus, format!("changes lines about `{name}`"))),
        );
        evidence.add(
            code.is_at_crash.then(|| (1.2 * focus, "changes the code at the line that crashed".to_owned())),
        );
        let size = (commit.files.len().max(1) as f64).ln();
        evidence.score -= 0.25 * size;
        if goal == Goal::Cause {
            evidence.add(message.attribute.map(|name| (certainty, format!("names `{name}`"))));
            evidence.score += 0.25 * size;
            evidence.is_lead =
                code.suspect.is_some() || wanted.are_attributes_certain && code.attribute.is_some();
            return evidence;
        }

        evidence.add(code.guards_crashed_function.then(|| (0.8 * focus, "adds a check there".to_owned())));
        evidence.add(
            code.new_name.map(|name| (if wanted.is_request { 2.5 } else { 1.2 }, format!("adds `{name}`"))),
        );
        evidence.add(message.attribute.map(|name| (1.3 * certainty, format!("names `{name}`"))));
        evidence.add(message.quotes_error.then(|| (1.2, "quotes the error".to_owned())));
        evidence.add(
            message
                .has_symptom
                .then(|| (if wanted.crash.is_some() { 1.5 } else { 0.9 }, "names the symptom".to_owned())),
        );
        let shared =
            (wanted.shared_words(&commit.subject) + 0.2 * wanted.shared_words(&commit.body)).min(3.0);
        evidence.add((shared > 0.8).then(|| (0.0, "has words of the report".to_owned())));
        let closes = wanted.closes_issue(commit);
        evidence.add(closes.then(|| (6.0, "says that it closes this issue".to_owned())));
        let mentions = !closes && wanted.mentions_issue(commit);
        evidence.add(mentions.then(|| (MENTION_SCORE, "mentions this issue".to_owned())));
        evidence.mentions_issue = mentions;
        let is_same_crash = wanted.is_about_a_crash() && message.has_symptom;
        let fits_title = is_same_crash || wanted.title_words_in(commit) >= 2;
        evidence.is_lead =
            mentions || !wanted.is_request && message.is_fix && code.is_in_resource && fits_title;
        let changes_best_suspect = code.suspect.is_some_and(|(_, weight)| weight >= 1.0);
        evidence.is_lead_by_words = evidence.is_lead && !mentions && !is_same_crash && !changes_best_suspect;
        let fits_type =
            if wanted.is_request { message.is_feature || !message.is_fix } else { message.is_fix };
        evidence.score += 0.9 * shared + 0.4 * message.resource + 0.6 * f64::from(fits_type)
            - 0.5 * f64::from(message.is_feature && !fits_type)
            - 0.6 * f64::from(message.is_chore && !message.is_fix)
            - wanted.cost_of_distance() * (earlier_count as f64).ln_1p();

        let is_focused = focus > 0.55 && code.is_in_resource;
        let is_remedy = message.is_fix || message.has_symptom || message.quotes_error;
        let says_so = message.is_attribute_in_subject || message.has_symptom || message.quotes_error;
        let fixes_attribute = wanted.are_attributes_certain && code.attribute.is_some() && says_so;
        let fixes_error = code.suspect.is_some()
            && message.quotes_error
            && (wanted.attributes.is_empty() || message.attribute.is_some());
        let fixes_crash = code.changes_crashed_function
            && message.has_symptom
            && (code.is_at_crash || code.line_count <= TINY_LINES)
            || code.is_at_crash && code.guards_crashed_function && message.is_fix;
        evidence.is_conclusive =
            closes || is_focused && is_remedy && (fixes_attribute || fixes_error || fixes_crash);
        evidence
    }

    /// A commit that names an issue without closing it often does only a part of it.
    pub fn score_without_mention(&self) -> f64 {
        self.score - MENTION_SCORE * f64::from(self.mentions_issue)
    }

    fn add(&mut self, clue: Option<(f64, String)>) {
        if let Some((score, reason)) = clue {
            self.score += score;
            self.reasons.push(reason);
        }
    }

    pub fn reason(&self) -> String {
        match self.reasons.split_last() {
            None => "It changes the resource's code.".to_owned(),
            Some((only, [])) => format!("It {only}."),
            Some((last, others)) => format!("It {} and {last}.", others.join(", ")),
        }
    }
}

impl<'c> InCode<'c> {
    fn of(edits: &'c [Edit], wanted: &'c Wanted) -> Self {
        let mut code = Self::default();
        for edit in edits {
            code.line_count += edit.added.len().max(edit.removed.len());
            code.new_name = code.new_name.or(wanted
                .new_names
                .iter()
                .find(|name| edit.adds_string(name))
                .map(String::as_str));
            if !wanted.is_own_file(&edit.file) {
                continue;
            }
            code.is_in_resource = true;
            if let Some(&weight) = wanted
                .suspects
                .get(&edit.name)
                .filter(|&&weight| code.suspect.is_none_or(|(_, best)| weight > best))
            {
                code.suspect = Some((&edit.name, weight));
            }
            let lines = || edit.added.iter().chain(&edit.removed).chain(&edit.openers);
            let is_changed = |attribute: &&Spellings| {
                Words::of(&edit.name).holds(&Words::of(&attribute.name))
                    || lines().any(|line| attribute.stand_in(line))
            };
            code.attribute = code.attribute.or(wanted
                .attributes
                .iter()
                .find(is_changed)
                .map(|attribute| attribute.name.as_str()));
            if let Some((_, line)) = wanted.crash.as_ref().filter(|(function, _)| *function == edit.name) {
                code.changes_crashed_function = true;
                code.is_at_crash =
                    line.as_ref().is_some_and(|line| edit.removed.contains(line) || edit.near.contains(line));
                let is_guard = |line: &String| {
                    line.starts_with("if ") && ["nil", "ok", "len("].iter().any(|word| line.contains(word))
                };
                code.guards_crashed_function = edit.added.iter().filter(|line| is_guard(line)).count()
                    > edit.removed.iter().filter(|line| is_guard(line)).count();
            }
        }
        code
    }
}

impl<'c> InMessage<'c> {
    fn of(commit: &Commit, wanted: &'c Wanted) -> Self {
        let subject = Words::of(&commit.subject);
        let whole = Words::of(&format!("{} {}", commit.subject, commit.body));
        // A name of one word may be any word of a long message.
        let is_named =
            |name: &&str| if name.contains('_') { &whole } else { &subject }.holds(&Words::of(name));
        let error: Vec<_> = wanted.error.iter().take(200).collect();
        let is_quote = |words: &[&str]| {
            let run = Words::of(&words.join(" "));
            whole.holds(&run) && !Words::of(&wanted.type_name).iter().any(|word| words.contains(&word))
        };
        Self {
            attribute: wanted.attributes.iter().map(|attribute| attribute.name.as_str()).find(is_named),
            is_attribute_in_subject: wanted
                .attributes
                .iter()
                .any(|attribute| subject.holds(&Words::of(&attribute.name))),
            resource: share(&wanted.subject, &subject_words(&commit.subject, "")),
            has_symptom: !wanted.symptoms.is_empty() && subject.has_start(&wanted.symptoms)
                || whole.has_start("inconsistent result") && wanted.symptoms.contains("inconsisten"),
            quotes_error: wanted.crash.is_none()
                && !wanted.symptoms.contains("inconsisten")
                && error.windows(QUOTE_WORDS).any(is_quote),
            is_fix: subject.has_start(FIX_WORDS),
            is_feature: subject.has_start(FEATURE_WORDS),
            is_chore: subject.has_start(CHORE_WORDS),
        }
    }
}
