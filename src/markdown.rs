//! Puts report text into Markdown, always as a code span, where it cannot link or ping.

/// Returns a code span that nothing in the text can end.
pub fn code(text: &(impl ToString + ?Sized)) -> String {
    let text = text.to_string().replace(char::is_control, " ");
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let padding = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// Returns a code span for a table's cell. Renderers disagree on a bar after a backslash, so that becomes a
/// broken bar.
pub fn cell(text: &str) -> String {
    code(text).replace("\\|", "\\¦").replace('|', "\\|")
}
