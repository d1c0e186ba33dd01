//! The stack of a Go panic: whole, as a [`Backtrace`], and shortened for a finding, as a [`Stack`].

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::enums::{Operation, PluginSdk};

const SHOWN_FRAMES: usize = 4;
/// The starts of symbols that only carry a panic.
const RUNTIME: [&str; 7] = ["runtime.", "runtime/", "panic", "internal/", "reflect.", "sync.", "testing."];
/// Pieces of the symbols of libraries that only carry the call to the code at fault.
const LIBRARIES: [&str; 7] = [
    "terraform-plugin-",
    "/helper/schema",
    "/go-plugin",
    "google.golang.org/",
    "/go-cty",
    "/hcl/v2",
    "/helper/plugin",
];
/// The starts of Terraform's and OpenTofu's own packages.
const CORE: [&str; 3] =
    ["github.com/hashicorp/terraform/", "github.com/opentofu/opentofu/", "github.com/hashicorp/hcl"];

/// A panic with every frame of its goroutine, the innermost first.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Backtrace {
    pub message: Option<String>,
    /// The name of the provider that crashed.
    pub plugin: Option<String>,
    pub frames: Vec<StackFrame>,
}

/// One call in a backtrace.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct StackFrame {
    /// The import path, such as `github.com/acme/terraform-provider-acme/internal/queues`.
    pub package: String,
    /// The type of a method's receiver, such as `*Client`. Go marks only pointer receivers as such.
    pub receiver: Option<String>,
    /// The name with its closures, such as `resourceQueueRead.func1`.
    pub function: String,
    /// The source file as it was printed, with its folders and module version.
    pub path: Option<String>,
    pub line: Option<u64>,
    role: Role,
}

/// The part that a frame's code has in a crash.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Runtime,
    Library,
    Own,
}

/// The part of a backtrace that a finding shows.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Stack {
    pub message: Option<String>,
    pub plugin: Option<String>,
    /// The frame that panicked, then the first ones that are the crashing program's own.
    pub frames: Vec<Frame>,
}

/// A frame as a finding shows it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Frame {
    pub function: String,
    pub location: Option<String>,
}

impl Backtrace {
    /// Returns the frame that panicked, then the first ones that are the program's own.
    pub fn key_frames(&self) -> impl Iterator<Item = &StackFrame> {
        let first = self.frames.iter().find(|frame| frame.role != Role::Runtime);
        let in_library = first.filter(|frame| frame.role == Role::Library);
        let own = self.frames.iter().filter(|frame| frame.role == Role::Own);
        in_library.into_iter().chain(own).take(SHOWN_FRAMES)
    }

    /// Returns the first frame that is not in a library which every provider uses.
    pub fn frame_at_fault(&self) -> Option<&StackFrame> {
        self.key_frames().find(|frame| frame.role == Role::Own).or_else(|| self.key_frames().next())
    }

    /// Returns whether Terraform's own code crashed.
    pub fn is_in_core(&self) -> bool {
        self.key_frames().any(StackFrame::is_in_core)
    }

    pub fn sdk(&self) -> Option<PluginSdk> {
        self.frames.iter().find_map(|frame| {
            if frame.package.contains("terraform-plugin-framework") {
                Some(PluginSdk::Framework)
            } else {
                frame.package.ends_with("helper/schema").then_some(PluginSdk::Sdkv2)
            }
        })
    }

    /// Returns the operation that was running. The outermost frame counts, since a create calls a read.
    pub fn operation(&self) -> Option<Operation> {
        let operations = || self.frames.iter().rev().filter_map(StackFrame::operation);
        let outermost = operations().next()?;
        if outermost != Operation::Apply {
            return Some(outermost);
        }
        operations()
            .find(|&operation| operation != Operation::Apply && !operation.changes_nothing())
            .or(Some(outermost))
    }

    /// Returns what a finding shows. It has no folders, since those may hold a user's name.
    pub fn shortened(&self) -> Stack {
        let shorten = |frame: &StackFrame| Frame { function: frame.symbol(), location: frame.location() };
        Stack {
            message: self.message.clone(),
            plugin: self.plugin.clone(),
            frames: self.key_frames().map(shorten).collect(),
        }
    }
}

/// Repeats are found by their hash, and a log and the console cut one stack at different depths.
impl Hash for Backtrace {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.shortened().hash(hasher);
    }
}

impl StackFrame {
    /// Takes apart a symbol such as `example.com/acme/api.(*Client).Get.func1`.
    pub fn from_symbol(symbol: &str) -> Self {
        let last_folder = symbol.len() - short_name(symbol).len();
        let dot = symbol[last_folder..].find('.').map_or(symbol.len(), |dot| last_folder + dot);
        let name = symbol.get(dot + 1..).unwrap_or_default();
        let method = name.strip_prefix('(').and_then(|rest| rest.split_once(")."));
        let role = if RUNTIME.iter().any(|start| symbol.starts_with(start)) || symbol.contains("/logging.") {
            Role::Runtime
        } else if LIBRARIES.iter().any(|library| symbol.contains(library)) {
            Role::Library
        } else {
            Role::Own
        };
        Self {
            package: symbol[..dot].to_owned(),
            receiver: method.map(|(receiver, _)| receiver.to_owned()),
            function: method.map_or(name, |(_, function)| function).to_owned(),
            path: None,
            line: None,
            role,
        }
    }

    /// Returns the symbol as Go prints it.
    pub fn symbol(&self) -> String {
        match &self.receiver {
            Some(receiver) => format!("{}.({receiver}).{}", self.package, self.function),
            None => format!("{}.{}", self.package, self.function),
        }
    }

    /// Returns the file's name and the line, such as `queue.go:212`.
    pub fn location(&self) -> Option<String> {
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
        let file = self.path.as_ref()?.rsplit(|c| !is_in_name(c)).next()?;
        Some(format!("{file}:{}", self.line?))
    }

    /// Returns the operation that the function is named after.
    fn operation(&self) -> Option<Operation> {
        const NAMES: [(&str, Operation); 12] = [
            ("applyresourcechange", Operation::Apply),
            ("planresourcechange", Operation::Plan),
            ("customizediff", Operation::Plan),
            ("modifyplan", Operation::Plan),
            ("validate", Operation::Plan),
            ("configure", Operation::Plan),
            ("upgrade", Operation::Read),
            ("import", Operation::Import),
            ("create", Operation::Create),
            ("update", Operation::Update),
            ("delete", Operation::Delete),
            ("read", Operation::Read),
        ];
        if self.role == Role::Runtime || self.is_in_core() && !self.package.ends_with("helper/schema") {
            return None;
        }
        if self.role == Role::Library && self.function == "Apply" {
            return Some(Operation::Apply);
        }
        let name = self.function.split('.').next()?.to_ascii_lowercase();
        let name = name.trim_end_matches("_handler");
        let is_named =
            |word: &str| name.ends_with(word) || self.role == Role::Library && name.starts_with(word);
        NAMES.iter().find(|(word, _)| is_named(word)).map(|&(_, operation)| operation)
    }

    /// Returns whether the package is Terraform's or OpenTofu's own.
    pub fn is_in_core(&self) -> bool {
        CORE.iter().any(|start| self.package.starts_with(start))
    }
}

/// Returns a symbol with its package's name, without the module's path.
pub(crate) fn short_name(symbol: &str) -> &str {
    symbol.rsplit('/').next().unwrap_or(symbol)
}
