//! Turns the terms of a search into SQL conditions.

use sqlx::{Postgres, QueryBuilder};
use tftriage_engine::search_words;

use crate::domain::search::Listed;
use crate::domain::search::query::{Flag, Search, Term, Test};

/// A range of reports' positions, and so a span of time.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub first: i64,
    pub last: i64,
    pub is_wide: bool,
}

/// Appends ` AND …` for each term, and for the positions that a report may have.
pub fn push_conditions(
    search: &Search,
    sql: &mut QueryBuilder<Postgres>,
    listed: Listed,
    span: Option<Span>,
) {
    let within = span.map(|Span { first, last, .. }| format!(" AND position BETWEEN {first} AND {last}"));
    let implied = if span.is_some_and(|span| span.is_wide) { implied_words(search) } else { String::new() };
    let scope = Scope { listed, within: within.unwrap_or_default(), implied };
    sql.push(&scope.within);
    for Term { is_negated, tests } in search.terms() {
        sql.push(" AND (");
        for (index, test) in tests.iter().enumerate() {
            push_test(test, sql.push(if index > 0 { " OR " } else { "" }), &scope);
        }
        sql.push(if *is_negated { ") IS NOT TRUE" } else { ")" });
    }
}

/// Returns the words that the search's providers and resource types imply, as the end of a `tsquery`.
///
/// Asking for those too lets the index of words rule out most of the reports that the other terms would rule
/// out one by one. In a short span, that costs more than it saves.
fn implied_words(search: &Search) -> String {
    let names = search.terms().iter().filter_map(|term| match &term.tests[..] {
        [Test::Provider(name) | Test::ResourceType(name)] if !term.is_negated => Some(name.as_str()),
        _ => None,
    });
    search_words::distinct(&Vec::from_iter(names))
        .split_whitespace()
        .map(|word| format!(" & '{word}'"))
        .collect()
}

/// What the tests of one query share.
struct Scope {
    listed: Listed,
    /// A condition on `position`, which Postgres does not carry from one table to another.
    within: String,
    /// The end of a `tsquery`.
    implied: String,
}

fn push_test(test: &Test, sql: &mut QueryBuilder<Postgres>, scope: &Scope) {
    let listed = scope.listed;
    use Listed::{Groups, Reports};
    let (of_group, end) = match listed {
        Groups => ("(", ")"),
        Reports => ("EXISTS (SELECT FROM groups WHERE id = group_id AND ", ")"),
    };
    match (test, listed) {
        (Test::Provider(name), Groups) => sql.push("providers @> ").push_bind(vec![name.clone()]),
        (Test::Provider(name), Reports) => sql.push("provider = ").push_bind(name),
        (Test::ResourceType(name), Groups) => sql.push("resource_types @> ").push_bind(vec![name.clone()]),
        (Test::ResourceType(name), Reports) => sql.push("resource_type = ").push_bind(name),
        (Test::Cause(cause), _) => sql.push("cause = ").push_bind(cause.to_string()),
        (Test::Kind(kind), _) => sql.push("kind = ").push_bind(kind.to_string()),
        (Test::Owner(owner), _) => sql.push(of_group).push("owner = ").push_bind(owner.to_string()).push(end),
        (Test::Status(status), _) => {
            sql.push(of_group).push("status = ").push_bind(status.to_string()).push(end)
        }
        (Test::Is(Flag::Open), _) => {
            sql.push(of_group).push("(status NOT IN ('fixed', 'ignored') OR is_regressed)").push(end)
        }
        (Test::Is(Flag::Regressed), _) => sql.push(of_group).push("is_regressed").push(end),
        (Test::Is(Flag::Growing), _) => sql.push(of_group).push("is_growing").push(end),
        (Test::Is(Flag::Unclassified), Groups) => sql.push("cause = 'undetermined'"),
        (Test::Is(Flag::Unclassified), Reports) => sql.push("cause IS NULL OR cause = 'undetermined'"),
        (Test::Group(id), Groups) => sql.push("id = ").push_bind(id),
        (Test::Group(id), Reports) => sql.push("group_id = ").push_bind(id),
        (Test::Day(day), _) => {
            sql.push(if listed == Groups { "id IN (SELECT group_id FROM listings WHERE " } else { "(" });
            sql.push("position >= first_position(").push_bind(day).push(") AND position < first_position(");
            sql.push_bind(day).push(" + 1))")
        }
        (Test::ProviderVersion(keys) | Test::TerraformVersion(keys), _) => {
            let column =
                if matches!(test, Test::ProviderVersion(_)) { "provider_key" } else { "terraform_key" };
            let (after, between) = match listed {
                Groups => ("s && int8range(", ", ".to_owned()),
                Reports => (" >= ", format!(" AND ({column} < ")),
            };
            sql.push(column).push(after).push_bind(keys.start).push(between).push_bind(keys.end).push(")")
        }
        (Test::Words { words, is_prefix }, Groups) => {
            sql.push("words @@ ").push_bind(tsquery(words, *is_prefix)).push("::tsquery")
        }
        (Test::Words { words, is_prefix }, Reports) => sql
            .push("EXISTS (SELECT FROM report_words WHERE position = listings.position AND words @@ ")
            .push_bind(tsquery(words, *is_prefix) + &scope.implied)
            .push(format!("::tsquery{})", scope.within)),
    };
}

/// Returns the `tsquery` that asks for all the words, the last of them perhaps as a prefix.
fn tsquery(words: &[String], is_prefix: bool) -> String {
    let quoted: Vec<_> = words.iter().map(|word| format!("'{word}'")).collect();
    quoted.join(" & ") + if is_prefix { ":*" } else { "" }
}
