//! Finds the commit that gave the schema what an issue asks for, whatever its message says.

use tftriage_engine::issues::snake_case_names;
use tftriage_engine::{Confidence, Version};

use crate::SourceError;
use crate::case::Case;
use crate::index::{Index, Resource, Role};
use crate::inspection::{Change, Flag};
use crate::repository::{Files, Git, Tags};
use crate::words::{Words, one_line};

const MAX_NAMES: usize = 20;

/// A change to a resource that an issue may be asking for.
enum Wish {
    Type,
    Import,
    /// An attribute with this name, at any depth.
    Attribute(String),
    /// That the attribute with this path no longer forces a replacement.
    UpdateInPlace(String),
}

impl Wish {
    fn is_granted(&self, resource: Option<&Resource<'_>>) -> bool {
        let Some(resource) = resource else { return false };
        match self {
            Self::Type => true,
            Self::Import => resource.operation(Role::Import).is_some(),
            Self::Attribute(name) => resource.attributes.iter().any(|attribute| attribute.name() == name),
            Self::UpdateInPlace(path) => resource.attribute(path).is_some_and(|own| !own.is(Flag::ForceNew)),
        }
    }

    fn reason(&self, resource_type: &str) -> String {
        match self {
            Self::Type => format!("It adds `{resource_type}`."),
            Self::Import => format!("It makes `{resource_type}` importable."),
            Self::Attribute(name) => format!("It adds `{name}` to `{resource_type}`."),
            Self::UpdateInPlace(path) => format!("After it, `{path}` no longer forces a replacement."),
        }
    }

    /// Returns whether the title asks for this very thing. The body may name it in passing.
    fn is_in(&self, title: &Words, resource_type: &str) -> bool {
        match self {
            Self::Type => resource_type.rsplit('_').next().is_some_and(|word| title.has_start(word)),
            Self::Import | Self::UpdateInPlace(_) => true,
            Self::Attribute(name) => title.holds(&Words::of(name)),
        }
    }
}

/// Lists what an issue may want of its resource, the likeliest first.
fn wishes(case: &Case<'_, '_>) -> Vec<Wish> {
    let Some(issue) = case.report.issue else { return Vec::new() };
    let title = Words::of(issue.title);
    let mut wishes = Vec::new();
    let wants_replacement = title.has_start("should trigger|should force|should re|not trigger|not force");
    if title.has_start("replac|recreat|re creat|destroy|force new|forces new|in place") && !wants_replacement
    {
        // Many blocks have a `size`, so the issue must name the block too.
        let is_named = |name: &str| issue.title.contains(name) || case.report.excerpt.as_str().contains(name);
        let attributes = case.targets.iter().map(|target| &target.attribute);
        let forcing =
            attributes.filter(|own| own.is(Flag::ForceNew) && own.path.rsplit('.').take(2).all(is_named));
        let mut paths: Vec<_> = forcing.map(|attribute| attribute.path.clone()).collect();
        paths.sort_by_key(|path| std::cmp::Reverse(path.matches('.').count()));
        wishes.extend(paths.into_iter().take(1).map(Wish::UpdateInPlace));
    }
    if issue.is_request() {
        wishes.push(Wish::Type);
        wishes.extend(title.has_start("import").then_some(Wish::Import));
        let names = [issue.title, case.report.excerpt.as_str()].into_iter().flat_map(snake_case_names);
        wishes.extend(names.take(MAX_NAMES).map(|name| Wish::Attribute(name.to_owned())));
    }
    wishes
}

/// Returns the commit after `from` that granted the issue's wish, if the newest code has granted one.
pub fn find(
    git: &Git,
    case: &Case<'_, '_>,
    from: &str,
    version: Option<&Version>,
) -> Result<Option<Change>, SourceError> {
    let Some((issue, resource_type)) =
        case.report.issue.and_then(|issue| Some((issue, issue.resource_type()?)))
    else {
        return Ok(None);
    };
    let then = case.resource.as_ref().filter(|resource| resource.resource_type == resource_type);
    let mut wishes = wishes(case);
    wishes.retain(|wish| !wish.is_granted(then));
    let first_granted = |revision: &str, wishes: &[Wish]| -> Result<Option<usize>, SourceError> {
        let program = Files::at_commit(git, revision)?.program()?;
        let resource = Index::new(&program).and_then(|index| index.resource(resource_type));
        Ok(wishes.iter().position(|wish| wish.is_granted(resource.as_ref())))
    };
    if wishes.is_empty() {
        return Ok(None);
    }
    let Some(granted) = first_granted("HEAD", &wishes)? else { return Ok(None) };

    let steps = git.steps_after(from)?;
    let is_before = |(hash, _): &(String, String)| {
        !matches!(first_granted(hash, &wishes[granted..=granted]), Ok(Some(_)))
    };
    let Some((hash, subject)) = steps.get(steps.partition_point(is_before)) else { return Ok(None) };
    let wish = &wishes[granted];
    let is_sure = wish.is_in(&Words::of(issue.title), resource_type);
    Ok(Some(Change {
        commit: Some(hash.clone()),
        subject: one_line(subject),
        version: Tags::holding(git, &[hash])?.first_after(version).map(str::to_owned),
        confidence: if is_sure { Confidence::High } else { Confidence::Medium },
        reason: wish.reason(resource_type),
        url: None,
        is_lead: false,
    }))
}
