//! Posts alerts to the operator's webhook, signed, and in a form that Slack accepts.

use std::time::Duration;

use aws_lc_rs::hmac;
use reqwest::{Client, Url, header};
use serde_json::json;

use crate::domain::alerts::AlertDocument;

pub struct AlertWebhook {
    client: Client,
    url: Url,
    key: hmac::Key,
}

impl AlertWebhook {
    pub fn new(url: Url, secret: &str) -> anyhow::Result<Self> {
        let client = Client::builder()
            .user_agent("tftriage")
            .redirect(reqwest::redirect::Policy::none())
            .timeout(Duration::from_secs(15))
            .build()?;
        Ok(Self { client, url, key: hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()) })
    }

    /// Posts an alert. An error does not name the address, which for a chat is a secret.
    pub(super) async fn send(&self, alert: &AlertDocument) -> anyhow::Result<()> {
        // Slack reads these three as markup, by which a name in a report could ping a channel.
        let title = alert.title.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let text = format!("{title}\n{}", alert.issue_url.as_ref().unwrap_or(&alert.url));
        let body = json!({ "text": text, "alert": alert }).to_string();
        let signature = format!("sha256={}", hex::encode(hmac::sign(&self.key, body.as_bytes())));
        let request = self.client.post(self.url.clone()).header(header::CONTENT_TYPE, "application/json");
        let answer = request.header("x-tftriage-signature-256", signature).body(body).send().await;
        let status = answer.map_err(|_| anyhow::anyhow!("the webhook could not be reached"))?.status();
        anyhow::ensure!(status.is_success(), "the webhook answered {status}");
        Ok(())
    }
}
