//! Reads a submission in JSON.

use std::io::{Read, Write};

use axum::body::Bytes;
use serde::Deserialize;
use tftriage_intake::{SealingKey, Source, SpoolWriter};

use super::raw::Pieces;
use super::received::{MAX_SHORT_FIELD_BYTES, Received, too_long};
use crate::service::reports::submission::Submission;
use crate::web::app::SMALL_BODY_BYTES;
use crate::web::{App, Problem};

#[derive(Deserialize, utoipa::ToSchema)]
pub struct JsonBody {
    text: String,
    title: Option<String>,
    #[serde(default, deserialize_with = "short_list")]
    hide: Vec<String>,
}

/// Reads a list of words after measuring it, since an empty word takes three bytes to send and 24 to keep.
fn short_list<'de, D: serde::Deserializer<'de>>(field: D) -> Result<Vec<String>, D::Error> {
    let json = <&serde_json::value::RawValue>::deserialize(field)?.get();
    let invalid = || serde::de::Error::custom("no short list");
    if json.len() > MAX_SHORT_FIELD_BYTES {
        return Err(invalid());
    }
    serde_json::from_str(json).map_err(|_| invalid())
}

impl Received {
    pub(super) async fn read_json(&mut self, app: &App, mut body: Pieces) -> Result<(), Problem> {
        let head = self.read_head(&mut body, SMALL_BODY_BYTES).await?;
        if head.len() < SMALL_BODY_BYTES {
            return self.parse_json(app, &head);
        }
        // It arrives in full before it takes its turn, so that a slow client holds up no other.
        let mut spool = SpoolWriter::new(SealingKey::ephemeral());
        let mut next = Some(Bytes::from(head));
        while let Some(piece) = next {
            tokio::task::block_in_place(|| spool.write_all(&piece))?;
            next = self.next_piece(&mut body).await?;
        }
        let _turn = app.large_json_bodies.acquire().await;
        tokio::task::block_in_place(|| {
            let mut bytes = Vec::with_capacity(usize::try_from(spool.length()).unwrap_or_default());
            spool.finish()?.open()?.read_to_end(&mut bytes)?;
            self.parse_json(app, &bytes)
        })
    }

    fn parse_json(&mut self, app: &App, bytes: &[u8]) -> Result<(), Problem> {
        // The parser's own message may quote the body.
        let body: JsonBody = serde_json::from_slice(bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes)).map_err(|error| {
            Problem::invalid(format!(
                "The body is not a JSON object with a string `text`, or its `hide` is no short list of words (line {}, column {}). To send a file that is JSON, use another content type.",
                error.line(),
                error.column(),
            ))
        })?;
        if body.title.as_ref().is_some_and(|title| title.len() > MAX_SHORT_FIELD_BYTES) {
            return Err(too_long());
        }
        let mut paste = app.service.new_paste();
        paste.write(body.text.as_bytes())?;
        self.submission = Submission { title: body.title, attachments: vec![paste], hide: body.hide };
        Ok(())
    }
}
