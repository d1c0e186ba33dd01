//! A function, a method, a type or a value of a package.

use std::hash::{Hash, Hasher};

use super::outline::Kind;
use super::program::{Entry, Imported, Program, folder_of};
use super::syntax::{Parsed, Syntax};

/// How deep embedded types are searched for a method.
const MAX_EMBEDDING: usize = 4;

/// A handle on one top-level declaration.
#[derive(Clone, Copy)]
pub struct Declaration<'p> {
    pub program: &'p Program,
    index: usize,
}

impl PartialEq for Declaration<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Eq for Declaration<'_> {}

impl Hash for Declaration<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.index.hash(hasher);
    }
}

impl<'p> Declaration<'p> {
    pub(super) fn new(program: &'p Program, index: usize) -> Self {
        Self { program, index }
    }

    fn entry(self) -> &'p Entry {
        &self.program.entries[self.index]
    }

    pub fn kind(self) -> Kind {
        self.entry().item.kind
    }

    /// Returns its name, which for a method is `Receiver.Method`.
    pub fn name(self) -> &'p str {
        &self.entry().item.name
    }

    /// Returns its name without a receiver.
    pub fn short_name(self) -> &'p str {
        self.name().split_once('.').map_or(self.name(), |(_, method)| method)
    }

    pub fn file(self) -> &'p str {
        &self.program.files[self.entry().file].path
    }

    pub fn folder(self) -> &'p str {
        folder_of(self.file())
    }

    /// Returns whether a generator wrote its file.
    pub fn is_generated(self) -> bool {
        let code = &self.program.files[self.entry().file].code;
        code[..code.floor_char_boundary(500)].contains("Code generated")
    }

    pub fn line(self) -> usize {
        self.entry().line
    }

    /// Returns the file's line at an offset in [`Self::code`].
    pub fn line_at(self, offset: usize) -> usize {
        self.line() + memchr::memchr_iter(b'\n', &self.code().as_bytes()[..offset]).count()
    }

    pub fn holds_line(self, line: usize) -> bool {
        (self.line()..=self.line_at(self.code().len())).contains(&line)
    }

    /// Returns one of its lines, by the number in the file.
    pub fn code_at(self, line: usize) -> Option<&'p str> {
        self.code().lines().nth(line.checked_sub(self.line())?).map(str::trim)
    }

    pub fn code(self) -> &'p str {
        &self.program.files[self.entry().file].code[self.entry().item.span.clone()]
    }

    /// Returns a function's code up to its body.
    pub fn signature(self) -> &'p str {
        let code = self.code();
        code.split_once(" {").map_or(code, |(signature, _)| signature)
    }

    /// Returns what stands between the declaration before it and this one.
    pub fn comment(self) -> &'p str {
        let entry = self.entry();
        let previous = self.index.checked_sub(1).map(|index| &self.program.entries[index]);
        let start = previous
            .filter(|previous| previous.file == entry.file)
            .map_or(0, |previous| previous.item.span.end);
        &self.program.files[entry.file].code[start..entry.item.span.start]
    }

    /// Returns the function, or the part of a type or a value after its keyword.
    pub fn syntax(self) -> Option<Syntax<'p>> {
        let parse = || Parsed::declaration(self.kind(), self.code()).map(Box::new);
        let top = self.entry().parsed.get_or_init(parse).as_ref()?.root(self).children().next()?;
        if self.kind() == Kind::Function { Some(top) } else { top.children().next() }
    }

    /// Returns what its package declares under a name.
    pub fn sibling(self, name: &str) -> Option<Self> {
        self.program.find(self.folder(), name)
    }

    /// Returns the package that its file imports under a name.
    pub fn import(self, name: &str) -> Option<Imported<'p>> {
        self.program.import(self.entry().file, name)
    }

    /// Returns what `package.name` means in its file, if that is the provider's own.
    pub fn imported(self, package: &str, name: &str) -> Option<Self> {
        match self.import(package)? {
            Imported::Own(folder) => self.program.find(folder, name),
            Imported::Foreign(_) => None,
        }
    }

    /// Returns a method's type.
    pub fn receiver(self) -> Option<Self> {
        self.sibling(self.name().split_once('.')?.0)
    }

    /// Returns a struct's fields.
    pub fn fields(self) -> Vec<Syntax<'p>> {
        let structure =
            self.syntax().and_then(|spec| spec.field("type")).filter(|ty| ty.kind() == "struct_type");
        structure.iter().flat_map(|ty| ty.children()).flat_map(Syntax::children).collect()
    }

    /// Returns a type's method, also one that it has from an embedded type.
    pub fn method(self, name: &str) -> Option<Self> {
        let mut level = vec![self];
        for _ in 0..MAX_EMBEDDING {
            let own = level.iter().find_map(|ty| ty.sibling(&format!("{}.{name}", ty.name())));
            if own.is_some() {
                return own;
            }
            let embedded =
                level.iter().flat_map(|ty| ty.fields()).filter(|field| field.field("name").is_none());
            level = embedded.filter_map(|field| field.field("type")?.declared_type()).take(20).collect();
        }
        None
    }
}
