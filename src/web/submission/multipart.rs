//! Reads a multipart form, as a browser or `curl -F` sends it.

use axum::extract::multipart::{Field, MultipartError};
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::StatusCode;

use super::received::{MAX_SHORT_FIELD_BYTES, Received, too_long};
use crate::web::{App, Problem};

/// How much of a paste is kept for showing it again beside an error.
const MAX_RETYPED_BYTES: usize = 4 << 20;

impl Received {
    pub(super) async fn read_multipart(&mut self, app: &App, request: Request) -> Result<(), Problem> {
        let mut form = multipart_form(app, request).await?;
        while let Some(field) = form.next_field().await? {
            match field.name().unwrap_or_default() {
                "title" => self.submission.title = Some(short_text(field).await?),
                "hide" => self.add_words_to_hide(&short_text(field).await?)?,
                "receipt_hash" => self.set_receipt_hash(&short_text(field).await?)?,
                "text" => self.read_attachment(app, field, true).await?,
                "file" => self.read_attachment(app, field, false).await?,
                _ => {
                    return Err(Problem::invalid(
                        "The form has a field that is not known. Its fields are `text`, `title`, `file` and `hide`.",
                    ));
                }
            }
        }
        Ok(())
    }

    async fn read_attachment(
        &mut self,
        app: &App,
        mut field: Field<'_>,
        is_paste: bool,
    ) -> Result<(), Problem> {
        let file_name = field
            .file_name()
            .filter(|name| !name.is_empty() && name.len() <= MAX_SHORT_FIELD_BYTES)
            .map(str::to_owned);
        let mut attachment =
            if is_paste { app.service.new_paste() } else { app.service.new_file(file_name.as_deref()) };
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
        Ok(())
    }

    /// Reads the start of a refused form into memory, so that what was typed can be given back.
    pub(super) async fn read_typed_fields(&mut self, app: &App, request: Request) -> Result<(), Problem> {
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

impl From<MultipartError> for Problem {
    fn from(error: MultipartError) -> Self {
        match error.status() {
            StatusCode::PAYLOAD_TOO_LARGE => Self::from_status(StatusCode::PAYLOAD_TOO_LARGE),
            _ => Self::invalid("The multipart body is malformed or cut short. Send it again."),
        }
    }
}
