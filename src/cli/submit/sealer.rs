//! Makes a ciphertext of each redacted part, with the receipt's key inside.

use std::fs::File;
use std::io::{self, Seek, Write};

use age::stream::StreamWriter;
use tftriage_engine::redact::{Redacted, RedactedBlock, Removed};
use tftriage_intake::pipeline::{Output, PartInfo};
use tftriage_intake::{Header, ReceiptKey, encrypting};

pub struct Sealer<'s> {
    recipient: &'s str,
    key: &'s ReceiptKey,
    open: Option<zstd::Encoder<'static, StreamWriter<File>>>,
    /// Each with its length.
    pub sealed: Vec<(File, u64)>,
}

impl<'s> Sealer<'s> {
    pub fn new(recipient: &'s str, key: &'s ReceiptKey) -> Self {
        Self { recipient, key, open: None, sealed: Vec::new() }
    }
}

impl Output for Sealer<'_> {
    fn begin(&mut self, part: PartInfo) -> io::Result<()> {
        let name = part.name.as_ref().map(Redacted::to_string);
        let header = Header { key: self.key.clone(), name, hide: Vec::new() };
        self.open = Some(zstd::Encoder::new(
            encrypting(self.recipient, &header, tempfile::tempfile()?)?,
            zstd::DEFAULT_COMPRESSION_LEVEL,
        )?);
        Ok(())
    }

    fn block(&mut self, block: &RedactedBlock) -> io::Result<()> {
        self.open.iter_mut().try_for_each(|writer| writer.write_all(block.original.as_str().as_bytes()))
    }

    fn end(&mut self, _: Removed) -> io::Result<()> {
        let Some(writer) = self.open.take() else { return Ok(()) };
        let mut file = writer.finish()?.finish()?;
        let length = file.stream_position()?;
        file.rewind()?;
        self.sealed.push((file, length));
        Ok(())
    }
}
