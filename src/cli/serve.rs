//! The command `tftriage serve`, which wires up and runs the web server and the workers.

use std::io::IsTerminal;
use std::net::IpAddr;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use ipnet::IpNet;
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

use super::first_link;
use super::settings::{AlertSettings, DEFAULT_ADDRESS, ForgeSettings, SignIn, StorageArgs};
use crate::bot::Bot;
use crate::domain::threads::Mode;
use crate::forge::Forge;
use crate::forge::oauth::OAuth;
use crate::jobs::{self, AlertWebhook, ChildTask};
use crate::store::embedded::IfRunning;
use crate::web;

/// How long requests in progress get once the service is told to stop.
const DRAIN: Duration = Duration::from_secs(20);

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, value_name = "ADDR", env = "TFTRIAGE_LISTEN", default_value = DEFAULT_ADDRESS, help = "The address and port to listen on")]
    listen: String,
    #[command(flatten)]
    storage: StorageArgs,
    /// A bearer token with every right
    #[arg(long, value_name = "TOKEN", env = "TFTRIAGE_ADMIN_TOKEN", hide_env_values = true)]
    admin_token: Option<String>,
    /// Anonymous submissions a minute per client; 0 for no limit
    #[arg(long, value_name = "N", env = "TFTRIAGE_RATE_LIMIT", default_value_t = 30)]
    rate_limit: u32,
    /// The secret that the forge signs its deliveries with
    #[arg(long, value_name = "SECRET", env = "TFTRIAGE_WEBHOOK_SECRET", hide_env_values = true)]
    webhook_secret: Option<String>,
    /// The mode in which a new repository starts: off, dry_run, labels_only or full [default: dry_run for an App, full for a token]
    #[arg(long, value_name = "MODE", env = "TFTRIAGE_START_MODE", value_parser = parse_mode)]
    start_mode: Option<Mode>,
    #[command(flatten)]
    forge: ForgeSettings,
    #[command(flatten)]
    sign_in: SignIn,
    #[command(flatten)]
    alerts: AlertSettings,
    /// Serve the bundled examples, from a data folder of their own beside the real one
    #[arg(long, env = "TFTRIAGE_DEMO")]
    demo: bool,
    /// What this process does. A worker answers only /healthz, /readyz and /metrics
    #[arg(long, value_enum, env = "TFTRIAGE_ROLE", default_value_t = ProcessRole::Both)]
    role: ProcessRole,
    /// The addresses or networks of the proxies whose X-Forwarded-For is believed, with commas
    #[arg(long, value_name = "CIDR", env = "TFTRIAGE_TRUSTED_PROXIES", value_delimiter = ',', value_parser = parse_network)]
    trusted_proxies: Vec<IpNet>,
    /// How long a client may take for a request's head, or pause in sending its body or reading the answer
    #[arg(long, value_name = "SECONDS", env = "TFTRIAGE_CLIENT_TIMEOUT", default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..))]
    client_timeout: u16,
    /// How long a client may take for a request's whole body
    #[arg(long, value_name = "SECONDS", env = "TFTRIAGE_BODY_TIMEOUT", default_value_t = 1800, value_parser = clap::value_parser!(u16).range(1..))]
    body_timeout: u16,
    /// error, warn, or info, which has a line for each request
    #[arg(long, value_name = "LEVEL", env = "TFTRIAGE_LOG_LEVEL", default_value = "info")]
    log_level: tracing::Level,
    /// Run the one task that the service writes to standard input
    #[arg(long = jobs::CHILD_FLAG, hide = true)]
    is_child: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum ProcessRole {
    Web,
    Worker,
    Both,
}

fn parse_mode(text: &str) -> Result<Mode, &'static str> {
    text.replace('-', "_").parse().map_err(|_| "give off, dry_run, labels_only or full")
}

fn parse_network(text: &str) -> Result<IpNet, &'static str> {
    text.parse()
        .or_else(|_| text.parse::<IpAddr>().map(IpNet::from))
        .map_err(|_| "give an address, or a network such as 10.0.0.0/8")
}

/// Runs the service until it is told to stop.
pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    start_logging(arguments.log_level);
    tftriage_intake::pipeline::lower_pool_priority()?;
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(serve(arguments));
    // An analysis that is still running has gone back to the queue.
    runtime.shutdown_background();
    outcome.map(|()| ExitCode::SUCCESS)
}

/// Starts the log, as text on a terminal and as JSON otherwise.
fn start_logging(level: tracing::Level) {
    // Libraries log what they read, which would be report text.
    let logger = tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::new(format!("off,tftriage={level}")))
        .with_writer(std::io::stderr)
        .with_target(false);
    if std::io::stderr().is_terminal() {
        logger.init()
    } else {
        logger.json().flatten_event(true).with_span_list(false).init()
    }
    // So does the message of a panic over a string.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(location = panic.location().map(tracing::field::display), "panic")
    }));
}

async fn serve(mut arguments: Arguments) -> anyhow::Result<()> {
    // Bad settings stop the start before anything is made.
    arguments.storage.check()?;
    let forge =
        if arguments.demo { arguments.forge.client_without_token()? } else { arguments.forge.client()? };
    let oauth = arguments.sign_in.oauth()?;
    // The demo's made-up issues must reach no real tracker or chat.
    let alert_webhook = arguments.alerts.webhook()?.filter(|_| !arguments.demo);
    if arguments.demo {
        use_demo_folder(&mut arguments.storage)?;
    }
    let Arguments { listen, storage, demo, role, .. } = &arguments;
    if arguments.is_child {
        return run_child_task(ChildTask::receive()?, storage, forge, alert_webhook).await;
    }
    let metrics = start_metrics()?;
    let is_first_start = storage.data_dir.require().is_err();
    let listener = TcpListener::bind(listen)
        .await
        .with_context(|| format!("cannot listen on {listen}; choose another address with --listen"))?;
    storage.data_dir.create()?;
    let (database, _embedded) = storage.database(IfRunning::Refuse).await?;
    let service = storage.service(database).await?;
    let stop = stop_on_signal()?;
    let address = format!("http://{}", listener.local_addr()?);
    let base_url = storage.public_url.clone().unwrap_or_else(|| address.clone());
    let bot = Bot::new(Arc::clone(&service), forge, arguments.webhook_secret.clone(), base_url);
    let bot = Arc::new(bot.with_start_mode(arguments.start_mode));
    if *demo && is_first_start {
        bot.fill_demo(&storage.data_dir.path.join("example")).await?;
    }
    let way_in =
        first_link::offer(&service, &storage.data_dir.path, bot.base_url(), is_first_start || *demo).await?;
    println!("tftriage is listening on {address}\n{way_in}");

    let settings = web_settings(&arguments, oauth, metrics, alert_webhook.is_some());
    let pause = settings.timeouts.pause;
    let router = web::router(Arc::clone(&service), Arc::clone(&bot), settings);
    let serving = web::serve(listener, router, pause, stop.clone());
    let working = async {
        if *role != ProcessRole::Web {
            jobs::run(&jobs::Context { service, bot, alert_webhook }, &stop).await;
        }
    };
    let overdue = async {
        stop.cancelled().await;
        tokio::time::sleep(DRAIN).await;
    };
    tokio::select! {
        _ = async { tokio::join!(serving, working) } => {}
        () = overdue => tracing::warn!("some requests did not finish in time"),
    }
    Ok(())
}

/// Points the storage at a folder beside the real one, and away from any real database or bucket.
fn use_demo_folder(storage: &mut StorageArgs) -> std::io::Result<()> {
    storage.data_dir.path = std::path::absolute(&storage.data_dir.path)?.with_added_extension("demo");
    storage.database_url = None;
    storage.blob_url = None;
    Ok(())
}

/// Starts recording metrics, and returns the handle that renders them.
fn start_metrics() -> anyhow::Result<PrometheusHandle> {
    let metrics = PrometheusBuilder::new()
        .set_buckets(&[0.01, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0, 30.0])?
        .install_recorder()?;
    let handle = metrics.clone();
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(Duration::from_secs(5)).await;
            // Samples pile up until this is called.
            handle.run_upkeep();
        }
    });
    Ok(metrics)
}

fn web_settings(
    arguments: &Arguments,
    oauth: Option<OAuth>,
    metrics: PrometheusHandle,
    has_alert_webhook: bool,
) -> web::Settings {
    web::Settings {
        public_url: arguments.storage.public_url.clone(),
        admin_token: arguments.admin_token.clone().filter(|token| !token.is_empty()),
        rate_limit: arguments.rate_limit,
        oauth,
        trusted_proxies: arguments.trusted_proxies.clone(),
        metrics,
        is_worker_only: arguments.role == ProcessRole::Worker,
        has_alert_webhook,
        timeouts: web::Timeouts {
            pause: Duration::from_secs(arguments.client_timeout.into()),
            body: Duration::from_secs(arguments.body_timeout.into()),
        },
    }
}

/// Does the work of a process that the service has started for one job.
async fn run_child_task(
    task: ChildTask,
    storage: &StorageArgs,
    forge: Forge,
    alert_webhook: Option<AlertWebhook>,
) -> anyhow::Result<()> {
    let (database, _embedded) = storage.connect(IfRunning::Expect).await?;
    let service = storage.service(database).await?;
    let bot = Arc::new(Bot::new(Arc::clone(&service), forge, None, task.base_url));
    let context = jobs::Context { service, bot, alert_webhook };
    jobs::run_in_child(&context, &task.claimed).await?;
    context.service.close().await;
    Ok(())
}

/// Returns a token that is cancelled on SIGINT or SIGTERM.
fn stop_on_signal() -> std::io::Result<CancellationToken> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let stop = CancellationToken::new();
    let guard = stop.clone().drop_guard();
    tokio::spawn(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
        drop(guard);
    });
    Ok(stop)
}
