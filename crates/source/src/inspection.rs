//! What a provider's source adds to a diagnosis, as it is printed, served and stored.
//!
//! A new field must be an `Option` or have `#[serde(default)]`, so that stored rows stay readable.

use std::fmt;

use serde::{Deserialize, Serialize};
use tftriage_engine::Confidence;
use tftriage_engine::changelog::Entry;
use utoipa::ToSchema;

use crate::words::one_line;

/// What the source says about a report's most important finding.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Inspection {
    /// The revision that was read. It is null for a plain folder.
    #[serde(rename = "ref")]
    pub revision: Option<String>,
    pub provider: String,
    /// The finding that the suspects, the advice and the fixes are about.
    pub fingerprint: Option<String>,
    pub resources: Vec<ResourceSummary>,
    pub suspects: Vec<Suspect>,
    /// Advice for the maintainer that follows from the schema and the code.
    pub advice: Vec<String>,
    /// Later changes that may have fixed it.
    pub fixes: Vec<Change>,
    /// For a regression, the changes that may have caused it.
    pub suspect_commits: Vec<Change>,
    /// What made the answer less than it could be.
    pub notices: Vec<String>,
}

/// A type's SDK and place.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ResourceSummary {
    pub resource_type: String,
    pub sdk: Sdk,
    pub file: String,
    pub attributes: Vec<AttributeSummary>,
}

/// An attribute's flags and place.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AttributeSummary {
    pub path: String,
    pub flags: Vec<Flag>,
    pub file: String,
    pub line: usize,
}

/// The library that a resource is written with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sdk {
    Framework,
    /// SDKv2 or a predecessor.
    Sdkv2,
    Other,
}

/// Something that a schema says about an attribute. It is displayed as the SDKs name it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Flag {
    Required,
    Optional,
    Computed,
    Sensitive,
    WriteOnly,
    /// `ForceNew`, or the framework's `RequiresReplace`.
    ForceNew,
    Default,
    UseStateForUnknown,
    UseNonNullStateForUnknown,
    DiffSuppressFunc,
    DiffSuppressOnRefresh,
    CustomType,
    Validated,
    /// A nested block of the framework, which cannot be computed.
    Block,
}

/// A place in the code where the fix may belong.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Suspect {
    pub file: String,
    /// A function, a method as `Receiver.Method`, a struct or a package variable.
    pub function: String,
    pub line: usize,
    /// The code on that line.
    pub code: String,
    pub reason: String,
    pub url: Option<String>,
}

/// A commit, or an entry of the changelog.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Change {
    /// The full hash. It is null for a change that only the changelog shows.
    pub commit: Option<String>,
    pub subject: String,
    /// The first release that holds it.
    pub version: Option<String>,
    pub confidence: Confidence,
    pub reason: String,
    pub url: Option<String>,
    /// Whether it is worth a look even at low confidence.
    #[serde(default)]
    pub is_lead: bool,
}

impl Inspection {
    /// Returns whether it points to no code and no commit.
    pub fn is_empty(&self) -> bool {
        self.suspects.is_empty() && self.fixes.is_empty() && self.suspect_commits.is_empty()
    }

    /// Returns the fix, where there is little doubt about it.
    pub fn sure_fix(&self) -> Option<&Change> {
        self.fixes.first().filter(|fix| fix.confidence == Confidence::High)
    }

    /// Returns what to tell the reporter about a fix that is sure.
    pub fn upgrade_advice(&self) -> Option<String> {
        let provider = &self.provider;
        Some(match &self.sure_fix()?.version {
            Some(version) => {
                format!("Upgrade the provider `{provider}` to {version} or later, which has a fix for this.")
            }
            None => format!("The provider `{provider}` has a fix for this that is not released yet."),
        })
    }
}

impl Sdk {
    pub fn label(self) -> &'static str {
        match self {
            Self::Framework => "the plugin framework",
            Self::Sdkv2 => "the plugin SDK",
            Self::Other => "a layer of the provider's own",
        }
    }
}

impl Suspect {
    /// Returns the file and the line, as editors and terminals take them.
    pub fn place(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }
}

impl Change {
    /// Returns a changelog's entry that matches a report.
    pub(crate) fn from_changelog(entry: &Entry) -> Self {
        Self {
            commit: None,
            subject: one_line(&entry.text),
            version: Some(entry.version.as_str().to_owned()),
            confidence: if entry.is_bug_fix { Confidence::Medium } else { Confidence::Low },
            reason: "The changelog's entry names the resource, and words of the report.".to_owned(),
            url: entry.url.clone(),
            is_lead: false,
        }
    }

    pub fn short_commit(&self) -> Option<&str> {
        self.commit.as_deref().and_then(|commit| commit.get(..8))
    }

    /// Returns the words for the first release that holds it.
    pub fn release(&self) -> String {
        self.version.as_ref().map_or_else(|| "not released".to_owned(), |version| format!("in {version}"))
    }
}

impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} ({})", self.short_commit().unwrap_or("Changelog:"), self.subject, self.release())
    }
}
