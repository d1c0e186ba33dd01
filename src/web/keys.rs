//! The public keys that reporters encrypt to.

use axum::extract::State;

use super::{App, Problem};

/// Answers with the age recipient.
pub async fn age(State(app): State<App>) -> Result<String, Problem> {
    Ok(format!("{}\n", app.service.public_keys()?.age_recipient))
}

/// Answers with the armored PGP key.
pub async fn pgp(State(app): State<App>) -> Result<String, Problem> {
    Ok(app.service.public_keys()?.pgp_public_key)
}
