//! How to reach GitHub or Gitea, and who may sign in with it.

use crate::domain::access::Role;
use crate::forge::Forge;
use crate::forge::oauth::{Members, OAuth};

#[derive(clap::Args)]
pub struct ForgeSettings {
    /// The API of GitHub, GitHub Enterprise (https://HOST/api/v3), Gitea or Forgejo (https://HOST/api/v1)
    #[arg(
        long,
        value_name = "URL",
        env = "TFTRIAGE_GITHUB_API_URL",
        default_value = "https://api.github.com"
    )]
    github_api_url: reqwest::Url,
    /// A token for that API, for running without a GitHub App
    #[arg(long, value_name = "TOKEN", env = "TFTRIAGE_GITHUB_TOKEN", hide_env_values = true)]
    github_token: Option<String>,
}

impl ForgeSettings {
    pub fn client(&self) -> anyhow::Result<Forge> {
        Forge::new(&self.github_api_url, self.github_token.clone())
    }

    pub fn client_without_token(&self) -> anyhow::Result<Forge> {
        Forge::new(&self.github_api_url, None)
    }
}

#[derive(clap::Args)]
pub struct SignIn {
    /// The client id of a GitHub OAuth app, whose callback is /sign-in/github/callback
    #[arg(long, value_name = "ID", env = "TFTRIAGE_OAUTH_CLIENT_ID", requires = "oauth_client_secret")]
    oauth_client_id: Option<String>,
    #[arg(
        long,
        value_name = "SECRET",
        env = "TFTRIAGE_OAUTH_CLIENT_SECRET",
        hide_env_values = true,
        help = "Its secret"
    )]
    oauth_client_secret: Option<String>,
    /// Who may sign in with GitHub: LOGIN, id:NUMBER, @ORGANISATION or @ORGANISATION/TEAM, with commas
    #[arg(long, value_name = "WHO", env = "TFTRIAGE_MAINTAINERS", value_delimiter = ',')]
    maintainers: Vec<Members>,
    /// The same, for admins
    #[arg(long, value_name = "WHO", env = "TFTRIAGE_ADMINS", value_delimiter = ',')]
    admins: Vec<Members>,
}

impl SignIn {
    pub fn oauth(&self) -> anyhow::Result<Option<OAuth>> {
        let Some((client_id, client_secret)) =
            self.oauth_client_id.clone().zip(self.oauth_client_secret.clone())
        else {
            return Ok(None);
        };
        let with_role = |all: Vec<Members>, role| all.into_iter().map(move |members| (members, role));
        let admitted: Vec<_> = with_role(self.admins.clone(), Role::Admin)
            .chain(with_role(self.maintainers.clone(), Role::Maintainer))
            .collect();
        anyhow::ensure!(
            !admitted.is_empty(),
            "nobody could sign in with GitHub; set TFTRIAGE_MAINTAINERS or TFTRIAGE_ADMINS"
        );
        Ok(Some(OAuth { client_id, client_secret, admitted }))
    }
}
