//! The files of one revision, from a folder or from git.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::git::{Blobs, Git, MAX_FILE_BYTES};
use crate::SourceError;
use crate::go::Program;

const MAX_CODE_BYTES: usize = 300 << 20;
const SKIPPED_FOLDERS: [&str; 3] = ["vendor", "testdata", "node_modules"];
const CHANGELOG: &str = "CHANGELOG.md";

/// The Go files, `go.mod` and the changelog.
pub struct Files {
    /// Each path with its place: a file on disk, or a blob's hash.
    places: BTreeMap<String, Place>,
    blobs: Option<Blobs>,
    /// How many files of the provider's code could not be read.
    pub unread_count: usize,
}

enum Place {
    Disk(PathBuf),
    Blob(String),
}

fn is_skipped(name: &str) -> bool {
    name.starts_with('.') || SKIPPED_FOLDERS.contains(&name)
}

fn is_wanted(path: &str) -> bool {
    (path.ends_with(".go") || path == "go.mod" || path == CHANGELOG)
        && !path.split('/').any(is_skipped)
        && !path.contains(char::is_control)
}

impl Files {
    /// Lists a folder. Links are not followed, so nothing outside it is read.
    pub fn in_folder(folder: &Path) -> Result<Self, SourceError> {
        let mut places = BTreeMap::new();
        let entries = WalkDir::new(folder)
            .into_iter()
            .filter_entry(|entry| entry.depth() == 0 || !is_skipped(&entry.file_name().to_string_lossy()));
        for entry in entries.flatten().filter(|entry| entry.file_type().is_file()) {
            let path =
                entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_string_lossy().into_owned();
            if is_wanted(&path) {
                places.insert(path, Place::Disk(entry.into_path()));
            }
        }
        Ok(Self { places, blobs: None, unread_count: 0 })
    }

    pub fn at_commit(git: &Git, commit: &str) -> Result<Self, SourceError> {
        let listing = git.run(&["ls-tree", "-r", "-z", commit])?;
        let places = listing.split('\0').filter_map(|entry| {
            let (head, path) = entry.split_once('\t')?;
            (head.starts_with("100") && is_wanted(path)).then_some(())?;
            Some((path.to_owned(), Place::Blob(head.rsplit(' ').next()?.to_owned())))
        });
        Ok(Self { places: places.collect(), blobs: Some(git.blobs()?), unread_count: 0 })
    }

    pub fn test_paths(&self) -> Vec<String> {
        self.places.keys().filter(|path| path.ends_with("_test.go")).cloned().collect()
    }

    pub fn read(&mut self, path: &str) -> Option<String> {
        let text = match self.places.get(path)? {
            Place::Disk(file) if file.metadata().ok()?.len() > MAX_FILE_BYTES => return None,
            Place::Disk(file) => String::from_utf8_lossy(&fs::read(file).ok()?).into_owned(),
            Place::Blob(hash) => self.blobs.as_mut()?.read(hash).ok()??,
        };
        // Go itself skips a byte order mark and carriage returns.
        Some(if text.contains(['\r', '\u{feff}']) { text.replace(['\r', '\u{feff}'], "") } else { text })
    }

    pub fn changelog(&mut self) -> Option<String> {
        self.read(CHANGELOG)
    }

    /// Reads the provider's own code.
    pub fn program(&mut self) -> Result<Program, SourceError> {
        let paths = self.places.keys().filter(|path| !path.ends_with("_test.go") && *path != CHANGELOG);
        let mut program = Program::default();
        let mut size = 0;
        for path in paths.cloned().collect::<Vec<_>>() {
            let Some(code) = self.read(&path) else {
                self.unread_count += 1;
                continue;
            };
            size += code.len();
            if size > MAX_CODE_BYTES {
                return Err(SourceError::TooLarge);
            }
            program.add_file(path, code);
        }
        Ok(program)
    }
}
