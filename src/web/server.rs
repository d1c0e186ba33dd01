//! Accepts connections. `axum::serve` would wait for a request's head for ever.

use std::time::Duration;

use axum::extract::ConnectInfo;
use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tower::Layer;
use tower_http::timeout::RequestBodyTimeoutLayer;

/// Serves until told to stop, and returns when the requests in progress have been answered.
pub async fn serve(
    mut listener: TcpListener,
    router: Router,
    client_timeout: Duration,
    stop: CancellationToken,
) {
    let router = router.layer(RequestBodyTimeoutLayer::new(client_timeout));
    let connections = GracefulShutdown::new();
    // axum's `accept` waits out errors such as too many open files.
    while let Some((socket, peer)) =
        stop.run_until_cancelled(axum::serve::Listener::accept(&mut listener)).await
    {
        socket.set_nodelay(true).ok();
        // hyper would wait for ever for a client that has stopped reading.
        #[cfg(target_os = "linux")]
        socket2::SockRef::from(&socket).set_tcp_user_timeout(Some(client_timeout)).ok();
        let service = TowerToHyperService::new(Extension(ConnectInfo(peer)).layer(router.clone()));
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(client_timeout)
            .serve_connection(TokioIo::new(socket), service);
        tokio::spawn(connections.watch(connection));
    }
    drop(listener);
    connections.shutdown().await;
}
