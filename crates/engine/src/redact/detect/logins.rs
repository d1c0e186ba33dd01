//! Whether a login or a name is somebody's own.

use super::hosts;
use crate::redact::ordinary;
use crate::redact::word_list::WordList;

/// Accounts that images, databases and CI systems give to everyone.
static SHARED_ACCOUNTS: WordList = WordList::new(
    "user runner runneradmin ubuntu ec2-user admin vagrant jenkins circleci vsts vssadministrator atlantis \
     terraform tfc-agent root git shared public default azureuser adminuser sqladmin postgres centos opc \
     oauth2 x-access-token gitlab-ci-token linuxbrew vscode codespace cloudshell-user nobody www-data",
);

pub fn is_shared(login: &str) -> bool {
    SHARED_ACCOUNTS.has(&login.to_ascii_lowercase())
}

/// Whether a name is somebody's own. `deploy-bot` and `db_admin` could be anybody's.
pub fn is_personal(name: &str) -> bool {
    let is_name = |c: char| c.is_alphanumeric() || " ._-'\\".contains(c);
    (3..=64).contains(&name.len())
        && name.chars().all(is_name)
        && name.contains(char::is_alphabetic)
        && name.split(' ').count() <= 3
        && !is_shared(name)
        && !hosts::is_vendor(name)
        && !ordinary::is_ordinary(name)
}
