//! How long the dashboard's pages take with 100,000 reports, and with 1,000,000.

#[allow(dead_code, unused_imports, deprecated, reason = "it is shared with the tests")]
#[path = "../../tests/it/support/mod.rs"]
mod support;

use std::time::Instant;

use support::{ADMIN, Server, fixtures};

const ROUNDS: usize = 40;

/// `#` is the round, so that each asks for other rows, from the most common values to rare ones.
const PAGES: [(&str, &[&str]); 5] = [
    ("overview", &["/dashboard"]),
    (
        "lists",
        &[
            "/groups?q=is:open",
            "/groups?sort=most_reports",
            "/groups?q=provider:p#",
            "/groups?q=status:fixed",
            "/reports",
            "/reports?q=provider:p#",
            "/reports?q=cause:null_vs_empty",
            "/reports?q=type:p0_type#",
        ],
    ),
    (
        "search",
        &[
            "/groups?q=attribute#",
            "/groups?q=provider:p0+cause:null_vs_empty+version:>=5.0+-status:fixed+attribute#",
            "/reports?q=attribute#",
            "/reports?q=word#1",
            "/reports?q=provider:p0+cause:null_vs_empty+version:>=5.0+-status:fixed+attribute#",
            "/reports?q=unheard",
        ],
    ),
    ("group", &["/groups/#1", "/groups/1"]),
    (
        "inbox",
        &[
            "/inbox",
            "/inbox?queue=rest",
            "/inbox?queue=decided",
            "/inbox?repository=acme/p#",
            "/inbox?queue=decided&repository=acme/p#",
            "/alerts",
        ],
    ),
];

fn main() {
    let servers = [100_000, 1_000_000].map(filled);
    for (name, paths) in PAGES {
        let mut times = [Vec::new(), Vec::new()];
        // The two take turns, so that a slow moment of the machine is slow for both.
        for (round, path) in (0..ROUNDS).flat_map(|round| paths.iter().map(move |path| (round, *path))) {
            for (server, times) in servers.iter().zip(&mut times) {
                let started = Instant::now();
                server.get_as(ADMIN, &path.replace('#', &round.to_string())).expect(200);
                times.push((started.elapsed(), path));
            }
        }
        let [small, large] = times.each_mut().map(|times| {
            times.sort();
            1000.0 * times[times.len() * 95 / 100].0.as_secs_f64()
        });
        let slowest = times[1][times[1].len() - 1];
        println!(
            "{name}: p95 {small:.0} ms, then {large:.0} ms: {:.2} times as long; slowest {slowest:.0?}",
            large / small
        );
    }
}

/// Twenty reports for each group. They are copies of one real analysis, written straight into the tables.
fn filled(reports: u32) -> Server {
    let server = Server::start();
    server.paste(&fixtures::report("faulty-01"));
    let script = include_str!("fill.sql")
        .replace(":reports", &reports.to_string())
        .replace(":groups", &(reports / 20).to_string());
    script.split(";\n").for_each(|statement| drop(server.sql(statement)));
    server.get_as(ADMIN, "/dashboard").expect(200);
    server.sql("VACUUM ANALYZE");
    server.sql("CHECKPOINT");
    println!("{:?}", server.sql("SELECT format('%s reports in %s groups, the largest of %s', sum(report_count), count(*), max(report_count)) FROM groups"));
    server
}
