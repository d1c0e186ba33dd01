//! The tags that are releases.

use tftriage_engine::Version;

use super::git::Git;
use crate::SourceError;

/// Tags with their versions, the lowest first.
#[derive(Default)]
pub struct Tags(Vec<(Version, String)>);

impl Tags {
    pub fn all(git: &Git) -> Result<Self, SourceError> {
        Self::listed(git, &[])
    }

    /// Returns the releases that hold any of the commits.
    pub fn holding(git: &Git, commits: &[&str]) -> Result<Self, SourceError> {
        Self::listed(git, &commits.iter().flat_map(|commit| ["--contains", commit]).collect::<Vec<_>>())
    }

    fn listed(git: &Git, filter: &[&str]) -> Result<Self, SourceError> {
        let names =
            git.run(&[&["for-each-ref", "--format=%(refname:strip=2)"], filter, &["refs/tags"]].concat())?;
        // Nightly builds are tagged 0.0.0, and a bare number is no version.
        let releases = names
            .lines()
            .filter(|name| name.contains('.'))
            .filter_map(|name| Some((Version::parse(name)?, name.to_owned())));
        let mut tags: Vec<_> =
            releases.filter(|(version, _)| !version.as_str().starts_with("0.0.0")).collect();
        tags.sort_by_key(|(version, _)| version.key());
        Ok(Self(tags))
    }

    /// Returns the versions that are no pre-releases, each with its tag.
    pub fn releases(&self) -> impl DoubleEndedIterator<Item = &(Version, String)> {
        self.0.iter().filter(|(version, _)| !version.as_str().contains('-'))
    }

    /// Returns the tag of a version. For `2.1`, it is that of the first 2.1.x.
    pub fn of_version(&self, version: &str) -> Option<&str> {
        let wanted = Version::parse(version)?;
        let exact = self.0.iter().find(|(own, _)| own.as_str() == wanted.as_str());
        let within = || {
            self.0.iter().find(|(own, _)| wanted.keys().contains(&own.key()) && !own.as_str().contains('-'))
        };
        exact.or_else(within).map(|(_, name)| name.as_str())
    }

    /// Returns the tag of the highest release below a version.
    pub fn last_before(&self, version: &str) -> Option<&str> {
        let later = Version::parse(version)?;
        self.releases().rfind(|(own, _)| own.key() < later.key()).map(|(_, name)| name.as_str())
    }

    /// Returns the lowest version above another. A pre-release counts only if there is no release.
    pub fn first_after(&self, earlier: Option<&Version>) -> Option<&str> {
        let later = self
            .0
            .iter()
            .map(|(version, _)| version)
            .filter(|version| earlier.is_none_or(|earlier| version.key() > earlier.key()));
        later.min_by_key(|version| version.as_str().contains('-')).map(Version::as_str)
    }
}
