//! Opens and closes the sessions of people who sign in.

use std::time::Duration;

use crate::domain::access::{Maintainer, Purpose};
use crate::domain::access_log::{About, Action};
use crate::service::Service;

const LINK_SESSION: Duration = Duration::from_hours(30 * 24);
/// The length of a session that began with GitHub. It is short, so that someone who leaves the team soon loses access.
const GITHUB_SESSION: Duration = Duration::from_hours(24);

/// A session that has just been opened.
pub struct NewSession {
    /// The secret for the browser's cookie.
    pub token: String,
    pub lifetime: Duration,
}

impl Service {
    /// Returns whom a sign-in link is for, without using it up.
    pub async fn sign_in_link_holder(&self, token: &str) -> anyhow::Result<Option<Maintainer>> {
        Ok(self.database.holder(Purpose::SignInLink, token).await?)
    }

    /// Uses up a sign-in link and opens a session. Returns `None` if the link is not valid.
    pub async fn sign_in_with_link(&self, token: &str) -> anyhow::Result<Option<NewSession>> {
        let Some(holder) = self.database.consume_token(Purpose::SignInLink, token).await? else {
            return Ok(None);
        };
        self.open_session(&holder, LINK_SESSION, None).await.map(Some)
    }

    /// Opens a session for an account that GitHub has confirmed. Returns `None` if an admin has barred it.
    pub async fn sign_in_with_github(
        &self,
        github_id: i64,
        holder: &Maintainer,
    ) -> anyhow::Result<Option<NewSession>> {
        if self.database.is_barred(github_id).await? {
            return Ok(None);
        }
        self.open_session(holder, GITHUB_SESSION, Some(github_id)).await.map(Some)
    }

    /// Closes the session with this token, if there is one.
    pub async fn sign_out(&self, token: &str) -> anyhow::Result<()> {
        if let Some(holder) = self.database.consume_token(Purpose::Session, token).await? {
            self.database.log(&holder.name, Action::SignedOut, About::Site, "").await?;
        }
        Ok(())
    }

    async fn open_session(
        &self,
        holder: &Maintainer,
        lifetime: Duration,
        github_id: Option<i64>,
    ) -> anyhow::Result<NewSession> {
        let token = self.database.new_session(holder, lifetime, github_id).await?;
        self.database
            .log(&holder.name, Action::SignedIn, About::Site, &format!("as {}", holder.role))
            .await?;
        Ok(NewSession { token, lifetime })
    }
}
