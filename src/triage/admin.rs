//! What admins do, on the settings page, through the API or from the command line.

use super::Refusal;
use crate::analysis::changelog;
use crate::store::credentials::{Maintainer, Purpose, Role};
use crate::store::log::{self, About, Action};
use crate::store::{Database, fixes};

pub const MAX_CHANGELOG_BYTES: usize = 16 << 20;

pub struct Admin<'a> {
    pub database: &'a Database,
    /// For the access log.
    pub name: &'a str,
}

impl Admin<'_> {
    /// Replaces what is known of the provider's fixes. Gives the number of entries.
    pub async fn import_changelog(&self, provider: &str, file: &[u8]) -> Result<usize, Refusal> {
        let provider = provider.trim().rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
        if !(1..=64).contains(&provider.len())
            || !provider.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        {
            return Err(Refusal::Invalid("Give the provider's short name, such as aws."));
        }
        if file.len() > MAX_CHANGELOG_BYTES {
            return Err(Refusal::Invalid("The changelog is larger than 16 MiB."));
        }

        let entries = changelog::entries(&provider, &crate::intake::decode(file));
        if entries.is_empty() {
            return Err(Refusal::Invalid(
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
    pub async fn create_token(&self, name: &str, role: Role) -> Result<String, Refusal> {
        let holder = holder(name, role)?;
        let token = self.database.issue_token(Purpose::ApiToken, &holder, None).await?;
        let token = token.ok_or(Refusal::Invalid("A token has that name already."))?;
        self.log(Action::CreatedToken, &format!("{}, as {role}", holder.name)).await?;
        Ok(token)
    }

    pub async fn revoke_token(&self, id: i64) -> Result<(), Refusal> {
        let name = self.database.revoke_api_token(id).await?.ok_or(Refusal::NotFound)?;
        self.log(Action::RevokedToken, &name).await
    }

    /// Gives the link's path.
    pub async fn create_sign_in_link(&self, name: &str, role: Role) -> Result<String, Refusal> {
        let holder = holder(name, role)?;
        self.log(Action::CreatedSignInLink, &format!("{}, as {role}", holder.name)).await?;
        Ok(self.database.new_sign_in_link(&holder).await?)
    }

    async fn log(&self, action: Action, detail: &str) -> Result<(), Refusal> {
        Ok(self.database.log(self.name, action, About::Site, detail).await?)
    }
}

fn holder(name: &str, role: Role) -> Result<Maintainer, Refusal> {
    let name = name.trim();
    let is_valid = (1..=100).contains(&name.chars().count()) && !name.contains(char::is_control);
    is_valid
        .then(|| Maintainer { name: name.to_owned(), role })
        .ok_or(Refusal::Invalid("Give a name of 1 to 100 characters."))
}
