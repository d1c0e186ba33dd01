//! Deliveries. Only the body is signed, so its shape counts, and not the event's header.

use std::time::Duration;

use aws_lc_rs::hmac;
use serde::Deserialize;
use serde_json::Value;

use super::Bot;
use super::comment::MARKER;
use crate::store::threads::repositories::{Mode, RepositoryName};

const ACTIONS: [&str; 11] = [
    "opened",
    "edited",
    "deleted",
    "closed",
    "reopened",
    "transferred",
    "created",
    "labeled",
    "unlabeled",
    "label_updated",
    "label_cleared",
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    action: String,
    issue: Option<Issue>,
    comment: Option<Value>,
    repository: Option<Listed>,
    installation: Option<Installation>,
    #[serde(alias = "repositories_added")]
    repositories: Option<Vec<Listed>>,
    repositories_removed: Option<Vec<Listed>>,
}

#[derive(Deserialize)]
struct Issue {
    number: u32,
    pull_request: Option<Value>,
}

#[derive(Deserialize)]
struct Listed {
    full_name: RepositoryName,
    private: Option<bool>,
}

#[derive(Deserialize)]
struct Installation {
    id: i64,
    /// Only in events about the installation itself.
    account: Option<Value>,
}

impl Bot {
    /// Gives the delivery's JSON if its signature holds.
    pub async fn verified(&self, signature: &str, body: &[u8]) -> anyhow::Result<Option<Vec<u8>>> {
        let Some(signature) = signature.strip_prefix("sha256=").and_then(|hex| hex::decode(hex).ok()) else {
            return Ok(None);
        };
        let in_form = body.starts_with(b"payload=").then(|| form_urlencoded::parse(body).next()).flatten();
        let json = in_form.map_or_else(|| body.to_vec(), |(_, payload)| payload.into_owned().into_bytes());
        let secrets =
            self.webhook_secret.clone().into_iter().chain(self.app().await?.map(|app| app.webhook_secret));
        let is_signed = secrets.filter(|secret| !secret.is_empty()).any(|secret| {
            let key = hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes());
            // Of a form, GitHub signs the encoded body and Gitea the decoded payload.
            [body, &json].iter().any(|signed| hmac::verify(&key, signed, &signature).is_ok())
        });
        Ok(is_signed.then_some(json))
    }

    /// Once this returns, what the delivery asks for is stored. Gives what became of it.
    pub async fn receive(&self, guid: &str, event: &str, json: &[u8]) -> anyhow::Result<&'static str> {
        let payload: Payload = serde_json::from_slice(json).unwrap_or_default();
        let outcome = self.act_on(&payload).await?;
        let plain = |text: &str| {
            text.chars()
                .filter(|c| c.is_ascii_alphanumeric() || "-_".contains(*c))
                .take(60)
                .collect::<String>()
        };
        let repository =
            payload.repository.map(|repository| repository.full_name.to_string()).unwrap_or_default();
        let subject = payload
            .issue
            .map_or_else(|| repository.clone(), |issue| format!("{repository}#{}", issue.number));
        let guid = Some(plain(guid))
            .filter(|guid| !guid.is_empty())
            .unwrap_or_else(|| uuid::Uuid::new_v4().to_string());
        self.service
            .database
            .record_delivery(
                &guid,
                &format!("{} {}", plain(event), plain(&payload.action)),
                &subject,
                outcome,
            )
            .await?;
        Ok(outcome)
    }

    async fn act_on(&self, payload: &Payload) -> anyhow::Result<&'static str> {
        let database = &self.service.database;
        let action = payload.action.as_str();
        let meet = async |listed: &Listed| {
            // With a token and no App, sending deliveries here is the repository's own choice.
            let installation = match &payload.installation {
                Some(installation) if self.app().await?.is_some() => Some(installation.id),
                _ => None,
            };
            let mode = if installation.is_some() { Mode::DryRun } else { Mode::Full };
            anyhow::Ok(
                database
                    .meet_repository(
                        &listed.full_name,
                        listed.private != Some(false),
                        installation,
                        Some(mode),
                    )
                    .await?,
            )
        };
        if let Some(Installation { id, account: Some(_) }) = payload.installation {
            let removed =
                payload.repositories_removed.iter().flatten().map(|listed| listed.full_name.clone());
            if matches!(action, "deleted" | "suspend") {
                database.uninstall(id, None).await?;
                return Ok("uninstalled");
            }
            database.uninstall(id, Some(&removed.collect::<Vec<_>>())).await?;
            for listed in payload.repositories.iter().flatten() {
                meet(listed).await?;
            }
            return Ok("installation updated");
        }
        let Some(listed) = &payload.repository else { return Ok("ignored") };
        let repository = meet(listed).await?;
        let Some(issue) = payload.issue.as_ref().filter(|_| ACTIONS.contains(&action)) else {
            return Ok("ignored");
        };
        let is_own = payload
            .comment
            .as_ref()
            .and_then(|comment| comment["body"].as_str())
            .is_some_and(|body| body.starts_with(MARKER));
        if issue.pull_request.is_some() {
            return Ok("ignored: a pull request");
        }
        if payload.comment.is_none() && matches!(action, "deleted" | "transferred") {
            // The forge has said so itself, so a 404 need not be waited out.
            database.mark_missing(&repository.name, issue.number.into(), Duration::ZERO).await?;
        } else if is_own && action != "deleted" {
            return Ok("ignored: the bot's own comment");
        } else if repository.mode == Some(Mode::Off) {
            return Ok("ignored: the bot is off");
        }
        self.summon(&repository.name, issue.number.into()).await?;
        Ok("queued")
    }

    pub async fn summon(&self, repository: &RepositoryName, number: i64) -> sqlx::Result<()> {
        self.service.database.summon(repository, number, None).await?;
        self.summoned.notify_one();
        Ok(())
    }
}
