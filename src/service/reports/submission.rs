//! What a client sends, held in memory or sealed on disk as it arrives.

use std::io::{self, Write};

use tftriage_intake::SpoolWriter;

use crate::service::Service;

/// The most plain text that is analysed within the request.
pub(super) const AT_ONCE_BYTES: u64 = 1 << 20;

/// A new report, or an addition to one, before anything has been redacted.
#[derive(Default)]
pub struct Submission {
    pub title: Option<String>,
    pub attachments: Vec<Attachment>,
    /// Words to hide in all that the submitter has provably written, now and later.
    pub hide: Vec<String>,
}

impl Submission {
    /// Adds an attachment. It goes to the disk if the earlier ones take much memory already.
    pub fn attach(&mut self, mut attachment: Attachment) -> io::Result<()> {
        if self.attachments.iter().map(|earlier| earlier.content.length()).sum::<u64>() > AT_ONCE_BYTES {
            attachment.content.move_to_disk()?;
        }
        self.attachments.push(attachment);
        Ok(())
    }
}

/// A paste or a file.
pub struct Attachment {
    pub(super) name: Option<String>,
    pub(super) is_paste: bool,
    pub(super) content: SpoolWriter,
}

impl Attachment {
    /// Appends bytes as they arrive.
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        // A large upload is sealed as it comes, which would hold up the other requests on this thread.
        if self.content.length() + bytes.len() as u64 > AT_ONCE_BYTES {
            tokio::task::block_in_place(|| self.content.write_all(bytes))
        } else {
            self.content.write_all(bytes)
        }
    }
}

impl Service {
    /// Starts an attachment for pasted text, whose original is dropped once it is redacted.
    pub fn new_paste(&self) -> Attachment {
        Attachment { name: None, is_paste: true, content: SpoolWriter::new(self.keys.sealing.clone()) }
    }

    /// Starts an attachment for a file, whose original is kept for the retention period.
    pub fn new_file(&self, name: Option<&str>) -> Attachment {
        Attachment { name: name.map(str::to_owned), is_paste: false, ..self.new_paste() }
    }
}
