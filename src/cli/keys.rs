//! `tftriage keys` lists, rotates, imports and exports the service's keys.

use std::path::PathBuf;
use std::process::ExitCode;

use age::secrecy::ExposeSecret;
use anyhow::Context;

use super::input;
use super::settings::DataDir;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    data_dir: DataDir,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the keys
    List,
    /// Publish a new age key and a new PGP key; the old ones still decrypt
    Rotate,
    /// Publish an existing age identity or PGP secret key, if it passes a test; its passphrase goes in TFTRIAGE_KEY_PASSPHRASE
    Import { file: PathBuf },
    /// Print all private keys on one line, for TFTRIAGE_KEYS; makes them if there are none
    Export,
}

pub fn run(Arguments { action, data_dir }: Arguments) -> anyhow::Result<ExitCode> {
    if matches!(action, Action::List | Action::Rotate) {
        data_dir.require()?;
    }
    let folder = match action {
        Action::List => data_dir.keys()?,
        Action::Rotate => {
            let folder = data_dir.keys()?;
            folder.rotate()?;
            folder
        }
        Action::Import { file } => {
            let keyring = input::keyring(std::slice::from_ref(&file))?;
            let folder = data_dir.keys()?;
            folder
                .import(&keyring)
                .with_context(|| format!("cannot publish the key in {}", file.display()))?;
            folder
        }
        Action::Export => {
            println!("{}", data_dir.keys()?.export()?.expose_secret());
            return Ok(ExitCode::SUCCESS);
        }
    };
    let keys = folder.keys()?;
    for (kind, name) in keys.list() {
        let is_published = name == keys.age_recipient || name == keys.pgp_fingerprint;
        println!("{kind}  {}  {name}", if is_published { "published" } else { "decrypts " });
    }
    Ok(ExitCode::SUCCESS)
}
