//! Takes armored ciphertext out of the text around it: prose, quotes, code fences, indentation and
//! the prefixes of a CI log. Its line breaks may be lost or moved.

mod block;

use std::borrow::Cow;

use tftriage_engine::normalize::visible;

use crate::unpack::format::Scheme;
use crate::{IntakeError, MAX_FILES, Spool};
use block::{Armor, OpenBlock, Step};

const BEGIN: &str = "-----BEGIN ";
const CLEAR_SIGNATURE: &str = "-----BEGIN PGP SIGNED MESSAGE-----";
const ARMORS: [Armor; 2] = [
    Armor {
        scheme: Scheme::Age,
        begin: "-----BEGIN AGE ENCRYPTED FILE-----",
        end: "-----END AGE ENCRYPTED FILE-----",
    },
    Armor { scheme: Scheme::Pgp, begin: "-----BEGIN PGP MESSAGE-----", end: "-----END PGP MESSAGE-----" },
];

#[derive(Default)]
pub struct ArmorFinder {
    open: Option<OpenBlock>,
    blocks: Vec<(Scheme, Spool)>,
    has_seen_clear_signature: bool,
}

impl ArmorFinder {
    /// The lines, with those of armored blocks left empty.
    pub fn filter<'t>(&mut self, lines: &'t str) -> Result<Cow<'t, str>, IntakeError> {
        let holds = |marker: &str| memchr::memmem::find(lines.as_bytes(), marker.as_bytes()).is_some();
        let has_marker = holds(BEGIN);
        self.has_seen_clear_signature |= has_marker && holds(CLEAR_SIGNATURE);
        let opens_block = has_marker && ARMORS.iter().any(|armor| holds(armor.begin));
        if self.open.is_none() && !opens_block {
            return Ok(Cow::Borrowed(lines));
        }

        let mut kept = String::new();
        let mut lines = lines.split_inclusive('\n').peekable();
        while let Some(line) = lines.next() {
            let content = line.strip_suffix('\n').unwrap_or(line);
            let rest = self.continue_block(content)?;
            self.open_blocks(&rest, lines.peek().copied().unwrap_or_default(), &mut kept)?;
            kept.push_str(&line[content.len()..]);
        }
        Ok(Cow::Owned(kept))
    }

    /// Whether the text holds what `gpg --clearsign` writes, which its sender may take for encrypted.
    pub fn has_seen_clear_signature(&self) -> bool {
        self.has_seen_clear_signature
    }

    /// Returns the ciphertexts, in binary.
    pub fn finish(mut self) -> Result<Vec<(Scheme, Spool)>, IntakeError> {
        self.close()?;
        Ok(self.blocks)
    }

    /// Gives a line to the open block, and returns what of it is not armor.
    fn continue_block<'t>(&mut self, line: &'t str) -> Result<Cow<'t, str>, IntakeError> {
        let Some(block) = &mut self.open else { return Ok(Cow::Borrowed(line)) };
        let uncoloured = if line.contains('\x1b') { Cow::Owned(visible(line)) } else { Cow::Borrowed(line) };
        let rest = match block.read_line(&uncoloured)? {
            Step::Continues => return Ok(Cow::Borrowed("")),
            Step::Ends { rest } => Cow::Owned(rest.trim_end().to_owned()),
            Step::NotArmor => Cow::Borrowed(line),
        };
        self.close()?;
        Ok(rest)
    }

    /// Reads the blocks that begin on a line, and adds the rest of it to `kept`.
    fn open_blocks(&mut self, mut line: &str, next_line: &str, kept: &mut String) -> Result<(), IntakeError> {
        let mut is_in_value = false;
        // Blocks past the limit stay in the text, so that a trace full of others' ciphertexts is read.
        while self.blocks.len() < MAX_FILES
            && let Some((at, armor)) = first_marker(line)
        {
            let (lead, after) = (&line[..at], &line[at + armor.begin.len()..]);
            let block = self.open.insert(OpenBlock::new(armor, lead));
            // A ciphertext in a quoted value is part of what Terraform printed, not an attachment.
            is_in_value |= lead.contains('"') && lead.trim() != "\"";
            let step = if is_in_value && !after.trim_start_matches(['"', ' ', '\r']).is_empty() {
                Step::NotArmor
            } else {
                block.read_body(after)?
            };
            match step {
                Step::Continues => {
                    if !block.is_prefix_of(next_line) {
                        kept.push_str(lead);
                    }
                    return Ok(());
                }
                Step::Ends { rest } => {
                    kept.push_str(lead);
                    line = rest;
                }
                Step::NotArmor => {
                    kept.extend([lead, armor.begin]);
                    line = after;
                }
            }
            self.close()?;
        }
        kept.push_str(line);
        Ok(())
    }

    fn close(&mut self) -> Result<(), IntakeError> {
        if let Some(block) = self.open.take() {
            self.blocks.extend(block.finish()?);
        }
        Ok(())
    }
}

fn first_marker(line: &str) -> Option<(usize, Armor)> {
    line.match_indices(BEGIN).find_map(|(at, _)| {
        let armor = ARMORS.into_iter().find(|armor| line[at..].starts_with(armor.begin))?;
        Some((at, armor))
    })
}
