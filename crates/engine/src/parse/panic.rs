//! Parses Go panics, from Terraform itself or from a plugin.

use std::ops::Range;

use super::Passage;
use crate::model::address::{Address, Provider};
use crate::model::enums::ErrorKind;
use crate::model::observation::{Extent, Observation, Stage, Symptom};
use crate::model::stack::{Backtrace, StackFrame, short_name};
use crate::pattern;
use crate::tokenize;

const STACK_REACH: usize = 30_000;
/// How far a crash's banner may be from its stack.
const BANNER_REACH: usize = 1500;
const MAX_FRAME_LINES: usize = 200;
const MAX_PATH_BYTES: usize = 500;

pattern!(START = r"(?m)(?:^|[\s`])(?:panic|fatal\s+error):\s|^\s*goroutine\s+[0-9]+\s+\[running[^\]]*\]");
pattern!(
    BANNER = r"!!!\s*(?:TERRAFORM|OPENTOFU)\s+CRASH\s*!!!|Stack\s+trace\s+from\s+the\s+(\S+)\s+plugin|The\s+(\S+)\s+plugin\s+crashed"
);
pattern!(GOROUTINE = r"goroutine\s+[0-9]+\s+\[[^\]]*\]:?");
pattern!(
    FRAME = r"(?-u)(?:^|\s)(?P<symbol>(?:[\w.~-]+/)*[\w%-]+\.(?:\(\*?\w+(?:\[\.\.\.\])?\)\.)?[\w.-]+(?:\[\.\.\.\])?)\((?:0x|\{|\.\.\.|\)|_)|(?P<file>[\w.-]+\.go):(?P<line>[0-9]+)"
);
pattern!(PLUGIN = r"(?-u)terraform-provider-([a-z0-9]+(?:-[a-z0-9]+)*)|/builtin/providers/([a-z0-9]+)");
pattern!(
    ADDRESS =
        r#"(?-u)(?:module\.[\w-]+(?:\[[ -\\^-~]*\])?\.)*(?:data\.|ephemeral\.)?\b[a-z][a-z0-9]*_\w+\.[\w-]+"#
);
pattern!(
    RESOURCE_FUNCTION = r"(?-u)[.*](?:(?P<data>[dD]ata[sS]ource)|_?[rR]esource)(?P<name>[A-Z]\w*?)(?:Create|Read|Update|Delete|Import|Exists|CustomizeDiff)|\(\*(?P<receiver>\w+?)(?:Resource|(?P<source>DataSource))\)"
);

/// Returns an observation for each panic, and for each crash's banner.
pub fn find_crashes(passage: &Passage) -> Vec<Observation> {
    let text = passage.text();
    if !["panic:", "fatal", "goroutine", "CRASH", "crashed", "Stack trace"]
        .iter()
        .any(|word| text.contains(word))
    {
        return Vec::new();
    }
    let mut observations = Vec::new();
    let mut done = 0;
    let mut starts = START.find_iter(text).peekable();
    while let Some(start) = starts.next() {
        let at =
            start.end() - start.as_str().trim_start_matches(|c: char| c.is_whitespace() || c == '`').len();
        // The first goroutine, and a recovered panic's second message, belong to this one.
        let first_stack = GOROUTINE
            .find(&text[at..text.floor_char_boundary(at + BANNER_REACH)])
            .map_or(at, |found| at + found.end());
        while starts.next_if(|next| next.start() < first_stack).is_some() {}
        let end = starts
            .peek()
            .map_or(text.len(), regex::Match::start)
            .min(text.floor_char_boundary(at + STACK_REACH));
        let lead = &text[text.ceil_char_boundary(at.saturating_sub(BANNER_REACH)).max(done).min(at)..at];
        // A fatal error lists every goroutine, and several may be running.
        let is_further_goroutine =
            !observations.is_empty() && text[at..].starts_with("goroutine") && !BANNER.is_match(lead);
        if !is_further_goroutine {
            observations.extend(parse_panic(passage, lead, at..end));
        }
        done = first_stack;
    }
    for banner in BANNER.captures_iter(text) {
        let mut observation = Observation::new(ErrorKind::Panic, Stage::None, Extent::Headline);
        observation.provider = plugin_name(&banner[0]).map(|name| Provider::named(&name));
        observation.evidence.push(passage.quote(banner.get_match().range()));
        observations.push(observation);
    }
    observations
}

/// Parses the panic in `range`. `lead` is the text before it, which may hold its banner.
fn parse_panic(passage: &Passage, lead: &str, range: Range<usize>) -> Option<Observation> {
    let text = &passage.text()[range.clone()];
    let goroutine = GOROUTINE.find(text);
    let banner = BANNER.find_iter(lead).last().map(|banner| banner.as_str());
    let message = match goroutine {
        // From 1.1 to 1.7 the message follows the banner with no prefix.
        Some(goroutine) if goroutine.start() == 0 => banner.and(lead.rsplit_once("!!!")),
        Some(goroutine) => text[..goroutine.start()].split_once(':'),
        None => text.split_once(':'),
    };
    let message = message.and_then(|(_, message)| tidy_message(message, goroutine.is_some()));

    let stack = &text[goroutine.map_or(0, |found| found.end())..];
    let stack = &stack[..GOROUTINE.find(stack).map_or(stack.len(), |next| next.start())];
    let frames = parse_frames(stack);
    let own_line = passage.line_before(range.start, 200);
    if frames.is_empty() {
        // Without frames, "panic:" may be a word in the reporter's prose.
        let is_printed = own_line.trim().is_empty() && text.starts_with("panic")
            || own_line.contains("terraform-provider-");
        if !is_runtime_error(message.as_ref()?) && !is_printed && goroutine.is_none() {
            return None;
        }
    }
    let plugin = [Some(own_line), banner, logger(text)]
        .into_iter()
        .flatten()
        .find_map(plugin_name)
        .or_else(|| plugin_in_stack(&frames, stack));
    Some(observe(passage, range, Backtrace { message, plugin, frames }))
}

fn observe(passage: &Passage, range: Range<usize>, backtrace: Backtrace) -> Observation {
    let Backtrace { message, plugin, frames } = &backtrace;
    let extent = if frames.is_empty() || message.is_none() { Extent::Cut } else { Extent::Whole };
    let mut observation = Observation::new(ErrorKind::Panic, Stage::None, extent);
    observation.provider = plugin.as_deref().map(Provider::named);
    observation.context.operation = backtrace.operation();
    let address = message.as_deref().and_then(|message| Address::parse(ADDRESS.find(message)?.as_str()));
    observation.set_address(address.filter(|address| address.name != "go"));
    observation.is_type_guessed = observation.address.is_some();

    let shown = message.as_deref().unwrap_or("(message not pasted)");
    observation.evidence.push(passage.remark(range.start, format!("panic: {shown}")));
    let hint = frames
        .iter()
        .map(StackFrame::symbol)
        .find_map(|symbol| Some((resource_hint(&symbol, plugin.as_deref()?)?, symbol)));
    if let Some((resource_type, symbol)) = hint {
        let at = range.start + passage.text()[range].find(&symbol).unwrap_or_default();
        let remark = format!("the frame {} suggests the resource type {resource_type}", short_name(&symbol));
        observation.evidence.push(passage.remark(at, remark));
    }
    observation.symptom = Symptom::Panic(backtrace);
    observation
}

/// Returns a panic's message on one line, without what follows it. Without a stack, only its first line counts.
fn tidy_message(text: &str, has_stack: bool) -> Option<String> {
    let mut message = text.trim();
    for end in ["\n\n", "[signal", "[recovered", "\nplugin.", "\nprovider."] {
        message = message.split(end).next().unwrap_or_default();
    }
    if !has_stack {
        message = message.lines().next().unwrap_or_default();
    }
    Some(tokenize::excerpt(message.trim_end_matches('`'), 300)).filter(|message| !message.is_empty())
}

fn is_runtime_error(message: &str) -> bool {
    ["runtime error", "interface conversion", "concurrent map"].iter().any(|words| message.contains(words))
}

fn parse_frames(stack: &str) -> Vec<StackFrame> {
    let mut frames: Vec<StackFrame> = Vec::new();
    for found in FRAME.captures_iter(stack).take(MAX_FRAME_LINES) {
        if let Some(symbol) = found.name("symbol") {
            frames.push(StackFrame::from_symbol(symbol.as_str()));
        } else if let Some(file) = found.name("file")
            && let Some(frame) = frames.last_mut()
            && frame.path.is_none()
        {
            let lead =
                &stack[stack.ceil_char_boundary(file.start().saturating_sub(MAX_PATH_BYTES))..file.start()];
            let folders = lead.rsplit(char::is_whitespace).next().unwrap_or_default();
            frame.path = Some(format!("{folders}{}", file.as_str()));
            frame.line = found["line"].parse().ok();
        }
    }
    frames
}

/// Returns the name with which a plugin's log starts one of the first lines.
fn logger(text: &str) -> Option<&str> {
    let mut names = text.lines().take(3).filter_map(|line| Some(line.split_once(':')?.0));
    names.find(|name| name.contains(".terraform-provider-"))
}

/// Returns the provider that a frame names or, unless Terraform itself crashed, one that a file's path does.
fn plugin_in_stack(frames: &[StackFrame], stack: &str) -> Option<String> {
    let is_core = frames.iter().any(StackFrame::is_in_core) && !stack.contains("helper/schema");
    let in_frames = frames.iter().find_map(|frame| plugin_name(&frame.symbol()));
    if is_core { in_frames } else { in_frames.or_else(|| plugin_name(stack)) }
}

fn plugin_name(text: &str) -> Option<String> {
    let found = PLUGIN.captures(text)?;
    Some(found.get(1).or(found.get(2))?.as_str().to_owned())
}

/// Returns the resource type that a function's name suggests.
fn resource_hint(function: &str, plugin: &str) -> Option<String> {
    let found = RESOURCE_FUNCTION.captures(function)?;
    let name = tokenize::words(found.name("name").or(found.name("receiver"))?.as_str()).replace(' ', "_");
    let prefix = format!("{}_", plugin.trim_end_matches("-beta"));
    let mode = if found.name("data").or(found.name("source")).is_some() { "data." } else { "" };
    Some(format!("{mode}{prefix}{}", name.trim_start_matches(&prefix).trim_start_matches("arm_")))
}
