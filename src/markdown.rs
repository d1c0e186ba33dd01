//! Puts report text into Markdown, always as a code span, where it cannot link or ping.

use tftriage_source::inspection::{Change, Suspect};

/// Returns at least so many backticks, and more than stand in a row in the text.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// Returns a code span that nothing in the text can end.
pub fn code(text: &(impl ToString + ?Sized)) -> String {
    let text = text.to_string().replace(char::is_control, " ");
    let fence = fence(&text, 1);
    let padding = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// Returns a fenced block that nothing in the text can end.
pub fn code_block(language: &str, text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

/// Returns a code span for a table's cell. Renderers disagree on a bar after a backslash, so that becomes a
/// broken bar.
pub fn cell(text: &str) -> String {
    code(text).replace("\\|", "\\¦").replace('|', "\\|")
}

/// Returns some Markdown as a link, if there is an address.
pub fn linked(markdown: &str, url: Option<&str>) -> String {
    let is_plain = |url: &&str| {
        url.starts_with("http")
            && !url.contains(|c: char| c <= ' ' || c.is_control() || "<>()\\`".contains(c))
    };
    match url.filter(is_plain) {
        Some(url) => format!("[{markdown}]({url})"),
        None => markdown.to_owned(),
    }
}

pub fn linked_code(text: &str, url: Option<&str>) -> String {
    linked(&code(text), url)
}

/// Returns a commit or a changelog's entry, with its release and the reason for naming it.
pub fn change(change: &Change) -> String {
    let name = linked_code(change.short_commit().unwrap_or("changelog"), change.url.as_deref());
    format!("{name} {} ({}). {}", code(&change.subject), change.release(), change.reason)
}

pub fn suspect(suspect: &Suspect) -> String {
    let place = linked_code(&suspect.place(), suspect.url.as_deref());
    format!("{place} in {}. {}", code(&suspect.function), suspect.reason)
}
