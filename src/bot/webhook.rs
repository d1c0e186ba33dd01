//! Verifies deliveries and acts on them. Only the body is signed, so its shape counts, and not the event's header.

use std::time::Duration;

use aws_lc_rs::hmac;
use serde::Deserialize;
use serde_json::Value;
use strum::IntoStaticStr;

use super::Bot;
use super::comment::MARKER;
use crate::domain::threads::{Mode, Repository, RepositoryName, ThreadId};

/// The actions on an issue or a comment that call for a visit.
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

/// What became of a delivery, as the forge is told and the bot's page shows.
#[derive(Clone, Copy, IntoStaticStr)]
pub enum DeliveryOutcome {
    #[strum(serialize = "queued")]
    Queued,
    #[strum(serialize = "installation updated")]
    InstallationUpdated,
    #[strum(serialize = "uninstalled")]
    Uninstalled,
    #[strum(serialize = "ignored")]
    Ignored,
    #[strum(serialize = "ignored: a pull request")]
    PullRequest,
    #[strum(serialize = "ignored: the bot's own comment")]
    OwnComment,
    #[strum(serialize = "ignored: the bot is off")]
    BotIsOff,
}

/// The parts of a delivery that the bot looks at.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    action: String,
    issue: Option<IssueRef>,
    comment: Option<Value>,
    repository: Option<RepositoryRef>,
    installation: Option<Installation>,
    #[serde(alias = "repositories_added")]
    repositories: Option<Vec<RepositoryRef>>,
    repositories_removed: Option<Vec<RepositoryRef>>,
}

#[derive(Deserialize)]
struct IssueRef {
    number: u32,
    pull_request: Option<Value>,
}

#[derive(Deserialize)]
struct RepositoryRef {
    full_name: RepositoryName,
    private: Option<bool>,
}

#[derive(Deserialize)]
struct Installation {
    id: i64,
    /// The owner, which only events about the installation itself have.
    account: Option<Value>,
}

impl Payload {
    /// Returns the repository and the issue that the delivery is about, for the log.
    fn subject(&self) -> String {
        let repository = self.repository.as_ref().map_or("", |repository| repository.full_name.as_str());
        match &self.issue {
            Some(issue) => format!("{repository}#{}", issue.number),
            None => repository.to_owned(),
        }
    }

    fn is_about_marked_comment(&self) -> bool {
        let body = self.comment.as_ref().and_then(|comment| comment["body"].as_str());
        body.is_some_and(|body| body.starts_with(MARKER))
    }
}

impl Bot {
    /// Returns a delivery's JSON, if its signature is made with one of the webhook secrets. A refusal is logged.
    pub async fn verify_delivery(&self, signature: &str, body: &[u8]) -> anyhow::Result<Option<Vec<u8>>> {
        let json = json_in(body);
        let app = self.app().await?;
        let secrets = [self.webhook_secret.as_deref(), app.as_ref().map(|app| app.webhook_secret())];
        let secrets: Vec<_> = secrets.into_iter().flatten().filter(|secret| !secret.is_empty()).collect();
        let is_signed_with = |secret: &str, signature: &[u8]| {
            let key = hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes());
            // Of a form, GitHub signs the encoded body and Gitea the decoded payload.
            [body, &json].iter().any(|signed| hmac::verify(&key, signed, signature).is_ok())
        };
        let refusal = match signature.strip_prefix("sha256=").and_then(|hex| hex::decode(hex).ok()) {
            _ if secrets.is_empty() => "this service has no webhook secret; set TFTRIAGE_WEBHOOK_SECRET",
            Some(signature) if secrets.iter().any(|secret| is_signed_with(secret, &signature)) => {
                return Ok(Some(json));
            }
            Some(_) => "it was signed with another secret than this service's",
            None => "it had no signature; give the webhook its secret",
        };
        self.service.record_refused_delivery(refusal).await?;
        Ok(None)
    }

    /// Acts on a verified delivery and logs it. Once this returns, what the delivery asks for is stored.
    pub async fn receive_delivery(
        &self,
        guid: &str,
        event: &str,
        json: &[u8],
    ) -> anyhow::Result<DeliveryOutcome> {
        let payload: Payload = serde_json::from_slice(json).unwrap_or_default();
        let outcome = match payload.installation {
            Some(Installation { id, account: Some(_) }) => self.on_installation_event(id, &payload).await?,
            _ => self.on_repository_event(&payload).await?,
        };
        let mut guid = sanitize(guid);
        if guid.is_empty() {
            guid = uuid::Uuid::new_v4().to_string();
        }
        let event = format!("{} {}", sanitize(event), sanitize(&payload.action));
        self.service.record_delivery(&guid, &event, &payload.subject(), outcome.into()).await?;
        Ok(outcome)
    }

    async fn on_installation_event(
        &self,
        installation: i64,
        payload: &Payload,
    ) -> anyhow::Result<DeliveryOutcome> {
        if matches!(payload.action.as_str(), "deleted" | "suspend") {
            self.service.disconnect_installation(installation).await?;
            return Ok(DeliveryOutcome::Uninstalled);
        }
        let removed: Vec<_> =
            payload.repositories_removed.iter().flatten().map(|removed| removed.full_name.clone()).collect();
        self.service.disconnect_repositories(installation, &removed).await?;
        for added in payload.repositories.iter().flatten() {
            self.connect_repository(added, payload).await?;
        }
        Ok(DeliveryOutcome::InstallationUpdated)
    }

    async fn on_repository_event(&self, payload: &Payload) -> anyhow::Result<DeliveryOutcome> {
        let Some(named) = &payload.repository else { return Ok(DeliveryOutcome::Ignored) };
        let repository = self.connect_repository(named, payload).await?;
        let action = payload.action.as_str();
        let issue = match &payload.issue {
            Some(issue) if ACTIONS.contains(&action) => issue,
            _ => return Ok(DeliveryOutcome::Ignored),
        };
        if issue.pull_request.is_some() {
            return Ok(DeliveryOutcome::PullRequest);
        }
        let id = ThreadId::new(&repository.name, issue.number.into());
        if payload.comment.is_none() && matches!(action, "deleted" | "transferred") {
            // The forge has said so itself, so a 404 need not be waited out.
            self.service.mark_issue_missing(&id, Duration::ZERO).await?;
        } else if payload.is_about_marked_comment() && action != "deleted" {
            return Ok(DeliveryOutcome::OwnComment);
        } else if !repository.effective_mode().may_read() {
            return Ok(DeliveryOutcome::BotIsOff);
        }
        self.service.enqueue_thread(&id).await?;
        Ok(DeliveryOutcome::Queued)
    }

    async fn connect_repository(
        &self,
        named: &RepositoryRef,
        payload: &Payload,
    ) -> anyhow::Result<Repository> {
        // An installation is of use only to a bot that has an App.
        let installation = match &payload.installation {
            Some(installation) if self.app().await?.is_some() => Some(installation.id),
            _ => None,
        };
        // With a token and no App, sending deliveries here is the repository's own choice.
        let mode = self.start_mode.unwrap_or(if installation.is_some() { Mode::DryRun } else { Mode::Full });
        self.service
            .connect_repository(&named.full_name, named.private != Some(false), installation, mode)
            .await
    }
}

/// Returns the JSON of a delivery, which is its body or the field `payload` of a form.
fn json_in(body: &[u8]) -> Vec<u8> {
    if body.starts_with(b"payload=")
        && let Some((_, payload)) = form_urlencoded::parse(body).next()
    {
        return payload.into_owned().into_bytes();
    }
    body.to_vec()
}

/// Reduces text from a delivery to a short word that is safe to store and show.
fn sanitize(text: &str) -> String {
    text.chars().filter(|c| c.is_ascii_alphanumeric() || "-_".contains(*c)).take(60).collect()
}
