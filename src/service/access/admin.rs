//! What admins do, on the settings page, through the API or from the command line.

use tftriage_engine::changelog;

use crate::domain::access::{Maintainer, Purpose, Role};
use crate::domain::access_log::{About, Action};
use crate::service::ServiceError;
use crate::store::Database;
use crate::store::access::{credentials, log, people};
use crate::store::groups::fixes;

pub const MAX_CHANGELOG_BYTES: usize = 16 << 20;

pub struct Admin<'a> {
    pub database: &'a Database,
    /// For the access log.
    pub name: &'a str,
}

impl Admin<'_> {
    /// Replaces what is known of the provider's fixes. Gives the number of entries.
    pub async fn import_changelog(&self, provider: &str, file: &[u8]) -> Result<usize, ServiceError> {
        let provider = provider.trim().rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
        if !(1..=64).contains(&provider.len())
            || !provider.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        {
            return Err(ServiceError::Invalid("Give the provider's short name, such as aws."));
        }
        if file.len() > MAX_CHANGELOG_BYTES {
            return Err(ServiceError::Invalid("The changelog is larger than 16 MiB."));
        }

        let entries = changelog::entries(&provider, &tftriage_intake::decode(file));
        if entries.is_empty() {
            return Err(ServiceError::Invalid(
                "No entry names a resource of this provider. Check the provider's name, and that this is its CHANGELOG.md.",
            ));
        }
        let mut transaction = self.database.begin().await?;
        fixes::replace(&mut transaction, &provider, &entries).await?;
        log::write(&mut transaction, self.name, Action::ImportedChangelog, About::Site, &provider).await?;
        transaction.commit().await?;
        Ok(entries.len())
    }

    /// Gives the token, which cannot be seen again.
    pub async fn create_token(&self, name: &str, role: Role) -> Result<String, ServiceError> {
        let holder = holder(name, role)?;
        let token = self.database.new_api_token(&holder).await?;
        let token = token.ok_or(ServiceError::Invalid("A token has that name already."))?;
        self.log(Action::CreatedToken, &format!("{}, as {role}", holder.name)).await?;
        Ok(token)
    }

    /// Ends one API token, session or unused link.
    pub async fn revoke(&self, purpose: Purpose, id: i64) -> Result<(), ServiceError> {
        let action = match purpose {
            Purpose::ApiToken => Action::RevokedToken,
            Purpose::Session => Action::RevokedSession,
            Purpose::SignInLink => Action::RevokedSignInLink,
        };
        let mut transaction = self.database.begin().await?;
        let name = credentials::revoke(&mut transaction, purpose, id).await?.ok_or(ServiceError::NotFound)?;
        log::write(&mut transaction, self.name, action, About::Site, &name).await?;
        Ok(transaction.commit().await?)
    }

    /// Ends all access under a name, and keeps that person from signing in with GitHub again.
    pub async fn revoke_person(&self, name: &str) -> Result<(), ServiceError> {
        let mut transaction = self.database.begin().await?;
        if name.contains('\0') || !people::revoke(&mut transaction, name).await? {
            return Err(ServiceError::NotFound);
        }
        log::write(&mut transaction, self.name, Action::RevokedPerson, About::Site, name).await?;
        Ok(transaction.commit().await?)
    }

    /// Lets a revoked person sign in with GitHub again.
    pub async fn readmit_person(&self, name: &str) -> Result<(), ServiceError> {
        let mut transaction = self.database.begin().await?;
        if name.contains('\0') || !people::readmit(&mut transaction, name).await? {
            return Err(ServiceError::NotFound);
        }
        log::write(&mut transaction, self.name, Action::ReadmittedPerson, About::Site, name).await?;
        Ok(transaction.commit().await?)
    }

    /// Gives the link's path.
    pub async fn create_sign_in_link(&self, name: &str, role: Role) -> Result<String, ServiceError> {
        let holder = holder(name, role)?;
        self.log(Action::CreatedSignInLink, &format!("{}, as {role}", holder.name)).await?;
        Ok(self.database.new_sign_in_link(&holder).await?)
    }

    async fn log(&self, action: Action, detail: &str) -> Result<(), ServiceError> {
        Ok(self.database.log(self.name, action, About::Site, detail).await?)
    }
}

fn holder(name: &str, role: Role) -> Result<Maintainer, ServiceError> {
    let name = name.trim();
    let is_valid = (1..=100).contains(&name.chars().count()) && !name.contains(char::is_control);
    is_valid
        .then(|| Maintainer { name: name.to_owned(), role })
        .ok_or(ServiceError::Invalid("Give a name of 1 to 100 characters."))
}
