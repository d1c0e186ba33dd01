//! Output of real Terraform and OpenTofu for faults that were built in on purpose, with labels.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

pub struct Fixture {
    pub name: String,
    pub text: String,
    pub label: Value,
}

pub fn path(name: &str) -> PathBuf {
    // The engine's tests include this file too, from a crate further down.
    let mut folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    let root = folders.find(|folder| folder.join("Cargo.lock").exists()).unwrap();
    root.join("tests/fixtures").join(name)
}

pub fn report(name: &str) -> String {
    fs::read_to_string(path(&format!("reports/{name}.txt"))).unwrap()
}

pub fn trace(name: &str) -> String {
    let file = fs::File::open(path(&format!("traces/{name}.log.gz"))).unwrap();
    std::io::read_to_string(flate2::read::GzDecoder::new(file)).unwrap()
}

pub fn reports() -> Vec<Fixture> {
    labelled("reports", report)
}

pub fn traces() -> Vec<Fixture> {
    labelled("traces", trace)
}

fn labelled(folder: &str, read: fn(&str) -> String) -> Vec<Fixture> {
    let mut paths: Vec<_> = fs::read_dir(path(folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().unwrap() == "json");
    paths.sort();
    assert!(!paths.is_empty());
    let fixture = |path: &PathBuf| {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        Fixture { text: read(&name), label: serde_json::from_slice(&fs::read(path).unwrap()).unwrap(), name }
    };
    paths.iter().map(fixture).collect()
}
