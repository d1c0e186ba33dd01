//! Reads the lines with which a run says what it is doing to each resource.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::address::Address;
use crate::model::enums::Operation;
use crate::pattern;

const MAX_RESOURCES: usize = 20_000;
const READ_BYTES: usize = 500;
const MARKS: [&str; 9] = [
    "ing...",
    "ing from",
    " complete",
    "Import prepared",
    "Preparing import",
    "state...",
    " be ",
    "No changes.",
    "Planning failed",
];

pattern!(
    STARTED =
        r"(?m)^[ \t]*(\S.*?): (?:Still )?((?i-u:creat|modify|destroy|import|prepar|refresh))ing(?-u:\b)"
);
pattern!(ENDED = r"^[ \t]*(\S.*?): (?:(?:Creation|Modifications|Destruction) complete|Import prepared)");
pattern!(PLANNED = r"^[ \t]*# (\S.*?) (?:will|must) be (created|updated|destroyed|replaced)");
pattern!(SUCCESS = r"^[ \t]*(?:(?:Apply|Destroy) complete!|No changes\. (?:Your )?[iI]nfrastructure)");

/// What a run had started to do to each resource.
#[derive(Debug, Clone, Default)]
pub struct Progress {
    operations: FxHashMap<String, Operation>,
    unfinished: FxHashSet<String>,
    has_failed_plan: bool,
    /// Whether it shows the last line of a run that went well.
    pub has_succeeded: bool,
}

impl Progress {
    pub fn read(&mut self, text: &str) {
        for line in text.lines().filter(|line| MARKS.iter().any(|mark| line.contains(mark))) {
            let line = &line[..line.floor_char_boundary(READ_BYTES)];
            if let Some(found) = ENDED.captures(line) {
                self.unfinished.remove(&found[1]);
            }
            self.has_succeeded |= SUCCESS.is_match(line);
            self.has_failed_plan |= line.starts_with("Planning failed");
            if self.operations.len() >= MAX_RESOURCES {
                continue;
            }
            if let Some(found) = STARTED.captures(line) {
                let operation = match found[2].to_ascii_lowercase().as_str() {
                    "creat" => Operation::Create,
                    "modify" => Operation::Update,
                    "destroy" => Operation::Delete,
                    "import" | "prepar" => Operation::Import,
                    _ => Operation::Read,
                };
                self.start(&found[1], operation);
            } else if let Some(found) = PLANNED.captures(line) {
                // An error after the plan is the apply's, also where the lines of progress were not pasted.
                let operation = match &found[2] {
                    "created" => Operation::Create,
                    "updated" => Operation::Update,
                    "destroyed" => Operation::Delete,
                    _ => Operation::Apply,
                };
                self.operations.insert(found[1].to_owned(), operation);
            }
        }
    }

    fn start(&mut self, address: &str, operation: Operation) {
        // A refresh prints no line when it ends, and one follows every import.
        if operation == Operation::Read {
            self.operations.entry(address.to_owned()).or_insert(operation);
        } else {
            self.operations.insert(address.to_owned(), operation);
            self.unfinished.insert(address.to_owned());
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
            Operation::Create | Operation::Read | Operation::Update | Operation::Plan | Operation::Apply => {
                None
            }
        }
    }

    /// Returns whether the run had done nothing but refresh.
    pub fn has_only_refreshed(&self) -> bool {
        !self.operations.is_empty() && self.operations.values().all(|&operation| operation == Operation::Read)
    }

    /// Returns the last operation that was started on a resource.
    pub fn operation(&self, address: &str) -> Option<Operation> {
        let started = self.operations.get(address).copied();
        started.or(self.has_failed_plan.then_some(Operation::Plan))
    }
}
