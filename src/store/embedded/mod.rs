//! A private Postgres under the data folder, on a unix socket, for running with nothing set up.

mod binaries;
mod cluster;
mod download;
mod supervisor;

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail};
use sqlx::{Connection, PgConnection};

use super::ConnectOptions;
use cluster::Cluster;
use supervisor::Supervisor;

/// The number of tries to connect. Recovery after a crash has to replay the log first.
const START_ATTEMPTS: u32 = 2400;
const ATTEMPT_PAUSE: Duration = Duration::from_millis(50);

/// A running embedded Postgres. It is stopped when this is dropped, if this process started it.
pub struct Embedded {
    cluster: Cluster,
    supervisor: Option<Supervisor>,
    /// The lock that is held for as long as this process runs the cluster. It is dropped after the
    /// supervisor.
    _lock: File,
}

/// What to do if another process already runs the cluster.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfRunning {
    Refuse,
    Join,
    /// Join it, and never start one: the process that started this one runs it.
    Expect,
}

impl Embedded {
    /// Starts or joins the Postgres of a data folder, and waits until it takes connections.
    ///
    /// `archive` is the address of the build to run, in place of an installed one.
    pub async fn start(
        data_dir: &Path,
        if_running: IfRunning,
        archive: Option<&str>,
    ) -> anyhow::Result<Self> {
        let lock = File::create(data_dir.join("postgres.lock"))
            .with_context(|| format!("cannot write in {}", data_dir.display()))?;
        let locked =
            if if_running == IfRunning::Expect { Err(TryLockError::WouldBlock) } else { lock.try_lock() };
        let is_running = match locked {
            Ok(()) => false,
            Err(TryLockError::WouldBlock) if if_running != IfRunning::Refuse => true,
            Err(TryLockError::WouldBlock) => bail!(
                "another tftriage is using {}: stop it, or give this one its own --data-dir",
                data_dir.display()
            ),
            Err(TryLockError::Error(error)) => return Err(error.into()),
        };
        let cluster = Cluster::open(&data_dir.join("postgres"))?;
        let mut embedded = Self { cluster, supervisor: None, _lock: lock };
        if !is_running {
            let binaries = binaries::find(data_dir, embedded.cluster.major_version(), archive).await?;
            embedded.cluster.initialise(&binaries)?;
            embedded.supervisor = Some(Supervisor::start(embedded.cluster.server(&binaries)?));
        }
        for _ in 0..START_ATTEMPTS {
            tokio::time::sleep(ATTEMPT_PAUSE).await;
            match &embedded.supervisor {
                Some(supervisor) if supervisor.has_given_up() => break,
                // The socket may still be that of a killed run's Postgres, which is on its way out.
                Some(supervisor) if supervisor.process_id() != embedded.cluster.running_process_id() => {}
                _ if PgConnection::connect_with(&embedded.options()).await.is_ok() => return Ok(embedded),
                _ => {}
            }
        }
        bail!("the embedded Postgres did not start; its log ends with:\n{}", embedded.cluster.log_tail())
    }

    pub fn options(&self) -> ConnectOptions {
        let options = ConnectOptions::new_without_pgpass().socket(self.cluster.path()).port(cluster::PORT);
        options.username(cluster::ROLE).database("postgres").ssl_mode(sqlx::postgres::PgSslMode::Disable)
    }
}
