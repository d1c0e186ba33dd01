//! The service's keys, as far as others have to do with them.

use super::Service;
use crate::domain::Sealed;

/// The keys that reporters encrypt to.
pub struct PublicKeys {
    pub age_recipient: String,
    pub pgp_fingerprint: String,
    /// The PGP key in its armored form.
    pub pgp_public_key: String,
}

impl Service {
    /// Returns the keys that are published now.
    pub fn public_keys(&self) -> anyhow::Result<PublicKeys> {
        let keys = self.keys.keys()?;
        Ok(PublicKeys {
            age_recipient: keys.age_recipient.clone(),
            pgp_fingerprint: keys.pgp_fingerprint.clone(),
            pgp_public_key: keys.pgp_public_key.clone(),
        })
    }

    /// Checks that the database was set up with these keys. With others, this process would store what the
    /// rest cannot open.
    pub async fn check_keys(&self) -> anyhow::Result<()> {
        let first =
            self.database.first_sealed_secret("key_check", &Sealed::seal(b"", &self.keys.sealing)?).await?;
        anyhow::ensure!(
            first.open(&self.keys.sealing).is_ok(),
            "this database was set up with other keys; give every process the same ones, from `tftriage keys export`"
        );
        Ok(())
    }
}
