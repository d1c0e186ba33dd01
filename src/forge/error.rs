//! Why a call to the forge failed. No message holds anything that the forge sent.

use std::time::Duration;

use reqwest::{Response, StatusCode};

/// The wait after a rate limit that names no time.
const DEFAULT_WAIT: Duration = Duration::from_secs(60);
/// The longest wait that the forge can ask for. GitHub's limits are for an hour.
const LONGEST_WAIT: Duration = Duration::from_secs(3700);

/// The failure of a call to the forge.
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
    /// Counts an answer in the metrics, and returns it if it is a success.
    pub(super) async fn check(response: Response) -> Result<Response, Self> {
        let status = response.status();
        metrics::counter!("tftriage_forge_calls_total", "status" => status.as_str().to_owned()).increment(1);
        if status.is_success() {
            return Ok(response);
        }
        if !matches!(status, StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS) {
            return Err(Self::Status(status));
        }
        if let Some(wait) = stated_wait(&response) {
            return Err(Self::RateLimited(wait.min(LONGEST_WAIT)));
        }
        let is_limit = status == StatusCode::TOO_MANY_REQUESTS
            || response.text().await.is_ok_and(|text| text.contains("rate limit"));
        Err(if is_limit { Self::RateLimited(DEFAULT_WAIT) } else { Self::Status(status) })
    }

    /// Returns whether the thing asked for has moved, been deleted, or is hidden from this token.
    pub fn is_gone(&self) -> bool {
        matches!(self, Self::Status(StatusCode::MOVED_PERMANENTLY | StatusCode::NOT_FOUND | StatusCode::GONE))
    }

    /// Returns whether the same call may well succeed later.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Status(status) => status.is_server_error(),
            Self::RateLimited(_) | Self::Unreachable | Self::Unreadable => true,
        }
    }
}

/// Returns how long the headers of a refusal say to wait.
fn stated_wait(response: &Response) -> Option<Duration> {
    let number = |name: &str| response.headers().get(name)?.to_str().ok()?.parse::<u64>().ok();
    if let Some(seconds) = number("retry-after") {
        return Some(Duration::from_secs(seconds));
    }
    if number("x-ratelimit-remaining") != Some(0) {
        return None;
    }
    let now = chrono::Utc::now().timestamp().unsigned_abs();
    Some(Duration::from_secs(number("x-ratelimit-reset")?.saturating_sub(now) + 1))
}

/// Repeats a read after transient errors, for a command that someone waits for. It says when it waits for a limit.
pub async fn with_retries<T>(read: impl AsyncFn() -> Result<T, ForgeError>) -> Result<T, ForgeError> {
    for pause in [1, 2, 4, 8] {
        match read().await {
            Err(error @ ForgeError::RateLimited(wait)) => {
                eprintln!("Waiting: {error}. A token in TFTRIAGE_GITHUB_TOKEN has a higher limit than none.");
                tokio::time::sleep(wait).await;
            }
            Err(error) if error.is_transient() => tokio::time::sleep(Duration::from_secs(pause)).await,
            outcome => return outcome,
        }
    }
    read().await
}
