//! A version together with the product that it is a version of.

use std::fmt;

use serde::{Deserialize, Serialize};
use tftriage_engine::{Finding, Owner};
use utoipa::ToSchema;

use super::ProviderName;

const CORE: &str = "terraform";

/// What a fix is released in: a provider by its short name, or `terraform` for Terraform and OpenTofu.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ProductName(String);

impl ProductName {
    pub fn core() -> Self {
        Self(CORE.to_owned())
    }

    /// Returns the product with a name that an analysis gave.
    pub fn named(name: &str) -> Self {
        Self(name.to_owned())
    }

    /// Returns the product with a name that a person typed.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let name: ProviderName = text.parse()?;
        Ok(if name.as_str() == "opentofu" { Self::core() } else { Self::named(name.as_str()) })
    }

    /// Returns the product whose release would fix a finding.
    pub fn to_fix(finding: &Finding) -> Self {
        finding
            .provider_to_fix()
            .filter(|_| finding.owner != Owner::Core)
            .map_or_else(Self::core, Self::named)
    }

    pub fn is_core(&self) -> bool {
        self.0 == CORE
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ProductName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if self.is_core() { "Terraform/OpenTofu" } else { &self.0 })
    }
}

/// Returns, for example, "aws 5.1.0".
pub fn release_name(product: Option<&ProductName>, version: &str) -> String {
    match product {
        Some(product) => format!("{product} {version}"),
        None => format!("provider version {version}"),
    }
}
