//! Gives the demo a repository: the provider in `examples/`, with a release that has a bug and one that fixes it.

use std::path::Path;

use crate::domain::ProviderName;
use crate::domain::sources::Location;
use crate::service::Service;
use crate::service::access::admin::Admin;
use crate::service::reports::examples::Examples;
use crate::store::mirrors::{git, run};

/// Each release's folder under `examples/`, its commit's subject and its tag.
const RELEASES: [(&str, &str, &str); 2] = [
    ("terraform-provider-quarry/", "Add quarry_team", "v2.23.2"),
    ("quarry-fix/", "Fix inconsistent result: keep an unset description of quarry_team null", "v2.24.0"),
];

impl Service {
    /// Makes the example provider's repository in a new folder, connects it, and returns its name.
    pub async fn connect_example_source(&self, folder: &Path) -> anyhow::Result<ProviderName> {
        let git_here = async |arguments: &[&str]| {
            let author = ["-c", "user.name=tftriage", "-c", "user.email="];
            run(git().arg("-C").arg(folder).args(author).args(arguments)).await
        };
        tokio::fs::create_dir_all(folder).await?;
        git_here(&["init"]).await?;
        for (prefix, subject, tag) in RELEASES {
            for name in Examples::iter() {
                let (Some(path), Some(file)) = (name.strip_prefix(prefix), Examples::get(&name)) else {
                    continue;
                };
                let path = folder.join(path);
                tokio::fs::create_dir_all(path.parent().unwrap_or(folder)).await?;
                tokio::fs::write(path, file.data).await?;
            }
            git_here(&["add", "."]).await?;
            git_here(&["commit", "--message", subject]).await?;
            git_here(&["tag", tag]).await?;
        }
        let provider: ProviderName = "quarry".parse().map_err(anyhow::Error::msg)?;
        let location = Location::Folder(std::path::absolute(folder)?);
        Admin::on_command_line(&self.database).connect_source(provider.clone(), &location, true).await?;
        Ok(provider)
    }
}
