//! Running as a GitHub App: its creation from a manifest, and its installations' tokens.

use std::collections::HashMap;

use anyhow::{Context, anyhow};
use aws_lc_rs::signature::{RSA_PKCS1_SHA256, RsaKeyPair};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use chrono::{DateTime, TimeDelta, Utc};
use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::Mutex;

use super::{ForgeError, Repo};
use crate::bot::Bot;
use crate::domain::Sealed;
use crate::store::threads::repositories::Repository;

const SECRET_NAME: &str = "github_app";
/// A token with less time left might run out during a visit.
const MARGIN: TimeDelta = TimeDelta::minutes(5);

#[derive(Serialize, Deserialize)]
pub struct GitHubApp {
    id: u64,
    pub slug: String,
    pem: String,
    pub(crate) webhook_secret: String,
}

#[derive(Deserialize)]
struct Token {
    token: String,
    expires_at: DateTime<Utc>,
}

/// By installation.
#[derive(Default)]
pub(crate) struct Tokens(Mutex<HashMap<i64, Token>>);

impl Tokens {
    pub async fn forget(&self) {
        self.0.lock().await.clear();
    }
}

pub fn manifest(base_url: &str) -> serde_json::Value {
    json!({
        "name": "tftriage",
        "url": base_url,
        "hook_attributes": { "url": format!("{base_url}/webhooks/github") },
        "redirect_url": format!("{base_url}/settings/bot/created"),
        "public": false,
        "default_events": ["issues", "issue_comment"],
        "default_permissions": { "issues": "write", "metadata": "read" },
    })
}

impl GitHubApp {
    fn jwt(&self) -> anyhow::Result<String> {
        let der = STANDARD.decode(
            self.pem.lines().filter(|line| !line.starts_with('-')).map(str::trim).collect::<String>(),
        )?;
        let key = RsaKeyPair::from_der(&der)
            .or_else(|_| RsaKeyPair::from_pkcs8(&der))
            .map_err(|_| anyhow!("the App's key is no RSA key"))?;
        let now = Utc::now().timestamp();
        let claims = json!({ "iat": now - 60, "exp": now + 540, "iss": self.id.to_string() });
        let signed = [json!({ "alg": "RS256", "typ": "JWT" }), claims]
            .map(|part| URL_SAFE_NO_PAD.encode(part.to_string()))
            .join(".");
        let mut signature = vec![0; key.public_modulus_len()];
        key.sign(&RSA_PKCS1_SHA256, &aws_lc_rs::rand::SystemRandom::new(), signed.as_bytes(), &mut signature)
            .map_err(|_| anyhow!("the App's key cannot sign"))?;
        Ok(format!("{signed}.{}", URL_SAFE_NO_PAD.encode(signature)))
    }
}

impl Bot {
    pub async fn app(&self) -> anyhow::Result<Option<GitHubApp>> {
        let Some(sealed) = self.service.database.sealed_secret(SECRET_NAME).await? else { return Ok(None) };
        Ok(Some(
            serde_json::from_slice(&sealed.open(&self.service.keys.sealing)?)
                .ok()
                .context("the stored App cannot be read")?,
        ))
    }

    /// Takes the code with which GitHub sends the admin back.
    pub async fn adopt_app(&self, code: &str) -> anyhow::Result<GitHubApp> {
        anyhow::ensure!(
            code.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'),
            "the code is malformed"
        );
        let created =
            self.forge.send(None, Method::POST, &format!("/app-manifests/{code}/conversions"), None).await?;
        let app: GitHubApp = created.json().await.map_err(ForgeError::from)?;
        app.jwt()?;
        let sealed = Sealed::seal(&serde_json::to_vec(&app)?, &self.service.keys.sealing)?;
        self.service.database.keep_sealed_secret(SECRET_NAME, &sealed).await?;
        self.tokens.forget().await;
        Ok(app)
    }

    /// With its installation's token, or else the one from the settings.
    pub(crate) async fn repo(&self, repository: &Repository) -> anyhow::Result<Repo<'_>> {
        let mut repo =
            Repo { forge: &self.forge, name: repository.name.clone(), token: self.forge.token.clone() };
        let Some((installation, app)) = repository.installation_id.zip(self.app().await?) else {
            return Ok(repo);
        };
        let mut tokens = self.tokens.0.lock().await;
        if tokens.get(&installation).is_none_or(|token| token.expires_at < Utc::now() + MARGIN) {
            let path = format!("/app/installations/{installation}/access_tokens");
            let issued = self.forge.send(Some(&app.jwt()?), Method::POST, &path, None).await?;
            tokens.insert(installation, issued.json().await.map_err(ForgeError::from)?);
        }
        repo.token = tokens.get(&installation).map(|token| token.token.clone());
        Ok(repo)
    }
}
