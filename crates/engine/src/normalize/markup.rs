//! Strips Markdown and HTML that ended up inside a line.

use std::sync::LazyLock;

use regex::Regex;

use super::layer::{Layer, line_ranges};
use super::{Line, Origin};

static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"\[(?P<text>[^\[\]]+)\]\((?P<target>(?:https?|mailto):(?:[^ ()]|\([^ ()]*\))*(?:\([^ ()]*)??)\)",
        r"|(?P<break><br ?/?>| ?(?:│|â”‚|Γöé|╷|╵) ?)",
        r"|</?(?:details|summary|pre|code)>",
        r"|\*\*(?P<bold>[A-Z][^*│]{2,})\*\*",
        r"|&(?P<entity>quot|#34|#39|gt|lt);",
    ))
    .expect("a valid pattern")
});

pub fn strip(text: &str, lines: &[Line]) -> Option<Layer> {
    let has_markup = |content: &str, line: &Line| {
        line.origin != Origin::Log && !content.starts_with('{') && MARKUP.is_match(content)
    };
    line_ranges(text).zip(lines).find(|(range, line)| has_markup(&text[range.clone()], line))?;

    let mut layer = Layer::for_text(text);
    for (range, &line) in line_ranges(text).zip(lines) {
        let content = &text[range.clone()];
        let absolute = |found: regex::Match<'_>| range.start + found.start()..range.start + found.end();
        let mut done = range.start;
        let is_marked_up = has_markup(content, &line);
        for found in MARKUP.captures_iter(if is_marked_up { content } else { "" }) {
            let whole = absolute(found.get_match());
            layer.kept.keep(text, done..whole.start);
            done = whole.end;
            if let Some(inner) = found.name("text").or(found.name("bold")) {
                layer.kept.keep(text, absolute(inner));
            }
            if let Some(target) = found.name("target") {
                layer.set_aside(text, absolute(target));
            } else if found.name("break").is_some() {
                layer.kept.put("\n", whole);
                layer.lines.push(line);
            } else if let Some(entity) = found.name("entity") {
                layer.kept.put(character(entity.as_str()), whole);
            }
        }
        layer.kept.keep(text, done..range.end);
        layer.end_line(text, range.end, line);
    }
    Some(layer)
}

fn character(entity: &str) -> &'static str {
    match entity {
        "gt" => ">",
        "lt" => "<",
        "#39" => "'",
        _ => "\"",
    }
}
