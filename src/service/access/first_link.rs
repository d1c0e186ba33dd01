//! The way into an installation that nobody has signed in to.

use crate::domain::access::{Maintainer, Role};
use crate::service::Service;

impl Service {
    /// Returns whether anyone has a session.
    pub async fn is_anyone_signed_in(&self) -> anyhow::Result<bool> {
        Ok(self.database.has_any_session().await?)
    }

    /// Creates a one-time link that signs in as `admin`, and returns its path.
    pub async fn create_first_sign_in_link(&self) -> anyhow::Result<String> {
        let admin = Maintainer { name: "admin".to_owned(), role: Role::Admin };
        Ok(self.database.new_sign_in_link(&admin).await?)
    }
}
