//! Joins a report with the code that it is about: the resource, its attributes and the frames.

use tftriage_engine::issues::Reading;
use tftriage_engine::model::analysis::Difference;
use tftriage_engine::model::enums::Operation;
use tftriage_engine::model::path::Path;
use tftriage_engine::model::stack::{Frame, StackFrame};
use tftriage_engine::{Analysis, ErrorKind, Excerpt, Finding, IssueType, Owner, pattern};

use crate::SourceError;
use crate::go::{Declaration, Program};
use crate::index::{Attribute, Index, Resource, Role};
use crate::reach::Reach;
use crate::uses::Uses;
use crate::words::{Words, file_name, share, subject_words};

const MAX_TARGETS: usize = 4;
/// How many types are tried for the one whose code holds a frame.
const MAX_GUESSED_TYPES: usize = 4;
/// Names that nearly every schema has, and that prose uses for other things.
const ORDINARY_NAMES: &str = "id name type value values description state status resource resources provider version \
    data key error message config configuration default action source path url plan update create delete import on to";

pattern!(JSON_KEY = r#"[{,] ?"\w+" ?:"#);
pattern!(
    /// The path in SDKv2's error about a key that the schema lacks.
    UNKNOWN_ADDRESS = r"Invalid address to set: \[\]string\{([^}]*)\}"
);

/// A redacted report, with its diagnosis.
#[derive(Clone, Copy)]
pub struct Report<'r> {
    pub analysis: &'r Analysis,
    pub excerpt: &'r Excerpt,
    pub issue: Option<Issue<'r>>,
}

/// What a tracker knows about a report besides its text.
#[derive(Clone, Copy)]
pub struct Issue<'r> {
    /// Its number, if commit messages know it by that.
    pub number: Option<u64>,
    pub title: &'r str,
    pub reading: &'r Reading,
    /// When it was opened, in seconds since 1970.
    pub created_at: Option<i64>,
}

impl<'r> Issue<'r> {
    pub fn resource_type(self) -> Option<&'r str> {
        self.reading.resource_type.as_deref()
    }

    /// Returns whether it asks for something new, and reports no fault.
    pub fn is_request(self) -> bool {
        self.reading.issue_type == Some(IssueType::Feature)
    }
}

/// A report, with the code that it is about.
pub struct Case<'r, 'p> {
    pub report: Report<'r>,
    pub program: &'p Program,
    pub provider: String,
    pub finding: Option<&'r Finding>,
    /// The whole text of the finding's error.
    pub error: String,
    pub resource: Option<Resource<'p>>,
    pub reach: Reach<'p>,
    pub targets: Vec<Target<'r, 'p>>,
    /// The provider's own frames of a crash, the innermost first, each with its line if that fits this revision.
    pub frames: Vec<(Declaration<'p>, Option<usize>)>,
}

/// An attribute that the report is about.
pub struct Target<'r, 'p> {
    pub attribute: Attribute<'p>,
    pub uses: Uses<'p>,
    pub difference: Option<&'r Difference>,
    /// Whether the error names it. Otherwise only the reporter's words do.
    pub is_in_error: bool,
}

impl<'r> Report<'r> {
    /// Returns the findings that may be in a provider's code, and the others after them.
    fn findings(self) -> impl Iterator<Item = &'r Finding> {
        let all = self.analysis.findings.iter().filter(|finding| !finding.noise);
        let is_crash_in_core =
            |finding: &&Finding| finding.kind == ErrorKind::Panic && finding.owner == Owner::Core;
        all.filter(move |finding| !is_crash_in_core(finding))
    }

    /// Returns the provider whose code a finding's fix belongs in.
    pub fn provider_of(finding: &Finding) -> Option<&str> {
        finding.culprit_provider().or(finding.provider.as_deref())
    }

    /// Returns the most important finding that is about a provider, or else about none.
    pub(crate) fn finding_for(self, is_own: impl Fn(&str) -> bool) -> Option<&'r Finding> {
        let own = self.findings().find(|finding| Self::provider_of(finding).is_some_and(&is_own));
        own.or_else(|| self.findings().find(|finding| finding.provider.is_none()))
    }

    /// Returns the version that the reporter has of a provider.
    pub(crate) fn version_of(self, is_own: impl Fn(&str) -> bool) -> Option<&'r str> {
        let subject = &self.analysis.subject;
        let findings = self.findings().map(|finding| (&finding.provider, &finding.provider_version));
        let mut versions = findings.chain([(&subject.provider, &subject.provider_version)]);
        let stated = versions.find_map(|(provider, version)| {
            version.as_deref().filter(|_| provider.as_deref().is_none_or(&is_own))
        });
        let in_issue = self.issue.and_then(|issue| issue.reading.provider_version.as_deref());
        stated
            .or(in_issue)
            .or(subject.regression.as_ref().and_then(|regression| regression.first_bad.as_deref()))
    }
}

impl<'r, 'p> Case<'r, 'p> {
    pub fn new(report: Report<'r>, index: &Index<'p>) -> Result<Self, SourceError> {
        let finding = report.finding_for(|name| index.is_provider(name));
        let frames =
            finding.and_then(|finding| finding.stack.as_ref()).into_iter().flat_map(|stack| &stack.frames);
        let frames: Vec<_> = frames.filter_map(|frame| locate(index.program, frame)).collect();
        let resource = named_resource(report, finding, index).or_else(|| resource_of_frames(&frames, index));
        let subject = report.analysis.subject.provider.as_deref();
        let is_about_other = subject.is_some_and(|name| !index.is_provider(name))
            && finding.is_none_or(|own| own.provider.is_none());
        if is_about_other && resource.is_none() && report.issue.is_none() {
            return Err(SourceError::OtherProvider { found: index.provider().to_owned() });
        }

        let mut case = Self {
            report,
            program: index.program,
            provider: index.provider().to_owned(),
            finding,
            error: finding.map(|finding| error_text(finding, report.excerpt)).unwrap_or_default(),
            reach: resource
                .as_ref()
                .map(|resource| Reach::of(resource, index.provider()))
                .unwrap_or_default(),
            resource,
            targets: Vec::new(),
            frames,
        };
        case.targets = case.find_targets();
        Ok(case)
    }

    /// Returns the operations that may have failed, the likeliest first.
    pub fn roles(&self) -> &'static [Role] {
        let Some(finding) = self.finding else { return &[Role::Create, Role::Update, Role::Read] };
        let is_import =
            Words::of(&self.report.excerpt.prose()).has_start("terraform import|tofu import|importing");
        match finding.operation.or(finding.error.as_ref().and_then(|error| error.operation)) {
            _ if self.resource.as_ref().is_some_and(|resource| resource.resource_type.contains('.')) => {
                &[Role::Read]
            }
            _ if self.has_met_unknown() => &[Role::Plan, Role::Validate, Role::Create, Role::Update],
            _ if finding.kind == ErrorKind::UnexpectedDiff => &[Role::Read, Role::Plan],
            Some(Operation::Create) => &[Role::Create],
            Some(Operation::Update) => &[Role::Update],
            Some(Operation::Delete) => &[Role::Delete],
            Some(Operation::Import) => &[Role::Import, Role::Read],
            Some(Operation::Plan) => &[Role::Plan, Role::Validate, Role::Read],
            Some(Operation::Read) | None if is_import && finding.kind != ErrorKind::InconsistentResult => {
                &[Role::Import, Role::Read]
            }
            Some(Operation::Read) => &[Role::Read, Role::Upgrade],
            Some(Operation::Apply) => &[Role::Create, Role::Update],
            None if matches!(
                finding.kind,
                ErrorKind::ProviderError | ErrorKind::CoreError | ErrorKind::Panic
            ) =>
            {
                &[Role::Create, Role::Read, Role::Update, Role::Plan]
            }
            None => &[Role::Create, Role::Update],
        }
    }

    /// Returns whether this revision lacks the resource that the error is about.
    pub fn is_too_old(&self) -> bool {
        self.resource.is_none() && self.finding.is_some_and(|finding| finding.resource_type.is_some())
    }

    /// Returns whether the framework could not put an unknown value into a plain Go type.
    pub fn has_met_unknown(&self) -> bool {
        self.error.contains("Received unknown value")
    }

    /// Returns whether a file holds the resource's own code, and not code that all resources share.
    pub fn is_own_file(&self, file: &str) -> bool {
        self.resource.as_ref().is_some_and(|resource| {
            let subject = subject_words(resource.type_name(), &self.provider);
            file == resource.file() || share(&subject, &subject_words(file, &self.provider)) > 0.6
        })
    }

    fn find_targets(&self) -> Vec<Target<'r, 'p>> {
        let Some(resource) = &self.resource else { return Vec::new() };
        let mut named: Vec<(&Attribute<'p>, Option<&'r Difference>)> = Vec::new();
        if let Some(finding) = self.finding {
            let same_resource = self
                .report
                .findings()
                .filter(|other| other.resource_type == finding.resource_type && other.kind == finding.kind);
            let differences =
                same_resource.filter(|_| finding.culprit.is_none()).flat_map(|finding| &finding.differences);
            named.extend(
                differences
                    .filter_map(|difference| Some((at_path(resource, &difference.path)?, Some(difference)))),
            );
            let culprit = finding.culprit.iter().filter_map(|culprit| culprit.attribute.as_ref());
            let paths = culprit
                .chain(finding.attributes.iter().filter(|_| named.is_empty() && finding.culprit.is_none()));
            named.extend(paths.filter_map(|path| Some((at_path(resource, path)?, None))).collect::<Vec<_>>());
        }
        if named.is_empty() {
            named.extend(missing_from_schema(resource, &self.error).map(|attribute| (attribute, None)));
        }
        if named.is_empty() {
            // The keys of a request or a response stand in the error whatever is wrong.
            let error = JSON_KEY.replace_all(&self.error, "");
            named.extend(named_in(resource, &error).into_iter().map(|attribute| (attribute, None)));
        }
        let is_in_error = !named.is_empty();
        if !is_in_error {
            let title = self
                .report
                .issue
                .map(|issue| named_in(resource, issue.title))
                .filter(|found| !found.is_empty());
            let found = title.unwrap_or_else(|| named_in(resource, &self.report.excerpt.prose()));
            named.extend(found.into_iter().map(|attribute| (attribute, None)));
        }

        let mut targets: Vec<Target<'r, 'p>> = Vec::new();
        for (attribute, difference) in named {
            if targets.len() < MAX_TARGETS
                && targets.iter().all(|target| target.attribute.path != attribute.path)
            {
                let uses = Uses::of(attribute, resource, &self.reach);
                targets.push(Target { attribute: attribute.clone(), uses, difference, is_in_error });
            }
        }
        targets
    }
}

fn named_resource<'p>(
    report: Report<'_>,
    finding: Option<&Finding>,
    index: &Index<'p>,
) -> Option<Resource<'p>> {
    let of_finding =
        finding.into_iter().flat_map(|finding| [&finding.culprit_resource_type, &finding.resource_type]);
    let has_frames =
        finding.and_then(|finding| finding.stack.as_ref()).is_some_and(|stack| !stack.frames.is_empty());
    let stated =
        [report.issue.and_then(Issue::resource_type), report.analysis.subject.resource_type.as_deref()];
    let mut names =
        of_finding.filter_map(Option::as_deref).chain(stated.into_iter().flatten().filter(|_| !has_frames));
    // Prose seldom says "data source", so a name that is no resource may be one.
    let by_name = |name: &str| index.resource(name).or_else(|| index.all_named(name).into_iter().next());
    if report.issue.is_some() && finding.is_none() {
        // The issue's reading has weighed all of its words already.
        return report.issue?.resource_type().and_then(by_name);
    }
    names.find_map(by_name).or_else(|| {
        let mut words = report.excerpt.as_str().split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        words.find_map(by_name).filter(|_| !has_frames)
    })
}

/// Returns the resource that has one of the frames as an operation, or else in its file.
fn resource_of_frames<'p>(
    frames: &[(Declaration<'p>, Option<usize>)],
    index: &Index<'p>,
) -> Option<Resource<'p>> {
    frames.iter().rev().find_map(|&(function, _)| {
        let own = subject_words(function.file(), index.provider());
        let mut names: Vec<_> =
            index.type_names().map(|name| (name, subject_words(name, index.provider()))).collect();
        let likeness = |words: &[String]| share(words, &own) + share(&own, words);
        names.sort_by(|(_, one), (_, other)| likeness(other).total_cmp(&likeness(one)));
        let mut candidates: Vec<_> =
            names.iter().take(MAX_GUESSED_TYPES).flat_map(|(name, _)| index.all_named(name)).collect();
        let is_operation =
            |resource: &Resource<'p>| resource.operations.iter().any(|&(_, own)| own == function);
        let place = candidates.iter().position(is_operation);
        let place =
            place.or_else(|| candidates.iter().position(|resource| resource.file() == function.file()))?;
        Some(candidates.swap_remove(place))
    })
}

/// Finds a frame's function by its name, since files move and lines shift between releases.
fn locate<'p>(program: &'p Program, frame: &Frame) -> Option<(Declaration<'p>, Option<usize>)> {
    let symbol = StackFrame::from_symbol(&frame.function.replace("[...]", ""));
    let is_own = program.module.as_ref().is_some_and(|module| symbol.package.starts_with(module.as_str()))
        || symbol.package.contains("terraform-provider-")
        || !symbol.package.contains('/');
    if !is_own || symbol.package.contains("/vendor/") {
        return None;
    }
    let (file, line) =
        frame.location.as_deref().and_then(|location| location.rsplit_once(':')).unwrap_or_default();
    let line = line.parse().ok();
    // A closure is named after the functions that it stands in, which include those that inlined its own.
    let pieces: Vec<_> = symbol
        .receiver
        .iter()
        .map(|name| name.trim_start_matches('*'))
        .chain(symbol.function.split('.'))
        .collect();
    let names: Vec<_> = pieces
        .windows(2)
        .map(|pair| pair.join("."))
        .chain(pieces.iter().map(|&name| name.to_owned()))
        .collect();
    let candidates = program.declarations().filter(|function| {
        function.kind() == crate::go::Kind::Function && names.iter().any(|name| name == function.name())
    });
    let fit = |function: &Declaration<'p>| {
        let is_in_file = file_name(function.file()) == file;
        (
            symbol.package.ends_with(function.folder()),
            is_in_file,
            is_in_file && line.is_some_and(|line| function.holds_line(line)),
        )
    };
    let function = candidates.max_by_key(fit)?;
    Some((function, line.filter(|_| fit(&function).2)))
}

/// Returns the innermost attribute on a path, which may also hold indexes and the keys of maps.
fn at_path<'r, 'p>(resource: &'r Resource<'p>, path: &str) -> Option<&'r Attribute<'p>> {
    let mut found: Option<&Attribute<'p>> = None;
    for name in Path::parse(path).names() {
        let path = found.map_or_else(|| name.to_owned(), |outer| format!("{}.{name}", outer.path));
        found = resource.attribute(&path).or(found);
    }
    found
}

/// Returns the block that lacks a key which the code sets in it.
fn missing_from_schema<'r, 'p>(resource: &'r Resource<'p>, error: &str) -> Option<&'r Attribute<'p>> {
    let steps = UNKNOWN_ADDRESS.captures(error)?.get(1)?.as_str().split(',');
    at_path(resource, &steps.map(|step| step.trim_matches([' ', '"', '\\'])).collect::<Vec<_>>().join("."))
}

/// Returns the attributes that a text names, in its order. Of equal names, it is the one whose block is named too.
fn named_in<'r, 'p>(resource: &'r Resource<'p>, text: &str) -> Vec<&'r Attribute<'p>> {
    let is_ordinary = |word: &str| {
        let is_marked =
            [format!("`{word}`"), format!("Path: {word}")].iter().any(|marked| text.contains(marked));
        !is_marked
            && (ORDINARY_NAMES.split(' ').any(|name| name == word)
                || resource.type_name().split('_').any(|name| name == word))
    };
    let mut words: Vec<_> = text
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| word.len() > 1)
        .take(1000)
        .collect();
    let mut seen = rustc_hash::FxHashSet::default();
    words.retain(|word| seen.insert(*word));
    let best_named = |word: &str| {
        let candidates = resource.attributes.iter().filter(|attribute| attribute.name() == word);
        candidates
            .min_by_key(|attribute| attribute.path.split('.').filter(|name| !seen.contains(name)).count())
    };
    let mut found: Vec<_> =
        words.iter().filter_map(|word| best_named(word).filter(|_| !is_ordinary(word))).collect();
    // A name with an underscore cannot be a word of the prose.
    found.sort_by_key(|attribute| !attribute.name().contains('_'));
    found
}

/// Returns what the finding quotes, and the rest of that error in the report.
fn error_text(finding: &Finding, excerpt: &Excerpt) -> String {
    let quotes = finding.evidence.iter().take(1).map(|evidence| evidence.text.as_str());
    let messages = finding.error.iter().map(|error| error.message.as_str());
    let rest = finding
        .error
        .as_ref()
        .and(finding.evidence.first())
        .and_then(|evidence| excerpt.error_starting(&evidence.text));
    quotes.chain(messages).chain(rest.as_deref()).collect::<Vec<_>>().join("\n")
}
