//! The suspects of a crash: its frames or, without any, the code that can crash in that way.

use tftriage_engine::{Cause, ErrorKind};

use super::{Vote, nearness};
use crate::case::Case;
use crate::go::{Declaration, Syntax};
use crate::uses::Access;

/// How many lines after reading an attribute its value is still taken to be in use.
const LINES_IN_USE: usize = 8;

pub fn votes<'p>(case: &Case<'_, 'p>) -> Vec<Vote<'p>> {
    if case.frames.is_empty() {
        return without_frames(case);
    }
    let mut votes = Vec::new();
    for (depth, &(function, line)) in case.frames.iter().enumerate() {
        let place =
            if line.is_some() { "on this line" } else { "in this function, at a line of another release" };
        let reason = match depth.checked_sub(1) {
            None => format!("The innermost frame of the provider is {place}."),
            Some(inner) => format!(
                "The stack calls `{}` {place}, which may pass it a bad value.",
                case.frames[inner].0.name()
            ),
        };
        let score = if depth == 0 { 3.0 } else { 1.8 / depth as f64 };
        votes.push(Vote { declaration: function, line: line.unwrap_or(function.line()), score, reason });
    }
    votes
}

fn without_frames<'p>(case: &Case<'_, 'p>) -> Vec<Vote<'p>> {
    let Some(finding) = case.finding.filter(|finding| finding.kind == ErrorKind::Panic) else {
        return Vec::new();
    };
    let message = finding.stack.as_ref().and_then(|stack| stack.message.as_deref()).unwrap_or_default();
    let wanted_type = message.rsplit_once(", not ").map(|(_, ty)| ty.replace(' ', ""));
    let can_crash = |node: &Syntax<'p>| match (finding.cause, node.kind()) {
        (Cause::TypeAssertion, "type_assertion_expression") => {
            let is_checked = node
                .parent()
                .and_then(Syntax::parent)
                .is_some_and(|statement| statement.list("left").len() > 1);
            let ty = node.field("type").map(|ty| ty.text().replace("any", "interface{}"));
            !is_checked && (wanted_type.is_none() || ty == wanted_type)
        }
        (Cause::IndexOutOfRange, "index_expression") => {
            node.field("index").is_some_and(|index| index.kind() == "int_literal")
        }
        (Cause::NilDereference, "unary_expression") => node.text().starts_with('*'),
        _ => false,
    };
    let first_risk = |function: Declaration<'p>, line: usize| {
        let mut nodes = function.syntax()?.descendants();
        nodes.find(|node| (line..line + LINES_IN_USE).contains(&node.line()) && can_crash(node))
    };

    let mut votes = Vec::new();
    for target in &case.targets {
        for place in &target.uses.places {
            let is_side = (place.access == Access::Stores) == (finding.cause == Cause::NilDereference);
            if let Some(risk) = first_risk(place.declaration, place.line).filter(|_| is_side) {
                let reason = format!(
                    "It works with `{}`, which the report names, and this line can crash in that way.",
                    target.attribute.path
                );
                votes.push(Vote {
                    declaration: place.declaration,
                    line: risk.line(),
                    score: 1.3 * nearness(case, place.declaration),
                    reason,
                });
            }
        }
    }
    votes
}
