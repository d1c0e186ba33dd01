//! Finds the outline of any error diagnostic: headline, location and detail, boxed or not, old or new.

use super::Passage;
use crate::model::address::{Address, Provider};
use crate::model::observation::Observation;
use crate::normalize::Origin;
use crate::pattern;
use crate::tokenize;

const MAX_LINES: usize = 80;
const MAX_BYTES: usize = 16 << 10;
/// The words by which a sentence quotes an error that did not happen.
const NOT_MET: [&str; 10] =
    ["no", "not", "never", "without", "expect", "expected", "should", "would", "instead", "if"];

pattern!(
    HEADLINE =
        r"^[\s_*`]*(?:Error:\s*|(?P<old>Error (?:[a-z]+ing|[A-Z][a-z]+ing|while|when|on|during)\b[^:]*: ))"
);
pattern!(
    /// A headline after something that is not repeated, and so was not taken for a prefix.
    LATE_HEADLINE = r#"[\s"\]]Error: "#
);
pattern!(
    /// A sentence that leads up to a quoted error. It has none of the marks of code or JSON.
    IN_SENTENCE = r#"^(?:[^{}=]*[.!?] )?[^{}=("]*[a-zA-Z,] [a-zA-Z]+[:,]? (?P<quote>["'`])?Error: "#
);
pattern!(
    /// What only an API's error holds, in a paste that has no headline.
    BARE_API_ERROR = r"^[ \t`]*(?:[eE]rror |[fF]ailed to |[a-z]+ing |operation error |googleapi: )[^{}]*?(?:[sS]tatus ?[cC]ode[:=] ?|Error |HTTP |status |: )[45][0-9]{2}(?-u:\b)"
);
pattern!(
    LOG_FIELD = r#"(?-u:\b)(diagnostic_summary|diagnostic_detail|tf_resource_type|tf_data_source_type)=(?:"(.*?)"(?: [a-z_@]+=|$)|(\S*))"#
);
pattern!(
    /// Terraform 0.11 lists its errors, each after the resource's address.
    BULLET = r"^\s*[*-] (?P<address>(?:module|data|provider)\.\S+|(?:[a-z][a-z0-9]*|«[^»]+»)_(?:\w|«[^»]+»)+\.\S+|Cycle)(?: \([a-z ]+\))?: "
);
pattern!(
    ADDRESS_PREFIX = r"^((?:module\.|data\.|provider\.|(?:[a-z][a-z0-9]*|«[^»]+»)_(?:\w|«[^»]+»)+\.)\S+)(?: \([a-z ]+\))?: "
);
pattern!(LONE_WITH = r"^\s+with \S+,$");
pattern!(API_DETAIL = r"[sS]tatus ?(?:[cC]ode)?[ =:]+[0-9]{3}|Code[=:]|(?:HTTP|Error) [45][0-9]{2}");
pattern!(VERTEX = r#"^vertex "(.+?)(?: \([a-z ,]+\))?" error: "#);
pattern!(WITH = r#"(?m)(?:^[ \t]*|\s\s)with\s+((?:[^\s"]|"[^"]*"| \.\.\. )+?)(?:,?\s+on\s|,?[ \t`]*$)"#);
pattern!(
    ON = r#"(?m)(?:^[ \t]*|\s)on\s+\S+\s+line\s+[0-9]+(?:,\s+in\s+(?P<block>[a-z]+)(?:\s+"(?P<type>[^"]*)")?(?:\s+"(?P<name>[^"]*)")?)?[^\n]*"#
);
pattern!(BLOCK_START = r#"^\s*[0-9]+: +(resource|data) "([^"]+)" "([^"]+)""#);
pattern!(
    /// A `with` line that was joined to the message.
    JOINED_WITH = r"(?m) with ([!-~]+),(?: on [!-~]+ line |[ \t`]*$)"
);
pattern!(SNIPPET = r#"^\s*(?:[0-9]+:|├|─|(?:resource|data) "|\(source code not)"#);
pattern!(
    UNRELATED = r"^\s*(?:Warning: |#{1,4} |--- FAIL|FAIL\b|Releasing state lock|Terraform does not automatically|\S+: (?:Still |Creat|Destr|Modif|Refresh|Read)|\$ )"
);

/// An error diagnostic, taken apart.
pub struct Diagnostic<'t> {
    /// The offset of its summary in the passage.
    pub at: usize,
    pub summary: &'t str,
    pub detail: String,
    /// The next paragraph, which is either more of the detail or the reporter's prose.
    pub aftertext: String,
    pub location: Location,
    pub form: Form,
    /// Whether it is printed in a way that only Terraform prints.
    pub is_framed: bool,
}

/// The form in which a report holds a diagnostic.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Console,
    /// It is a record of the log.
    Logged,
    /// The paste starts after its headline.
    Fragment,
    /// It is quoted in one of the reporter's sentences.
    Quoted,
}

/// The resource or the place in the configuration that a diagnostic is about.
#[derive(Default)]
pub struct Location {
    pub address: Option<Address>,
    pub resource_type: Option<String>,
    pub provider: Option<Provider>,
    /// Whether the address stood before the message, where a provider may put any text.
    pub is_guessed: bool,
    /// Whether it has a `with` line, which Terraform adds to what a provider says.
    pub is_attributed: bool,
    /// The kind of block that the snippet is in.
    pub block: Option<String>,
    /// Whether the snippet shows an argument, and not the block's first line.
    pub points_at_argument: bool,
    pub has_snippet: bool,
    /// The file and the line, such as `on main.tf line 12`.
    pub place: Option<String>,
    /// The whole line that starts so, which names the block too.
    pub place_line: String,
}

impl Location {
    /// Takes the resource or the provider from an address.
    fn set_address(&mut self, address: &str) {
        let provider = address
            .find("provider[")
            .map(|at| &address[at..])
            .or(address.rfind("provider.").map(|at| &address[at..]));
        let is_provider_address = provider.is_some_and(|provider| provider.starts_with("provider["));
        self.address = if is_provider_address { None } else { Address::parse(address) };
        self.provider = if self.address.is_some() { None } else { provider.and_then(Provider::parse) };
        self.is_attributed = self.address.is_some() || self.provider.is_some();
    }

    /// Copies the resource and the provider into an observation.
    pub fn apply(&self, observation: &mut Observation) {
        observation.resource_type.clone_from(&self.resource_type);
        observation.set_address(self.address.clone());
        observation.is_type_guessed = self.is_guessed;
        observation.provider.clone_from(&self.provider);
    }
}

/// Returns every diagnostic that says it is an error, or may be the end of one.
pub fn find_all(passage: &Passage) -> Vec<Diagnostic<'_>> {
    let lines: Vec<_> = passage.lines().collect();
    let mut diagnostics = Vec::new();
    let mut index = 0;
    let mut in_list = false;
    // Where the text starts that no headline, warning or frame stands before.
    let mut fragment = Some(0);
    while let Some(&(offset, line, origin)) = lines.get(index) {
        index += 1;
        in_list |= line.contains("error(s) occurred")
            || line.contains("error occurred")
            || line.contains("errors occurred");
        if origin == Origin::Log {
            diagnostics.extend(logged(offset, line).or_else(|| logged_by_provider(offset, line)));
            continue;
        }
        if origin == Origin::Edge && fragment.is_some() {
            fragment = Some(offset);
        }
        let Some(start) = headline(line, in_list, &lines[index..]) else {
            if line.contains("Warning: ") {
                fragment = None;
            } else if let Some(quoted) = quoted(offset, line) {
                diagnostics.push(quoted);
            } else if let Some(start) = fragment
                && LONE_WITH.is_match(line)
            {
                fragment = None;
                diagnostics.extend(without_headline(passage, start, &lines[index - 1..]));
            }
            continue;
        };
        fragment = None;
        let length = body_length(line, origin, &lines[index..]);
        index += length;
        let end = lines.get(index).map_or(passage.text().len(), |&(next, ..)| next);
        let text = &passage.text()
            [offset + start..passage.text().floor_char_boundary(end.min(offset + start + MAX_BYTES))];
        let is_boxed = origin == Origin::Boxed
            || lines[index - length..index].iter().any(|&(.., origin)| origin == Origin::Boxed);
        diagnostics.push(take_apart(text, offset + start, is_boxed));
    }
    if diagnostics.is_empty() && fragment.is_some() {
        let bare = lines.iter().take(MAX_LINES).find(|(_, line, origin)| {
            *origin != Origin::Log
                && line.len() < MAX_BYTES
                && line.contains(['4', '5'])
                && BARE_API_ERROR.is_match(line)
        });
        let as_fragment = |&(at, line, _)| Diagnostic { form: Form::Fragment, ..take_apart(line, at, false) };
        diagnostics.extend(bare.map(as_fragment));
    }
    diagnostics
}

/// Takes apart an error that stands inside a sentence.
fn quoted(offset: usize, line: &str) -> Option<Diagnostic<'_>> {
    if line.len() > MAX_BYTES || !line.contains("Error: ") {
        return None;
    }
    let lead = IN_SENTENCE.captures(line)?;
    let words = tokenize::words(&lead[0]);
    if words.split(' ').rev().take(8).any(|word| NOT_MET.contains(&word)) {
        return None;
    }
    let rest = &line[lead[0].len()..];
    let end = lead.name("quote").and_then(|quote| rest.rfind(quote.as_str())).unwrap_or(rest.len());
    Some(Diagnostic { form: Form::Quoted, ..take_apart(&rest[..end], offset + lead[0].len(), false) })
}

/// Takes apart the record with which a provider's SDK logs each error that it returns.
fn logged_by_provider(offset: usize, line: &str) -> Option<Diagnostic<'_>> {
    let (logger, fields) = line.split_once("Response contains error diagnostic")?;
    let field = |name: &str| {
        let found = LOG_FIELD.captures(&fields[fields.find(name)?..])?;
        Some(found.get(2).or(found.get(3))?.as_str()).filter(|value| !value.is_empty())
    };
    let plugin =
        logger.split_once("terraform-provider-").and_then(|(_, name)| name.split(['_', ':', '.']).next());
    let data_source = || field("tf_data_source_type").map(|name| format!("data.{name}"));
    let location = Location {
        provider: plugin.map(Provider::named),
        resource_type: field("tf_resource_type").map(str::to_owned).or_else(data_source),
        is_guessed: true,
        ..Location::default()
    };
    Some(Diagnostic {
        at: offset,
        summary: field("diagnostic_summary")?,
        detail: field("diagnostic_detail").unwrap_or_default().to_owned(),
        aftertext: String::new(),
        location,
        form: Form::Logged,
        is_framed: true,
    })
}

/// Takes apart a paste that starts in the middle of a message. `rest` begins at its `with` line.
fn without_headline<'p>(
    passage: &'p Passage,
    start: usize,
    rest: &[(usize, &str, Origin)],
) -> Option<Diagnostic<'p>> {
    let (with, _, origin) = *rest.first()?;
    let lead = passage.text()[start..with].trim_end();
    let start = start + lead.rfind("\n\n").map_or(0, |gap| gap + 2);
    let end =
        rest.get(1 + body_length("", origin, &rest[1..])).map_or(passage.text().len(), |&(next, ..)| next);
    let text = passage.text().get(start..end).filter(|text| text.len() <= MAX_BYTES)?;
    Some(Diagnostic { form: Form::Fragment, ..take_apart(text.trim_start(), start, origin == Origin::Boxed) })
}

/// Fills in the resource from a diagnostic's snippet.
pub fn locate(text: &str, observation: &mut Observation) {
    location(text).0.apply(observation);
}

/// Takes apart the log record of a vertex that failed.
fn logged(offset: usize, line: &str) -> Option<Diagnostic<'_>> {
    let vertex = VERTEX.captures(line)?;
    let mut location = Location::default();
    location.set_address(&vertex[1].replace("\\\"", "\""));
    Some(Diagnostic {
        at: offset,
        summary: &line[vertex[0].len()..],
        detail: String::new(),
        aftertext: String::new(),
        location,
        form: Form::Logged,
        is_framed: true,
    })
}

/// Returns where the summary starts, if this line opens an error.
fn headline(line: &str, in_list: bool, following: &[(usize, &str, Origin)]) -> Option<usize> {
    if (in_list || line.trim_start().starts_with('*'))
        && let Some(bullet) = BULLET.captures(line)
    {
        return bullet.name("address").map(|address| address.start());
    }
    // Programs that embed a provider, such as Crossplane, print its diagnostics as Go values.
    if let Some(at) = line.find(": [{0 ") {
        return Some(at + ": [{0 ".len());
    }
    if !line.contains("Error") {
        return None;
    }
    if let Some(found) = HEADLINE.captures(line) {
        return Some(found.name("old").map_or(found[0].len(), |old| old.start()));
    }
    let late = LATE_HEADLINE.find(line)?;
    let is_stamped = !line[..late.start()].contains(|c: char| c.is_ascii_lowercase())
        || line[..=late.start()].ends_with(']');
    let is_located = ON.is_match(line) || following.iter().take(4).any(|(_, next, _)| ON.is_match(next));
    (is_stamped || is_located).then_some(late.end())
}

/// Returns how many of the following lines belong to the diagnostic.
fn body_length(headline: &str, origin: Origin, following: &[(usize, &str, Origin)]) -> usize {
    let indentation = |line: &str| line.len() - line.trim_start().len();
    let is_list = headline.contains("occurred") && !headline.contains("last error")
        || headline.trim_end().ends_with("plan:");
    let mut is_boxed = origin == Origin::Boxed;
    let mut is_located = false;
    let mut follows_text = true;
    let (mut asks_for_report, mut follows_colon) = (false, false);
    let belongs = |&&(_, line, origin): &&(usize, &str, Origin)| {
        // The framework ends its messages with the Go error that it got, on a line that starts like a headline.
        let is_go_error = asks_for_report
            && line
                .strip_prefix("Error: ")
                .is_some_and(|rest| follows_colon || is_boxed && rest.starts_with(char::is_lowercase));
        let is_nested =
            is_go_error || is_located && follows_text && indentation(line) > indentation(headline);
        asks_for_report |= line.contains("developer");
        follows_colon = line.ends_with(':') || follows_colon && line.trim().is_empty();
        let opens_next = line.trim_start_matches([' ', '\t', '_', '*', '`']).starts_with("Error: ")
            && !is_nested
            || !is_boxed
                && BULLET.is_match(line)
                && (is_list || line.trim_start().starts_with('*') && !is_located);
        let leaves_box = is_boxed && origin == Origin::Plain && line.trim().is_empty();
        is_boxed |= origin == Origin::Boxed;
        is_located |= ON.is_match(line);
        follows_text = !line.trim().is_empty();
        !(matches!(origin, Origin::Edge | Origin::Log)
            || opens_next
            || leaves_box
            || UNRELATED.is_match(line))
    };
    following.iter().take(MAX_LINES).take_while(belongs).count()
}

/// Splits a diagnostic's text into its summary, location and detail.
fn take_apart(text: &str, at: usize, is_boxed: bool) -> Diagnostic<'_> {
    let (mut location, span) = location(text);
    let message = &text[..span.as_ref().map_or(text.len(), |span| span.start)];
    let (mut summary, mut detail) = message.split_once("\n\n").unwrap_or((message, ""));
    while let Some(prefix) = ADDRESS_PREFIX.captures(summary) {
        if !location.is_attributed {
            location.set_address(&prefix[1]);
            location.is_guessed = true;
        }
        summary = &summary[prefix[0].len()..];
    }

    let after_snippet = span.as_ref().map_or("", |span| text[span.end..].trim_start_matches('\n'));
    let snippet: Vec<_> = after_snippet
        .split_inclusive('\n')
        .take_while(|line| SNIPPET.is_match(line) || line.contains(" is ") && line.starts_with("   "))
        .collect();
    location.points_at_argument = snippet.first().is_some_and(|line| line.contains(" = "));
    let ends_at_location = span.is_some() && !detail.trim().is_empty();
    // Where a whole block is at fault, only the snippet names it.
    if location.address.is_none()
        && let Some(block) = snippet.first().and_then(|line| BLOCK_START.captures(line))
    {
        let mode = if &block[1] == "data" { "data." } else { "" };
        location.address = Address::parse(&format!("{mode}{}.{}", &block[2], &block[3]));
    }
    if span.is_some() {
        // A summary may run over several paragraphs, up to the location.
        let after = &after_snippet[snippet.iter().map(|line| line.len()).sum()..];
        detail = if detail.trim().is_empty() { after } else { detail };
    }
    // Outside a box, what follows a message that says it all is the reporter's prose.
    let is_title = summary.len() < 90 && !summary.trim_end_matches([':', ' ', '\n']).contains(": ");
    let paragraphs = match (is_boxed || ends_at_location, is_title) {
        (true, _) => MAX_LINES,
        // The framework's messages ask for a report first, and give the facts afterwards.
        (false, true) if detail.contains("provider developer") => 4,
        (false, true) => 2,
        (false, false) => {
            usize::from(detail.trim().split("\n\n").next().is_some_and(|first| API_DETAIL.is_match(first)))
        }
    };
    // Where the lines were joined, the detail stands on the location's own line.
    let joined =
        span.as_ref().and_then(|span| text[span.clone()].lines().last()).filter(|line| line.len() > 200);
    let detail = joined.filter(|_| detail.trim().is_empty()).unwrap_or(detail);
    let aftertext = detail.trim().split("\n\n").nth(paragraphs).unwrap_or_default().to_owned();
    let detail = detail.trim().split("\n\n").take(paragraphs).collect::<Vec<_>>().join("\n\n");
    Diagnostic {
        at,
        summary: summary.trim(),
        detail,
        aftertext,
        form: Form::Console,
        is_framed: is_boxed || location.is_attributed || location.has_snippet,
        location,
    }
}

/// Returns the location, and where its lines stand in the text.
fn location(text: &str) -> (Location, Option<std::ops::Range<usize>>) {
    let mut location = Location::default();
    let with = WITH.captures_iter(text).chain(JOINED_WITH.captures_iter(text)).find(|with| {
        location.set_address(&with[1]);
        location.is_attributed
    });
    let mut span = with.map(|with| with.get_match().range());
    if let Some(on) = ON.captures(text) {
        let range = on.get_match().range();
        span = Some(span.map_or(range.clone(), |with| with.start.min(range.start)..range.end.max(with.end)));
        let word = |name: &str| on.name(name).map(|found| found.as_str());
        location.has_snippet = true;
        location.place = on[0].trim().split([',', ':']).next().map(str::to_owned);
        location.place_line = tokenize::excerpt(&on[0], 300);
        location.block = word("block").map(str::to_owned);
        match (word("block"), word("type"), word("name")) {
            (Some(mode @ ("resource" | "data" | "ephemeral")), Some(resource_type), Some(name))
                if location.address.is_none() =>
            {
                let mode = if mode == "resource" { String::new() } else { format!("{mode}.") };
                location.address = Address::parse(&format!("{mode}{resource_type}.{name}"));
            }
            (Some("provider"), Some(name), _) if location.provider.is_none() => {
                location.provider = Provider::parse(name)
            }
            _ => {}
        }
    }
    (location, span)
}
