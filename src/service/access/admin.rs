//! What admins do, on the settings page, through the API or from the command line.

use crate::domain::access::{Credential, Maintainer, Person, Purpose, Role};
use crate::domain::access_log::{About, Action, LogEntry};
use crate::service::{Service, ServiceError};
use crate::store::Database;
use crate::store::access::{credentials, log, people};

/// The use cases that need an admin. Each change is logged.
pub struct Admin<'a> {
    pub(in crate::service) database: &'a Database,
    /// The name that the access log shows.
    pub(in crate::service) name: &'a str,
}

impl Service {
    /// Returns an admin's use cases, if this maintainer is an admin.
    pub fn admin<'a>(&'a self, maintainer: &'a Maintainer) -> Result<Admin<'a>, ServiceError> {
        if !maintainer.role.includes(Role::Admin) {
            return Err(ServiceError::NeedsAdmin);
        }
        Ok(Admin { database: &self.database, name: &maintainer.name })
    }
}

impl<'a> Admin<'a> {
    /// Acts for whoever can open the database, which needs neither a running service nor its keys.
    pub fn on_command_line(database: &'a Database) -> Self {
        Self { database, name: "command line" }
    }

    /// Lists the valid API tokens, sessions or unused links.
    pub async fn credentials(&self, purpose: Purpose) -> Result<Vec<Credential>, ServiceError> {
        Ok(self.database.credentials(purpose).await?)
    }

    /// Lists the people who have a session or an unused link, or are barred.
    pub async fn people(&self) -> Result<Vec<Person>, ServiceError> {
        Ok(self.database.people().await?)
    }

    /// Returns a page of the access log, the newest entry first.
    pub async fn access_log(&self, before: Option<i64>) -> Result<Vec<LogEntry>, ServiceError> {
        Ok(self.database.log_entries(About::Site, before).await?)
    }

    /// Ends the API token with this name.
    pub async fn revoke_token_named(&self, name: &str) -> Result<(), ServiceError> {
        let tokens = self.credentials(Purpose::ApiToken).await?;
        let token = tokens.iter().find(|token| token.name == name).ok_or(ServiceError::NotFound)?;
        self.revoke(Purpose::ApiToken, token.id).await
    }

    /// Creates an API token and returns it. It cannot be seen again.
    pub async fn create_token(&self, name: &str, role: Role) -> Result<String, ServiceError> {
        let holder = new_holder(name, role)?;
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

    /// Creates a link that signs someone in once, and returns its path.
    pub async fn create_sign_in_link(&self, name: &str, role: Role) -> Result<String, ServiceError> {
        let holder = new_holder(name, role)?;
        self.log(Action::CreatedSignInLink, &format!("{}, as {role}", holder.name)).await?;
        Ok(self.database.new_sign_in_link(&holder).await?)
    }

    async fn log(&self, action: Action, detail: &str) -> Result<(), ServiceError> {
        Ok(self.database.log(self.name, action, About::Site, detail).await?)
    }
}

fn new_holder(name: &str, role: Role) -> Result<Maintainer, ServiceError> {
    let name = name.trim();
    if !(1..=100).contains(&name.chars().count()) || name.contains(char::is_control) {
        return Err(ServiceError::Invalid("Give a name of 1 to 100 characters."));
    }
    Ok(Maintainer { name: name.to_owned(), role })
}
