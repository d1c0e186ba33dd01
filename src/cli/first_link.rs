//! The admin's sign-in link that `serve` offers when it starts.

use std::fs::{self, File};
use std::io::{IsTerminal, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::Context;

use crate::service::Service;

const FILE_NAME: &str = "sign-in-link.txt";

/// Creates a link if one is needed, and returns the line that says how to sign in.
///
/// `is_new` is for an installation that nobody can have a way into yet. Otherwise a link is made only on a
/// terminal, and only until someone has signed in.
pub async fn offer(
    service: &Service,
    data_dir: &Path,
    base_url: &str,
    is_new: bool,
) -> anyhow::Result<String> {
    let is_terminal = std::io::stdout().is_terminal();
    let is_needed = is_new || is_terminal && !service.is_anyone_signed_in().await?;
    if !is_needed {
        return Ok("For a sign-in link, run: tftriage sign-in-link".to_owned());
    }

    let link = format!("{base_url}{}", service.create_first_sign_in_link().await?);
    if is_terminal {
        return Ok(format!("Sign in to the dashboard with this one-time link: {link}"));
    }
    // Whatever else is printed may be kept in a log.
    let path = std::path::absolute(data_dir.join(FILE_NAME))?;
    write_private(&path, &link).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(format!("A one-time link to the dashboard is in the file {}", path.display()))
}

fn write_private(path: &Path, line: &str) -> std::io::Result<()> {
    // A file that is there already would keep its permissions.
    fs::remove_file(path).ok();
    writeln!(File::options().write(true).create_new(true).mode(0o600).open(path)?, "{line}")
}
