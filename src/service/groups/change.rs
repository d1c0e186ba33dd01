//! Applies a change to a group's status, fixed version, workaround and corrections.

use tftriage_engine::Version;

use super::text::clean;
use crate::domain::access_log::{Action, Actor};
use crate::domain::groups::{Change, Conflict, Decisions, GroupStatus};
use crate::domain::release::ProductName;
use crate::service::ServiceError;
use crate::store::groups::decisions::GroupEditor;

/// Applies a change, and returns whether any decision is different now. `product` is the one that has the bug.
pub(super) async fn change_decisions(
    editor: &mut GroupEditor,
    actor: Actor<'_>,
    change: Change,
    product: Option<ProductName>,
) -> Result<bool, ServiceError> {
    let old = editor.decisions.clone();
    let new = apply(&change, &old, product)?;
    if let Some(seen) = &change.seen {
        refuse_conflicts(seen, &old, &new)?;
    }
    editor.decide(&new, change.status.is_some()).await?;

    let shown = |value: Option<String>| value.map_or("none".to_owned(), |value| format!("“{value}”"));
    let pairs = old.in_words().into_iter().zip(new.in_words()).filter(|(old, new)| old != new);
    let changes: Vec<_> = pairs
        .map(|((name, old), (_, new))| format!("{name} from {} to {}", shown(old), shown(new)))
        .collect();
    if changes.is_empty() {
        return Ok(false);
    }
    editor.log(actor, Action::Changed, editor.id, &changes.join("; ")).await?;
    Ok(true)
}

fn apply(change: &Change, old: &Decisions, product: Option<ProductName>) -> Result<Decisions, ServiceError> {
    let names_version = matches!(change.fixed_in, Some(Some(_)));
    let status = change.status.unwrap_or(if names_version { GroupStatus::Fixed } else { old.status });
    if names_version && status != GroupStatus::Fixed {
        return Err(ServiceError::Invalid(
            "A fixed version goes with the status fixed. Choose that, or leave the version out.",
        ));
    }
    let (mut fixed_in, mut fixed_product) = (None, None);
    if let Some(text) =
        change.fixed_in.as_ref().unwrap_or(&old.fixed_in).as_ref().filter(|_| status == GroupStatus::Fixed)
    {
        let version = Version::parse(text).ok_or(ServiceError::Invalid("Write the version as 5.1.0."))?;
        let named = change
            .fixed_product
            .as_deref()
            .map(ProductName::parse)
            .transpose()
            .map_err(ServiceError::Invalid)?;
        fixed_in = Some(version.as_str().to_owned());
        fixed_product = named.or(old.fixed_product.clone()).or(product);
        if names_version && fixed_product.is_none() {
            return Err(ServiceError::Invalid(
                "This bug shows in several providers. Say whose version that is; in the API, that is `fixed_product`.",
            ));
        }
    }
    Ok(Decisions {
        status,
        fixed_in,
        fixed_product,
        workaround: clean(
            change.workaround.as_ref().unwrap_or(&old.workaround).as_deref().unwrap_or_default(),
        )?,
        corrected_cause: change.corrected_cause.unwrap_or(old.corrected_cause),
        corrected_owner: change.corrected_owner.unwrap_or(old.corrected_owner),
    })
}

/// Refuses to replace a decision that the author of the change has not seen.
fn refuse_conflicts(seen: &Decisions, stored: &Decisions, new: &Decisions) -> Result<(), ServiceError> {
    let all = seen.in_words().into_iter().zip(stored.in_words()).zip(new.in_words());
    let overwritten = all.filter(|((seen, stored), new)| stored != seen && stored != new);
    let conflicts: Vec<_> =
        overwritten.map(|((_, (name, theirs)), (_, yours))| Conflict { name, theirs, yours }).collect();
    if conflicts.is_empty() { Ok(()) } else { Err(ServiceError::Conflict(conflicts)) }
}
