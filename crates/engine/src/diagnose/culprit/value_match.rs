//! Tells whether a value that changed upstream accounts for one that changed downstream.

use crate::diff::shapes;
use crate::model::leaf::{Leaf, Relation};
use crate::model::value::Value;
use crate::redact::{SecretKind, placeholder};

const MAX_COMPARED_BYTES: usize = 16 << 10;
/// A value of at most this length may stand in another by chance.
const CHANCE_LENGTH: usize = 3;
/// What a configuration may do to a value on its way downstream.
const ENCODINGS: [fn(&str) -> String; 5] =
    [str::to_owned, str::to_lowercase, str::to_uppercase, json_encode, url_encode];

/// How well an upstream change accounts for a downstream one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Match {
    /// The error's values are hashed or hidden, so any real change could be behind them.
    Possible,
    /// Both changed in the same way.
    SameEdit,
    /// The upstream value is a part of the downstream one.
    Embedded,
    Equal,
}

/// A text before and after it changed.
struct Edit {
    old: String,
    new: String,
}

impl Match {
    /// Returns a number that is higher the better the match is.
    pub fn score(self) -> u8 {
        match self {
            Self::Possible => 0,
            Self::SameEdit => 1,
            Self::Embedded => 2,
            Self::Equal => 3,
        }
    }
}

/// Returns how well the upstream `cause` accounts for the downstream `effect`, if it does at all.
pub fn accounts_for(cause: &Leaf, effect: &Leaf) -> Option<Match> {
    if cause.planned == effect.planned && cause.actual == effect.actual {
        let is_same_key = !cause.changes_shape()
            || cause.path.0.last() == effect.path.0.last()
            || cause.planned != Value::Absent && cause.actual != Value::Absent;
        return is_same_key.then_some(Match::Equal);
    }
    let by_values = match (Edit::from_leaf(cause), Edit::from_leaf(effect)) {
        (Some(upstream), Some(downstream)) => match_texts(&upstream, &downstream),
        (Some(upstream), None) => stands_in_structure(&upstream, effect).then_some(Match::Embedded),
        (None, _) => is_same_growth(cause, effect).then_some(Match::SameEdit),
    };
    let may_be_hidden =
        is_opaque(&effect.planned) && is_opaque(&effect.actual) && cause.relation != Relation::NullVsEmpty;
    by_values.or(may_be_hidden.then_some(Match::Possible))
}

impl Edit {
    /// Returns `None` where a side is a structure that is not empty.
    fn from_leaf(leaf: &Leaf) -> Option<Self> {
        let text = |value: &Value| match value.scalar() {
            Some(scalar) => {
                let head = &scalar[..scalar.floor_char_boundary(MAX_COMPARED_BYTES)];
                Some(placeholder::without_variants(head).into_owned())
            }
            None => value.is_empty().then(String::new),
        };
        Some(Self { old: text(&leaf.planned)?, new: text(&leaf.actual)? })
    }

    fn is_change(&self) -> bool {
        self.old != self.new
    }

    fn differing(&self) -> (&str, &str) {
        shapes::differing(&self.old, &self.new)
    }
}

fn match_texts(upstream: &Edit, downstream: &Edit) -> Option<Match> {
    if upstream.is_change() && upstream.old == downstream.old && upstream.new == downstream.new {
        return Some(Match::Equal);
    }
    let mut encoded =
        ENCODINGS.iter().map(|encode| Edit { old: encode(&upstream.old), new: encode(&upstream.new) });
    // Redaction makes spellings that differ in case equal here.
    let is_same_respelling = !upstream.is_change()
        && !downstream.is_change()
        && !upstream.old.is_empty()
        && downstream.old.contains(&upstream.old);
    if is_same_respelling || encoded.any(|upstream| is_embedded(&upstream, downstream)) {
        return Some(Match::Embedded);
    }
    is_same_edit(upstream, downstream).then_some(Match::SameEdit)
}

fn is_embedded(upstream: &Edit, downstream: &Edit) -> bool {
    let Edit { old, new } = upstream;
    let changed_once = upstream.differing() == downstream.differing()
        && downstream.old.contains(old)
        && downstream.new.contains(new);
    let changed_everywhere = || !old.is_empty() && downstream.old.replace(old, new) == downstream.new;
    upstream.is_change() && (changed_once || changed_everywhere())
}

fn is_same_edit(upstream: &Edit, downstream: &Edit) -> bool {
    let is_only_in = |value: &str, one: &str, other: &str| {
        value.len() > CHANCE_LENGTH && one.contains(value) && !other.contains(value)
    };
    upstream.is_change()
        && (upstream.differing() == downstream.differing() || is_scaled(upstream, downstream))
        || is_only_in(&upstream.old, &downstream.old, &downstream.new)
        || is_only_in(&upstream.new, &downstream.new, &downstream.old)
}

/// Returns whether two numbers changed in step, as in `size * 1024` or `revision + 1`.
fn is_scaled(upstream: &Edit, downstream: &Edit) -> bool {
    let values = [&upstream.old, &upstream.new, &downstream.old, &downstream.new];
    let [Ok(old), Ok(new), Ok(planned), Ok(actual)] = values.map(|value| value.parse::<f64>()) else {
        return false;
    };
    (planned * new - actual * old).abs() < 1e-6 || (actual - planned - (new - old)).abs() < 1e-6
}

/// Returns whether either text is a key or a value in the effect. Of a set element, only one side is printed.
fn stands_in_structure(Edit { old, new }: &Edit, effect: &Leaf) -> bool {
    let holds_old = |value: &Value| {
        value.scalar().is_some_and(|text| text == old || old.len() > CHANCE_LENGTH && text.contains(old))
    };
    let is_new = |value: &Value| value.scalar() == Some(new);
    let key = effect.path.last_name();
    !old.is_empty() && (effect.planned.any(&holds_old) || key == old)
        || !new.is_empty() && (effect.actual.any(&is_new) || key == new)
}

/// Returns whether two collections both grew, or both shrank.
fn is_same_growth(cause: &Leaf, effect: &Leaf) -> bool {
    cause.relation == effect.relation
        && [cause, effect].iter().all(|leaf| leaf.changes_shape() && leaf.planned != Value::Absent)
}

/// Returns whether a value is hashed or hidden.
fn is_opaque(value: &Value) -> bool {
    let Some(text) = value.scalar() else { return *value == Value::described("sensitive") };
    let kind = placeholder::first_kind(text);
    shapes::is_digest(text)
        || matches!(kind, Some(SecretKind::Digest | SecretKind::Encoded | SecretKind::Random))
}

/// Encodes as Terraform's `jsonencode` does, without the quotes.
fn json_encode(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted.trim_matches('"').replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026")
}

/// Encodes as Terraform's `urlencode` does.
fn url_encode(text: &str) -> String {
    let encode = |byte: u8| match byte {
        b' ' => "+".to_owned(),
        _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    text.bytes().map(encode).collect()
}
