//! Says where a finding should be reported.

use crate::model::analysis::{Finding, Release};
use crate::model::enums::{ErrorKind, Owner, PluginSdk, Product};

/// Providers whose namespace goes without saying.
const HASHICORP_PROVIDERS: &str = "archive aws awscc azuread azurerm cloudinit consul dns external google hcp helm http \
    kubernetes local nomad null random tfe time tls vault";

impl Finding {
    /// Returns the provider of the resource that the wrong value came from.
    pub fn culprit_provider(&self) -> Option<&str> {
        self.culprit_resource_type.as_deref()?.rsplit('.').next()?.split('_').next()
    }

    /// Returns the provider that has the bug, which need not be the one that the error names.
    pub fn provider_to_fix(&self) -> Option<&str> {
        self.culprit_provider().filter(|_| self.owner == Owner::UpstreamProvider).or(self.provider.as_deref())
    }

    /// Returns the reporter's version of a provider that has a part in this finding.
    pub fn version_of(&self, provider: &str) -> Option<&str> {
        if self.provider.as_deref() == Some(provider) {
            return self.provider_version.as_deref();
        }
        self.culprit_provider_version.as_deref().filter(|_| self.culprit_provider() == Some(provider))
    }

    /// Returns `OWNER/REPO` on GitHub, or `None` if no project is at fault. The registry requires that name.
    pub fn tracker(&self, terraform: Option<&Release>) -> Option<String> {
        let tracker_of = |name: &str| {
            let namespace = match &self.provider_source {
                Some(source) if self.provider.as_deref() == Some(name) => source.split('/').next()?,
                _ if HASHICORP_PROVIDERS.split(' ').any(|known| known == name) => "hashicorp",
                _ => return None,
            };
            Some(format!("{namespace}/terraform-provider-{name}"))
        };
        match self.owner {
            Owner::Core if terraform.is_some_and(|release| release.product == Product::Opentofu) => {
                Some("opentofu/opentofu".to_owned())
            }
            Owner::Core => Some("hashicorp/terraform".to_owned()),
            Owner::Sdk
                if self.sdk == Some(PluginSdk::Framework)
                    || self.kind == ErrorKind::ProviderError && self.sdk.is_none() =>
            {
                Some("hashicorp/terraform-plugin-framework".to_owned())
            }
            Owner::Sdk => Some("hashicorp/terraform-plugin-sdk".to_owned()),
            Owner::UpstreamProvider => tracker_of(self.culprit_provider()?),
            Owner::Provider | Owner::Unknown => tracker_of(self.provider.as_ref()?),
            Owner::Configuration | Owner::Environment | Owner::RemoteService => None,
        }
    }
}
