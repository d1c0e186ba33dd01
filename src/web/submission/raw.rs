//! Reads a body piece by piece, and takes one that is the file itself.

use axum::body::{BodyDataStream, Bytes};
use axum::http::StatusCode;
use futures_util::TryStreamExt;
use futures_util::stream::Fuse;

use super::received::Received;
use crate::web::app::MAX_REQUEST_BYTES;
use crate::web::{App, Problem};

/// A body that may be asked for more after its end.
pub(super) type Pieces = Fuse<BodyDataStream>;

impl Received {
    pub(super) async fn read_file(
        &mut self,
        app: &App,
        head: &[u8],
        mut body: Pieces,
    ) -> Result<(), Problem> {
        let mut file = app.service.new_file(None);
        file.write(head)?;
        while let Some(piece) = self.next_piece(&mut body).await? {
            file.write(&piece)?;
        }
        self.submission.attachments.push(file);
        Ok(())
    }

    pub(super) async fn next_piece(&mut self, body: &mut Pieces) -> Result<Option<Bytes>, Problem> {
        let piece =
            body.try_next().await.map_err(|_| Problem::invalid("The upload broke off. Send it again."))?;
        self.bytes += piece.as_ref().map_or(0, Bytes::len) as u64;
        if self.bytes > MAX_REQUEST_BYTES as u64 {
            return Err(Problem::from_status(StatusCode::PAYLOAD_TOO_LARGE));
        }
        Ok(piece)
    }

    /// Reads at least so many bytes into memory, or all of a shorter body.
    pub(super) async fn read_head(&mut self, body: &mut Pieces, length: usize) -> Result<Vec<u8>, Problem> {
        let mut head = Vec::new();
        while head.len() < length
            && let Some(piece) = self.next_piece(body).await?
        {
            head.extend_from_slice(&piece);
        }
        Ok(head)
    }
}
