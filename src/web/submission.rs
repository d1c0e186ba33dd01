//! Reads a submission from a request. Each piece is sealed as it arrives, so nothing spills in clear.

use axum::body::Bytes;
use axum::extract::multipart::{Field, MultipartError};
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::{HeaderMap, StatusCode, header};
use futures_util::TryStreamExt;
use serde::Deserialize;
use tokio::sync::SemaphorePermit;

use super::rate_limit::Allowance;
use super::{App, MAX_REQUEST_BYTES, Problem};
use crate::intake::{IntakeError, MAX_FILES, ReceiptHash};
use crate::triage::{Caller, Refusal, Submission};

const SMALL_BODY_BYTES: u64 = 2 << 20;
const MAX_SHORT_FIELD_BYTES: usize = 32 << 10;
/// How much of a paste is kept for showing it again beside an error.
const MAX_RETYPED_BYTES: usize = 4 << 20;

/// Filled as far as the request could be read.
#[derive(Default)]
pub struct Received {
    pub submission: Submission,
    /// Given by a client that made the receipt's key itself.
    pub receipt_hash: Option<ReceiptHash>,
    pub typed_text: Vec<u8>,
    bytes: u64,
}

#[derive(Deserialize, utoipa::ToSchema)]
pub struct JsonBody {
    text: String,
    title: Option<String>,
    #[serde(default, deserialize_with = "short_list")]
    hide: Vec<String>,
}

/// An empty word takes three bytes to send and 24 to keep, so the list is measured before it is read.
fn short_list<'de, D: serde::Deserializer<'de>>(field: D) -> Result<Vec<String>, D::Error> {
    let json = Some(<&serde_json::value::RawValue>::deserialize(field)?.get())
        .filter(|json| json.len() <= MAX_SHORT_FIELD_BYTES);
    json.and_then(|json| serde_json::from_str(json).ok())
        .ok_or_else(|| serde::de::Error::custom("no short list"))
}

impl App {
    /// For a body that is read into memory. A small one need not wait.
    pub(super) async fn turn_for_body(&self, headers: &HeaderMap) -> Option<SemaphorePermit<'_>> {
        let length =
            headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<u64>().ok());
        if length.is_some_and(|length| length <= SMALL_BODY_BYTES) {
            None
        } else {
            self.large_bodies.acquire().await.ok()
        }
    }
}

impl Received {
    pub async fn read(&mut self, app: &App, caller: &Caller, request: Request) -> Result<(), Problem> {
        let allowance = Allowance::of(app, caller, &request);
        allowance.take_one(app).await?;
        self.read_body(app, request).await?;
        allowance.charge_for(app, self.bytes).await
    }

    pub async fn read_body(&mut self, app: &App, request: Request) -> Result<(), Problem> {
        let headers = request.headers();
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let media_type =
            header(header::CONTENT_TYPE).split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        // A form is read up to the limit all the same, so that its text can be given back.
        if header(header::CONTENT_LENGTH).parse::<usize>().is_ok_and(|length| length > MAX_REQUEST_BYTES)
            && media_type != "multipart/form-data"
        {
            return Err(Problem::of_status(StatusCode::PAYLOAD_TOO_LARGE));
        }
        match media_type.as_str() {
            "application/json" => self.json(app, request).await,
            "multipart/form-data" => self.multipart(app, request).await,
            _ => self.file(app, request).await,
        }
    }

    pub fn size(&self) -> u64 {
        self.bytes
    }

    async fn json(&mut self, app: &App, request: Request) -> Result<(), Problem> {
        let turn = app.turn_for_body(request.headers()).await;
        let bytes = Bytes::from_request(request, app)
            .await
            .map_err(|rejection| Problem::of_status(rejection.status()))?;
        if turn.is_none() {
            self.parse_json(app, &bytes)
        } else {
            tokio::task::block_in_place(|| self.parse_json(app, &bytes))
        }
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
        self.bytes = bytes.len() as u64;
        self.submission = Submission { title: body.title, attachments: vec![paste], hide: body.hide };
        Ok(())
    }

    async fn file(&mut self, app: &App, request: Request) -> Result<(), Problem> {
        let mut file = app.service.new_file(None);
        let mut body = request.into_body().into_data_stream();
        while let Some(piece) =
            body.try_next().await.map_err(|_| Problem::invalid("The upload broke off. Send it again."))?
        {
            self.bytes += piece.len() as u64;
            if self.bytes > MAX_REQUEST_BYTES as u64 {
                return Err(Problem::of_status(StatusCode::PAYLOAD_TOO_LARGE));
            }
            file.write(&piece)?;
        }
        self.submission.attachments.push(file);
        Ok(())
    }

    async fn multipart(&mut self, app: &App, request: Request) -> Result<(), Problem> {
        let mut form = Multipart::from_request(request, app)
            .await
            .map_err(|_| Problem::invalid("The multipart body has no boundary."))?;
        while let Some(mut field) = form.next_field().await? {
            match field.name().unwrap_or_default() {
                "title" => self.submission.title = Some(short_text(field).await?),
                "hide" if self.submission.hide.len() <= MAX_FILES => {
                    let words = short_text(field).await?;
                    self.submission.hide.extend(
                        words
                            .split([',', '\n'])
                            .map(str::trim)
                            .filter(|word| !word.is_empty())
                            .map(str::to_owned),
                    );
                }
                "receipt_hash" => {
                    let hash = short_text(field).await?.parse();
                    self.receipt_hash =
                        Some(hash.map_err(|_| {
                            Problem::invalid("`receipt_hash` must be a SHA-256 in hexadecimal.")
                        })?);
                }
                name @ ("text" | "file") => {
                    let is_paste = name == "text";
                    let file_name = field
                        .file_name()
                        .filter(|name| !name.is_empty() && name.len() <= MAX_SHORT_FIELD_BYTES)
                        .map(str::to_owned);
                    let mut attachment = if is_paste {
                        app.service.new_paste()
                    } else {
                        app.service.new_file(file_name.as_deref())
                    };
                    let mut is_blank = true;
                    while let Some(piece) = field.chunk().await? {
                        self.bytes += piece.len() as u64;
                        is_blank &= piece.trim_ascii().is_empty();
                        attachment.write(&piece)?;
                        if is_paste && self.typed_text.len() < MAX_RETYPED_BYTES {
                            self.typed_text.extend_from_slice(&piece);
                        }
                    }
                    // A browser sends every field, filled in or not.
                    if !is_blank || !is_paste && file_name.is_some() {
                        self.submission.attach(attachment)?;
                    }
                    if self.submission.attachments.len() > MAX_FILES {
                        return Err(Refusal::from(IntakeError::TooManyFiles).into());
                    }
                }
                _ => {
                    return Err(Problem::invalid(
                        "The form has a field that is not known, or too many. Its fields are `text`, `title`, `file` and `hide`.",
                    ));
                }
            }
        }
        Ok(())
    }
}

async fn short_text(mut field: Field<'_>) -> Result<String, Problem> {
    let mut bytes = Vec::new();
    while let Some(piece) = field.chunk().await? {
        bytes.extend_from_slice(&piece);
        if bytes.len() > MAX_SHORT_FIELD_BYTES {
            return Err(too_long());
        }
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn too_long() -> Problem {
    Problem::invalid("The title or the list of words is longer than 32 KiB. Put the error in the text.")
}

impl From<MultipartError> for Problem {
    fn from(error: MultipartError) -> Self {
        match error.status() {
            StatusCode::PAYLOAD_TOO_LARGE => Self::of_status(StatusCode::PAYLOAD_TOO_LARGE),
            _ => Self::invalid("The multipart body is malformed or cut short. Send it again."),
        }
    }
}
