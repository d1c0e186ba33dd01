//! Finds the commit that removed or moved an attribute which an issue misses.

use tftriage_engine::Confidence;
use tftriage_engine::issues::snake_case_names;

use crate::SourceError;
use crate::case::Case;
use crate::index::{Index, Resource};
use crate::inspection::Change;
use crate::repository::{Files, Git, Tags};
use crate::words::{Words, one_line};

const MISSING_WORDS: &str =
    "not expected|unexpected argument|unsupported|not supported|no longer|removed|missing|gone";
/// How many steps of the history are searched.
const MAX_STEPS: usize = 1000;

fn paths_of(resource: &Resource<'_>, name: &str) -> Vec<String> {
    resource.attributes.iter().filter(|own| own.name() == name).map(|own| own.path.clone()).collect()
}

/// Returns the commit up to `revision` that took an attribute in the issue's title from its place.
pub fn find(git: &Git, case: &Case<'_, '_>, revision: &str) -> Result<Option<Change>, SourceError> {
    let (Some(issue), Some(resource)) = (case.report.issue, &case.resource) else { return Ok(None) };
    let name = snake_case_names(issue.title).find(|name| !name.starts_with(&format!("{}_", case.provider)));
    let Some(name) = name.filter(|_| Words::of(issue.title).has_start(MISSING_WORDS)) else {
        return Ok(None);
    };
    let paths = paths_of(resource, name);
    let had_it = |(hash, _): &(String, String)| {
        let Ok(program) = Files::at_commit(git, hash).and_then(|mut files| files.program()) else {
            return false;
        };
        let then = Index::new(&program).and_then(|index| index.resource(&resource.resource_type));
        then.is_some_and(|then| paths_of(&then, name).iter().any(|path| !paths.contains(path)))
    };
    let steps = git.steps_up_to(revision, MAX_STEPS)?;
    // The attribute may be younger than the first step. Each look reads the whole provider, so there are few.
    let starts = [0, 50, 80, 95].map(|percent| steps.len() * percent / 100);
    let start = starts.into_iter().find(|&at| steps.get(at).is_some_and(had_it));
    let removal = start.and_then(|start| steps.get(start + steps[start..].partition_point(had_it)));
    let Some((hash, subject)) = removal else { return Ok(None) };
    Ok(Some(Change {
        commit: Some(hash.clone()),
        subject: one_line(subject),
        version: Tags::holding(git, &[hash])?.first_after(None).map(str::to_owned),
        confidence: Confidence::Medium,
        reason: match paths.first() {
            Some(path) => format!("It moves `{name}` to `{path}`."),
            None => format!("It removes `{name}` from `{}`.", resource.resource_type),
        },
        url: None,
        is_lead: true,
    }))
}
