//! Signing in with GitHub: the code flow with PKCE, and who is let in.

use std::str::FromStr;

use anyhow::Context;
use base64::Engine;
use reqwest::{StatusCode, header};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::Forge;
use crate::domain::access::{Maintainer, Role};

pub struct OAuth {
    pub client_id: String,
    pub client_secret: String,
    /// The first that fits gives the role.
    pub admitted: Vec<(Members, Role)>,
}

/// `LOGIN`, `id:NUMBER`, `@ORGANISATION` or `@ORGANISATION/TEAM`
#[derive(Debug, Clone)]
pub enum Members {
    Login(String),
    /// Unlike a login, it cannot pass to someone else.
    Id(i64),
    Organisation(String),
    Team(String, String),
}

impl FromStr for Members {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let name = |name: &str| {
            let is_valid = !name.is_empty()
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
            is_valid.then(|| name.to_owned())
        };
        let text = text.trim();
        let members = match (text.strip_prefix("id:"), text.strip_prefix('@')) {
            (Some(id), _) => id.parse().ok().map(Self::Id),
            (_, Some(group)) => match group.split_once('/') {
                Some((organisation, team)) => name(organisation)
                    .zip(name(team))
                    .map(|(organisation, team)| Self::Team(organisation, team)),
                None => name(group).map(Self::Organisation),
            },
            _ => name(text).map(Self::Login),
        };
        members.ok_or("give LOGIN, id:NUMBER, @ORGANISATION or @ORGANISATION/TEAM")
    }
}

/// A GitHub account that the settings admit.
pub struct Account {
    pub id: i64,
    pub maintainer: Maintainer,
}

#[derive(Deserialize)]
struct User {
    id: i64,
    login: String,
}

impl OAuth {
    pub fn authorize_url(&self, forge: &Forge, redirect: &str, state: &str, verifier: &str) -> String {
        let challenge = base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(Sha256::digest(verifier));
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs([
            ("client_id", self.client_id.as_str()),
            ("redirect_uri", redirect),
            ("response_type", "code"),
            ("scope", "read:org"),
            ("state", state),
            ("code_challenge", &challenge),
            ("code_challenge_method", "S256"),
        ]);
        format!("{}/login/oauth/authorize?{}", forge.web_url, query.finish())
    }

    /// `None` for someone who is not admitted. The user's token is used for this alone, and not kept.
    pub async fn identify(
        &self,
        forge: &Forge,
        redirect: &str,
        code: &str,
        verifier: &str,
    ) -> anyhow::Result<Option<Account>> {
        let client = &forge.client;
        let exchange = client
            .post(format!("{}/login/oauth/access_token", forge.web_url))
            .header(header::ACCEPT, "application/json")
            .form(&[
                ("client_id", self.client_id.as_str()),
                ("client_secret", &self.client_secret),
                ("grant_type", "authorization_code"),
                ("code", code),
                ("redirect_uri", redirect),
                ("code_verifier", verifier),
            ]);
        // A refusal comes with the status 200.
        let answer: serde_json::Value = exchange.send().await?.error_for_status()?.json().await?;
        let token = answer["access_token"].as_str().context("the code was refused")?;
        let get = |path: String| client.get(format!("{}{path}", forge.api_url)).bearer_auth(token).send();
        let user: User = get("/user".to_owned()).await?.error_for_status()?.json().await?;

        let is_active = async |path: String| -> anyhow::Result<bool> {
            let response = get(path).await?;
            if matches!(response.status(), StatusCode::NOT_FOUND | StatusCode::FORBIDDEN) {
                return Ok(false);
            }
            Ok(response.error_for_status()?.json::<serde_json::Value>().await?["state"] == "active")
        };
        for (members, role) in &self.admitted {
            let is_member = match members {
                Members::Login(login) => login.eq_ignore_ascii_case(&user.login),
                Members::Id(id) => *id == user.id,
                Members::Organisation(name) => is_active(format!("/user/memberships/orgs/{name}")).await?,
                Members::Team(name, team) => {
                    is_active(format!("/orgs/{name}/teams/{team}/memberships/{}", user.login)).await?
                }
            };
            if is_member {
                let maintainer = Maintainer { name: format!("{} (GitHub)", user.login), role: *role };
                return Ok(Some(Account { id: user.id, maintainer }));
            }
        }
        Ok(None)
    }
}
