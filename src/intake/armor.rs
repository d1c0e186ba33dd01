//! Takes armored ciphertext out of the text around it: prose, quotes, code fences, indentation.

use std::borrow::Cow;
use std::io::Write;

use super::format::Scheme;
use super::{IntakeError, MAX_FILES, SealingKey, Spool, SpoolWriter};

const ARMORS: [(Scheme, &str, &str); 2] = [
    (Scheme::Age, "-----BEGIN AGE ENCRYPTED FILE-----", "-----END AGE ENCRYPTED FILE-----"),
    (Scheme::Pgp, "-----BEGIN PGP MESSAGE-----", "-----END PGP MESSAGE-----"),
];

const PGP_HEADERS: [&str; 5] = ["Version", "Comment", "Charset", "Hash", "MessageID"];

struct OpenBlock {
    scheme: Scheme,
    end: &'static str,
    begin: &'static str,
    /// `None` until there is a body. A marker alone is only a mention.
    writer: Option<SpoolWriter>,
}

impl OpenBlock {
    fn start(&self) -> std::io::Result<SpoolWriter> {
        let mut writer = SpoolWriter::new(SealingKey::ephemeral());
        write!(writer, "{}\n{}", self.begin, if self.scheme == Scheme::Pgp { "\n" } else { "" })?;
        Ok(writer)
    }
}

#[derive(Default)]
pub struct ArmorFinder {
    open: Option<OpenBlock>,
    blocks: Vec<(Scheme, Spool)>,
}

impl ArmorFinder {
    /// The lines, with those of armored blocks left empty.
    pub fn filter<'t>(&mut self, lines: &'t str) -> Result<Cow<'t, str>, IntakeError> {
        if self.open.is_none()
            && !ARMORS
                .iter()
                .any(|(_, begin, _)| memchr::memmem::find(lines.as_bytes(), begin.as_bytes()).is_some())
        {
            return Ok(Cow::Borrowed(lines));
        }
        let mut rest = String::new();
        for line in lines.split_inclusive('\n') {
            let kept = self.read_line(line)?;
            rest.push_str(kept);
            if line.ends_with('\n') && !kept.ends_with('\n') {
                rest.push('\n');
            }
        }
        Ok(Cow::Owned(rest))
    }

    pub fn finish(mut self) -> Result<Vec<(Scheme, Spool)>, IntakeError> {
        self.close()?;
        Ok(self.blocks)
    }

    /// Returns what of the line is not armor.
    fn read_line<'t>(&mut self, line: &'t str) -> Result<&'t str, IntakeError> {
        let bare = line
            .trim_start_matches([' ', '\t', '>', '`', '\u{A0}'])
            .trim_end_matches([' ', '\t', '\r', '\n', '`']);
        if let Some(block) = &mut self.open {
            let is_base64 = bare.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
            if bare.starts_with(block.end) {
                block.writer.iter_mut().try_for_each(|writer| writeln!(writer, "{}", block.end))?;
                self.close()?;
                return Ok("");
            }
            // PGP's own headers and blank line are written anew, since pasting loses them.
            if bare.is_empty() || bare.split_once(':').is_some_and(|(name, _)| PGP_HEADERS.contains(&name)) {
                return Ok("");
            }
            if is_base64 {
                let mut writer = block.writer.take().map_or_else(|| block.start(), Ok)?;
                writeln!(writer, "{bare}")?;
                block.writer = Some(writer);
                return Ok("");
            }
            self.close()?;
        }
        let Some(&(scheme, begin, end)) = ARMORS.iter().find(|(_, begin, _)| bare.ends_with(begin)) else {
            return Ok(line);
        };
        if self.blocks.len() >= MAX_FILES {
            return Err(IntakeError::TooManyFiles);
        }
        self.open = Some(OpenBlock { scheme, begin, end, writer: None });
        Ok(line.rsplit_once(begin).map_or("", |(lead, _)| lead))
    }

    fn close(&mut self) -> Result<(), IntakeError> {
        if let Some(OpenBlock { scheme, writer: Some(writer), .. }) = self.open.take() {
            self.blocks.push((scheme, writer.finish()?));
        }
        Ok(())
    }
}
