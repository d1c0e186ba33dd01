//! What a removed value was.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

/// Where two detectors find the same text, the kind that comes first here names it.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display, EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SecretKind {
    PrivateKey,
    Certificate,
    CloudKey,
    Token,
    Password,
    /// Known by the name or the mark that it stands under.
    Secret,
    Email,
    IpAddress,
    Host,
    AwsAccountId,
    /// Another cloud's subscription, tenant, client or project.
    CloudId,
    UserName,
    Organisation,
    /// Matched by an operator's pattern or a reporter's word.
    Custom,
    /// A text in base64, in hexadecimal or as a list of bytes.
    Encoded,
    /// Data that cannot be searched.
    Binary,
    /// Random, and as long as a common hash.
    Digest,
    Random,
}

impl SecretKind {
    /// The kind in words, for a list of what was removed.
    pub fn label(self) -> &'static str {
        match self {
            Self::PrivateKey => "private keys",
            Self::Certificate => "certificates",
            Self::CloudKey => "cloud access keys",
            Self::Token => "tokens",
            Self::Password => "passwords",
            Self::Secret => "secret values",
            Self::Email => "e-mail addresses",
            Self::IpAddress => "IP addresses",
            Self::Host => "host names",
            Self::AwsAccountId => "AWS account ids",
            Self::CloudId => "cloud account and project ids",
            Self::UserName => "user names",
            Self::Organisation => "names of organisations",
            Self::Custom => "listed words and patterns",
            Self::Encoded => "encoded texts",
            Self::Binary => "pieces of binary data",
            Self::Digest => "hash-like strings",
            Self::Random => "random strings",
        }
    }
}
