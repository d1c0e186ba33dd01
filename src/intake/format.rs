//! Tells formats apart by their first bytes.

pub const SNIFFED_BYTES: u64 = 512;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Encrypted(Scheme),
    Gzip,
    Zstd,
    Zip,
    Tar,
    /// Armored ciphertext is text too, and is found there.
    Text,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scheme {
    Age,
    Pgp,
}

pub fn sniff(head: &[u8]) -> Format {
    match head {
        _ if head.starts_with(b"age-encryption.org/") => Format::Encrypted(Scheme::Age),
        // A session key packet: its tag, a length of one or two bytes, and its version.
        [0x84 | 0x8c, _, 3..=6, ..]
        | [0x85 | 0x8d, _, _, 3..=6, ..]
        | [0xc1 | 0xc3, ..192, 3..=6, ..]
        | [0xc1, 192..224, _, 3..=6, ..] => Format::Encrypted(Scheme::Pgp),
        [0x1f, 0x8b, ..] => Format::Gzip,
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Format::Zstd,
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Format::Zip,
        _ if matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")) && head[..100].contains(&0) => {
            Format::Tar
        }
        _ => Format::Text,
    }
}
