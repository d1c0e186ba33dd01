//! Who is asking, and the credentials that prove it.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};
use tftriage_intake::ReceiptKey;
use utoipa::ToSchema;

/// Whoever makes a request, as far as they have proved it.
#[derive(Clone)]
pub enum Caller {
    Stranger,
    /// Someone with a key, which may be a report's receipt.
    Holder(ReceiptKey),
    Maintainer(Maintainer),
}

impl Caller {
    /// Returns the name that the access log shows.
    pub fn name(&self) -> &str {
        match self {
            Self::Stranger | Self::Holder(_) => "receipt",
            Self::Maintainer(maintainer) => &maintainer.name,
        }
    }
}

/// The rights of someone who has signed in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Maintainer,
    /// An admin may also change settings and give access.
    Admin,
}

impl Role {
    /// Returns whether this role has all the rights of another.
    pub fn includes(self, other: Self) -> bool {
        match other {
            Self::Maintainer => true,
            Self::Admin => self == Self::Admin,
        }
    }
}

/// Someone who has signed in or shown an API token.
///
/// The use cases that are for maintainers ask for one, even where they need nothing from it.
#[derive(Debug, Clone)]
pub struct Maintainer {
    /// The name that the access log shows.
    pub name: String,
    pub role: Role,
}

/// The kind of a credential.
#[derive(Debug, Clone, Copy, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Purpose {
    SignInLink,
    Session,
    ApiToken,
}

/// A sign-in link, a session or an API token, without its secret.
#[derive(Serialize, ToSchema)]
pub struct Credential {
    pub id: i64,
    pub name: String,
    pub role: Role,
    pub created_at: DateTime<Utc>,
    /// The end of its validity. It is null for an API token, which lasts until it is revoked.
    pub expires_at: Option<DateTime<Utc>>,
}

/// Everything that gives access under one name.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Person {
    pub name: String,
    /// The highest role that they hold, if any.
    pub role: Option<Role>,
    pub session_count: i64,
    pub link_count: i64,
    /// Whether an API token has their name.
    pub has_token: bool,
    /// When their newest session began.
    pub signed_in_at: Option<DateTime<Utc>>,
    /// Whether they are kept from signing in with GitHub.
    pub is_barred: bool,
}

/// What a client has used of its rate limit in the current minute.
#[derive(Clone, Copy)]
pub struct Usage {
    pub used: i32,
    pub seconds_left: i32,
}
