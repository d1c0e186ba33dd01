//! The search language: `provider:aws cause:null_vs_empty,order_changed version:>=5.0 -status:fixed tags_all`.

use std::ops::Range;
use std::str::FromStr;

use chrono::{Datelike, NaiveDate};
use strum::EnumString;
use tftriage_engine::search_words;
use tftriage_engine::{Cause, ErrorKind, Owner, Version};

use crate::domain::GroupId;
use crate::domain::groups::GroupStatus;

const MAX_TERMS: usize = 30;

/// A parsed search. A row matches if all of its terms hold.
#[derive(Debug, Clone, Default)]
pub struct Search(Vec<Term>);

/// One word of a search, such as `-cause:timeout,conflict`.
#[derive(Debug, Clone)]
pub struct Term {
    pub is_negated: bool,
    /// The alternatives, one of which must hold.
    pub tests: Vec<Test>,
}

/// A condition on a group or a report. Versions are ranges of their sort keys.
#[derive(Debug, Clone)]
pub enum Test {
    Provider(String),
    ResourceType(String),
    Cause(Cause),
    Kind(ErrorKind),
    Owner(Owner),
    Status(GroupStatus),
    Is(Flag),
    Group(i64),
    Day(NaiveDate),
    ProviderVersion(Range<i64>),
    TerraformVersion(Range<i64>),
    /// The text has all these words. With `is_prefix`, the last one is only the start of a word.
    Words {
        words: Vec<String>,
        is_prefix: bool,
    },
}

/// A word that follows `is:`.
#[derive(Debug, Clone, Copy, EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Flag {
    Open,
    Regressed,
    Growing,
    Unclassified,
}

impl Search {
    /// Returns the search `group:ID`.
    pub fn in_group(id: GroupId) -> Self {
        Self(vec![Term { is_negated: false, tests: vec![Test::Group(id.0)] }])
    }

    pub fn terms(&self) -> &[Term] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl FromStr for Search {
    /// What is wrong, without the search's own text.
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.replace(char::is_control, " ").to_lowercase();
        if text.split([' ', ',']).filter(|piece| !piece.is_empty()).count() > MAX_TERMS {
            return Err("A search takes at most 30 terms.");
        }
        let mut terms = text.split_whitespace().map(parse_term).collect::<Result<Vec<_>, _>>()?;
        terms.retain(|term| !term.tests.is_empty());
        Ok(Self(terms))
    }
}

fn parse_term(word: &str) -> Result<Term, &'static str> {
    let (is_negated, word) = word.strip_prefix('-').map_or((false, word), |rest| (true, rest));
    let keyed: Option<Vec<_>> = word
        .split_once(':')
        .filter(|(_, values)| !values.is_empty())
        .and_then(|(key, values)| values.split(',').map(|value| parse_keyed(key, value)).collect());
    let tests = match keyed {
        Some(tests) => tests.into_iter().collect::<Result<_, _>>()?,
        None => word.split(',').filter_map(parse_words).collect(),
    };
    Ok(Term { is_negated, tests })
}

/// Parses one value of a `key:value` term. Returns `None` if the key is unknown, as in `arn:aws`.
fn parse_keyed(key: &str, value: &str) -> Option<Result<Test, &'static str>> {
    const VERSION: &str = "A version is written as 5.1, >=5.0 or <5.";
    Some(match key {
        "provider" | "type" | "resource_type" if value.contains('*') => {
            Err("Give the whole name, or search for the word alone, as in aws_iam*.")
        }
        "provider" => Ok(Test::Provider(short_name(value).to_owned())),
        "type" | "resource_type" => Ok(Test::ResourceType(value.to_owned())),
        "cause" => value.parse().map(Test::Cause).map_err(|_| "That cause is not one of those at /causes."),
        "kind" => value
            .parse()
            .map(Test::Kind)
            .map_err(|_| "A kind is a word such as panic or inconsistent_result."),
        "owner" => value
            .parse()
            .map(Test::Owner)
            .map_err(|_| "An owner is a word such as provider, core or configuration."),
        "status" => value
            .parse()
            .map(Test::Status)
            .map_err(|_| "A status is new, confirmed, waiting, fixed or ignored."),
        "is" => value
            .parse()
            .map(Test::Is)
            .map_err(|_| "After is: comes open, regressed, growing or unclassified."),
        "group" => value.parse().map(Test::Group).map_err(|_| "A group is named by its number."),
        "day" => value
            .parse()
            .ok()
            .filter(|day: &NaiveDate| (2000..2200).contains(&day.year()))
            .map(Test::Day)
            .ok_or("A day is written as 2026-03-02."),
        "version" => version_keys(value).map(Test::ProviderVersion).ok_or(VERSION),
        "terraform" => version_keys(value).map(Test::TerraformVersion).ok_or(VERSION),
        _ => return None,
    })
}

/// Returns a provider's short name, given that, its source address or its repository.
pub(super) fn short_name(provider: &str) -> &str {
    provider.rsplit('/').next().unwrap_or(provider).trim_start_matches("terraform-provider-")
}

/// Returns the sort keys of the versions that a value such as `>=5.0` stands for.
fn version_keys(value: &str) -> Option<Range<i64>> {
    let number = value.trim_start_matches(['<', '>', '=']);
    let keys = Version::parse(number)?.keys();
    Some(match &value[..value.len() - number.len()] {
        "" | "=" => keys,
        ">=" => keys.start..i64::MAX,
        ">" => keys.end..i64::MAX,
        "<=" => 0..keys.end,
        "<" => 0..keys.start,
        _ => return None,
    })
}

fn parse_words(term: &str) -> Option<Test> {
    let words: Vec<_> = search_words::split(term).map(str::to_owned).collect();
    if words.is_empty() {
        return None;
    }
    Some(Test::Words { words, is_prefix: term.ends_with('*') })
}
