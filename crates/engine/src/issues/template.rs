//! Tells what the author of an issue wrote from what the tracker's template put there.

use crate::excerpt::is_prose;
use crate::{Excerpt, pattern};

/// How much of a body is read. What an issue is about stands at its start.
const MAX_BYTES: usize = 16 << 10;

pattern!(
    /// A heading. One in bold has lost its marks by now, and is known by its words.
    HEADING = r"^(?:#{1,6} +[A-Z][ -~]{0,80}|\*\*[A-Z][ -~]{2,80}\*\*:?",
    r"|(?:Describe (?:the|alt)|(?:Steps to|To) [Rr]eproduce|(?:Expected|Actual) [Bb]ehavio|Additional [Cc]ontext|Is your feature)[ -~]{0,60})$"
);
pattern!(
    /// A checkbox, a blank answer, a fence, an image, or a line that only gives a version or a system.
    BOILERPLATE = r"(?i)^(?:[-*] \[[ x]\]|_no response_|n/a$|none$|```\w*$|!\[|on [a-z]+_[a-z0-9]+$|\+ provider[ .]",
    r"|(?:terraform|opentofu) v[0-9]|[-*]? ?[a-z/ ]{0,30}version[^:]{0,50}: )"
);
pattern!(
    /// The headings of sections that are the same in every issue.
    FIXED_SECTION = r"(?i)community note|code of conduct|existing issue|confirmation|checklist|would you like to implement"
);
pattern!(URL = r"https?://[^\s)]+");
pattern!(ATTACHMENT = r"gist\.|/files/|/attachments/|user-attachments|pastebin|-----BEGIN");
pattern!(COMMENT = r"(?s)<!--.*?-->");

/// An issue's body, taken apart.
pub(super) struct Body<'t> {
    /// The start of the body as it is.
    pub text: &'t str,
    /// The headings in lower case, one a line.
    pub headings: String,
    /// All that the author wrote or pasted, without links.
    pub own: String,
    /// The sentences among that.
    pub prose: String,
    /// Whether it links to a file or an image, which may hold what the text lacks.
    pub has_attachment: bool,
}

impl<'t> Body<'t> {
    pub fn of(excerpt: &'t Excerpt) -> Self {
        let text = &excerpt.as_str()[..excerpt.as_str().floor_char_boundary(MAX_BYTES)];
        let [mut headings, mut own, mut prose] = [(); 3].map(|()| String::new());
        let mut is_in_fixed_section = false;
        for line in COMMENT.replace_all(text, "").lines().filter(|line| !line.trim().is_empty()) {
            if HEADING.is_match(line.trim_end()) {
                is_in_fixed_section = FIXED_SECTION.is_match(line);
                headings.extend([&line.to_lowercase(), "\n"]);
            } else if !is_in_fixed_section && !BOILERPLATE.is_match(line.trim()) {
                let line = URL.replace_all(line, " ");
                own.extend([&line, "\n"]);
                if is_prose(&line) {
                    prose.extend([&line, "\n"]);
                }
            }
        }
        Self { text, headings, own, prose, has_attachment: ATTACHMENT.is_match(text) }
    }
}
