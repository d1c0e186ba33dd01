//! What maintainers see of the bot, and how they steer it and set it up.

use std::collections::BTreeMap;

use crate::domain::Sealed;
use crate::domain::access::Maintainer;
use crate::domain::access_log::{About, Action};
use crate::domain::threads::{
    Delivery, Extra, MAX_LABEL_BYTES, Mode, Repository, RepositoryName, ThreadFilter, ThreadId, ThreadSummary,
};
use crate::service::{Service, ServiceError};

const APP_SECRET: &str = "github_app";
const BAD_LABEL_NAMES: &str =
    "Write each label as `cause/timeout = your name`, of at most 50 characters. Go back to correct it.";

/// The bot's repositories, and what it has been doing.
pub struct BotActivity {
    pub repositories: Vec<Repository>,
    pub failed: Vec<ThreadSummary>,
    pub with_credential: Vec<ThreadSummary>,
    pub latest: Vec<ThreadSummary>,
    pub deliveries: Vec<Delivery>,
}

impl Service {
    /// Returns what the bot's page shows.
    pub async fn bot_activity(&self) -> anyhow::Result<BotActivity> {
        Ok(BotActivity {
            repositories: self.database.repositories().await?,
            failed: self.database.threads(ThreadFilter::Failed).await?,
            with_credential: self.database.threads(ThreadFilter::WithCredential).await?,
            latest: self.database.threads(ThreadFilter::Latest).await?,
            deliveries: self.database.deliveries().await?,
        })
    }

    /// Sets a repository's mode, its extras and its label names, which are given as lines of `ours = theirs`.
    pub async fn configure_repository(
        &self,
        name: &RepositoryName,
        mode: Mode,
        extras: &[Extra],
        label_names: &str,
        admin: &Maintainer,
    ) -> Result<(), ServiceError> {
        let before = self.database.repository(name).await?.ok_or(ServiceError::NotFound)?.effective_mode();
        self.database.configure_repository(name, mode, &parse_label_names(label_names)?, extras).await?;
        if mode.may_comment() && !before.may_comment() || mode.may_label() && !before.may_label() {
            self.database.enqueue_held_back(name).await?;
        }
        if mode.may_read() {
            self.database.enqueue_outdated_comments(name).await?;
        }
        Ok(self
            .database
            .log(&admin.name, Action::ConfiguredBot, About::Site, &format!("{name}: {mode}"))
            .await?)
    }

    /// Has the bot visit a thread again, also one that it has given up on.
    pub async fn revisit_thread(&self, id: &ThreadId) -> Result<(), ServiceError> {
        self.database.repository(&id.repository).await?.ok_or(ServiceError::NotFound)?;
        Ok(self.enqueue_thread(id).await?)
    }

    /// Clears a thread's flag for a credential, on a maintainer's word that it has been rotated.
    pub async fn mark_credential_rotated(
        &self,
        id: &ThreadId,
        maintainer: &Maintainer,
    ) -> anyhow::Result<()> {
        if self.database.flag_credential(id, false).await? {
            let detail = format!("the credential in {id}");
            self.database.log(&maintainer.name, Action::MarkedRotated, About::Site, &detail).await?;
        }
        Ok(())
    }

    /// Returns the credentials of the GitHub App, if one has been created.
    pub async fn app_credentials(&self) -> anyhow::Result<Option<Vec<u8>>> {
        let Some(sealed) = self.database.sealed_secret(APP_SECRET).await? else { return Ok(None) };
        Ok(Some(sealed.open(&self.keys.sealing)?))
    }

    /// Seals and stores the credentials of a new GitHub App, in place of any earlier one's.
    pub async fn save_app_credentials(
        &self,
        slug: &str,
        credentials: &[u8],
        admin: &Maintainer,
    ) -> anyhow::Result<()> {
        self.database.keep_sealed_secret(APP_SECRET, &Sealed::seal(credentials, &self.keys.sealing)?).await?;
        self.database.forget_installations().await?;
        let detail = format!("the App {}", slug.escape_debug());
        Ok(self.database.log(&admin.name, Action::ConfiguredBot, About::Site, &detail).await?)
    }
}

fn parse_label_names(text: &str) -> Result<BTreeMap<String, String>, ServiceError> {
    let mut names = BTreeMap::new();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let (ours, theirs) = line.split_once('=').ok_or(ServiceError::Invalid(BAD_LABEL_NAMES))?;
        if theirs.trim().len() > MAX_LABEL_BYTES || line.contains(char::is_control) {
            return Err(ServiceError::Invalid(BAD_LABEL_NAMES));
        }
        names.insert(ours.trim().to_owned(), theirs.trim().to_owned());
    }
    Ok(names)
}
