//! Expands output that another program quoted in a line of its own log.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::layer::{Layer, line_ranges};
use super::{Line, Origin, Quotes, unescape_into};

static LOGFMT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^ *(?:[a-z_.]+=(?:"[^"]*"|[^ "]*) +)*?(?:msg=(?:"(?P<quoted>(?:[^"\\]|\\.)*)"?.*|(?P<bare>.*))|level=[a-z]+ *)$"#)
        .expect("a valid pattern")
});

/// A container's or a log service's record of one line.
static JSON_LOG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^ *\{(?:"[a-zA-Z_]+": ?"[^"\\]*", ?)*"(?:log|msg|textPayload)": ?"((?:[^"\\]|\\.)*?)(?:(?:\\r)?\\n)?"(?:,.*)?\},? *$"#)
        .expect("a valid pattern")
});

static OPENER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("Error: |panic: |diffs didn.t match|When (?:applying|expanding)|Mismatch reason|will perform the following")
        .expect("a valid pattern")
});

/// Where a value starts whose escapes are Terraform's own.
const VALUE_OPENERS: [&str; 2] = ["StringVal(\"", "Old:\""];

struct Quoted {
    range: Range<usize>,
    quotes: Option<Quotes>,
}

pub fn expand(text: &str, lines: &[Line]) -> Option<Layer> {
    let quoted_in = |range: Range<usize>, line: &Line| {
        let content = &text[range];
        (line.origin != Origin::Log)
            .then(|| json_log(content).or_else(|| logfmt(content)).or_else(|| one_liner(content)))
            .flatten()
    };
    line_ranges(text).zip(lines).find_map(|(range, line)| quoted_in(range, line))?;

    let mut layer = Layer::for_text(text);
    for (range, &line) in line_ranges(text).zip(lines) {
        let Quoted { range: inner, quotes } =
            quoted_in(range.clone(), &line).unwrap_or(Quoted { range: 0..range.len(), quotes: None });
        let inner = range.start + inner.start..range.start + inner.end;
        layer.set_aside(text, range.start..inner.start);
        layer.set_aside(text, inner.end..range.end);
        let before = layer.kept.text().len();
        match quotes {
            Some(quotes) => unescape_into(&mut layer.kept, text, inner, quotes),
            None => layer.kept.keep(text, inner),
        }
        let breaks = layer.kept.text()[before..].matches('\n').count();
        layer.lines.extend(std::iter::repeat_n(line, breaks));
        layer.end_line(text, range.end, line);
    }
    Some(layer)
}

fn json_log(line: &str) -> Option<Quoted> {
    let has_key = line.trim_ascii_start().starts_with("{\"")
        && ["\"log\":", "\"msg\":", "\"textPayload\":"].iter().any(|key| line.contains(key));
    // An API's error body may have a `msg` too, but no level.
    if !has_key || line.contains("\"msg\":") && !line.contains("\"level\":") {
        return None;
    }
    Some(Quoted { range: JSON_LOG.captures(line)?.get(1)?.range(), quotes: Some(Quotes::Escaped) })
}

fn logfmt(line: &str) -> Option<Quoted> {
    if !line.contains("msg=") && !line.contains("level=") {
        return None;
    }
    let fields = LOGFMT.captures(line)?;
    Some(match (fields.name("quoted"), fields.name("bare")) {
        (Some(quoted), _) => Quoted { range: quoted.range(), quotes: Some(Quotes::Escaped) },
        (_, Some(bare)) => {
            let quotes = one_liner(bare.as_str()).and_then(|quoted| quoted.quotes);
            Quoted { range: bare.range(), quotes }
        }
        _ => Quoted { range: line.len()..line.len(), quotes: None },
    })
}

/// Returns a whole diagnostic on one line, with `\n` for its line breaks.
fn one_liner(line: &str) -> Option<Quoted> {
    let first_break = line.find("\\n")?;
    let body = line.trim_ascii_start();
    // Terraform's own JSON is a format, not damage; so is a string in a plan.
    let is_own = body.starts_with("{\"@")
        || body.starts_with("{\"format_version")
        || body.starts_with("\"detail\"")
        || body.starts_with(['+', '-', '~']);
    let first_value = VALUE_OPENERS.iter().filter_map(|opener| line.find(opener)).min();
    if is_own || first_value.is_some_and(|value| value < first_break) {
        return None;
    }
    let opener = OPENER.find(line).filter(|opener| first_value.is_none_or(|value| opener.start() < value))?;
    let has_paragraphs = ["\\n\\n", "\\n│", "\\n ", "\\n\\t", "\\r\\n\\r\\n"]
        .iter()
        .any(|mark| line[opener.start()..].contains(mark));
    let quotes = if first_value.is_some() { Quotes::Literal } else { Quotes::Escaped };
    has_paragraphs.then_some(Quoted { range: 0..line.len(), quotes: Some(quotes) })
}
