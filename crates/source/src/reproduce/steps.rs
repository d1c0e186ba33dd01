//! Chooses the steps and the checks that bring about a report's failure.

use tftriage_engine::model::path::{Path, Step};
use tftriage_engine::{Cause, ErrorKind, pattern};

use super::configuration::Configuration;
use super::style::Style;
use super::{Field, quoted};
use crate::case::Case;
use crate::index::Role;

pattern!(IMPORT_ID = r#"Importing from ID "([^"\n]+)"|(?:terraform|tofu) import +\S+ +['"]?([^\s'"`]+)"#);

fn field(key: &str, value: &str) -> Field {
    (key.to_owned(), value.to_owned())
}

/// Returns the fields of each step, and adds to `gaps` what the steps lack.
///
/// No step expects an error, since that would make the test pass on the bug.
pub fn write(
    case: &Case<'_, '_>,
    configuration: &Configuration,
    style: &Style,
    constant: &str,
    gaps: &mut Vec<String>,
) -> Vec<Vec<Field>> {
    let config = field("Config", constant);
    let apply: Vec<_> = std::iter::once(config.clone()).chain(check(case, configuration)).collect();
    let Some(finding) = case.finding else { return vec![apply] };
    let is_drift = matches!(finding.kind, ErrorKind::UnexpectedDiff | ErrorKind::ToleratedInconsistency);
    let needs_change = case.roles() == [Role::Update]
        || matches!(finding.cause, Cause::StaleComputed | Cause::UpstreamValueChanged);

    let regression = case.report.analysis.subject.regression.as_ref();
    if let Some(version) = regression.and_then(|regression| regression.last_good.as_ref()) {
        gaps.push(format!("If this passes, it needs the state of {version}. Then add a first step with that release in `ExternalProviders`."));
    }

    if case.roles()[0] == Role::Import {
        let mut import =
            vec![field("ResourceName", &quoted(&configuration.address)), field("ImportState", "true")];
        let found = IMPORT_ID.captures(case.report.excerpt.as_str());
        match found.and_then(|found| found.get(1).or(found.get(2))) {
            Some(id) => {
                import.push(field("ImportStateId", &quoted(id.as_str())));
                gaps.push("The import's id is the reporter's. Make it fit the test's account.".to_owned());
            }
            None => import.push(field("ImportStateVerify", "true")),
        }
        vec![apply, import]
    } else if finding.cause == Cause::StateUpgradeFailed {
        gaps.push("Give the first step `ExternalProviders` with the older release, and move the factories to the second.".to_owned());
        vec![vec![config], apply]
    } else if needs_change {
        gaps.push("It failed on an update. Give the first step the configuration from before that, which the report lacks.".to_owned());
        vec![vec![config], apply]
    } else if is_drift {
        vec![apply, vec![config, field("PlanOnly", "true")]]
    } else if case.roles()[0] == Role::Read {
        if finding.cause == Cause::NotFound {
            gaps.push("Give the second step a `PreConfig` that deletes what was not found, and `ExpectNonEmptyPlan`.".to_owned());
        }
        // A plan refreshes too.
        let refresh = if style.can_refresh {
            vec![field("RefreshState", "true")]
        } else {
            vec![config, field("PlanOnly", "true")]
        };
        vec![apply, refresh]
    } else {
        if case.roles().contains(&Role::Update) {
            gaps.push(
                "If this passes, it failed on an update. Then add a step before, with another configuration."
                    .to_owned(),
            );
        }
        vec![apply]
    }
}

/// Returns a check that the state has the planned value, where that is a plain one which must stay.
fn check(case: &Case<'_, '_>, configuration: &Configuration) -> Option<Field> {
    let must_stay = matches!(
        case.finding?.cause,
        Cause::ValueDropped | Cause::ValueOverridden | Cause::ValueNormalized | Cause::NullVsEmpty
    );
    let target = case.targets.first().filter(|_| must_stay && !configuration.is_repeated)?;
    let difference = target.difference.filter(|_| configuration.text.contains(target.attribute.name()))?;
    let planned = difference.planned.as_str();
    let value = match planned.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(text) if !text.contains(['\\', '«', '…']) => text,
        None if matches!(planned, "true" | "false") || planned.parse::<i64>().is_ok() => planned,
        _ => return None,
    };
    let key = Path::parse(&difference.path).0.into_iter().map(|step| match step {
        Step::Name(name) => name,
        Step::Index(place) => place.to_string(),
    });
    let arguments = [configuration.address.as_str(), &key.collect::<Vec<_>>().join("."), value].map(quoted);
    Some(field("Check", &format!("resource.TestCheckResourceAttr({})", arguments.join(", "))))
}
