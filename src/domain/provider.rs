//! The name under which an admin files a provider's changelog and its source.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A provider's short name in lower case, such as `aws`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String")]
pub struct ProviderName(String);

impl ProviderName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for ProviderName {
    type Err = &'static str;

    /// Takes a source address such as `hashicorp/aws` too.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let name = text.trim().rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
        let name = name.trim_start_matches("terraform-provider-");
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        if !is_plain || !(1..=64).contains(&name.len()) {
            return Err("Give the provider's short name, such as aws.");
        }
        Ok(Self(name.to_owned()))
    }
}

impl TryFrom<String> for ProviderName {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for ProviderName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}
