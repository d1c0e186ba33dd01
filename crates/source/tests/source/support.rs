use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use tftriage_engine::Excerpt;
use tftriage_source::{Inspection, Report, Source, SourceError};

pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
pub const MODEL: &str = "internal/provider/team_model.go";
pub const CHECK: &str = "halyard/resource_check.go";

/// A provider in a folder of its own.
pub struct Provider(TempDir);

impl Provider {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// The README's example, which is on the framework.
    pub fn quarry() -> Self {
        Self::empty().with_files_of("examples/terraform-provider-quarry")
    }

    /// A provider with SDKv2 and the framework behind a mux.
    pub fn halyard() -> Self {
        Self::empty().with_files_of("tests/fixtures/providers/halyard")
    }

    pub fn with_files_of(self, folder: &str) -> Self {
        let from = Path::new(ROOT).join(folder).join(".");
        assert!(Command::new("cp").arg("-R").arg(from).arg(self.path()).status().unwrap().success());
        self
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, file: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path().join(file).parent().unwrap()).unwrap();
        fs::write(self.path().join(file), text).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path().join(file)).unwrap()
    }

    #[track_caller]
    pub fn replace(&self, file: &str, old: &str, new: &str) {
        assert!(self.read(file).contains(old));
        self.write(file, self.read(file).replacen(old, new, 1));
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let mut command = Command::new("git");
        command.current_dir(self.path()).env("GIT_CONFIG_GLOBAL", "/dev/null");
        let output =
            command.args(["-c", "user.name=test", "-c", "user.email="]).args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// Commits all files, and returns the hash.
    pub fn commit(&self, subject: &str) -> String {
        self.git(&["init"]);
        self.git(&["add", "."]);
        self.git(&["commit", "--allow-empty", "--message", subject]);
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn release(&self, tag: &str) {
        self.commit("Prepare a release");
        self.git(&["tag", tag]);
    }

    pub fn clone_with(&self, options: &[&str]) -> (TempDir, PathBuf) {
        let folder = TempDir::new().unwrap();
        let (from, to) = (format!("file://{}", self.path().display()), folder.path().join("clone"));
        self.git(&["config", "uploadpack.allowFilter", "true"]);
        self.git(&[&["clone"], options, &[&from, to.to_str().unwrap()]].concat());
        (folder, to)
    }

    #[track_caller]
    pub fn inspect(&self, text: &str) -> Inspection {
        inspect(self.path(), None, text).unwrap()
    }
}

pub fn with_report<T>(text: &str, work: impl FnOnce(Report<'_>) -> T) -> T {
    let analysis = tftriage_engine::text::analyze(text, &Default::default()).unwrap();
    work(Report { analysis: &analysis, excerpt: &Excerpt::of(text), issue: None })
}

pub fn inspect(path: &Path, revision: Option<&str>, text: &str) -> Result<Inspection, SourceError> {
    with_report(text, |report| Source::open(path, revision)?.inspect(report))
}

/// The README's example, from version 2.23.2 of the provider.
pub fn null_became_empty() -> String {
    fs::read_to_string(format!("{ROOT}/examples/null-became-empty.txt")).unwrap()
}

/// A report about version 1.0.0 of the provider `halyard`.
pub fn about_halyard(text: &str) -> String {
    format!("Terraform v1.9.8\n+ provider registry.terraform.io/halyardhq/halyard v1.0.0\n\n{text}")
}

pub fn crash(line: usize) -> String {
    about_halyard(&format!(
        "panic: runtime error: index out of range [0] with length 0\n\ngoroutine 41 [running]:\n\
         example.com/terraform-provider-halyard/halyard.expandAlert(...)\n\
         \texample.com/terraform-provider-halyard/halyard/resource_check.go:{line}\n\
         example.com/terraform-provider-halyard/halyard.createCheck({{0x1, 0x2}}, 0xc000)\n\
         \texample.com/terraform-provider-halyard/halyard/resource_check.go:40 +0x1d\n\n\
         Error: The terraform-provider-halyard_v1.0.0 plugin crashed!\n"
    ))
}

pub const REGION_CHANGES: &str = r#"resource "halyard_check" "ping" {
  name   = "ping"
  region = "EU-West"
}

  # halyard_check.ping must be replaced
-/+ resource "halyard_check" "ping" {
      ~ id     = "7" -> (known after apply)
        name   = "ping"
      ~ region = "eu-west" -> "EU-West" # forces replacement
    }

Plan: 1 to add, 0 to change, 1 to destroy.
"#;

/// The number of the first line that holds a text.
#[track_caller]
pub fn line_of(code: &str, text: &str) -> usize {
    code.lines().position(|line| line.contains(text)).unwrap() + 1
}
