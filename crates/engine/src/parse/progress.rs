//! The lines with which `apply` says what it is doing to each resource.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pattern;
use crate::model::address::Address;
use crate::model::enums::Operation;

const MAX_RESOURCES: usize = 20_000;
const READ_BYTES: usize = 500;
const MARKS: [&str; 4] = ["ing...", "ing from", " complete", "Import prepared"];

pattern!(STARTED = r"(?m)^[ \t]*(\S.*?): (?:Still )?((?i-u:creat|modify|destroy|import))ing(?-u:\b)");

pattern!(ENDED = r"^[ \t]*(\S.*?): (?:(?:Creation|Modifications|Destruction) complete|Import prepared)");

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
            let Some(found) = STARTED.captures(line).filter(|_| self.operations.len() < MAX_RESOURCES) else {
                continue;
            };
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

    /// Terraform prints no address with the error of a delete or an import, since those have no configuration.
    /// If only one resource was left unfinished, the error is its own.
    pub fn unnamed_failure(&self) -> Option<Address> {
        let address = self.unfinished.iter().next().filter(|_| self.unfinished.len() == 1)?;
        Address::parse(address)
            .filter(|_| matches!(self.operation(address), Some(Operation::Delete | Operation::Import)))
    }

    /// The last operation that was started on a resource.
    pub fn operation(&self, address: &str) -> Option<Operation> {
        self.operations.get(address).copied()
    }
}
