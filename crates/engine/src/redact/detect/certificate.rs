//! Reads the names in a certificate. It holds no secret, but its names may be the reporter's.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::hosts;
use crate::redact::ordinary;

/// DER's tags for the kinds of string, and for an e-mail address, a host and a URL among the other names.
const TEXT_TAGS: [u8; 7] = [0x0c, 0x13, 0x14, 0x16, 0x81, 0x82, 0x86];
const IP_ADDRESS_TAG: u8 = 0x87;

/// Whether a text is one PEM certificate whose names are all everyday words, vendors' hosts or loopback.
pub fn names_nobody(text: &str) -> bool {
    let Some(der) = decode(text) else { return false };
    let mut name_count = 0;
    for (at, header) in der.windows(2).enumerate() {
        let Some(content) = der.get(at + 2..at + 2 + usize::from(header[1])) else { continue };
        if header[0] == IP_ADDRESS_TAG && matches!(content.len(), 4 | 16) && content[0] != 127 {
            return false;
        }
        if TEXT_TAGS.contains(&header[0])
            && let Ok(name) = str::from_utf8(content)
            && name.len() >= 2
            && !name.contains(char::is_control)
        {
            let is_host = name.contains('.') && !name.contains([' ', '@', '/']);
            let is_harmless = if is_host { hosts::is_vendors(name) } else { ordinary::is_ordinary(name) };
            if !is_harmless {
                return false;
            }
            name_count += 1;
        }
    }
    name_count > 0
}

fn decode(text: &str) -> Option<Vec<u8>> {
    let body =
        text.trim().strip_prefix("-----BEGIN CERTIFICATE-----")?.strip_suffix("-----END CERTIFICATE-----")?;
    STANDARD.decode(body.split_ascii_whitespace().collect::<String>()).ok()
}
