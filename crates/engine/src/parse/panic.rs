//! Go panics, from Terraform itself or from a plugin.

use super::{Passage, pattern};
use crate::model::address::{Address, Provider};
use crate::model::analysis::{Frame, Stack};
use crate::model::enums::ErrorKind;
use crate::model::observation::{Extent, Observation, Stage, Symptom};
use crate::tokenize;

const STACK_REACH: usize = 30_000;
/// How far a crash's banner may be from its stack.
const BANNER_REACH: usize = 1500;
const SHOWN_FRAMES: usize = 4;
/// Packages that only carry a panic, or only carry the call to the code at fault.
const RUNTIME: [&str; 7] = ["runtime.", "runtime/", "panic", "internal/", "reflect.", "sync.", "testing."];
const PLUMBING: [&str; 8] = [
    "terraform-plugin-",
    "/helper/schema",
    "/go-plugin",
    "google.golang.org/",
    "/go-cty",
    "/hcl/v2",
    "/internal/logging.",
    "/helper/plugin",
];
const CORE: [&str; 3] =
    ["github.com/hashicorp/terraform/", "github.com/opentofu/opentofu/", "github.com/hashicorp/hcl"];

pattern!(START = r"(?m)(?:^|[\s`])(?:panic|fatal\s+error):\s|^\s*goroutine\s+[0-9]+\s+\[running[^\]]*\]");
pattern!(
    BANNER = r"!!!\s*(?:TERRAFORM|OPENTOFU)\s+CRASH\s*!!!|Stack\s+trace\s+from\s+the\s+(\S+)\s+plugin|The\s+(\S+)\s+plugin\s+crashed"
);
pattern!(GOROUTINE = r"goroutine\s+[0-9]+\s+\[[^\]]*\]:?");
pattern!(
    FRAME = r"(?-u)(?:^|\s)((?:[\w.~-]+/)*[\w%-]+\.(?:\(\*?\w+(?:\[\.\.\.\])?\)\.)?[\w.-]+(?:\[\.\.\.\])?)\((?:0x|\{|\.\.\.|\)|_)|([\w.-]+\.go:[0-9]+)"
);
pattern!(PLUGIN = r"(?-u)terraform-provider-([a-z0-9]+(?:-[a-z0-9]+)*)|/builtin/providers/([a-z0-9]+)");
pattern!(
    ADDRESS =
        r#"(?-u)(?:module\.[\w-]+(?:\[[ -\\^-~]*\])?\.)*(?:data\.|ephemeral\.)?\b[a-z][a-z0-9]*_\w+\.[\w-]+"#
);
pattern!(
    RESOURCE_FUNCTION = r"(?-u)[.*](?:(?P<data>[dD]ata[sS]ource)|_?[rR]esource)(?P<name>[A-Z]\w*?)(?:Create|Read|Update|Delete|Import|Exists|CustomizeDiff)|\(\*(?P<receiver>\w+?)(?:Resource|(?P<source>DataSource))\)"
);

pub fn read(passage: &Passage) -> Vec<Observation> {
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
        observations.extend(read_panic(passage, lead, at..end));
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

fn read_panic(passage: &Passage, lead: &str, range: std::ops::Range<usize>) -> Option<Observation> {
    let text = &passage.text()[range.clone()];
    let goroutine = GOROUTINE.find(text);
    let banner = BANNER.captures_iter(lead).last();
    let message = match goroutine {
        // From 1.1 to 1.7 the message follows the banner with no prefix.
        Some(goroutine) if goroutine.start() == 0 => {
            lead.rsplit_once("!!!").filter(|_| banner.is_some()).map(|(_, message)| message)
        }
        _ => text[..goroutine.map_or(text.len(), |found| found.start())]
            .split_once(':')
            .map(|(_, message)| message),
    };
    let message = message.and_then(|message| {
        message.trim().split("\n\n").next()?.split("[signal").next()?.split("[recovered").next()
    });
    let message = message.and_then(|message| message.split("\nplugin.").next()?.split("\nprovider.").next());
    let message =
        message.map(
            |message| if goroutine.is_some() { message } else { message.lines().next().unwrap_or_default() },
        );
    let message = message
        .map(|message| tokenize::excerpt(message.trim_end_matches('`'), 300))
        .filter(|message| !message.is_empty());

    let stack_text = &text[goroutine.map_or(0, |found| found.end())..];
    let stack_text = &stack_text[..GOROUTINE.find(stack_text).map_or(stack_text.len(), |next| next.start())];
    let frames = frames(stack_text);
    let own_line = passage.line_before(range.start, 200);
    // A plugin's log names it on the first line that was pasted with its prefix.
    let logger = text
        .lines()
        .take(3)
        .find_map(|line| line.split_once(':').filter(|(name, _)| name.contains(".terraform-provider-")));
    let is_printed =
        own_line.trim().is_empty() && text.starts_with("panic") || own_line.contains("terraform-provider-");
    let is_runtime_error = message.as_ref().is_some_and(|message| {
        ["runtime error", "interface conversion", "concurrent map"]
            .iter()
            .any(|words| message.contains(words))
    });
    if frames.is_empty() && goroutine.is_none() && !is_printed && !is_runtime_error
        || message.is_none() && frames.is_empty()
    {
        return None;
    }

    let in_frames = || frames.iter().find_map(|frame| plugin_name(&frame.function));
    let is_core = || {
        frames.iter().any(|frame| CORE.iter().any(|package| frame.function.starts_with(package)))
            && !stack_text.contains("helper/schema")
    };
    let plugin = plugin_name(own_line)
        .or_else(|| banner.as_ref().and_then(|banner| plugin_name(&banner[0])))
        .or_else(|| plugin_name(logger?.0))
        .or_else(in_frames)
        .or_else(|| (!is_core()).then(|| plugin_name(stack_text)).flatten());

    let extent = if frames.is_empty() || message.is_none() { Extent::Cut } else { Extent::Whole };
    let mut observation = Observation::new(ErrorKind::Panic, Stage::None, extent);
    observation.provider = plugin.as_deref().map(Provider::named);
    observation.set_address(
        message
            .as_deref()
            .and_then(|message| Address::parse(ADDRESS.find(message)?.as_str()))
            .filter(|address| address.name != "go"),
    );
    observation.is_type_guessed = observation.address.is_some();
    observation.evidence.push(
        passage
            .remark(range.start, format!("panic: {}", message.as_deref().unwrap_or("(message not pasted)"))),
    );
    if let Some((function, hint)) = frames
        .iter()
        .find_map(|frame| Some((&frame.function, resource_hint(&frame.function, plugin.as_deref()?)?)))
    {
        let at = range.start + text.find(function.as_str()).unwrap_or_default();
        observation.evidence.push(
            passage
                .remark(at, format!("the frame {} suggests the resource type {hint}", short_name(function))),
        );
    }
    observation.symptom = Symptom::Panic(Stack { message, plugin, frames: telling_frames(frames) });
    Some(observation)
}

fn frames(stack: &str) -> Vec<Frame> {
    let mut frames: Vec<Frame> = Vec::new();
    for found in FRAME.captures_iter(stack).take(200) {
        match (found.get(1), found.get(2), frames.last_mut()) {
            (Some(function), ..) => {
                frames.push(Frame { function: function.as_str().to_owned(), location: None })
            }
            (_, Some(location), Some(frame)) => {
                frame.location.get_or_insert_with(|| location.as_str().to_owned());
            }
            _ => {}
        }
    }
    frames
}

/// The frame that panicked, then the program's own.
fn telling_frames(mut frames: Vec<Frame>) -> Vec<Frame> {
    frames.retain(|frame| {
        !RUNTIME.iter().any(|package| frame.function.starts_with(package))
            && !frame.function.contains("/logging.")
    });
    let is_own = |frame: &Frame| !PLUMBING.iter().any(|package| frame.function.contains(package));
    let first = frames.first().filter(|frame| !is_own(frame)).cloned();
    first.into_iter().chain(frames.into_iter().filter(is_own)).take(SHOWN_FRAMES).collect()
}

/// The first frame that is not a library's which every provider uses.
pub fn frame_at_fault(stack: &Stack) -> Option<&Frame> {
    stack
        .frames
        .iter()
        .find(|frame| !PLUMBING.iter().any(|package| frame.function.contains(package)))
        .or(stack.frames.first())
}

/// A function's name with its package, without the module's path.
pub fn short_name(function: &str) -> &str {
    function.rsplit('/').next().unwrap_or(function)
}

fn plugin_name(text: &str) -> Option<String> {
    let found = PLUGIN.captures(text)?;
    Some(found.get(1).or(found.get(2))?.as_str().to_owned())
}

fn resource_hint(function: &str, plugin: &str) -> Option<String> {
    let found = RESOURCE_FUNCTION.captures(function)?;
    let name = tokenize::of(found.name("name").or(found.name("receiver"))?.as_str()).replace(' ', "_");
    let prefix = format!("{}_", plugin.trim_end_matches("-beta"));
    let mode = if found.name("data").or(found.name("source")).is_some() { "data." } else { "" };
    Some(format!("{mode}{prefix}{}", name.trim_start_matches(&prefix).trim_start_matches("arm_")))
}

impl Stack {
    /// Whether Terraform itself crashed.
    pub(crate) fn is_cores(&self) -> bool {
        self.frames.iter().any(|frame| CORE.iter().any(|package| frame.function.starts_with(package)))
    }
}
