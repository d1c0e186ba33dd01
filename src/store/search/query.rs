//! The search language: `provider:aws cause:null_vs_empty,order_changed version:>=5.0 -status:fixed tags_all`.

use std::ops::Range;
use std::str::FromStr;

use chrono::{Datelike, NaiveDate};
use sqlx::{Postgres, QueryBuilder};
use strum::EnumString;
use tftriage_engine::{Cause, ErrorKind, Owner, Version};

use super::matches::Span;
use crate::store::groups::GroupStatus;
use crate::store::reports::words;

const MAX_TERMS: usize = 30;

/// All of its terms must hold.
#[derive(Debug, Clone, Default)]
pub struct Search(Vec<Term>);

#[derive(Debug, Clone)]
struct Term {
    is_negated: bool,
    /// One of them must hold.
    tests: Vec<Test>,
}

#[derive(Debug, Clone)]
enum Test {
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
    /// A `tsquery`.
    Words(String),
}

#[derive(Debug, Clone, Copy, EnumString)]
#[strum(serialize_all = "snake_case")]
enum Flag {
    Open,
    Regressed,
    Growing,
    Unclassified,
}

/// Which list is searched. Its rows are `groups` or `listings`.
#[derive(Clone, Copy, PartialEq, Eq, serde::Deserialize, strum::Display, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Listed {
    Groups,
    Reports,
}

impl FromStr for Search {
    /// What is wrong, without the search's own text.
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.replace(char::is_control, " ").to_lowercase();
        if text.split([' ', ',']).filter(|piece| !piece.is_empty()).count() > MAX_TERMS {
            return Err("A search takes at most 30 terms.");
        }
        let term = |word: &str| -> Result<Term, Self::Err> {
            let (is_negated, word) = word.strip_prefix('-').map_or((false, word), |rest| (true, rest));
            let keyed = word
                .split_once(':')
                .and_then(|(key, values)| values.split(',').map(|value| keyed(key, value)).collect());
            let tests = keyed.unwrap_or_else(|| text_query(word).map(Ok).into_iter().collect::<Vec<_>>());
            Ok(Term { is_negated, tests: tests.into_iter().collect::<Result<_, _>>()? })
        };
        let mut terms = text.split_whitespace().map(term).collect::<Result<Vec<_>, _>>()?;
        terms.retain(|term| !term.tests.is_empty());
        Ok(Self(terms))
    }
}

/// `None` if it is no key, as in `arn:aws`.
fn keyed(key: &str, value: &str) -> Option<Result<Test, &'static str>> {
    const VERSION: &str = "A version is written as 5.1, >=5.0 or <5.";
    Some(match key {
        "provider" | "type" | "resource_type" if value.contains('*') => {
            Err("Give the whole name, or search for the word alone, as in aws_iam*.")
        }
        "provider" => Ok(Test::Provider(value.to_owned())),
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

fn text_query(term: &str) -> Option<Test> {
    let words: Vec<_> = words::split(term).map(|word| format!("'{word}'")).collect();
    let prefix = if term.ends_with('*') { ":*" } else { "" };
    (!words.is_empty()).then(|| Test::Words(words.join(" & ") + prefix))
}

impl Search {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Appends ` AND …` for each term, and for the positions that a report may have.
    pub(crate) fn restrict(&self, sql: &mut QueryBuilder<Postgres>, listed: Listed, span: Option<Span>) {
        let within = span.map(|Span { first, last, .. }| format!(" AND position BETWEEN {first} AND {last}"));
        let implied = span.filter(|span| span.is_wide).map(|_| self.implied_words());
        let scope =
            Scope { listed, within: within.unwrap_or_default(), implied: implied.unwrap_or_default() };
        sql.push(&scope.within);
        for Term { is_negated, tests } in &self.0 {
            sql.push(" AND (");
            for (index, test) in tests.iter().enumerate() {
                test.push(sql.push(if index > 0 { " OR " } else { "" }), &scope);
            }
            sql.push(if *is_negated { ") IS NOT TRUE" } else { ")" });
        }
    }

    /// A report has the words of its providers and resource types. Asking for those too lets the index
    /// of words rule out most of the reports that the other terms would rule out one by one.
    /// In a short span, that costs more than it saves.
    fn implied_words(&self) -> String {
        let names = self.0.iter().filter_map(|term| match &term.tests[..] {
            [Test::Provider(name) | Test::ResourceType(name)] if !term.is_negated => Some(name.as_str()),
            _ => None,
        });
        words::to_index(names).split_whitespace().map(|word| format!(" & '{word}'")).collect()
    }
}

/// What the tests of one query share.
struct Scope {
    listed: Listed,
    /// A condition on `position`, which Postgres does not carry from one table to another.
    within: String,
    /// The end of a `tsquery`.
    implied: String,
}

impl Test {
    fn push(&self, sql: &mut QueryBuilder<Postgres>, scope: &Scope) {
        let listed = scope.listed;
        use Listed::{Groups, Reports};
        let (of_group, end) = match listed {
            Groups => ("(", ")"),
            Reports => ("EXISTS (SELECT FROM groups WHERE id = group_id AND ", ")"),
        };
        match (self, listed) {
            (Self::Provider(name), Groups) => sql.push("providers @> ").push_bind(vec![name.clone()]),
            (Self::Provider(name), Reports) => sql.push("provider = ").push_bind(name),
            (Self::ResourceType(name), Groups) => {
                sql.push("resource_types @> ").push_bind(vec![name.clone()])
            }
            (Self::ResourceType(name), Reports) => sql.push("resource_type = ").push_bind(name),
            (Self::Cause(cause), _) => sql.push("cause = ").push_bind(cause.to_string()),
            (Self::Kind(kind), _) => sql.push("kind = ").push_bind(kind.to_string()),
            (Self::Owner(owner), _) => {
                sql.push(of_group).push("owner = ").push_bind(owner.to_string()).push(end)
            }
            (Self::Status(status), _) => {
                sql.push(of_group).push("status = ").push_bind(status.to_string()).push(end)
            }
            (Self::Is(Flag::Open), _) => {
                sql.push(of_group).push("(status NOT IN ('fixed', 'ignored') OR is_regressed)").push(end)
            }
            (Self::Is(Flag::Regressed), _) => sql.push(of_group).push("is_regressed").push(end),
            (Self::Is(Flag::Growing), _) => sql.push(of_group).push("is_growing").push(end),
            (Self::Is(Flag::Unclassified), Groups) => sql.push("cause = 'undetermined'"),
            (Self::Is(Flag::Unclassified), Reports) => sql.push("cause IS NULL OR cause = 'undetermined'"),
            (Self::Group(id), Groups) => sql.push("id = ").push_bind(id),
            (Self::Group(id), Reports) => sql.push("group_id = ").push_bind(id),
            (Self::Day(day), _) => {
                sql.push(if listed == Groups { "id IN (SELECT group_id FROM listings WHERE " } else { "(" });
                sql.push("position >= first_position(")
                    .push_bind(day)
                    .push(") AND position < first_position(");
                sql.push_bind(day).push(" + 1))")
            }
            (Self::ProviderVersion(keys) | Self::TerraformVersion(keys), _) => {
                let column =
                    if matches!(self, Self::ProviderVersion(_)) { "provider_key" } else { "terraform_key" };
                let (after, between) = match listed {
                    Groups => ("s && int8range(", ", ".to_owned()),
                    Reports => (" >= ", format!(" AND ({column} < ")),
                };
                sql.push(column).push(after).push_bind(keys.start).push(between).push_bind(keys.end).push(")")
            }
            (Self::Words(query), Groups) => sql.push("words @@ ").push_bind(query).push("::tsquery"),
            (Self::Words(query), Reports) => sql
                .push("EXISTS (SELECT FROM report_words WHERE position = listings.position AND words @@ ")
                .push_bind(format!("{query}{}", scope.implied))
                .push(format!("::tsquery{})", scope.within)),
        };
    }
}
