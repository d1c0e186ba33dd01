//! The lines with which `apply` says what it is doing to each resource.

use rustc_hash::FxHashMap;

use super::pattern;
use crate::analysis::vocabulary::Operation;

const MAX_RESOURCES: usize = 20_000;

pattern!(STARTED = r"(?m)^[ \t]*(\S[^\n]{0,400}?): (?:Still )?((?i:creat|modify|destroy|import))ing\b");

#[derive(Debug, Clone, Default)]
pub struct Progress {
    operations: FxHashMap<String, Operation>,
}

impl Progress {
    pub fn read(&mut self, text: &str) {
        for line in text.lines().filter(|line| line.contains("ing...") || line.contains("ing from")) {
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
        }
    }

    /// The last operation that was started on a resource.
    pub fn operation(&self, address: &str) -> Option<Operation> {
        self.operations.get(address).copied()
    }
}
