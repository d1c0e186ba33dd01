//! Chooses the revision that a report is about, and puts the answers about it together.

use std::path::Path;

use tftriage_engine::{Confidence, Version, changelog};

use crate::case::{Case, Report};
use crate::fixes::{self, Goal, Search};
use crate::go::Program;
use crate::index::{Attribute, Index, Resource};
use crate::inspection::{AttributeSummary, Change, Inspection, ResourceSummary, Suspect};
use crate::repository::{Files, Git, Repository, Tags};
use crate::suspects::{self, Vote};
use crate::words::one_line;
use crate::{SourceError, advice, reproduce};

const MAX_RESOURCES: usize = 5;

/// A provider's repository.
pub struct Source {
    repository: Repository,
    tags: Tags,
    /// The revision that the user chose, and its commit.
    chosen: Option<(String, String)>,
    web_url: Option<String>,
}

/// What a repository holds today.
pub struct Summary {
    pub provider: String,
    /// The names of its resources and data sources.
    pub type_names: Vec<String>,
    pub newest_version: Option<String>,
}

/// The revision that is read for a report.
struct Revision {
    name: Option<String>,
    commit: Option<String>,
    /// Whether the files are read from the folder, where they may differ from the commit's.
    is_checked_out: bool,
    notices: Vec<String>,
}

impl Source {
    /// Opens a plain folder, a working tree or a bare clone. `revision` overrules the versions that reports name.
    pub fn open(path: &Path, revision: Option<&str>) -> Result<Self, SourceError> {
        let repository = Repository::open(path)?;
        let tags = repository.git.as_ref().map(Tags::all).transpose()?.unwrap_or_default();
        let chosen = match (revision, &repository.git) {
            (None, _) => None,
            (Some(_), None) if repository.lacks_git => return Err(SourceError::NoGit),
            (Some(_), None) => return Err(SourceError::NotARepository),
            (Some(name), Some(git)) => {
                let commit = git.resolve(name).or_else(|| git.resolve(tags.of_version(name)?));
                Some((one_line(name), commit.ok_or_else(|| SourceError::UnknownRevision(one_line(name)))?))
            }
        };
        Ok(Self { web_url: repository.web_url(), repository, tags, chosen })
    }

    /// Sets the address under which links to files and commits are made, if that is known.
    pub fn with_web_url(self, url: Option<String>) -> Self {
        Self { web_url: url.or(self.web_url), ..self }
    }

    /// Hands on each type that the provider registers, with all of its attributes. Returns the provider's name.
    pub fn for_each_type<E: From<SourceError>>(
        &self,
        mut take: impl FnMut(ResourceSummary) -> Result<(), E>,
    ) -> Result<String, E> {
        let program = self.files(&self.default_revision())?.program()?;
        let index = Index::new(&program).ok_or(SourceError::NotAProvider)?;
        for resource in index.type_names().flat_map(|name| index.all_named(name)) {
            take(summarize(&resource, resource.attributes.iter()))?;
        }
        Ok(index.provider().to_owned())
    }

    /// Returns what the code provides. It must be a provider's, and the named one's if there is a name.
    pub fn summary(&self, expected: Option<&str>) -> Result<Summary, SourceError> {
        let mut files = self.files(&self.default_revision())?;
        let program = files.program()?;
        let index = Index::new(&program).ok_or_else(|| not_a_provider(&files))?;
        let provider = index.provider().to_owned();
        if expected.is_some_and(|name| !index.is_provider(name)) {
            return Err(SourceError::WrongProvider { found: provider });
        }
        let newest_version = self.tags.releases().next_back().map(|(version, _)| version.as_str().to_owned());
        Ok(Summary { provider, type_names: index.type_names().map(str::to_owned).collect(), newest_version })
    }

    pub fn inspect(&self, report: Report<'_>) -> Result<Inspection, SourceError> {
        self.with_case(report, |case, index, revision, files| self.inspect_case(case, index, revision, files))
    }

    /// Returns a Go file with an acceptance test that should fail while the report's bug is there.
    pub fn reproduce(&self, report: Report<'_>) -> Result<String, SourceError> {
        self.with_case(report, |case, _, _, files| reproduce::write(case, files))
    }

    /// Does both, and reads the code once. There is no test for a report without a resource.
    pub fn inspect_and_reproduce(
        &self,
        report: Report<'_>,
    ) -> Result<(Inspection, Option<String>), SourceError> {
        self.with_case(report, |case, index, revision, files| {
            Ok((self.inspect_case(case, index, revision, files)?, reproduce::write(case, files).ok()))
        })
    }

    fn with_case<T>(
        &self,
        report: Report<'_>,
        work: impl for<'p> FnOnce(&Case<'_, 'p>, &Index<'p>, Revision, &mut Files) -> Result<T, SourceError>,
    ) -> Result<T, SourceError> {
        let mut version = report.version_of(|_| true);
        let mut is_guess = true;
        loop {
            let revision = self.revision(version, report);
            let mut files = self.files(&revision)?;
            let program = files.program()?;
            let index = Index::new(&program).ok_or_else(|| not_a_provider(&files))?;
            // Only the code tells whose version the report names, so the first guess may have to be taken back.
            let own_version = report.version_of(|name| index.is_provider(name));
            if !is_guess || own_version == version {
                return work(&Case::new(report, &index)?, &index, revision, &mut files);
            }
            (version, is_guess) = (own_version, false);
        }
    }

    fn default_revision(&self) -> Revision {
        if let Some((name, commit)) = self.chosen.clone() {
            return Revision {
                name: Some(name),
                commit: Some(commit),
                is_checked_out: false,
                notices: Vec::new(),
            };
        }
        let commit = self.repository.git.as_ref().and_then(|git| git.resolve("HEAD"));
        let name = commit.as_ref().map(|_| "HEAD".to_owned());
        Revision { name, commit, is_checked_out: self.repository.folder.is_some(), notices: Vec::new() }
    }

    fn revision(&self, version: Option<&str>, report: Report<'_>) -> Revision {
        let mut revision = self.default_revision();
        let Some(git) = self.repository.git.as_ref().filter(|_| self.chosen.is_none()) else {
            return revision;
        };
        let tag = version.and_then(|version| self.tags.of_version(version));
        if let Some((tag, commit)) = tag.and_then(|tag| Some((tag, git.commit_of_tag(tag)?))) {
            return Revision {
                name: Some(tag.to_owned()),
                commit: Some(commit),
                is_checked_out: false,
                notices: Vec::new(),
            };
        }
        let reason = match version.and_then(Version::parse) {
            Some(version) => format!("The repository has no tag for version {}", version.as_str()),
            None => "The report names no version of this provider".to_owned(),
        };
        if let Some(commit) = report.issue.and_then(|issue| git.commit_before(issue.created_at?)) {
            let notices =
                vec![format!("{reason}, so the code was read as it was when the issue was opened.")];
            return Revision {
                name: commit.get(..12).map(str::to_owned),
                commit: Some(commit),
                is_checked_out: false,
                notices,
            };
        }
        revision
            .notices
            .push(format!("{reason}, so the newest code was read, and no commit can be its fix. Give the version that has the bug."));
        revision
    }

    fn files(&self, revision: &Revision) -> Result<Files, SourceError> {
        match (&self.repository.folder, &self.repository.git, &revision.commit) {
            (Some(folder), ..) if revision.is_checked_out => Files::in_folder(folder),
            (_, Some(git), Some(commit)) => Files::at_commit(git, commit),
            _ => Err(SourceError::UnknownRevision("HEAD".to_owned())),
        }
    }

    fn inspect_case<'p>(
        &self,
        case: &Case<'_, 'p>,
        index: &Index<'p>,
        revision: Revision,
        files: &mut Files,
    ) -> Result<Inspection, SourceError> {
        let votes = suspects::rank(case);
        let web_url = self.web_url.clone().or_else(|| module_url(case.program));
        let mut inspection = Inspection {
            provider: case.provider.clone(),
            fingerprint: case.finding.map(|finding| finding.fingerprint.as_str().to_owned()),
            resources: resources(case, index),
            suspects: votes.iter().map(|vote| self.suspect(vote, &revision, web_url.as_deref())).collect(),
            advice: advice::write(case),
            notices: [revision.notices.clone(), self.notices(case, files)].concat(),
            ..Inspection::default()
        };
        if let (Some(git), Some(commit)) = (&self.repository.git, &revision.commit) {
            let version = revision.name.as_deref().filter(|name| name.contains('.')).and_then(Version::parse);
            match self.search_history(git, case, &votes, commit, version) {
                Ok(found) => [inspection.fixes, inspection.suspect_commits] = found,
                Err(error) => {
                    inspection.notices.push(format!("The history was not searched, since {error}."))
                }
            }
        }
        for change in inspection.fixes.iter_mut().chain(&mut inspection.suspect_commits) {
            change.url = web_url
                .as_ref()
                .zip(change.commit.as_ref())
                .map(|(url, commit)| format!("{url}/commit/{commit}"));
        }
        if inspection.fixes.is_empty() && revision.name.as_deref().is_none_or(|name| name == "HEAD") {
            let entries = files.changelog().and_then(|text| changelog::entries(&case.provider, &text).ok());
            let issue = case.report.issue.map(|issue| issue.reading);
            inspection.fixes = fixes::in_changelog(case.finding, issue, &entries.unwrap_or_default());
        }
        inspection.revision = revision.name;
        Ok(inspection)
    }

    /// Returns the fixes, and the commits that may have brought a regression.
    fn search_history(
        &self,
        git: &Git,
        case: &Case<'_, '_>,
        votes: &[Vote<'_>],
        commit: &str,
        version: Option<Version>,
    ) -> Result<[Vec<Change>; 2], SourceError> {
        let fixes = self.search_fixes(
            &Search { git, goal: Goal::Fix, from: commit, to: "HEAD", version },
            case,
            votes,
        )?;
        Ok([fixes, self.search_causes(git, case, votes, commit)?])
    }

    /// Returns the commits that may have brought the trouble: a removal, or those between a regression's versions.
    fn search_causes(
        &self,
        git: &Git,
        case: &Case<'_, '_>,
        votes: &[Vote<'_>],
        commit: &str,
    ) -> Result<Vec<Change>, SourceError> {
        if let Some(removal) = fixes::removal::find(git, case, commit)? {
            return Ok(vec![removal]);
        }
        let in_issue = case.report.issue.and_then(|issue| issue.reading.regression.as_ref());
        let Some(regression) = in_issue.or(case.report.analysis.subject.regression.as_ref()) else {
            return Ok(Vec::new());
        };
        let last_good = regression.last_good.as_deref();
        let good = last_good.and_then(|version| git.commit_of_tag(self.tags.of_version(version)?));

        // What was read may be later than the bug, and then its fix would be taken for its cause.
        let reported = case.report.version_of(|name| name == case.provider).filter(|_| self.chosen.is_none());
        let bad = match regression.first_bad.as_deref().or(reported) {
            Some(version) => {
                let tag = self.tags.of_version(version).or_else(|| self.tags.last_before(version));
                tag.and_then(|tag| git.commit_of_tag(tag))
            }
            None => Some(commit.to_owned()),
        };
        let (Some(from), Some(to)) = (&good, &bad) else { return Ok(Vec::new()) };
        Search { git, goal: Goal::Cause, from, to, version: last_good.and_then(Version::parse) }
            .run(case, votes)
    }

    fn search_fixes(
        &self,
        search: &Search<'_>,
        case: &Case<'_, '_>,
        votes: &[Vote<'_>],
    ) -> Result<Vec<Change>, SourceError> {
        let mut fixes = self.search_commits(search, case, votes)?;
        if let Some(granted) = fixes::wish::find(search.git, case, search.from, search.version.as_ref())? {
            fixes.retain(|fix| fix.commit != granted.commit);
            // A commit that says that it closes the issue stays first.
            let place = usize::from(fixes.first().is_some_and(|best| best.confidence == Confidence::High));
            fixes.insert(place, granted);
            fixes.truncate(fixes::MAX_LISTED);
        }
        Ok(fixes)
    }

    fn search_commits(
        &self,
        search: &Search<'_>,
        case: &Case<'_, '_>,
        votes: &[Vote<'_>],
    ) -> Result<Vec<Change>, SourceError> {
        if !case.is_too_old() {
            return search.run(case, votes);
        }
        // The newest code tells what to look for.
        let program = Files::at_commit(search.git, search.to)?.program()?;
        let newest = Case::new(case.report, &Index::new(&program).ok_or(SourceError::NotAProvider)?)?;
        search.run(&newest, &suspects::rank(&newest))
    }

    fn suspect(&self, vote: &Vote<'_>, revision: &Revision, web_url: Option<&str>) -> Suspect {
        let (file, line) = (vote.declaration.file(), vote.line);
        // A link must show the very line, which it may not in a file with changes that are not committed.
        let is_committed = |commit: &&String| {
            let committed =
                || self.repository.git.as_ref()?.blobs().ok()?.read(&format!("{commit}:{file}")).ok()?;
            !revision.is_checked_out || committed().as_deref() == vote.declaration.program.code_of(file)
        };
        let is_plain = file.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte));
        let commit = revision.commit.as_ref().filter(|_| is_plain && web_url.is_some()).filter(is_committed);
        Suspect {
            file: file.to_owned(),
            function: vote.declaration.name().to_owned(),
            line,
            code: one_line(vote.declaration.code_at(line).unwrap_or_default()),
            reason: vote.reason.clone(),
            url: web_url.zip(commit).map(|(url, commit)| format!("{url}/blob/{commit}/{file}#L{line}")),
        }
    }

    fn notices(&self, case: &Case<'_, '_>, files: &Files) -> Vec<String> {
        let broken = case.program.broken_files();
        let wanted_type = case
            .finding
            .and_then(|finding| finding.resource_type.as_ref())
            .filter(|_| case.resource.is_none());
        let notices = [
            self.repository.lacks_git.then(|| "The program `git` is not installed, so only the checked-out files were read.".to_owned()),
            self.repository.git.as_ref().filter(|git| git.is_shallow).map(|_| {
                "The clone is shallow, so fixes may be missing. `git fetch --unshallow --tags` completes it.".to_owned()
            }),
            (files.unread_count > 0).then(|| format!("Go files that a partial clone lacks, or that are over 8 MiB, were left out: {}.", files.unread_count)),
            broken.first().map(|first| format!("Go files that do not parse were read as far as they do: {}, such as `{first}`.", broken.len())),
            wanted_type.map(|name| format!("This revision does not register `{name}`.")),
        ];
        notices.into_iter().flatten().collect()
    }
}

fn not_a_provider(files: &Files) -> SourceError {
    if files.unread_count > 0 { SourceError::PartialClone } else { SourceError::NotAProvider }
}

/// Returns the repository that a module on GitHub is named after.
fn module_url(program: &Program) -> Option<String> {
    let parts: Vec<_> = program.module.as_ref()?.split('/').take(3).collect();
    let is_plain =
        |part: &&str| part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    (parts.len() == 3 && parts[0] == "github.com" && parts.iter().all(is_plain))
        .then(|| format!("https://{}", parts.join("/")))
}

/// Returns the case's resource with the attributes that it is about, and then those of the other findings.
fn resources<'p>(case: &Case<'_, 'p>, index: &Index<'p>) -> Vec<ResourceSummary> {
    let mut all = Vec::from_iter(
        case.resource.as_ref().map(|own| summarize(own, case.targets.iter().map(|target| &target.attribute))),
    );
    for finding in
        case.report.analysis.findings.iter().filter(|finding| !finding.noise).take(4 * MAX_RESOURCES)
    {
        let name =
            finding.resource_type.as_ref().filter(|name| all.iter().all(|own| own.resource_type != **name));
        if let Some(other) =
            name.filter(|_| (1..MAX_RESOURCES).contains(&all.len())).and_then(|name| index.resource(name))
        {
            all.push(summarize(&other, finding.attributes.iter().filter_map(|path| other.attribute(path))));
        }
    }
    all
}

fn summarize<'a, 'p: 'a>(
    resource: &Resource<'p>,
    attributes: impl Iterator<Item = &'a Attribute<'p>>,
) -> ResourceSummary {
    let summarize = |attribute: &Attribute<'p>| AttributeSummary {
        path: attribute.path.clone(),
        flags: attribute.flags.clone(),
        file: attribute.declaration.file().to_owned(),
        line: attribute.line,
    };
    ResourceSummary {
        resource_type: resource.resource_type.clone(),
        sdk: resource.sdk,
        file: resource.file().to_owned(),
        attributes: attributes.map(summarize).collect(),
    }
}
