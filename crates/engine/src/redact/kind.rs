//! What a removed value was.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

/// The kind of a removed value, which its placeholder names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString)]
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

impl Ord for SecretKind {
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank().cmp(&other.rank())
    }
}

impl PartialOrd for SecretKind {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl SecretKind {
    /// Ranks the kinds, each differently. Where two detectors find the same text, the lower rank names it.
    pub(super) fn rank(self) -> u8 {
        match self {
            Self::PrivateKey => 0,
            Self::Certificate => 1,
            Self::CloudKey => 2,
            Self::Token => 3,
            Self::Password => 4,
            Self::Secret => 5,
            Self::Email => 6,
            Self::IpAddress => 7,
            Self::Host => 8,
            Self::AwsAccountId => 9,
            Self::CloudId => 10,
            Self::UserName => 11,
            Self::Organisation => 12,
            Self::Custom => 13,
            Self::Encoded => 14,
            Self::Binary => 15,
            Self::Digest => 16,
            Self::Random => 17,
        }
    }

    /// Whether a value of this kind is the body of a PEM block, whose line breaks belong to it.
    pub(super) fn is_pem_body(self) -> bool {
        matches!(self, Self::PrivateKey | Self::Certificate)
    }

    /// Whether a value of this kind grants access or proves an identity.
    pub(super) fn is_credential(self) -> bool {
        self.is_pem_body() || matches!(self, Self::CloudKey | Self::Token | Self::Password | Self::Secret)
    }

    /// Whether a value of this kind was removed for its looks alone, with nothing to say what it is.
    pub(super) fn is_opaque(self) -> bool {
        matches!(self, Self::Encoded | Self::Binary | Self::Digest | Self::Random)
    }

    /// Returns the kind in words, for a list of what was removed.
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
