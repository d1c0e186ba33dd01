//! Files as reporters pack and encrypt them.

use std::io::{Cursor, Write};

use reqwest::blocking::multipart::Part;
use serde_json::json;
use sha2::{Digest, Sha256};

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn zstd(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    zstd::encode_all(bytes.as_ref(), 1).unwrap()
}

pub fn xz(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(1)).unwrap();
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn bzip2(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn zip(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(name.as_ref(), zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn tar(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.as_ref().len() as u64);
        archive.append_data(&mut header, name, content.as_ref()).unwrap();
    }
    archive.into_inner().unwrap()
}

pub fn age(recipient: &str, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    age::encrypt(&recipient.parse::<age::x25519::Recipient>().unwrap(), bytes.as_ref()).unwrap()
}

pub fn age_armored(recipient: &str, bytes: impl AsRef<[u8]>) -> String {
    age::encrypt_and_armor(&recipient.parse::<age::x25519::Recipient>().unwrap(), bytes.as_ref()).unwrap()
}

/// A ciphertext that proves its author to hold this receipt key, as docs/api.md describes it.
pub fn with_receipt(recipient: &str, key: &str, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let header = format!("tftriage-receipt {}\n", json!({ "key": key, "name": "merger-plans.log" }));
    age(recipient, [header.as_bytes(), bytes.as_ref()].concat())
}

pub fn receipt_hash(key: &str) -> String {
    hex::encode(Sha256::digest(key))
}

pub fn file(name: &str, bytes: impl Into<Vec<u8>>) -> Part {
    Part::bytes(bytes.into()).file_name(name.to_owned())
}

pub fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{FEFF}".encode_utf16().chain(text.encode_utf16()).flat_map(to_bytes).collect()
}
