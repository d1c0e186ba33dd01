//! A GitHub App: its creation from a manifest, and the tokens of its installations.

use std::collections::HashMap;

use anyhow::Context;
use chrono::{DateTime, TimeDelta, Utc};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::Mutex;

use super::{Forge, ForgeError};

/// The time that a token must have left to be used, so that it does not run out during a visit.
const MARGIN: TimeDelta = TimeDelta::minutes(5);

/// An App's identity and secrets, as GitHub hands them over.
#[derive(Serialize, Deserialize)]
pub struct GitHubApp {
    id: u64,
    pub slug: String,
    /// The private key.
    pem: String,
    webhook_secret: String,
}

#[derive(Deserialize)]
struct InstallationToken {
    token: String,
    expires_at: DateTime<Utc>,
}

/// A cache of the App's tokens, by installation.
#[derive(Default)]
pub struct InstallationTokens(Mutex<HashMap<i64, InstallationToken>>);

/// Returns the manifest from which GitHub creates an App for the service at this address.
///
/// Only an App that `reads_code` can fetch a private repository as a provider's source.
pub fn manifest(base_url: &str, name: &str, reads_code: bool) -> serde_json::Value {
    let mut permissions = json!({ "issues": "write", "metadata": "read" });
    if reads_code {
        permissions["contents"] = json!("read");
    }
    json!({
        "name": name,
        "url": base_url,
        "hook_attributes": { "url": format!("{base_url}/webhooks/github") },
        "redirect_url": format!("{base_url}/settings/bot/created"),
        "public": false,
        "default_events": ["issues", "issue_comment"],
        "default_permissions": permissions,
    })
}

impl GitHubApp {
    /// Fetches a new App, given the code with which GitHub sends the admin back, and checks that its key can sign.
    pub async fn from_manifest_code(forge: &Forge, code: &str) -> anyhow::Result<Self> {
        anyhow::ensure!(
            code.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'),
            "the code is malformed"
        );
        let created =
            forge.send(None, Method::POST, &format!("/app-manifests/{code}/conversions"), None).await?;
        let app: Self = created.json().await.map_err(ForgeError::from)?;
        app.jwt()?;
        Ok(app)
    }

    /// Returns the secret that GitHub signs the App's deliveries with.
    pub fn webhook_secret(&self) -> &str {
        &self.webhook_secret
    }

    /// Signs the short-lived token with which the App asks for its installations' tokens.
    fn jwt(&self) -> anyhow::Result<String> {
        let key =
            EncodingKey::from_rsa_pem(self.pem.as_bytes()).ok().context("the App's key is no RSA key")?;
        let now = Utc::now().timestamp();
        // GitHub allows ten minutes, and its clock may be behind this one.
        let claims = json!({ "iat": now - 60, "exp": now + 540, "iss": self.id.to_string() });
        jsonwebtoken::encode(&Header::new(Algorithm::RS256), &claims, &key)
            .ok()
            .context("the App's key cannot sign")
    }
}

impl InstallationTokens {
    /// Returns a token for an installation, and asks GitHub for a new one if the last is about to expire.
    pub async fn get(&self, forge: &Forge, app: &GitHubApp, installation: i64) -> anyhow::Result<String> {
        let mut tokens = self.0.lock().await;
        if let Some(cached) = tokens.get(&installation)
            && cached.expires_at >= Utc::now() + MARGIN
        {
            return Ok(cached.token.clone());
        }
        let path = format!("/app/installations/{installation}/access_tokens");
        let response = forge.send(Some(&app.jwt()?), Method::POST, &path, None).await?;
        let issued: InstallationToken = response.json().await.map_err(ForgeError::from)?;
        let token = issued.token.clone();
        tokens.insert(installation, issued);
        Ok(token)
    }

    /// Forgets all tokens.
    pub async fn clear(&self) {
        self.0.lock().await.clear();
    }
}
