//! All Go packages of one revision, and the look-up of names in them.

use std::sync::OnceLock;

use memchr::memchr_iter;
use rustc_hash::FxHashMap;

use super::declaration::Declaration;
use super::outline::{Import, Item, Outline};
use super::syntax::Parsed;

/// The Go code of one revision, without its tests and vendored code.
#[derive(Default)]
pub struct Program {
    /// The module's path, from `go.mod`.
    pub module: Option<String>,
    pub(super) files: Vec<File>,
    pub(super) entries: Vec<Entry>,
    packages: FxHashMap<String, Package>,
}

pub(super) struct File {
    pub path: String,
    pub code: String,
    imports: Vec<Import>,
    is_broken: bool,
}

pub(super) struct Entry {
    pub file: usize,
    pub line: usize,
    pub item: Item,
    pub parsed: OnceLock<Option<Box<Parsed>>>,
}

#[derive(Default)]
struct Package {
    name: String,
    entries: FxHashMap<String, usize>,
}

/// The package that a name in a file stands for.
#[derive(Clone, Copy)]
pub enum Imported<'p> {
    /// A package of the provider, by its folder.
    Own(&'p str),
    /// A package of another module, by its path.
    Foreign(&'p str),
}

impl Program {
    pub fn add_file(&mut self, path: String, code: String) {
        if path == "go.mod" {
            let module = code.lines().find_map(|line| line.trim().strip_prefix("module "));
            self.module =
                module.and_then(|rest| rest.split_whitespace().next()).map(|path| path.replace('"', ""));
            return;
        }
        let Outline { package: name, imports, items, is_broken } = Outline::of(&code);
        let package = self.packages.entry(folder_of(&path).to_owned()).or_default();
        // A generator that the build ignores is a `main` among the files of another package.
        if package.name.is_empty() || package.name == "main" {
            package.name = name;
        }
        let (mut line, mut counted) = (1, 0);
        for item in items {
            line += memchr_iter(b'\n', &code.as_bytes()[counted..item.span.start]).count();
            counted = item.span.start;
            package.entries.entry(item.name.clone()).or_insert(self.entries.len());
            self.entries.push(Entry { file: self.files.len(), line, item, parsed: OnceLock::new() });
        }
        self.files.push(File { path, code, imports, is_broken });
    }

    pub fn declarations(&self) -> impl Iterator<Item = Declaration<'_>> {
        (0..self.entries.len()).map(|index| Declaration::new(self, index))
    }

    /// Returns what a package declares under a name, which for a method is `Receiver.Method`.
    pub fn find(&self, folder: &str, name: &str) -> Option<Declaration<'_>> {
        self.packages.get(folder)?.entries.get(name).map(|&index| Declaration::new(self, index))
    }

    pub fn code_of(&self, path: &str) -> Option<&str> {
        self.files.iter().find(|file| file.path == path).map(|file| file.code.as_str())
    }

    /// Returns the files that are no valid Go, as far as they have been read.
    pub fn broken_files(&self) -> Vec<&str> {
        let has_error = |entry: &&Entry| {
            entry.parsed.get().is_some_and(|parsed| parsed.as_ref().is_none_or(|parsed| parsed.has_error()))
        };
        let unparsed = self.entries.iter().filter(has_error).map(|entry| &self.files[entry.file]);
        let unbalanced = self.files.iter().filter(|file| file.is_broken);
        let mut paths: Vec<_> = unbalanced.chain(unparsed).map(|file| file.path.as_str()).collect();
        paths.sort_unstable();
        paths.dedup();
        paths
    }

    pub(super) fn import(&self, file: usize, name: &str) -> Option<Imported<'_>> {
        let imports = &self.files[file].imports;
        let has_other_name = |import: &&Import| {
            let package = self.own_folder(&import.path).and_then(|folder| self.packages.get(folder));
            import.alias.is_none() && package.is_some_and(|package| package.name == name)
        };
        let import = imports.iter().find(|import| import.name() == name);
        let path = &import.or_else(|| imports.iter().find(has_other_name))?.path;
        Some(self.own_folder(path).map_or(Imported::Foreign(path), Imported::Own))
    }

    fn own_folder<'i>(&self, import: &'i str) -> Option<&'i str> {
        let rest = match &self.module {
            Some(module) => import.strip_prefix(module.as_str())?,
            None => import.split_once("/terraform-provider-")?.1.trim_start_matches(|c| c != '/'),
        };
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
    }
}

pub(super) fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}
