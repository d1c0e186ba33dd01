//! The kinds of background job, the lanes that they wait in, and a worker's claim on one.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use strum::{EnumIter, IntoStaticStr, VariantNames};
use uuid::Uuid;

use super::reports::Audience;
use super::threads::ThreadId;
use super::{AlertId, ProviderName, ReportId};

/// How long a claim lasts unless it is renewed. A dead worker's job is taken up again after this long.
pub const CLAIM_LIFETIME: Duration = Duration::from_secs(20);

/// Work for the background. It is stored in clear as `kind` and `payload`, so it holds no report text.
#[derive(Debug, Clone, Serialize, Deserialize, VariantNames)]
#[serde(tag = "kind", content = "payload", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Job {
    ReadUploads(ReadUploads),
    Reanalyse(Reanalyse),
    VisitThread(VisitThread),
    FetchSource(FetchSource),
    Inspect(Inspect),
    TriageIssue(TriageIssue),
    SendAlert(SendAlert),
}

impl Job {
    /// Returns the key under which requests for the same work become one job, if they do.
    pub fn dedupe_key(&self) -> Option<String> {
        match self {
            Self::ReadUploads(_) => None,
            Self::Reanalyse(job) => Some(format!("reanalyse:{}", job.report)),
            // The SQL function `thread_job_key` makes the same key.
            Self::VisitThread(job) => Some(format!("thread:{}", job.thread)),
            Self::TriageIssue(job) => Some(format!("triage:{}", job.report)),
            Self::SendAlert(job) => Some(format!("alert:{}", job.alert)),
            Self::FetchSource(job) => Some(format!("source:{}", job.provider)),
            Self::Inspect(job) => Some(format!("inspect:{}:{}:{}", job.report, job.audience, job.provider)),
        }
    }

    /// Returns the report that the job works on. The job waits for its earlier uploads, and is deleted with it.
    pub fn report(&self) -> Option<ReportId> {
        match self {
            Self::ReadUploads(ReadUploads { report }) | Self::Reanalyse(Reanalyse { report }) => {
                Some(*report)
            }
            Self::Inspect(job) => Some(job.report),
            Self::TriageIssue(job) => Some(job.report),
            Self::VisitThread(_) | Self::FetchSource(_) | Self::SendAlert(_) => None,
        }
    }
}

/// A job that reads the uploads of one submission into their report.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ReadUploads {
    pub report: ReportId,
}

/// A job that redacts and analyses again a report that an older analyser made.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Reanalyse {
    pub report: ReportId,
}

/// A job that has the bot visit an issue.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct VisitThread {
    #[serde(flatten)]
    pub thread: ThreadId,
    pub scope: VisitScope,
}

/// A job that brings the mirror of a provider's repository up to date.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FetchSource {
    pub provider: ProviderName,
}

/// A job that looks a report up in a provider's source.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Inspect {
    pub report: ReportId,
    /// Whom the answer is for. Only the parts that they may read go into it.
    pub audience: Audience,
    pub provider: ProviderName,
}

/// A job that works out what to suggest about an issue.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TriageIssue {
    pub report: ReportId,
}

/// A job that posts an alert to the operator's webhook.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SendAlert {
    pub alert: AlertId,
}

/// How much the bot does on a visit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VisitScope {
    /// It reads the issue, runs its commands, and sets the comment and the labels.
    Full,
    /// It only checks that the issue exists and corrects what it has written there. It runs no command
    /// and starts no comment, so that an upgrade does not wake old issues.
    Upkeep,
}

/// A part of the queue with a worker of its own in each process, so that quick jobs never wait behind slow ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Lane {
    /// Uploads that unpack to little.
    Small,
    /// All other uploads.
    Large,
    /// Reports that an older analyser made.
    Reanalysis,
    /// The bot's full visits.
    Bot,
    /// The bot's visits for upkeep, which wait until it is idle.
    Upkeep,
    /// Fetches of repositories, the first of which can take minutes.
    Fetches,
    /// Look-ups in providers' sources, which someone is waiting for.
    Inspections,
    /// Issues whose triage is outdated.
    Inbox,
    Alerts,
}

impl Lane {
    /// Returns whether the lane's jobs run under the bot's lock, and so one at a time across all processes.
    pub fn needs_bot_lock(self) -> bool {
        matches!(self, Self::Bot | Self::Upkeep)
    }
}

/// A job that a worker has taken from the queue.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ClaimedJob {
    pub job: Job,
    pub claim: Claim,
}

/// A worker's hold on a job, with the job's record at the time when it was claimed.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Claim {
    pub job_id: i64,
    /// The random value that tells this claim from a later one on the same job.
    pub token: Uuid,
    pub lane: Lane,
    /// The number of times that the job had been asked for again.
    pub generation: i64,
    /// The number of tries that ended in an error.
    pub failures: i32,
    /// The number of tries during which the service died, for whatever reason.
    pub interruptions: i32,
    /// The number of tries that killed a process which ran nothing else.
    pub crashes: i32,
}

/// Why a try did not finish its job.
#[derive(Debug, Clone, Copy)]
pub enum RetryReason<'r> {
    /// The storage was away, or the process was told to stop. This does not count against the job.
    Blameless,
    /// The job ended with this error.
    Failure(&'r str),
    /// The job killed its process, as this message says.
    Crash(&'r str),
}

/// How many jobs wait or run in some lanes, and for how long.
pub struct QueueSize {
    pub depth: i64,
    /// How long the oldest has waited.
    pub age_seconds: f64,
}
