//! Finds out who holds a token or a session.

use crate::domain::access::{Caller, Purpose};
use crate::service::{Service, ServiceError};

impl Service {
    /// Identifies the bearer of a token. What is no API token may still be a report's receipt.
    pub async fn identify_bearer(&self, token: &str) -> Result<Caller, ServiceError> {
        let maintainer = self.database.holder(Purpose::ApiToken, token).await?;
        Ok(maintainer.map_or_else(|| Caller::Holder(token.into()), Caller::Maintainer))
    }

    /// Identifies the holder of a session's cookie, who is a stranger once the session has ended.
    pub async fn identify_session(&self, cookie: &str) -> Result<Caller, ServiceError> {
        let maintainer = self.database.holder(Purpose::Session, cookie).await?;
        Ok(maintainer.map_or(Caller::Stranger, Caller::Maintainer))
    }
}
