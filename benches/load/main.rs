//! How many reports a second the service takes, and how long each takes, also beside two large traces.

mod reports;
#[allow(dead_code, unused_imports, deprecated, reason = "it is shared with the tests")]
#[path = "../../tests/it/support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use support::{ADMIN, Server, packing};

const RATE: u32 = 300;
const SECONDS: u32 = 30;
const COUNT: usize = (RATE * SECONDS) as usize;
const BESIDE_TRACES: u32 = 100;
const CLIENTS: usize = 16;

struct Client {
    http: reqwest::Client,
    url: String,
    bodies: Vec<axum::body::Bytes>,
}

#[tokio::main(flavor = "current_thread")]
async fn paste_on_schedule(client: &Client) -> Vec<Duration> {
    rate(200, async |number| client.paste(number).await).await;
    client.paced(RATE, |number| number < COUNT).await
}

#[tokio::main(flavor = "current_thread")]
async fn compare_with_inserts(client: &Client, database_url: &str) -> anyhow::Result<()> {
    let most = rate(COUNT / 2, async |number| client.paste(number).await).await;
    let pool = sqlx::postgres::PgPoolOptions::new()
        .max_connections(CLIENTS as u32)
        .test_before_acquire(false)
        .connect(database_url)
        .await?;
    sqlx::query("CREATE TABLE bare (id bigserial PRIMARY KEY, body text)").execute(&pool).await?;
    let insert = async |number: usize| {
        let body = str::from_utf8(&client.bodies[number]).unwrap();
        sqlx::query("INSERT INTO bare (body) VALUES ($1)").bind(body).execute(&pool).await.unwrap();
    };
    let bare = rate(COUNT / 2, insert).await;
    println!(
        "{CLIENTS} clients without pause: {most:.0} a second; bare inserts {bare:.0} a second; ratio {:.2}",
        most / bare
    );
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn paste_until(client: &Client, is_over: impl Fn() -> bool) -> Vec<Duration> {
    client.paced(BESIDE_TRACES, |_| !is_over()).await
}

fn main() -> anyhow::Result<()> {
    // The limit is counted as for any stranger, but not reached.
    let server = Server::with(&[("TFTRIAGE_RATE_LIMIT", "1000000"), ("TFTRIAGE_QUOTA_MIB", "1000000")]);
    let bodies = reports::varied(COUNT)
        .into_iter()
        .map(|text| serde_json::json!({ "text": text }).to_string().into())
        .collect();
    let http = || reqwest::Client::builder().no_proxy().build();
    let mut client = Client { http: http()?, url: format!("{}/api/v1/reports", server.url), bodies };
    println!("{RATE} a second for {SECONDS} s: {}", summary(paste_on_schedule(&client)));

    let trace = packing::age(&server.recipient(), reports::trace(100_000_000));
    let (copies, started) = ([trace.clone(), trace], Instant::now());
    client.http = http()?;
    let times = std::thread::scope(|scope| {
        let traces = copies.map(|trace| {
            scope.spawn(|| {
                assert_eq!(server.finished(&server.send(trace).expect(202).json(), "")["status"], "done")
            })
        });
        paste_until(&client, || traces.iter().all(|trace| trace.is_finished()))
    });
    println!(
        "{BESIDE_TRACES} a second beside two traces of 100 MB, which took {:.1?}: {}",
        started.elapsed(),
        summary(times)
    );

    // This comes last, since the disk is busy with the bare inserts for a while after them.
    client.http = http()?;
    compare_with_inserts(&client, &server.database_url())?;

    let status = std::fs::read_to_string(format!("/proc/{}/status", server.process_id()))?;
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<u64>().ok());
    println!("the server's memory was at most {} MB", peak.unwrap() * 1024 / 1_000_000);
    server.get_as(ADMIN, "/dashboard").expect(200);
    println!("{}", server.sql("SELECT format('%s reports are done, in %s groups', count(*), (SELECT count(*) FROM groups)) FROM reports WHERE status = 'done'")[0]);
    Ok(())
}

impl Client {
    async fn paste(&self, number: usize) {
        let request = self.http.post(&self.url).header("content-type", "application/json");
        let response = request.body(self.bodies[number % self.bodies.len()].clone()).send().await.unwrap();
        assert_eq!(response.status(), 201);
        response.bytes().await.unwrap();
    }

    /// Each is sent on schedule, whether or not others have been answered, and timed from when it was due.
    async fn paced(&self, rate: u32, goes_on: impl Fn(usize) -> bool) -> Vec<Duration> {
        let started = tokio::time::Instant::now();
        let due = stream::iter(0..).take_while(|&number| std::future::ready(goes_on(number))).then(
            async |number| {
                let due = started + Duration::from_secs(number as u64) / rate;
                tokio::time::sleep_until(due).await;
                (number, due)
            },
        );
        let timed = due.map(async |(number, due)| {
            self.paste(number).await;
            due.elapsed()
        });
        timed.buffer_unordered(500).collect().await
    }
}

async fn rate(count: usize, work: impl AsyncFn(usize)) -> f64 {
    let started = Instant::now();
    stream::iter(0..count).for_each_concurrent(CLIENTS, |number| work(number)).await;
    count as f64 / started.elapsed().as_secs_f64()
}

fn summary(mut times: Vec<Duration>) -> String {
    times.sort();
    let [median, p99] = [50, 99].map(|percent| times[times.len() * percent / 100]);
    format!("median {median:.0?}, p99 {p99:.0?}, slowest {:.0?}, of {}", times[times.len() - 1], times.len())
}
