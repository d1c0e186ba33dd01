//! Tells formats apart by their first bytes.

pub const SNIFFED_BYTES: u64 = 512;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Encrypted(Scheme),
    /// A PGP message that is signed or merely compressed, which hides nothing.
    SignedPgp,
    Compressed(Compression),
    Zip,
    Tar,
    Unsupported(UnsupportedPacking),
    /// Armored ciphertext is text too, and is found there.
    Text,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scheme {
    Age,
    Pgp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compression {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
}

/// A way of packing that is recognised only so that the refusal can name it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum UnsupportedPacking {
    #[strum(to_string = "7z")]
    SevenZip,
    #[strum(to_string = "RAR")]
    Rar,
    #[strum(to_string = "LZ4")]
    Lz4,
    #[strum(to_string = "a zip method other than Deflate")]
    ZipMethod,
}

pub fn sniff(head: &[u8]) -> Format {
    match head {
        _ if head.starts_with(b"age-encryption.org/") => Format::Encrypted(Scheme::Age),
        // A session key packet: its tag, a length of one or two bytes, and its version.
        [0x84 | 0x8c, _, 3..=6, ..]
        | [0x85 | 0x8d, _, _, 3..=6, ..]
        | [0xc1 | 0xc3, ..192, 3..=6, ..]
        | [0xc1, 192..224, _, 3..=6, ..] => Format::Encrypted(Scheme::Pgp),
        // A one-pass signature packet with its version, or a compressed data packet with its algorithm.
        [0x90 | 0xc4, 13, 3, ..]
        | [0xc4, 54..=70, 6, ..]
        | [0xa3, 1..=3, ..]
        | [0xc8, ..192 | 224..=254, 1..=3, ..]
        | [0xc8, 192..224, _, 1..=3, ..] => Format::SignedPgp,
        [0x1f, 0x8b, ..] => Format::Compressed(Compression::Gzip),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            Format::Compressed(Compression::Zstd)
        }
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Format::Compressed(Compression::Xz),
        // The block size, then the mark of the first block or of an empty stream's end.
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, 0x59, ..]
        | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, 0x45, ..] => Format::Compressed(Compression::Bzip2),
        [b'7', b'z', 0xbc, 0xaf, 0x27, 0x1c, ..] => Format::Unsupported(UnsupportedPacking::SevenZip),
        [b'R', b'a', b'r', b'!', 0x1a, 0x07, ..] => Format::Unsupported(UnsupportedPacking::Rar),
        [0x04, 0x22, 0x4d, 0x18, ..] => Format::Unsupported(UnsupportedPacking::Lz4),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Format::Zip,
        _ if matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")) && head[..100].contains(&0) => {
            Format::Tar
        }
        _ => Format::Text,
    }
}
