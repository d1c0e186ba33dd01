//! Finds the versions of Terraform and of providers, wherever a report shows them.

use std::collections::BTreeMap;

use crate::model::analysis::Release;
use crate::model::enums::Product;
use crate::pattern::pattern;

const MAX_PROVIDERS: usize = 500;

pattern!(
    CORE = r#"(?i-u)\b(terraform|opentofu|tofu)(?:[ _](?:core |cli )?versions?[\s:*="`]*v?|\s+v|-version[:=] ?| )"#,
    r"([01]\.[0-9]{1,2}\.[0-9]{1,2}(?:-(?:alpha|beta|rc|dev|pre)\.?[0-9]{0,8})?)\b",
);
pattern!(
    PROVIDER = r#"(?-u)(?:(?:provider |Installing |Installed |previously-installed )(?:[\w.-]+/)?(?P<namespace>[\w-]+)/|provider\.|terraform-provider-)"#,
    r#"(?P<name>[a-z][a-z0-9-]*)(?:\s+v|_v|: version = "~> )(?P<version>[0-9]+\.[0-9]+\.[0-9]+(?:-(?:alpha|beta|rc|dev|pre)\.?[0-9]{0,8})?)"#,
    r"|providers/[\w.-]+/(?P<folder_namespace>[\w-]+)/(?P<folder_name>[\w-]+)/(?P<folder_version>[0-9]+\.[0-9]+\.[0-9]+)/",
);
pattern!(
    IN_WORDS = r#"(?i-u)(?:\b([a-z][a-z0-9]*) )?\bprovider(?: versions?(?:\(s\))?[\s:*="`]*v?| v)([0-9]+\.[0-9]+(?:\.[0-9]+)?)\b"#
);
pattern!(SELECTION = r#"(?-u)"[\w.-]+/([\w-]+)/([\w-]+)": ?"([0-9]+\.[0-9]+\.[0-9]+)""#);

/// The first version that a report gives for each program.
#[derive(Debug, Clone, Default)]
pub struct Versions {
    release: Option<Release>,
    names_opentofu: bool,
    providers: BTreeMap<String, ProviderRelease>,
    /// A version under a heading that does not say which provider it is of.
    unnamed_provider: Option<String>,
}

/// What a report says about one provider.
#[derive(Debug, Clone, Default)]
pub struct ProviderRelease {
    pub namespace: Option<String>,
    pub version: Option<String>,
}

impl Versions {
    pub fn read(&mut self, text: &str) {
        self.names_opentofu |= ["registry.opentofu.org", "OpenTofu will perform", "OPENTOFU CRASH"]
            .iter()
            .any(|words| text.contains(words));
        if self.release.is_none() {
            self.release = CORE.captures(text).map(|found| Release {
                product: if found[1].eq_ignore_ascii_case("terraform") {
                    Product::Terraform
                } else {
                    Product::Opentofu
                },
                version: Some(found[2].to_owned()),
            });
        }
        for found in PROVIDER.captures_iter(text) {
            let word = |name: &str| {
                found.name(name).or(found.name(&format!("folder_{name}"))).map(|word| word.as_str())
            };
            self.note(
                word("name").unwrap_or_default().trim_start_matches("terraform-provider-"),
                word("namespace"),
                word("version"),
            );
        }
        if text.contains("provider_selections") {
            SELECTION
                .captures_iter(text)
                .for_each(|found| self.note(&found[2], Some(&found[1]), Some(&found[3])));
        }
        for found in IN_WORDS.captures_iter(text) {
            match found.get(1).map(|name| name.as_str().to_ascii_lowercase()) {
                Some(name) if !["terraform", "the", "and", "using", "with"].contains(&name.as_str()) => {
                    self.note(&name, None, Some(&found[2]))
                }
                _ => drop(self.unnamed_provider.get_or_insert_with(|| found[2].to_owned())),
            }
        }
    }

    fn note(&mut self, name: &str, namespace: Option<&str>, version: Option<&str>) {
        if self.providers.len() < MAX_PROVIDERS {
            let release = self.providers.entry(name.to_ascii_lowercase()).or_default();
            release.namespace = release
                .namespace
                .take()
                .or(namespace.filter(|namespace| *namespace != "-").map(str::to_ascii_lowercase));
            release.version = release.version.take().or(version.map(str::to_owned));
        }
    }

    /// Fills the gaps from another part of the report.
    pub fn merge(&mut self, other: &Self) {
        self.release = self.release.take().or_else(|| other.release.clone());
        self.names_opentofu |= other.names_opentofu;
        self.unnamed_provider = self.unnamed_provider.take().or_else(|| other.unnamed_provider.clone());
        for (name, release) in &other.providers {
            self.note(name, release.namespace.as_deref(), release.version.as_deref());
        }
    }

    pub fn release(&self) -> Option<Release> {
        // Issue forms say "Terraform Version" whichever of the two the reporter runs.
        let version = self.release.as_ref().and_then(|release| release.version.clone());
        if self.names_opentofu {
            Some(Release { product: Product::Opentofu, version })
        } else {
            self.release.clone()
        }
    }

    pub fn provider(&self, name: &str) -> ProviderRelease {
        let mut release = self.providers.get(name).cloned().unwrap_or_default();
        release.version = release.version.or_else(|| self.unnamed_provider.clone());
        release
    }

    pub fn provider_names(&self) -> impl Iterator<Item = &str> {
        self.providers.keys().map(String::as_str)
    }
}
