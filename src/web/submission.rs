//! Reads a submission from a request. Each piece is sealed as it arrives, so nothing spills in clear.

use std::io::{Read, Write};

use axum::body::{BodyDataStream, Bytes};
use axum::extract::multipart::{Field, MultipartError};
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::{StatusCode, header};
use futures_util::stream::Fuse;
use futures_util::{StreamExt, TryStreamExt};
use serde::Deserialize;
use tftriage_intake::{IntakeError, MAX_FILES, ReceiptHash, SealingKey, Source, SpoolWriter};

use super::rate_limit::Allowance;
use super::urlencoded::{self, Decoder, Event};
use super::{App, MAX_REQUEST_BYTES, Problem, SMALL_BODY_BYTES};
use crate::domain::access::Caller;
use crate::service::{Attachment, ServiceError, Submission};

const MAX_SHORT_FIELD_BYTES: usize = 32 << 10;
/// How much of a paste is kept for showing it again beside an error.
const MAX_RETYPED_BYTES: usize = 4 << 20;

/// A body that may be asked for more after its end.
type Pieces = Fuse<BodyDataStream>;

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

/// The field of an encoded form that is being read.
enum OpenField {
    /// A paste or a file that has no content yet. If it gets none, it is left out.
    Empty(urlencoded::Field),
    Attachment(Box<Attachment>),
    Short(urlencoded::Field, Vec<u8>),
}

/// Decides whether a submission may be read. It comes first, so that a refused one takes no disk space.
pub async fn admit(app: &App, allowance: Allowance) -> Result<(), Problem> {
    allowance.take_one(app).await?;
    Ok(app.service.require_storage().await?)
}

impl Received {
    pub async fn read(&mut self, app: &App, caller: &Caller, request: Request) -> Result<(), Problem> {
        let allowance = Allowance::of(app, caller, &request);
        admit(app, allowance).await?;
        self.read_admitted(app, allowance, request).await
    }

    /// Reads a submission that [`admit`] has let in. Its size counts even if it breaks off.
    pub async fn read_admitted(
        &mut self,
        app: &App,
        allowance: Allowance,
        request: Request,
    ) -> Result<(), Problem> {
        let read = self.read_body(app, request).await;
        allowance.charge_for(app, self.bytes).await?;
        read
    }

    /// Reads the start of a refused form into memory, so that what was typed can be given back.
    pub async fn read_typed_fields(&mut self, app: &App, request: Request) -> Result<(), Problem> {
        let mut form = multipart_form(app, request).await?;
        while let Some(mut field) = form.next_field().await? {
            let mut content = Vec::new();
            while self.bytes < MAX_RETYPED_BYTES as u64
                && let Some(piece) = field.chunk().await?
            {
                self.bytes += piece.len() as u64;
                content.extend_from_slice(&piece);
            }
            match field.name() {
                Some("text") => self.typed_text = content,
                _ if content.len() > MAX_SHORT_FIELD_BYTES => {}
                Some("title") => self.submission.title = Some(String::from_utf8_lossy(&content).into_owned()),
                Some("hide") => self.add_words_to_hide(&String::from_utf8_lossy(&content))?,
                _ => {}
            }
            if self.bytes >= MAX_RETYPED_BYTES as u64 {
                break;
            }
        }
        Ok(())
    }

    async fn read_body(&mut self, app: &App, request: Request) -> Result<(), Problem> {
        let headers = request.headers();
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let media_type =
            header(header::CONTENT_TYPE).split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        // A form is read up to the limit all the same, so that its text can be given back.
        if media_type == "multipart/form-data" {
            return self.multipart(app, request).await;
        }
        if header(header::CONTENT_LENGTH).parse::<usize>().is_ok_and(|length| length > MAX_REQUEST_BYTES) {
            return Err(Problem::from_status(StatusCode::PAYLOAD_TOO_LARGE));
        }
        let body = request.into_body().into_data_stream().fuse();
        match media_type.as_str() {
            "application/json" => self.json(app, body).await,
            "application/x-www-form-urlencoded" => self.form_or_file(app, body).await,
            _ => self.file(app, &[], body).await,
        }
    }

    async fn next_piece(&mut self, body: &mut Pieces) -> Result<Option<Bytes>, Problem> {
        let piece =
            body.try_next().await.map_err(|_| Problem::invalid("The upload broke off. Send it again."))?;
        self.bytes += piece.as_ref().map_or(0, Bytes::len) as u64;
        if self.bytes > MAX_REQUEST_BYTES as u64 {
            return Err(Problem::from_status(StatusCode::PAYLOAD_TOO_LARGE));
        }
        Ok(piece)
    }

    /// Reads at least so many bytes into memory, or all of a shorter body.
    async fn head(&mut self, body: &mut Pieces, length: usize) -> Result<Vec<u8>, Problem> {
        let mut head = Vec::new();
        while head.len() < length
            && let Some(piece) = self.next_piece(body).await?
        {
            head.extend_from_slice(&piece);
        }
        Ok(head)
    }

    async fn json(&mut self, app: &App, mut body: Pieces) -> Result<(), Problem> {
        let head = self.head(&mut body, SMALL_BODY_BYTES).await?;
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

    async fn file(&mut self, app: &App, head: &[u8], mut body: Pieces) -> Result<(), Problem> {
        let mut file = app.service.new_file(None);
        file.write(head)?;
        while let Some(piece) = self.next_piece(&mut body).await? {
            file.write(&piece)?;
        }
        self.submission.attachments.push(file);
        Ok(())
    }

    async fn form_or_file(&mut self, app: &App, mut body: Pieces) -> Result<(), Problem> {
        let head = self.head(&mut body, urlencoded::HEAD_BYTES).await?;
        let Some(mut decoder) = Decoder::for_body(&head[..head.len().min(urlencoded::HEAD_BYTES)]) else {
            return self.file(app, &head, body).await;
        };
        let mut open = None;
        self.follow(app, decoder.push(&head), &mut open)?;
        while let Some(piece) = self.next_piece(&mut body).await? {
            self.follow(app, decoder.push(&piece), &mut open)?;
        }
        self.follow(app, decoder.finish(), &mut open)
    }

    /// Fills the submission from the events of an encoded form.
    fn follow(&mut self, app: &App, events: Vec<Event>, open: &mut Option<OpenField>) -> Result<(), Problem> {
        for event in events {
            match event {
                Event::Begin(field @ (urlencoded::Field::Text | urlencoded::Field::File)) => {
                    *open = Some(OpenField::Empty(field));
                }
                Event::Begin(field) => *open = Some(OpenField::Short(field, Vec::new())),
                Event::Content(bytes) if bytes.is_empty() => {}
                Event::Content(bytes) => match open {
                    Some(OpenField::Empty(field)) => {
                        let mut attachment = match field {
                            urlencoded::Field::Text => app.service.new_paste(),
                            _ => app.service.new_file(None),
                        };
                        attachment.write(&bytes)?;
                        *open = Some(OpenField::Attachment(Box::new(attachment)));
                    }
                    Some(OpenField::Attachment(attachment)) => attachment.write(&bytes)?,
                    Some(OpenField::Short(_, value))
                        if value.len() + bytes.len() <= MAX_SHORT_FIELD_BYTES =>
                    {
                        value.extend(bytes);
                    }
                    _ => return Err(too_long()),
                },
                Event::End => match open.take() {
                    Some(OpenField::Attachment(attachment)) => self.attach(*attachment)?,
                    Some(OpenField::Short(field, value)) => {
                        let value = String::from_utf8_lossy(&value);
                        match field {
                            urlencoded::Field::Hide => self.add_words_to_hide(&value)?,
                            urlencoded::Field::ReceiptHash => self.set_receipt_hash(&value)?,
                            _ => self.submission.title = Some(value.into_owned()),
                        }
                    }
                    Some(OpenField::Empty(_)) | None => {}
                },
            }
        }
        Ok(())
    }

    fn attach(&mut self, attachment: Attachment) -> Result<(), Problem> {
        self.submission.attach(attachment)?;
        if self.submission.attachments.len() > MAX_FILES {
            return Err(ServiceError::from(IntakeError::TooManyFiles).into());
        }
        Ok(())
    }

    fn add_words_to_hide(&mut self, words: &str) -> Result<(), Problem> {
        if self.submission.hide.len() > MAX_FILES {
            return Err(Problem::invalid("There are more than 100 words to hide."));
        }
        let words = words.split([',', '\n']).map(str::trim).filter(|word| !word.is_empty());
        self.submission.hide.extend(words.map(str::to_owned));
        Ok(())
    }

    fn set_receipt_hash(&mut self, hash: &str) -> Result<(), Problem> {
        let hash =
            hash.parse().map_err(|_| Problem::invalid("`receipt_hash` must be a SHA-256 in hexadecimal."))?;
        self.receipt_hash = Some(hash);
        Ok(())
    }

    async fn multipart(&mut self, app: &App, request: Request) -> Result<(), Problem> {
        let mut form = multipart_form(app, request).await?;
        while let Some(mut field) = form.next_field().await? {
            match field.name().unwrap_or_default() {
                "title" => self.submission.title = Some(short_text(field).await?),
                "hide" => self.add_words_to_hide(&short_text(field).await?)?,
                "receipt_hash" => self.set_receipt_hash(&short_text(field).await?)?,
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
                        self.attach(attachment)?;
                    }
                }
                _ => {
                    return Err(Problem::invalid(
                        "The form has a field that is not known. Its fields are `text`, `title`, `file` and `hide`.",
                    ));
                }
            }
        }
        Ok(())
    }
}

async fn multipart_form(app: &App, request: Request) -> Result<Multipart, Problem> {
    Multipart::from_request(request, app)
        .await
        .map_err(|_| Problem::invalid("The multipart body has no boundary."))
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
            StatusCode::PAYLOAD_TOO_LARGE => Self::from_status(StatusCode::PAYLOAD_TOO_LARGE),
            _ => Self::invalid("The multipart body is malformed or cut short. Send it again."),
        }
    }
}
