//! Where alerts are sent.

use crate::jobs::AlertWebhook;

#[derive(clap::Args)]
pub struct AlertSettings {
    /// The webhook that alerts are posted to, such as one of Slack's
    #[arg(
        long,
        value_name = "URL",
        env = "TFTRIAGE_ALERT_URL",
        hide_env_values = true,
        requires = "alert_secret"
    )]
    alert_url: Option<String>,
    /// The secret that each alert is signed with
    #[arg(long, value_name = "SECRET", env = "TFTRIAGE_ALERT_SECRET", hide_env_values = true)]
    alert_secret: Option<String>,
}

impl AlertSettings {
    /// Returns the webhook, if one is set. An error does not repeat its address.
    pub fn webhook(&self) -> anyhow::Result<Option<AlertWebhook>> {
        let Some(url) = self.alert_url.as_deref().filter(|url| !url.is_empty()) else { return Ok(None) };
        let url = reqwest::Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url =
            url.ok_or_else(|| anyhow::anyhow!("TFTRIAGE_ALERT_URL must start with https:// or http://"))?;
        let secret = self.alert_secret.as_deref().unwrap_or_default();
        anyhow::ensure!(!secret.is_empty(), "TFTRIAGE_ALERT_URL needs TFTRIAGE_ALERT_SECRET");
        AlertWebhook::new(url, secret).map(Some)
    }
}
