//! Secrets that were received at run time, sealed with the storage key.

use crate::domain::Sealed;
use crate::store::Database;

impl Database {
    pub async fn sealed_secret(&self, name: &str) -> sqlx::Result<Option<Sealed>> {
        sqlx::query_scalar!("SELECT sealed FROM secrets WHERE name = $1", name)
            .fetch_optional(&self.pool)
            .await
            .map(|row| row.map(Sealed::from_stored))
    }

    /// Stores a secret unless one has this name already, and returns the one that is stored.
    pub async fn first_sealed_secret(&self, name: &str, sealed: &Sealed) -> sqlx::Result<Sealed> {
        sqlx::query_scalar!(
            "INSERT INTO secrets VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET name = $1 RETURNING sealed",
            name,
            sealed.as_bytes()
        )
        .fetch_one(&self.pool)
        .await
        .map(Sealed::from_stored)
    }

    /// Stores a secret, in place of any with this name.
    pub async fn keep_sealed_secret(&self, name: &str, sealed: &Sealed) -> sqlx::Result<()> {
        sqlx::query!(
            "INSERT INTO secrets VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET sealed = $2",
            name,
            sealed.as_bytes()
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }
}
