//! Lists commits, with the Go files that each changes.

use super::git::Git;
use crate::SourceError;

/// The most commits that one range is searched in. Those are its newest.
pub const MAX_COMMITS: usize = 50_000;
const MAX_BODY_BYTES: usize = 3000;

/// A commit that is no merge.
pub struct Commit {
    pub hash: String,
    /// When it was first written. A copy on another branch keeps that.
    pub authored_at: i64,
    pub subject: String,
    pub body: String,
    /// The provider's own Go files, without tests.
    pub files: Vec<FileChange>,
}

/// A file before and after a commit, as the hashes of its blobs.
pub struct FileChange {
    pub path: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Commit {
    /// Returns whether one is a cherry-pick of the other.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        self.authored_at == other.authored_at
            && (self.subject.starts_with(&other.subject) || other.subject.starts_with(&self.subject))
    }
}

impl Git {
    /// Returns the commits of a range that change Go code, the oldest first.
    pub fn commits(&self, range: &[&str]) -> Result<Vec<Commit>, SourceError> {
        self.log(&[range, &["--", "*.go", "go.mod", ":(exclude)vendor", ":(exclude)*_test.go"]].concat())
    }

    /// Returns the commits of a range whose message has an issue's number, without their files.
    pub fn commits_with_number(&self, range: &str, number: u64) -> Result<Vec<Commit>, SourceError> {
        self.log(&["--no-patch", "--fixed-strings", &format!("--grep=#{number}"), range])
    }

    fn log(&self, selection: &[&str]) -> Result<Vec<Commit>, SourceError> {
        let limit = format!("--max-count={MAX_COMMITS}");
        let options = [
            "log",
            "--no-merges",
            "--full-history",
            "--reverse",
            "--raw",
            "--no-renames",
            "--no-abbrev",
            "--no-color",
            &limit,
        ];
        let format = ["--format=%x00%H%x00%at%x00%s%x00%b%x00"];
        let log = self.run(&[&options[..], &format, selection].concat())?;
        let fields: Vec<_> = log.split('\0').skip(1).collect();
        let commit = |&[hash, time, subject, body, files]: &[&str; 5]| Commit {
            hash: hash.to_owned(),
            authored_at: time.parse().unwrap_or_default(),
            subject: subject.to_owned(),
            body: body[..body.floor_char_boundary(MAX_BODY_BYTES)].to_owned(),
            files: files.lines().filter_map(file_change).collect(),
        };
        Ok(fields.as_chunks().0.iter().map(commit).collect())
    }

    /// Returns the hash and the subject of each step that the default branch took after a commit, the oldest first.
    pub fn steps_after(&self, commit: &str) -> Result<Vec<(String, String)>, SourceError> {
        self.steps(&[&format!("{commit}..HEAD")])
    }

    /// Returns the same for the last steps that led to a commit.
    pub fn steps_up_to(&self, commit: &str, count: usize) -> Result<Vec<(String, String)>, SourceError> {
        self.steps(&[&format!("--max-count={count}"), commit])
    }

    fn steps(&self, range: &[&str]) -> Result<Vec<(String, String)>, SourceError> {
        let options = ["log", "--first-parent", "--reverse", "--format=%H %s"];
        let log = self.run(&[&options, range, &["--", "*.go"]].concat())?;
        let steps = log.lines().filter_map(|line| line.split_once(' '));
        Ok(steps.map(|(hash, subject)| (hash.to_owned(), subject.to_owned())).collect())
    }

    /// Returns the commit of a tag, even if a branch has the same name.
    pub fn commit_of_tag(&self, tag: &str) -> Option<String> {
        self.resolve(&format!("refs/tags/{tag}"))
    }

    /// Returns the last commit of the default branch before a time, in seconds since 1970.
    pub fn commit_before(&self, time: i64) -> Option<String> {
        let hash = self
            .run(&["rev-list", "--first-parent", "--max-count=1", &format!("--min-age={time}"), "HEAD"])
            .ok()?;
        Some(hash.trim().to_owned()).filter(|hash| !hash.is_empty())
    }
}

/// Reads a line such as `:100644 100644 OLD NEW M<tab>path`.
fn file_change(line: &str) -> Option<FileChange> {
    let (head, path) = line.split_once('\t').filter(|(_, path)| path.ends_with(".go"))?;
    let mut blobs =
        head.split(' ').skip(2).map(|hash| hash.bytes().any(|digit| digit != b'0').then(|| hash.to_owned()));
    Some(FileChange { path: path.to_owned(), old: blobs.next()?, new: blobs.next()? })
}
