//! Why a call to the forge failed. No message holds anything that the forge sent.

use std::time::Duration;

use reqwest::{Response, StatusCode};

const SECONDARY_LIMIT_WAIT: u64 = 60;
const LONGEST_WAIT: u64 = 3700;

#[derive(Debug, thiserror::Error)]
pub enum ForgeError {
    #[error("the forge's rate limit is used up for {} seconds", .0.as_secs())]
    RateLimited(Duration),
    #[error("the forge answered {0}")]
    Status(StatusCode),
    #[error("the forge could not be reached")]
    Unreachable,
    #[error("the forge's answer could not be read; check TFTRIAGE_GITHUB_API_URL")]
    Unreadable,
}

impl From<reqwest::Error> for ForgeError {
    fn from(error: reqwest::Error) -> Self {
        if error.is_decode() { Self::Unreadable } else { Self::Unreachable }
    }
}

impl ForgeError {
    pub(crate) async fn check(response: Response) -> Result<Response, Self> {
        let status = response.status();
        metrics::counter!("tftriage_forge_calls_total", "status" => status.as_str().to_owned()).increment(1);
        if status.is_success() {
            return Ok(response);
        }
        if !matches!(status, StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS) {
            return Err(Self::Status(status));
        }
        let number = |name: &str| response.headers().get(name)?.to_str().ok()?.parse::<u64>().ok();
        let reset = number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0));
        let now = chrono::Utc::now().timestamp().unsigned_abs();
        let stated = number("retry-after").or(reset.map(|reset| reset.saturating_sub(now) + 1));
        let is_limit = status == StatusCode::TOO_MANY_REQUESTS
            || response.text().await.is_ok_and(|text| text.contains("rate limit"));
        let wait = stated.or(is_limit.then_some(SECONDARY_LIMIT_WAIT));
        Err(wait.map_or(Self::Status(status), |seconds| {
            Self::RateLimited(Duration::from_secs(seconds.min(LONGEST_WAIT)))
        }))
    }

    /// Moved, deleted or out of reach.
    pub fn is_gone(&self) -> bool {
        matches!(self, Self::Status(StatusCode::MOVED_PERMANENTLY | StatusCode::NOT_FOUND | StatusCode::GONE))
    }

    /// Whether the same call may well succeed later.
    pub fn may_pass(&self) -> bool {
        !matches!(self, Self::Status(status) if !status.is_server_error())
    }
}

/// Repeats a read for a command that someone waits for, saying so when that takes long.
pub async fn patiently<T>(read: impl AsyncFn() -> Result<T, ForgeError>) -> Result<T, ForgeError> {
    for pause in [1, 2, 4, 8] {
        match read().await {
            Err(error @ ForgeError::RateLimited(wait)) => {
                eprintln!("Waiting: {error}. A token in TFTRIAGE_GITHUB_TOKEN has a higher limit than none.");
                tokio::time::sleep(wait).await;
            }
            Err(error) if error.may_pass() => tokio::time::sleep(Duration::from_secs(pause)).await,
            outcome => return outcome,
        }
    }
    read().await
}
