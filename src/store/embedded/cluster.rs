//! The cluster's folder, and the commands that run in it.

use std::fs::{self, File};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use nix::fcntl::OFlag;
use nix::sys::stat::Mode;
use nix::unistd::{User, geteuid};

pub const ROLE: &str = "tftriage";
/// The port, which only names the socket's file.
pub const PORT: u16 = 5432;
const LOG: &str = "postgres.log";

pub struct Cluster {
    folder: PathBuf,
    /// The open folder, through which child processes reach it.
    handle: OwnedFd,
    /// The user and group to switch to, since Postgres refuses to run as root.
    run_as: Option<(u32, u32)>,
}

impl Cluster {
    pub fn open(folder: &Path) -> anyhow::Result<Self> {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let mut run_as = None;
        if geteuid().is_root() {
            if fs::metadata(folder)?.uid() == 0 {
                let user = User::from_name("postgres")?
                    .or(User::from_name("nobody")?)
                    .context("there is no user `postgres` or `nobody` to run Postgres as")?;
                std::os::unix::fs::chown(folder, Some(user.uid.as_raw()), Some(user.gid.as_raw()))?;
            }
            run_as = Some(fs::metadata(folder).map(|owner| (owner.uid(), owner.gid()))?);
        }
        let handle = nix::fcntl::open(folder, OFlag::O_RDONLY | OFlag::O_DIRECTORY, Mode::empty());
        let handle = handle
            .with_context(|| format!("cannot open {}; was it made by another user?", folder.display()))?;
        Ok(Self { folder: folder.canonicalize()?, handle, run_as })
    }

    /// Returns the folder's path for Postgres and its clients.
    ///
    /// On Linux this is short enough for a socket however deep the folder lies, and it leads past parent
    /// folders that Postgres's user may not enter.
    pub fn path(&self) -> PathBuf {
        if cfg!(target_os = "linux") {
            format!("/proc/self/fd/{}", self.handle.as_raw_fd()).into()
        } else {
            self.folder.clone()
        }
    }

    pub fn major_version(&self) -> Option<u32> {
        self.number_in("data/PG_VERSION")
    }

    pub fn running_process_id(&self) -> Option<u32> {
        self.number_in("data/postmaster.pid")
    }

    fn number_in(&self, file: &str) -> Option<u32> {
        fs::read_to_string(self.folder.join(file)).ok()?.lines().next()?.parse().ok()
    }

    /// Builds the cluster under another name, so that an interrupted first start leaves none.
    pub fn initialise(&self, binaries: &Path) -> anyhow::Result<()> {
        if self.folder.join("data").exists() {
            return Ok(());
        }
        for entry in fs::read_dir(&self.folder)?
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("new-"))
        {
            // A killed run's initdb may still be writing there; the next start gets what is left.
            fs::remove_dir_all(entry.path()).ok();
        }
        let draft = format!("new-{}", std::process::id());
        let mut initdb = self.command(&binaries.join("initdb"));
        // The socket's folder admits its owner alone, so there is nobody to authenticate.
        initdb.arg("--pgdata").arg(self.path().join(&draft)).args([
            "--username",
            ROLE,
            "--auth=trust",
            "--encoding=UTF8",
            "--locale=C",
        ]);
        let output = initdb.output().context("cannot run initdb")?;
        ensure!(output.status.success(), "initdb failed: {}", String::from_utf8_lossy(&output.stderr));
        fs::rename(self.folder.join(draft), self.folder.join("data"))?;
        Ok(File::open(&self.folder)?.sync_all()?)
    }

    pub fn server(&self, binaries: &Path) -> anyhow::Result<Command> {
        let mut postgres = self.command(&binaries.join("postgres"));
        postgres
            .arg("-D")
            .arg(self.path().join("data"))
            .arg("-k")
            .arg(self.path())
            .args(["-p", &PORT.to_string()]);
        // An error's detail may quote a row.
        for setting in [
            "listen_addresses=",
            "fsync=on",
            "shared_buffers=256MB",
            "max_wal_size=2GB",
            "random_page_cost=1.5",
            "log_error_verbosity=terse",
            "log_checkpoints=off",
        ] {
            postgres.args(["-c", setting]);
        }
        postgres
            .stdout(Stdio::null())
            .stderr(File::options().create(true).append(true).open(self.folder.join(LOG))?);
        Ok(postgres)
    }

    pub fn log_tail(&self) -> String {
        let log = fs::read_to_string(self.folder.join(LOG)).unwrap_or_default();
        let lines: Vec<_> = log.lines().collect();
        lines[lines.len().saturating_sub(5)..].join("\n")
    }

    /// Prepares a program to run in a process group of its own, so that Ctrl-C reaches Postgres only once
    /// requests have drained.
    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir("/")
            .env_clear()
            .env("LC_ALL", "C")
            .env("PATH", "/usr/bin:/bin")
            .stdin(Stdio::null())
            .process_group(0);
        if let Some((user, group)) = self.run_as {
            command.uid(user).gid(group);
        }
        command
    }
}
