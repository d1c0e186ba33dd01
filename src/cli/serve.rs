//! `tftriage serve`

use std::io::IsTerminal;
use std::net::SocketAddr;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

use super::settings::{ForgeSettings, SignIn, Site};
use crate::bot::Bot;
use crate::store::credentials::{Maintainer, Role};
use crate::store::embedded::IfRunning;
use crate::triage;
use crate::web;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:8080";
/// How long requests in progress get once the service is told to stop.
const DRAIN: Duration = Duration::from_secs(20);

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, value_name = "ADDR", env = "TFTRIAGE_LISTEN", default_value = DEFAULT_ADDRESS, help = "The address and port to listen on")]
    listen: String,
    #[command(flatten)]
    site: Site,
    /// A bearer token with every right
    #[arg(long, value_name = "TOKEN", env = "TFTRIAGE_ADMIN_TOKEN", hide_env_values = true)]
    admin_token: Option<String>,
    /// Anonymous submissions a minute per client; 0 for no limit
    #[arg(long, value_name = "N", env = "TFTRIAGE_RATE_LIMIT", default_value_t = 30)]
    rate_limit: u32,
    /// The secret that the forge signs its deliveries with
    #[arg(long, value_name = "SECRET", env = "TFTRIAGE_WEBHOOK_SECRET", hide_env_values = true)]
    webhook_secret: Option<String>,
    #[command(flatten)]
    forge: ForgeSettings,
    #[command(flatten)]
    sign_in: SignIn,
    /// Serve the bundled examples, from a data folder of their own beside the real one
    #[arg(long, env = "TFTRIAGE_DEMO")]
    demo: bool,
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    start_logging();
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(serve(arguments));
    // An analysis that is still running has gone back to the queue.
    runtime.shutdown_background();
    outcome.map(|()| ExitCode::SUCCESS)
}

fn start_logging() {
    // Libraries log what they read, which would be report text.
    let filter = EnvFilter::new("off,tftriage=info");
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .with_ansi(std::io::stderr().is_terminal())
        .init();
    // So does the message of a panic over a string.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(location = panic.location().map(tracing::field::display), "panic")
    }));
}

async fn serve(arguments: Arguments) -> anyhow::Result<()> {
    let Arguments { listen, mut site, admin_token, rate_limit, webhook_secret, forge, sign_in, demo } =
        arguments;
    let oauth = sign_in.oauth()?;
    if demo {
        site.data_dir.path = std::path::absolute(&site.data_dir.path)?.with_added_extension("demo");
        site.database_url = None;
    }
    let is_first_start = site.data_dir.require().is_err();
    // A pattern that does not compile stops the start before anything is made.
    site.patterns.rules()?;
    let listener = TcpListener::bind(&listen)
        .await
        .with_context(|| format!("cannot listen on {listen}; choose another address with --listen"))?;
    site.data_dir.create()?;
    let (database, _embedded) = site.database(IfRunning::Refuse).await?;
    let service = site.service(database)?;
    if demo && is_first_start {
        service.submit_examples().await?;
    }

    let stop = stop_on_signal()?;
    let address = format!("http://{}", listener.local_addr()?);
    let link = if !demo && service.database.has_any_session().await? {
        None
    } else {
        Some(
            service
                .database
                .new_sign_in_link(&Maintainer { name: "admin".to_owned(), role: Role::Admin })
                .await?,
        )
    };
    println!("tftriage is listening on {address}");
    match link {
        Some(path) => println!(
            "Sign in to the dashboard with this one-time link: {}{path}",
            site.public_url.as_ref().unwrap_or(&address)
        ),
        None => println!("For another sign-in link, run: tftriage sign-in-link"),
    }

    let bot = Arc::new(Bot::new(
        Arc::clone(&service),
        forge.client()?,
        webhook_secret,
        site.public_url.clone().unwrap_or(address),
    ));
    let settings = web::Settings {
        public_url: site.public_url,
        admin_token: admin_token.filter(|token| !token.is_empty()),
        rate_limit,
        oauth,
    };
    let app = web::router(Arc::clone(&service), Arc::clone(&bot), settings)
        .into_make_service_with_connect_info::<SocketAddr>();
    let server = axum::serve(listener, app).with_graceful_shutdown(stop.clone().cancelled_owned());
    let running = async {
        tokio::join!(
            server.into_future(),
            triage::run_jobs(Arc::clone(&service), stop.clone()),
            bot.run(stop.clone())
        )
        .0
    };
    let overdue = async {
        stop.cancelled().await;
        tokio::time::sleep(DRAIN).await;
    };
    tokio::select! {
        served = running => served?,
        () = overdue => tracing::warn!("some requests did not finish in time"),
    }
    Ok(())
}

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
