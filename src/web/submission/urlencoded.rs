//! Reads a body that says it is an encoded form, which may also be the file itself.

use super::raw::Pieces;
use super::received::{MAX_SHORT_FIELD_BYTES, Received, too_long};
use super::urlencoded_decoder::{Decoder, Event, Field, HEAD_BYTES};
use crate::service::reports::submission::Attachment;
use crate::web::{App, Problem};

/// The field of an encoded form that is being read.
enum OpenField {
    /// A paste or a file that has no content yet. If it gets none, it is left out.
    Empty(Field),
    Attachment(Box<Attachment>),
    Short(Field, Vec<u8>),
}

impl Received {
    pub(super) async fn read_form_or_file(&mut self, app: &App, mut body: Pieces) -> Result<(), Problem> {
        let head = self.read_head(&mut body, HEAD_BYTES).await?;
        let Some(mut decoder) = Decoder::for_body(&head[..head.len().min(HEAD_BYTES)]) else {
            return self.read_file(app, &head, body).await;
        };
        let mut open = None;
        self.apply_events(app, decoder.push(&head), &mut open)?;
        while let Some(piece) = self.next_piece(&mut body).await? {
            self.apply_events(app, decoder.push(&piece), &mut open)?;
        }
        self.apply_events(app, decoder.finish(), &mut open)
    }

    /// Fills the submission from the events of an encoded form.
    fn apply_events(
        &mut self,
        app: &App,
        events: Vec<Event>,
        open: &mut Option<OpenField>,
    ) -> Result<(), Problem> {
        for event in events {
            match event {
                Event::Begin(field @ (Field::Text | Field::File)) => {
                    *open = Some(OpenField::Empty(field));
                }
                Event::Begin(field) => *open = Some(OpenField::Short(field, Vec::new())),
                Event::Content(bytes) if bytes.is_empty() => {}
                Event::Content(bytes) => match open {
                    Some(OpenField::Empty(field)) => {
                        let mut attachment = match field {
                            Field::Text => app.service.new_paste(),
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
                            Field::Hide => self.add_words_to_hide(&value)?,
                            Field::ReceiptHash => self.set_receipt_hash(&value)?,
                            _ => self.submission.title = Some(value.into_owned()),
                        }
                    }
                    Some(OpenField::Empty(_)) | None => {}
                },
            }
        }
        Ok(())
    }
}
