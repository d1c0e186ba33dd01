//! What is worked out about an issue, and what follows from that.

use serde::{Deserialize, Serialize};
use tftriage_engine::issues::Reading;
use tftriage_engine::issues::similar::Similar;
use tftriage_engine::model::analysis::Regression;
use tftriage_engine::{Confidence, Finding, MissingInfo};
use tftriage_source::inspection::{Change, Suspect};
use utoipa::ToSchema;

use super::release::{ProductName, release_name};

/// The likeness from which an issue of the same type and resource is suggested as the original.
const LIKELY_DUPLICATE: f32 = 0.4;
/// The likeness from which an issue is shown as related.
const RELATED: f32 = 0.3;
/// How many of the most similar issues may be the original.
pub const CANDIDATES: usize = 3;

/// All that is worked out about an issue. It is stored as JSON.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Triage {
    #[serde(flatten)]
    pub reading: Reading,
    /// The summary of its first error, if that is certain.
    pub diagnosis: Option<String>,
    pub similar: Vec<Similar>,
    /// The similar issue that it most likely duplicates.
    pub likely_original: Option<i64>,
    /// Those of the most similar issues that could be about the same thing.
    pub related: Vec<i64>,
    pub fixes: Vec<Change>,
    /// The commits that may have brought its regression, or removed what it misses.
    pub suspect_commits: Vec<Change>,
    /// The release that was thought to have fixed its error, which it has all the same.
    pub thought_fixed_in: Option<String>,
    /// The number of posts and files by its author, by which a reply is noticed.
    pub author_part_count: usize,
    /// Whose releases the fixes are in.
    pub product: Option<ProductName>,
    /// Where the fix of its error may belong. Only an audit fills it in.
    pub suspects: Vec<Suspect>,
}

/// What a maintainer is advised to do with an issue. It is stored with their decision.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Suggestion {
    Duplicate {
        number: i64,
    },
    Shipped {
        version: String,
        product: Option<ProductName>,
    },
    Regression(Regression),
    MissingInformation {
        items: Vec<MissingInfo>,
    },
    /// There is nothing to suggest, but that a person reads it.
    Read,
}

impl Triage {
    /// Puts the findings about an issue together. `triage_of` gives those about an earlier issue.
    pub fn new<'t>(
        reading: Reading,
        first_error: Option<&Finding>,
        similar: Vec<Similar>,
        triage_of: impl Fn(i64) -> Option<&'t Self>,
    ) -> Self {
        let diagnosis =
            first_error.filter(|finding| finding.is_certain()).map(|finding| finding.summary.clone());
        let is_alike = |theirs: &Self| {
            // Two errors that are both understood share their wording, so only their fingerprints can join them.
            let are_both_diagnosed = diagnosis.is_some() && theirs.diagnosis.is_some();
            !are_both_diagnosed
                && theirs.reading.missing.is_empty()
                && can_be_one_issue(&reading, &theirs.reading)
        };
        // An issue that says next to nothing resembles any other.
        let is_telling = reading.missing.is_empty();
        let is_like = |other: &Similar, likeness: f32| {
            other.has_same_error
                || is_telling && other.likeness >= likeness && triage_of(other.number).is_some_and(is_alike)
        };
        let numbers = |likeness: f32| -> Vec<_> {
            similar
                .iter()
                .take(CANDIDATES)
                .filter(|other| is_like(other, likeness))
                .map(|other| other.number)
                .collect()
        };
        let (likely_original, related) = (numbers(LIKELY_DUPLICATE).first().copied(), numbers(RELATED));
        Self { reading, diagnosis, similar, likely_original, related, ..Self::default() }
    }

    pub fn original(&self) -> Option<&Similar> {
        self.similar.iter().find(|other| Some(other.number) == self.likely_original)
    }

    /// Returns the earlier issues that are alike enough to be worth a look, the most similar first.
    pub fn related(&self) -> impl Iterator<Item = &Similar> {
        self.similar.iter().filter(|other| self.related.contains(&other.number))
    }

    /// Returns the best fix, if it is released and more than a guess.
    pub fn shipped(&self) -> Option<&Change> {
        self.fixes.first().filter(|fix| fix.version.is_some() && fix.confidence != Confidence::Low)
    }

    /// Returns a change that is worth a look, where none is likely enough to be suggested.
    pub fn lead(&self) -> Option<&Change> {
        self.fixes.iter().find(|fix| fix.is_lead).filter(|_| self.shipped().is_none())
    }

    /// Returns the commit that most likely brought the trouble, if more than an everyday word speaks for it.
    pub fn breaking_change(&self) -> Option<&Change> {
        self.suspect_commits.iter().find(|commit| commit.is_lead)
    }

    /// Takes over the release that has settled a later issue, which is likely a duplicate of this one.
    pub fn inherit_fix(&mut self, number: i64, duplicate: &Self) {
        // A version that a maintainer has named is for one error, and may be taken back.
        let fix = duplicate.shipped().filter(|fix| fix.commit.is_some());
        if let Some(fix) = fix.filter(|_| self.shipped().is_none()) {
            let reason = format!("It seems to settle #{number}, which may be a duplicate of this issue.");
            self.fixes.insert(0, Change { confidence: Confidence::Medium, reason, ..fix.clone() });
        }
    }

    /// Lists the suggestions, the surest way to settle the issue first.
    pub fn suggestions(&self) -> Vec<Suggestion> {
        let shipped = |confidence: Confidence| {
            let fix = self.shipped().filter(|fix| fix.confidence == confidence)?;
            Some(Suggestion::Shipped { version: fix.version.clone()?, product: self.product.clone() })
        };
        let items = self.reading.missing.clone();
        let all = [
            shipped(Confidence::High),
            self.likely_original.map(|number| Suggestion::Duplicate { number }),
            self.reading.regression.clone().map(Suggestion::Regression),
            shipped(Confidence::Medium),
            (!items.is_empty() && self.breaking_change().is_none())
                .then_some(Suggestion::MissingInformation { items }),
            Some(Suggestion::Read),
        ];
        all.into_iter().flatten().collect()
    }

    /// Returns whether the evidence for a suggestion allows one reading.
    pub fn is_sure_of(&self, suggestion: &Suggestion) -> bool {
        match suggestion {
            Suggestion::Duplicate { .. } => self.original().is_some_and(|other| other.has_same_error),
            Suggestion::Shipped { .. } => {
                self.shipped().is_some_and(|fix| fix.confidence == Confidence::High)
            }
            Suggestion::Regression(_) | Suggestion::MissingInformation { .. } | Suggestion::Read => true,
        }
    }
}

fn can_be_one_issue(one: &Reading, other: &Reading) -> bool {
    let differ = |one: Option<&String>, other: Option<&String>| {
        one.zip(other).is_some_and(|(one, other)| one != other)
    };
    let types_differ = one.issue_type.zip(other.issue_type).is_some_and(|(one, other)| one != other);
    !types_differ
        && one.is_crash == other.is_crash
        && !differ(one.resource_type.as_ref(), other.resource_type.as_ref())
}

impl Suggestion {
    /// Returns a name by which a decision shows that it is about this suggestion, and not a later one.
    pub fn key(&self) -> String {
        match self {
            Self::Duplicate { number } => format!("duplicate-{number}"),
            Self::Shipped { version, .. } => format!("shipped-{version}"),
            Self::Regression(_) => "regression".to_owned(),
            Self::MissingInformation { .. } => "missing-information".to_owned(),
            Self::Read => "read".to_owned(),
        }
    }

    /// Returns it in a few words, which are hedged unless it is sure.
    pub fn headline(&self, is_sure: bool) -> String {
        match self {
            Self::Duplicate { number } if is_sure => format!("Duplicate of #{number}"),
            Self::Duplicate { number } => format!("May be a duplicate of #{number}"),
            Self::Shipped { version, product } => {
                let start = if is_sure { "Shipped in" } else { "May have shipped in" };
                format!("{start} {}", release_name(product.as_ref(), version))
            }
            Self::Regression(Regression { last_good: None, first_bad: None }) => "Regression".to_owned(),
            Self::Regression(versions) => format!("Regression: {}", regression_in_words(versions)),
            Self::MissingInformation { items } => {
                let names: Vec<_> = items.iter().map(|item| item.to_string().replace('_', " ")).collect();
                format!("Ask for the {}", names.join(", the "))
            }
            Self::Read => "Read it".to_owned(),
        }
    }
}

/// Returns, for example, "worked in 2.22.0, fails in 2.23.0".
pub fn regression_in_words(Regression { last_good, first_bad }: &Regression) -> String {
    let good = last_good.iter().map(|version| format!("worked in {version}"));
    good.chain(first_bad.iter().map(|version| format!("fails in {version}"))).collect::<Vec<_>>().join(", ")
}
