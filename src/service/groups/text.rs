//! Cleans what a maintainer types about a group.

use crate::service::ServiceError;

const MAX_TEXT_BYTES: usize = 10_000;

/// Trims a text and removes its control characters. Returns `None` if it is blank.
pub(super) fn clean(text: &str) -> Result<Option<String>, ServiceError> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(ServiceError::Invalid("The text is longer than 10,000 bytes."));
    }
    let text = text.replace(|c: char| c.is_control() && c != '\n', "");
    Ok(if text.trim().is_empty() { None } else { Some(text.trim().to_owned()) })
}
