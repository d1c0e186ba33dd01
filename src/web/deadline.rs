//! The deadline for a request's whole body.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;
use futures_util::{TryStreamExt, stream};
use tokio::time::Instant;

use super::Problem;
use crate::service::ErrorCode;

/// The bytes for which a body earns one more second, so that a trickle ends early and a slow line does not.
const MIN_BYTES_PER_SECOND: u64 = 8 << 10;

/// How long the service waits for a client.
#[derive(Clone, Copy)]
pub struct Timeouts {
    /// The limit for a request's head, and for a pause in its body or in reading the answer.
    pub pause: Duration,
    /// The limit for a whole body, however large it is.
    pub body: Duration,
}

/// A body that fails once its deadline has passed.
struct TimedBody {
    pieces: BodyDataStream,
    timeouts: Timeouts,
    started: Instant,
    received: u64,
    is_late: Arc<AtomicBool>,
}

impl TimedBody {
    fn deadline(&self) -> Instant {
        let earned = Duration::from_secs(self.received / MIN_BYTES_PER_SECOND);
        self.started + self.timeouts.body.min(2 * self.timeouts.pause + earned)
    }

    async fn next_piece(mut self) -> io::Result<Option<(Bytes, Self)>> {
        let Ok(piece) = tokio::time::timeout_at(self.deadline(), self.pieces.try_next()).await else {
            self.is_late.store(true, Ordering::Relaxed);
            return Err(io::ErrorKind::TimedOut.into());
        };
        let Some(piece) = piece.map_err(io::Error::other)? else { return Ok(None) };
        self.received += piece.len() as u64;
        Ok(Some((piece, self)))
    }
}

/// Answers 408 to a request whose body arrives too slowly.
pub async fn enforce(
    State(timeouts): State<Timeouts>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    if request.body().is_end_stream() {
        return Ok(next.run(request).await);
    }
    let is_late = Arc::new(AtomicBool::new(false));
    let request = request.map(|body| {
        let timed = TimedBody {
            pieces: body.into_data_stream(),
            timeouts,
            started: Instant::now(),
            received: 0,
            is_late: Arc::clone(&is_late),
        };
        Body::from_stream(stream::try_unfold(timed, TimedBody::next_piece))
    });
    let response = next.run(request).await;
    if is_late.load(Ordering::Relaxed) {
        return Err(Problem::new(
            StatusCode::REQUEST_TIMEOUT,
            ErrorCode::Timeout,
            "The upload took too long. Compress the trace with gzip or zstd, or send it over a faster connection.",
        ));
    }
    Ok(response)
}
