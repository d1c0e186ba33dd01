//! A message whose wording is fixed in the source of Terraform, OpenTofu or a plugin SDK.

use super::cause::Cause;
use super::enums::{ErrorKind, NextStep, Owner, PluginSdk};

/// One entry of the catalog.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct FixedMessage {
    /// The name in JSON and URLs, which is never changed.
    pub id: &'static str,
    pub source: Source,
    pub kind: ErrorKind,
    /// The summaries that it may have, in which `*` stands for any text.
    pub headlines: Vec<&'static str>,
    /// If there are any, one of these must stand in the error.
    pub details: Vec<&'static str>,
    /// Whether it has a `with` line. That otherwise tells a provider's error from one of Terraform's in the same words.
    pub(crate) has_with_line: bool,
    /// Whether it is printed without `Error:` before it.
    pub(crate) lacks_prefix: bool,
    /// Whether it is a sentence that says whose bug an error is, whatever the headline.
    pub(crate) declares_owner: bool,
    pub cause: Cause,
    pub owner: Owner,
    /// This is `None` where the next step depends on the operation that failed.
    pub next_step: Option<NextStep>,
    pub meaning: &'static str,
    pub(crate) reporter: Vec<&'static str>,
    pub(crate) maintainer: Vec<&'static str>,
    pub(crate) example: &'static str,
}

/// The code that a message comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source {
    /// Terraform, and OpenTofu where it has the same words.
    Core,
    Opentofu,
    Framework,
    Sdkv2,
    /// A provider that is written with any library.
    AnyProvider,
}

impl FixedMessage {
    /// Returns its first headline, or else its first detail.
    pub fn title(&self) -> String {
        self.headlines.iter().chain(&self.details).next().unwrap_or(&self.id).replace('*', "…")
    }

    /// Returns the words that tell it from other entries with its headline.
    pub fn subtitle(&self) -> Option<String> {
        self.details.first().filter(|_| !self.headlines.is_empty()).map(|detail| detail.replace('*', "…"))
    }

    /// Returns a short text that yields it.
    pub fn example(&self) -> String {
        self.example.replace("\\n", "\n")
    }

    /// Returns whether its kind has a parser of its own, so that the cause follows from the values in it.
    pub fn has_own_parser(&self) -> bool {
        !matches!(self.kind, ErrorKind::ProviderError | ErrorKind::CoreError)
    }
}

impl Source {
    pub fn label(self) -> &'static str {
        match self {
            Self::Core => "Terraform and OpenTofu",
            Self::Opentofu => "OpenTofu",
            Self::Framework => "The plugin framework",
            Self::Sdkv2 => "SDKv2",
            Self::AnyProvider => "Any provider",
        }
    }

    pub(crate) fn sdk(self) -> Option<PluginSdk> {
        match self {
            Self::Framework => Some(PluginSdk::Framework),
            Self::Sdkv2 => Some(PluginSdk::Sdkv2),
            Self::Core | Self::Opentofu | Self::AnyProvider => None,
        }
    }
}
