//! Where a finding should be reported.

use crate::model::address::{Address, Provider};
use crate::model::analysis::{Finding, Release};
use crate::model::enums::{Owner, Product};

/// Providers whose namespace goes without saying.
const HASHICORPS: &str = "archive aws awscc azuread azurerm cloudinit consul dns external google hcp helm http \
    kubernetes local nomad null random tfe time tls vault";

impl Finding {
    /// `OWNER/REPO` on GitHub, where the registry requires a provider to live. `None` if no project is at fault.
    pub fn tracker(&self, terraform: Option<&Release>) -> Option<String> {
        let of_provider = |name: &str| {
            let source = self.provider_source.as_ref().filter(|_| self.provider.as_deref() == Some(name));
            let namespace = source.and_then(|source| source.split('/').next());
            let namespace =
                namespace.or(HASHICORPS.split(' ').any(|known| known == name).then_some("hashicorp"))?;
            Some(format!("{namespace}/terraform-provider-{name}"))
        };
        match self.owner {
            Owner::Core if terraform.is_some_and(|release| release.product == Product::Opentofu) => {
                Some("opentofu/opentofu".to_owned())
            }
            Owner::Core => Some("hashicorp/terraform".to_owned()),
            Owner::Sdk => Some("hashicorp/terraform-plugin-sdk".to_owned()),
            Owner::UpstreamProvider => of_provider(
                &Provider::of_type(&Address::parse(&self.culprit.as_ref()?.address)?.resource_type).name,
            ),
            Owner::Provider | Owner::Unknown => of_provider(self.provider.as_ref()?),
            Owner::Configuration | Owner::Environment | Owner::RemoteService => None,
        }
    }
}
