//! `tftriage sign-in-link`

use std::process::ExitCode;

use super::serve::DEFAULT_ADDRESS;
use super::settings::Site;
use crate::store::embedded::IfRunning;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    site: Site,
    /// The address that the server listens on
    #[arg(long, value_name = "ADDR", env = "TFTRIAGE_LISTEN", default_value = DEFAULT_ADDRESS)]
    listen: String,
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(Arguments { site, listen }: Arguments) -> anyhow::Result<ExitCode> {
    let (database, _embedded) = site.database(IfRunning::Join).await?;
    let path = database.new_sign_in_link().await?;
    database.close().await;
    println!("{}{path}", site.public_url.unwrap_or_else(|| format!("http://{listen}")));
    Ok(ExitCode::SUCCESS)
}
