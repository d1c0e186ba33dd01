//! Recognises values that mean the same and are written differently.

use chrono::NaiveDateTime;

use super::shapes::instant;
use crate::model::leaf::Spelling;
use crate::model::value::Value;
use crate::pattern;
use crate::redact::placeholder::without_variants;

/// What a suffix such as `h` or `Gi` multiplies by.
type Unit = fn(&str) -> Option<f64>;

pattern!(AMOUNT = r"([0-9]+(?:\.[0-9]+)?) ?([A-Za-z]*)");

/// Returns how two values are spelled differently, or `None` if they mean different things.
pub fn same_meaning(planned: &Value, actual: &Value) -> Option<Spelling> {
    if let (Value::List(items), single) | (single, Value::List(items)) = (planned, actual) {
        return (items.as_slice() == std::slice::from_ref(single)).then_some(Spelling::Notation);
    }
    let (one, other) = planned.scalar().zip(actual.scalar())?;
    if one == other {
        return Some(Spelling::Notation);
    }
    let is_number = matches!(planned, Value::Number(_));
    let equal_after = |change: &dyn Fn(&str) -> String| change(one) == change(other);
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let folded = |text: &str| without_variants(&squeezed(text)).to_lowercase();
    let unmarked = |text: &str| folded(text).trim_end_matches(['.', '/']).to_owned();
    let letters = |text: &str| folded(text).chars().filter(|c| c.is_alphanumeric()).collect::<String>();

    if !is_number && are_other_versions(one, other) {
        None
    } else if equal_after(&squeezed) {
        Some(Spelling::Whitespace)
    } else if amount(one, |unit| bytes(unit, 1000.0))
        .zip(amount(other, |unit| bytes(unit, 1000.0)))
        .is_some_and(|(one, other)| one.max(other) > 1e8 * one.min(other))
    {
        // `100m` and `100M`
        None
    } else if equal_after(&folded) {
        Some(Spelling::Case)
    } else if equal_after(&unmarked) {
        Some(Spelling::TrailingMark)
    } else if same_amount(one, other)
        || instant(one).zip(instant(other)).is_some_and(same_instant)
        || equal_after(&unescaped)
    {
        Some(Spelling::Notation)
    } else if is_number || one.starts_with(['{', '[']) || one.contains('\n') {
        None
    } else if equal_after(&letters) && letters(one).contains(char::is_alphabetic) {
        Some(Spelling::Punctuation)
    } else {
        let (one, other) = (unmarked(one), unmarked(other));
        (qualifies(&one, &other) || qualifies(&other, &one)).then_some(Spelling::Qualified)
    }
}

/// Returns whether two strings are equal as numbers and differ as versions, as `1.30` and `1.3` do.
fn are_other_versions(one: &str, other: &str) -> bool {
    let parts = |text: &str| {
        let (major, minor) =
            text.split_once('.').filter(|(_, minor)| minor.len() <= 2 && !minor.starts_with('0'))?;
        Some((major.parse::<u16>().ok()?, minor.parse::<u8>().ok()?))
    };
    parts(one).zip(parts(other)).is_some_and(|(one, other)| one != other)
}

/// Returns the text without the escapes of URLs and HTML.
fn unescaped(text: &str) -> String {
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&amp;", "&")];
    let text = percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    entities.iter().fold(text, |text, (entity, character)| text.replace(entity, character))
}

/// Returns whether two times are equal, but for the fraction of a second that only one of them has.
fn same_instant((one, other): (NaiveDateTime, NaiveDateTime)) -> bool {
    let [one, other] = [one, other].map(|time| time.and_utc());
    let is_rounded = |nanos: u32, full: u32| {
        [1_000, 1_000_000, 1_000_000_000].iter().any(|unit| full - full % unit == nanos)
    };
    let nanos = [one, other].map(|time| time.timestamp_subsec_nanos());
    one.timestamp() == other.timestamp() && (is_rounded(nanos[0], nanos[1]) || is_rounded(nanos[1], nanos[0]))
}

fn same_amount(one: &str, other: &str) -> bool {
    if let (Ok(first), Ok(second)) = (one.parse::<f64>(), other.parse::<f64>()) {
        let has_fraction = first.fract() != 0.0 || second.fract() != 0.0;
        let tolerance = if has_fraction { 2e-7 } else { 2.0 * f64::EPSILON };
        return first.is_finite() && (first - second).abs() <= tolerance * first.abs();
    }
    let units: [Unit; 3] = [seconds, |unit| bytes(unit, 1024.0), |unit| bytes(unit, 1000.0)];
    units.iter().any(|unit| {
        amount(one, *unit)
            .zip(amount(other, *unit))
            .is_some_and(|(one, other)| (one - other).abs() <= 1e-9 * one.abs())
    })
}

/// Returns the sum of `1h30m`, `PT90M` or `2Gi` in one unit.
fn amount(text: &str, unit: Unit) -> Option<f64> {
    if text.len() > 40 {
        return None;
    }
    let text = text
        .strip_prefix('P')
        .map_or_else(|| text.to_owned(), |period| period.replace('T', "").to_lowercase());
    let mut length = 0;
    let mut sum = 0.0;
    for term in AMOUNT.captures_iter(&text) {
        length += term[0].len();
        sum += term[1].parse::<f64>().ok()? * unit(&term[2])?;
    }
    (length > 0 && length == text.len()).then_some(sum)
}

fn seconds(unit: &str) -> Option<f64> {
    Some(match unit.trim_end_matches('s') {
        "m" if unit == "ms" => 0.001,
        "" | "sec" | "second" => 1.0,
        "m" | "min" | "minute" => 60.0,
        "h" | "hour" => 3600.0,
        "d" | "day" => 86_400.0,
        "w" | "week" => 604_800.0,
        _ => return None,
    })
}

fn bytes(unit: &str, base: f64) -> Option<f64> {
    if unit == "m" {
        return Some(0.001);
    }
    let unit = unit.to_ascii_lowercase();
    let power =
        ["", "k", "m", "g", "t"].iter().position(|prefix| *prefix == unit.trim_end_matches(['b', 'i']))?;
    Some(if unit.contains('i') { 1024.0 } else { base }.powi(i32::try_from(power).ok()?))
}

/// Returns whether `full` is `short` with a path before it, a default after it or quotes around it.
fn qualifies(short: &str, full: &str) -> bool {
    const DEFAULT_ENDINGS: [&str; 8] = [":443", ":80", "/32", "/128", ".0", ".0.0", ":latest", ".git"];
    let ends_path = full
        .strip_suffix(short)
        .is_some_and(|path| path.ends_with(['/', ':']) || path == "v" || short.starts_with('/'));
    let is_completed =
        full.strip_prefix(short).is_some_and(|rest| DEFAULT_ENDINGS.contains(&rest) || rest.starts_with('.'));
    let is_quoted = full.trim_matches(['"', '\'']) == short;
    !short.is_empty() && (ends_path && short.len() >= 3 || is_completed || is_quoted)
}
