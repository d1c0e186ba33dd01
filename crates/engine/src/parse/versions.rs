//! Finds the versions of Terraform and of providers, wherever a report shows them.

use std::collections::BTreeMap;

use super::regression::Claim;
use crate::model::analysis::Release;
use crate::model::enums::Product;
use crate::model::version::Version;
use crate::pattern;

const MAX_PROVIDERS: usize = 500;
/// The words before "provider" that are not its name.
const NO_NAMES: &str = "a affected affects after also an and are as at before between but by current downgraded downgrading \
    earlier for from had has have if in installed is its last later latest my new newer newest now of old older on only \
    opentofu or our pin pinned pinning previous ran recent run running runs same since terraform tested tf than that the \
    their this to tofu tried try under until updated updating upgrade upgraded upgrading use used uses using was when \
    while with your";
const SIGNS_OF_OPENTOFU: [&str; 7] = [
    "registry.opentofu.org",
    "OpenTofu will perform",
    "OpenTofu used the",
    "OpenTofu has ",
    "OPENTOFU CRASH",
    "bug in OpenTofu",
    "$ tofu ",
];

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
    IN_WORDS = r#"(?i-u)(?:\b([a-z][a-z0-9]*) )?\bprovider(?:(?: versions?(?: ?\([a-z' ]*\))?[\s:*="`]*(?:v\.?)?| v)([0-9]+\.[0-9]+(?:\.[0-9]+)?)"#,
    r"|:? `?v?([0-9]+\.[0-9]+\.[0-9]+))\b",
);
pattern!(
    /// An entry of a lock file.
    LOCKED = r#"(?-u)provider "[\w.-]+/([\w-]+)/([\w-]+)" \{\s*version *= *"([0-9][\w.-]*)""#
);
pattern!(
    /// An entry of `required_providers`, whose two arguments may stand in either order.
    REQUIRED = r#"(?-u)(?:version *= *"(?P<before>[ -!#-~]*)",?\s*)?source *= *"(?:[\w-]+\.[\w.-]+/)?(?P<namespace>[\w-]+)/(?P<name>[\w-]+)",?(?:\s*version *= *"(?P<after>[ -!#-~]*)")?"#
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
    pub regression: Option<Claim>,
}

/// What a report says about one provider.
#[derive(Debug, Clone, Default)]
pub struct ProviderRelease {
    pub namespace: Option<String>,
    pub version: Option<String>,
    /// The one version that the configuration allows. What a run printed counts for more.
    pinned: Option<String>,
}

impl Versions {
    pub fn read(&mut self, text: &str) {
        self.names_opentofu |= SIGNS_OF_OPENTOFU.iter().any(|words| text.contains(words));
        if self.release.is_none() {
            // An error about the state names the release that wrote it, which is not the one that runs.
            let is_running = |found: &regex::Captures<'_>| {
                !text[..found.get_match().start()].trim_end().ends_with("created by")
            };
            self.release = CORE.captures_iter(text).find(is_running).map(|found| Release {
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
        if text.contains("provider \"registry") {
            LOCKED
                .captures_iter(text)
                .for_each(|found| self.note(&found[2], Some(&found[1]), Some(&found[3])));
        }
        if text.contains("required_providers") {
            REQUIRED.captures_iter(text).for_each(|found| self.note_requirement(&found));
        }
        for found in IN_WORDS.captures_iter(text) {
            let version = found.get(2).or(found.get(3)).map(|version| version.as_str());
            match found.get(1).map(|name| name.as_str().to_ascii_lowercase()) {
                Some(name) if !NO_NAMES.split(' ').any(|word| word == name) => {
                    self.note(&name, None, version)
                }
                _ => self.unnamed_provider = self.unnamed_provider.take().or(version.map(str::to_owned)),
            }
        }
    }

    /// Returns the regression that the reporter states, if it is surely one of this provider.
    pub fn regression_of(&self, provider: &str) -> Option<&Claim> {
        let claim = self.regression.as_ref()?;
        let stated = self
            .providers
            .get(provider)
            .and_then(|release| release.version.as_ref().or(release.pinned.as_ref()));
        let stated = stated.or(self.unnamed_provider.as_ref());
        let fits_version = stated
            .zip(claim.versions.first_bad.as_ref())
            .is_some_and(|(stated, bad)| stated.split('.').next() == bad.split('.').next());
        (claim.names_provider || fits_version).then_some(claim)
    }

    fn note_requirement(&mut self, found: &regex::Captures<'_>) {
        self.note(&found["name"], Some(&found["namespace"]), None);
        let constraint = found.name("after").or(found.name("before"));
        let exact =
            constraint.and_then(|constraint| Version::parse(constraint.as_str().trim_start_matches('=')));
        if let Some(release) = self.providers.get_mut(&found["name"].to_ascii_lowercase()) {
            release.pinned = release.pinned.take().or(exact.map(|version| version.as_str().to_owned()));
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
        self.regression = self.regression.take().or_else(|| other.regression.clone());
        for (name, release) in &other.providers {
            self.note(name, release.namespace.as_deref(), release.version.as_deref());
            if let Some(own) = self.providers.get_mut(name) {
                own.pinned = own.pinned.take().or_else(|| release.pinned.clone());
            }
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
        let release = self.providers.get(name).cloned().unwrap_or_default();
        let stated = release.version.as_ref().or(self.unnamed_provider.as_ref()).or(release.pinned.as_ref());
        let regression = self.regression.as_ref().map(|claim| &claim.versions);
        // The version that worked is often the one that the reporter has gone back to.
        let is_good =
            stated.is_none() || stated == regression.and_then(|versions| versions.last_good.as_ref());
        let first_bad = regression.and_then(|versions| versions.first_bad.as_ref()).filter(|_| is_good);
        let version = first_bad.or(stated).cloned();
        ProviderRelease { version, ..release }
    }

    pub fn provider_names(&self) -> impl Iterator<Item = &str> {
        self.providers.keys().map(String::as_str)
    }
}
