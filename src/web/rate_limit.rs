//! The limit on anonymous submissions.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use axum::extract::{ConnectInfo, Request};
use axum::http::{HeaderMap, StatusCode};
use ipnet::IpNet;

use super::{App, Problem};
use crate::domain::access::{Caller, Usage};
use crate::service::ErrorCode;

/// The bytes for which a submission counts once more.
const BYTES_PER_UNIT: u64 = 16 << 20;

/// The address that a request's submissions count against, or none if it has no limit.
#[derive(Clone, Copy)]
pub struct Allowance(Option<IpAddr>);

impl Allowance {
    pub fn for_request(app: &App, caller: &Caller, request: &Request) -> Self {
        if app.settings.rate_limit == 0 || matches!(caller, Caller::Maintainer(_)) {
            return Self(None);
        }
        let peer = request.extensions().get::<ConnectInfo<SocketAddr>>();
        Self(peer.map(|peer| {
            match client_address(peer.ip(), request.headers(), &app.settings.trusted_proxies) {
                // One subscriber has a whole /64.
                IpAddr::V6(ip) => Ipv6Addr::from(ip.to_bits() >> 64 << 64).into(),
                ip => ip,
            }
        }))
    }

    /// Counts one submission, and refuses it if the client has used up its minute.
    pub async fn take_one(self, app: &App) -> Result<(), Problem> {
        let Some(client) = self.0 else { return Ok(()) };
        let Usage { used, seconds_left } = app.service.count_submission(client, 1).await?;
        if used.unsigned_abs() < app.settings.rate_limit {
            return Ok(());
        }
        let seconds = seconds_left.max(1).unsigned_abs();
        let detail = format!(
            "Too many reports have come from your address. Send this one again in {seconds} seconds."
        );
        Err(Problem {
            retry_after: Some(seconds),
            ..Problem::new(StatusCode::TOO_MANY_REQUESTS, ErrorCode::RateLimited, detail)
        })
    }

    /// Counts a body's size. That is known only once it has arrived, so it counts against the next
    /// submission.
    pub async fn charge_for(self, app: &App, bytes: u64) -> Result<(), Problem> {
        if let (Some(client), Ok(units @ 1..)) = (self.0, i32::try_from(bytes / BYTES_PER_UNIT)) {
            app.service.count_submission(client, units).await?;
        }
        Ok(())
    }
}

/// Returns the client's address. Each proxy appends the one that it saw, so all before the last untrusted one
/// may be made up.
fn client_address(peer: IpAddr, headers: &HeaderMap, trusted: &[IpNet]) -> IpAddr {
    let hops = headers
        .get_all("x-forwarded-for")
        .iter()
        .flat_map(|hops| hops.to_str().unwrap_or_default().split(','))
        .map(str::trim);
    let parse = |hop: &str| hop.parse().or_else(|_| hop.parse::<SocketAddr>().map(|socket| socket.ip())).ok();
    let mut client = peer.to_canonical();
    for hop in hops.rev().map_while(parse) {
        if !trusted.iter().any(|network| network.contains(&client)) {
            break;
        }
        client = hop.to_canonical();
    }
    client
}
