//! Reads the lines with which `apply` says what it is doing to each resource.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::address::Address;
use crate::model::enums::Operation;
use crate::pattern::pattern;

const MAX_RESOURCES: usize = 20_000;
const READ_BYTES: usize = 500;
const MARKS: [&str; 4] = ["ing...", "ing from", " complete", "Import prepared"];

pattern!(STARTED = r"(?m)^[ \t]*(\S.*?): (?:Still )?((?i-u:creat|modify|destroy|import))ing(?-u:\b)");

pattern!(ENDED = r"^[ \t]*(\S.*?): (?:(?:Creation|Modifications|Destruction) complete|Import prepared)");

/// What a run had started to do to each resource.
#[derive(Debug, Clone, Default)]
pub struct Progress {
    operations: FxHashMap<String, Operation>,
    unfinished: FxHashSet<String>,
}

impl Progress {
    pub fn read(&mut self, text: &str) {
        for line in text.lines().filter(|line| MARKS.iter().any(|mark| line.contains(mark))) {
            let line = &line[..line.floor_char_boundary(READ_BYTES)];
            if let Some(found) = ENDED.captures(line) {
                self.unfinished.remove(&found[1]);
            }
            if self.operations.len() >= MAX_RESOURCES {
                continue;
            }
            let Some(found) = STARTED.captures(line) else { continue };
            let operation = match found[2].to_ascii_lowercase().as_str() {
                "creat" => Operation::Create,
                "modify" => Operation::Update,
                "destroy" => Operation::Delete,
                _ => Operation::Import,
            };
            self.operations.insert(found[1].to_owned(), operation);
            self.unfinished.insert(found[1].to_owned());
        }
    }

    /// Returns the only resource left unfinished, if it was being deleted or imported.
    ///
    /// Terraform prints no address with such an error, since those operations have no configuration.
    pub fn unnamed_failure(&self) -> Option<Address> {
        if self.unfinished.len() != 1 {
            return None;
        }
        let address = self.unfinished.iter().next()?;
        match self.operation(address)? {
            Operation::Delete | Operation::Import => Address::parse(address),
            Operation::Create | Operation::Read | Operation::Update => None,
        }
    }

    /// Returns the last operation that was started on a resource.
    pub fn operation(&self, address: &str) -> Option<Operation> {
        self.operations.get(address).copied()
    }
}
