//! Signs people in with GitHub, by the code flow with PKCE, and decides who is let in.

use std::str::FromStr;

use anyhow::Context;
use base64::Engine;
use reqwest::{Response, StatusCode, header};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Forge, User};
use crate::domain::access::{Maintainer, Role};

/// The settings for signing in with GitHub.
pub struct OAuth {
    pub client_id: String,
    pub client_secret: String,
    /// Who is let in, and in which role. The first entry that fits counts.
    pub admitted: Vec<(Members, Role)>,
}

/// Some GitHub accounts, written as `LOGIN`, `id:NUMBER`, `@ORGANISATION` or `@ORGANISATION/TEAM`.
#[derive(Debug, Clone)]
pub enum Members {
    Login(String),
    /// An account by its id, which unlike a login cannot pass to someone else.
    Id(i64),
    Organisation(String),
    Team {
        organisation: String,
        team: String,
    },
}

impl FromStr for Members {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const USAGE: &str = "give LOGIN, id:NUMBER, @ORGANISATION or @ORGANISATION/TEAM";
        let name = |name: &str| {
            let is_valid = !name.is_empty()
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
            if is_valid { Ok(name.to_owned()) } else { Err(USAGE) }
        };
        let text = text.trim();
        if let Some(id) = text.strip_prefix("id:") {
            return id.parse().map(Self::Id).map_err(|_| USAGE);
        }
        let Some(group) = text.strip_prefix('@') else { return name(text).map(Self::Login) };
        match group.split_once('/') {
            Some((organisation, team)) => {
                Ok(Self::Team { organisation: name(organisation)?, team: name(team)? })
            }
            None => name(group).map(Self::Organisation),
        }
    }
}

/// A GitHub account that the settings admit.
pub struct Account {
    pub id: i64,
    pub maintainer: Maintainer,
}

impl OAuth {
    /// Returns the address on GitHub where a sign-in starts.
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

    /// Returns the account that a code stands for, or `None` if it is not admitted. The user's token is not kept.
    pub async fn identify(
        &self,
        forge: &Forge,
        redirect: &str,
        code: &str,
        verifier: &str,
    ) -> anyhow::Result<Option<Account>> {
        let client = UserClient { forge, token: self.exchange_code(forge, redirect, code, verifier).await? };
        let user: User = client.get("/user").await?.error_for_status()?.json().await?;
        for (members, role) in &self.admitted {
            if client.is_among(&user, members).await? {
                let maintainer = Maintainer { name: format!("{} (GitHub)", user.login), role: *role };
                return Ok(Some(Account { id: user.id, maintainer }));
            }
        }
        Ok(None)
    }

    /// Exchanges a code for the user's token.
    async fn exchange_code(
        &self,
        forge: &Forge,
        redirect: &str,
        code: &str,
        verifier: &str,
    ) -> anyhow::Result<String> {
        let exchange = forge
            .client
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
        let answer: Value = exchange.send().await?.error_for_status()?.json().await?;
        Ok(answer["access_token"].as_str().context("the code was refused")?.to_owned())
    }
}

/// Calls the API as the person who is signing in.
struct UserClient<'f> {
    forge: &'f Forge,
    token: String,
}

impl UserClient<'_> {
    async fn get(&self, path: &str) -> reqwest::Result<Response> {
        self.forge.client.get(format!("{}{path}", self.forge.api_url)).bearer_auth(&self.token).send().await
    }

    async fn is_among(&self, user: &User, members: &Members) -> reqwest::Result<bool> {
        let path = match members {
            Members::Login(login) => return Ok(login.eq_ignore_ascii_case(&user.login)),
            Members::Id(id) => return Ok(*id == user.id),
            Members::Organisation(name) => format!("/user/memberships/orgs/{name}"),
            Members::Team { organisation, team } => {
                format!("/orgs/{organisation}/teams/{team}/memberships/{}", user.login)
            }
        };
        let response = self.get(&path).await?;
        if matches!(response.status(), StatusCode::NOT_FOUND | StatusCode::FORBIDDEN) {
            return Ok(false);
        }
        Ok(response.error_for_status()?.json::<Value>().await?["state"] == "active")
    }
}
