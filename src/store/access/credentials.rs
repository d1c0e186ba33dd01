//! Sign-in links, sessions and API tokens. Only their hashes are kept.

use std::time::Duration;

use sha2::{Digest, Sha256};

use crate::domain::access::{Credential, Maintainer, Purpose};
use crate::store::{Database, Transaction, parse_enum};

const LINK_LIFETIME: Duration = Duration::from_hours(24);

/// Ends a credential, and returns its holder's name if it existed.
pub async fn revoke(
    transaction: &mut Transaction,
    purpose: Purpose,
    id: i64,
) -> sqlx::Result<Option<String>> {
    sqlx::query_scalar!(
        "DELETE FROM credentials WHERE purpose = $1 AND id = $2 RETURNING name",
        <&str>::from(purpose),
        id,
    )
    .fetch_optional(&mut **transaction)
    .await
}

fn hash(token: &str) -> Vec<u8> {
    Sha256::digest(token).to_vec()
}

impl Database {
    /// Creates a link that works once, and returns its path.
    pub async fn new_sign_in_link(&self, holder: &Maintainer) -> sqlx::Result<String> {
        let token = self.issue_token(Purpose::SignInLink, holder, Some(LINK_LIFETIME), None).await?;
        Ok(format!("/sign-in/{}", token.unwrap_or_default()))
    }

    /// Creates a session, and returns its cookie's value.
    pub async fn new_session(
        &self,
        holder: &Maintainer,
        lifetime: Duration,
        github_id: Option<i64>,
    ) -> sqlx::Result<String> {
        Ok(self.issue_token(Purpose::Session, holder, Some(lifetime), github_id).await?.unwrap_or_default())
    }

    /// Creates an API token, unless one has this name already.
    pub async fn new_api_token(&self, holder: &Maintainer) -> sqlx::Result<Option<String>> {
        self.issue_token(Purpose::ApiToken, holder, None, None).await
    }

    async fn issue_token(
        &self,
        purpose: Purpose,
        holder: &Maintainer,
        lifetime: Option<Duration>,
        github_id: Option<i64>,
    ) -> sqlx::Result<Option<String>> {
        let token = hex::encode(rand::random::<[u8; 24]>());
        let inserted = sqlx::query!(
            "INSERT INTO credentials (token_hash, purpose, name, role, expires_at, github_id)
             VALUES ($1, $2, $3, $4, now() + make_interval(secs => $5), $6) ON CONFLICT DO NOTHING",
            hash(&token),
            <&str>::from(purpose),
            holder.name,
            holder.role.to_string(),
            lifetime.map(|lifetime| lifetime.as_secs_f64()),
            github_id,
        );
        let is_new = inserted.execute(&self.pool).await?.rows_affected() == 1;
        Ok(is_new.then_some(token))
    }

    /// Returns the holder of a valid token.
    pub async fn holder(&self, purpose: Purpose, token: &str) -> sqlx::Result<Option<Maintainer>> {
        let row = sqlx::query!(
            "SELECT name, role FROM credentials WHERE token_hash = $1 AND purpose = $2 AND (expires_at > now()) IS NOT FALSE",
            hash(token),
            <&str>::from(purpose),
        );
        row.fetch_optional(&self.pool)
            .await?
            .map(|row| Ok(Maintainer { name: row.name, role: parse_enum(&row.role)? }))
            .transpose()
    }

    /// Ends a link or a session, and returns its holder if it was valid until now.
    pub async fn consume_token(&self, purpose: Purpose, token: &str) -> sqlx::Result<Option<Maintainer>> {
        let row = sqlx::query!(
            "DELETE FROM credentials WHERE token_hash = $1 AND purpose = $2 AND expires_at > now() RETURNING name, role",
            hash(token),
            <&str>::from(purpose),
        );
        row.fetch_optional(&self.pool)
            .await?
            .map(|row| Ok(Maintainer { name: row.name, role: parse_enum(&row.role)? }))
            .transpose()
    }

    pub async fn has_any_session(&self) -> sqlx::Result<bool> {
        sqlx::query_scalar!(r#"SELECT EXISTS (SELECT FROM credentials WHERE purpose = 'session' AND expires_at > now()) AS "exists!""#)
            .fetch_one(&self.pool)
            .await
    }

    /// Lists the valid credentials of one kind.
    pub async fn credentials(&self, purpose: Purpose) -> sqlx::Result<Vec<Credential>> {
        let rows = sqlx::query!(
            "SELECT id, name, role, created_at, expires_at FROM credentials
             WHERE purpose = $1 AND (expires_at > now()) IS NOT FALSE ORDER BY name, id",
            <&str>::from(purpose),
        );
        let mut credentials = Vec::new();
        for row in rows.fetch_all(&self.pool).await? {
            credentials.push(Credential {
                id: row.id,
                name: row.name,
                role: parse_enum(&row.role)?,
                created_at: row.created_at,
                expires_at: row.expires_at,
            });
        }
        Ok(credentials)
    }

    pub async fn forget_expired_credentials(&self) -> sqlx::Result<()> {
        sqlx::query!("DELETE FROM credentials WHERE expires_at <= now()").execute(&self.pool).await.map(drop)
    }
}
