//! Sign-in links, sessions, the access log and the count of anonymous submissions.

use std::net::IpAddr;
use std::time::Duration;

use chrono::{DateTime, Utc};
use sha2::{Digest, Sha256};
use strum::IntoStaticStr;

use super::{Database, ReportId};

const LINK_LIFETIME: Duration = Duration::from_hours(24);
pub const SESSION_LIFETIME: Duration = Duration::from_hours(30 * 24);

#[derive(Debug, Clone, Copy, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum Purpose {
    SignInLink,
    Session,
}

#[derive(Debug, Clone, Copy, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    DownloadedOriginal,
    DeletedReport,
}

pub struct Access {
    pub at: DateTime<Utc>,
    pub actor: String,
    pub action: String,
}

fn hash(token: &str) -> Vec<u8> {
    Sha256::digest(token).to_vec()
}

impl Database {
    /// The path of a link that works once.
    pub async fn new_sign_in_link(&self) -> sqlx::Result<String> {
        Ok(format!("/sign-in/{}", self.issue_token(Purpose::SignInLink, LINK_LIFETIME).await?))
    }

    /// Uses up a link's token, and gives a session's if it was valid.
    pub async fn sign_in(&self, token: &str) -> sqlx::Result<Option<String>> {
        if !self.revoke_token(Purpose::SignInLink, token).await? {
            return Ok(None);
        }
        self.issue_token(Purpose::Session, SESSION_LIFETIME).await.map(Some)
    }

    pub async fn sign_out(&self, session: &str) -> sqlx::Result<()> {
        self.revoke_token(Purpose::Session, session).await.map(drop)
    }

    /// Returns the token, of which only a hash is kept.
    async fn issue_token(&self, purpose: Purpose, lifetime: Duration) -> sqlx::Result<String> {
        let token = hex::encode(rand::random::<[u8; 24]>());
        sqlx::query!(
            "INSERT INTO credentials (token_hash, purpose, expires_at) VALUES ($1, $2, now() + make_interval(secs => $3))",
            hash(&token),
            <&str>::from(purpose),
            lifetime.as_secs_f64(),
        )
        .execute(&self.pool)
        .await?;
        Ok(token)
    }

    /// Returns whether the token was valid until now.
    async fn revoke_token(&self, purpose: Purpose, token: &str) -> sqlx::Result<bool> {
        let deleted = sqlx::query!(
            "DELETE FROM credentials WHERE token_hash = $1 AND purpose = $2 AND expires_at > now()",
            hash(token),
            <&str>::from(purpose),
        )
        .execute(&self.pool)
        .await?;
        Ok(deleted.rows_affected() == 1)
    }

    /// Whether this session is valid or, without a token, whether any is.
    pub async fn has_session(&self, token: Option<&str>) -> sqlx::Result<bool> {
        sqlx::query_scalar!(
            r#"SELECT EXISTS (
                   SELECT FROM credentials WHERE purpose = 'session' AND expires_at > now() AND ($1::bytea IS NULL OR token_hash = $1)
               ) AS "exists!""#,
            token.map(hash),
        )
        .fetch_one(&self.pool)
        .await
    }

    pub async fn log_access(&self, actor: &str, action: Action, report: ReportId) -> sqlx::Result<()> {
        sqlx::query!(
            "INSERT INTO access_log (actor, action, report_id) VALUES ($1, $2, $3)",
            actor,
            <&str>::from(action),
            report.0
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    pub async fn accesses(&self, report: ReportId) -> sqlx::Result<Vec<Access>> {
        sqlx::query_as!(
            Access,
            "SELECT at, actor, action FROM access_log WHERE report_id = $1 ORDER BY at DESC LIMIT 100",
            report.0
        )
        .fetch_all(&self.pool)
        .await
    }

    /// Adds to a client's count for the minute. Returns the count before, and the seconds left.
    pub async fn count_submission(&self, client: IpAddr, cost: i32) -> sqlx::Result<(i32, i32)> {
        let row = sqlx::query!(
            r#"INSERT INTO submission_counts AS old (client, window_start, used) VALUES ($1, now(), $2)
               ON CONFLICT (client) DO UPDATE SET
                   used = $2 + CASE WHEN old.window_start > now() - interval '1 minute' THEN old.used ELSE 0 END,
                   window_start = CASE WHEN old.window_start > now() - interval '1 minute' THEN old.window_start ELSE now() END
               RETURNING used, ceil(60 - extract(epoch FROM now() - window_start))::integer AS "seconds_left!""#,
            hash(&client.to_string()),
            cost,
        )
        .fetch_one(&self.pool)
        .await?;
        Ok((row.used - cost, row.seconds_left))
    }

    pub async fn forget_expired_access(&self) -> sqlx::Result<()> {
        sqlx::query!("DELETE FROM credentials WHERE expires_at <= now()").execute(&self.pool).await?;
        sqlx::query!("DELETE FROM submission_counts WHERE window_start < now() - interval '1 minute'")
            .execute(&self.pool)
            .await
            .map(drop)
    }
}
