//! A report's parts and their redacted text, in chunks of whole lines.

use std::io::{self, Read, Seek, Write};

use strum::{EnumString, IntoStaticStr};
use tempfile::SpooledTempFile;

use super::{Database, PartNumber, ReportId, Transaction, word};
use crate::intake::SealingKey;
use crate::redact::{Redacted, RedactedBlock};

const IN_MEMORY_BYTES: usize = 4 << 20;

/// The widest circle that may read a part; also who is asking.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Readers {
    Anyone,
    Author,
    Maintainers,
}

#[derive(Debug, Clone)]
pub struct Part {
    pub number: PartNumber,
    pub name: Option<String>,
    pub readers: Readers,
    pub line_count: u64,
    /// Of its redacted text, in bytes.
    pub size: u64,
}

pub struct Chunk {
    pub first_line: u64,
    pub text: String,
}

/// Parts on their way into the database, so that a large one is never in memory as a whole.
pub struct NewParts {
    key: SealingKey,
    parts: Vec<Part>,
    /// Each chunk's part, first line and length in `contents`.
    chunks: Vec<(PartNumber, u64, usize)>,
    contents: SpooledTempFile,
}

impl NewParts {
    pub fn new(key: SealingKey) -> Self {
        Self { key, parts: Vec::new(), chunks: Vec::new(), contents: SpooledTempFile::new(IN_MEMORY_BYTES) }
    }

    pub fn begin(&mut self, number: PartNumber, name: Option<&Redacted>, readers: Readers) {
        self.parts.push(Part {
            number,
            name: name.map(Redacted::to_string),
            readers,
            line_count: 0,
            size: 0,
        });
    }

    /// Adds to the part that was begun last.
    pub fn push(&mut self, block: &RedactedBlock) -> io::Result<()> {
        let Some(part) = self.parts.last_mut() else { return Ok(()) };
        let mut content = zstd::bulk::compress(block.original.as_str().as_bytes(), 1)?;
        if part.readers != Readers::Anyone {
            content = self.key.seal(&content)?;
        }
        part.line_count += block.line_count;
        part.size += block.original.as_str().len() as u64;
        self.chunks.push((part.number, block.first_line, content.len()));
        self.contents.write_all(&content)
    }

    pub async fn insert(mut self, transaction: &mut Transaction, report: ReportId) -> sqlx::Result<()> {
        for part in &self.parts {
            sqlx::query!(
                "INSERT INTO parts (report_id, number, name, readers, line_count, size) VALUES ($1, $2, $3, $4, $5, $6)",
                report.0,
                part.number.0,
                part.name,
                <&str>::from(part.readers),
                part.line_count.cast_signed(),part.size.cast_signed(),
            )
            .execute(&mut **transaction)
            .await?;
        }
        self.contents.rewind()?;
        for (part, first_line, length) in self.chunks {
            let mut content = vec![0; length];
            self.contents.read_exact(&mut content)?;
            sqlx::query!(
                "INSERT INTO chunks (report_id, part, first_line, content) VALUES ($1, $2, $3, $4)",
                report.0,
                part.0,
                first_line.cast_signed(),
                content,
            )
            .execute(&mut **transaction)
            .await?;
        }
        Ok(())
    }
}

pub async fn delete(transaction: &mut Transaction, report: ReportId) -> sqlx::Result<()> {
    sqlx::query!("DELETE FROM parts WHERE report_id = $1", report.0)
        .execute(&mut **transaction)
        .await
        .map(drop)
}

impl Database {
    /// The parts that these readers may read.
    pub async fn parts(&self, report: ReportId, readers: Readers) -> sqlx::Result<Vec<Part>> {
        let rows = sqlx::query!(
            "SELECT number, name, readers, line_count, size FROM parts WHERE report_id = $1 ORDER BY number",
            report.0
        )
        .fetch_all(&self.pool)
        .await?;
        let parts = rows.into_iter().map(|row| {
            Ok(Part {
                number: PartNumber(row.number),
                name: row.name,
                readers: word(&row.readers)?,
                line_count: row.line_count.cast_unsigned(),
                size: row.size.cast_unsigned(),
            })
        });
        let mut parts = parts.collect::<sqlx::Result<Vec<_>>>()?;
        parts.retain(|part| part.readers <= readers);
        Ok(parts)
    }

    /// The chunk that holds a line, or `None` past the part's end.
    pub async fn chunk(
        &self,
        report: ReportId,
        part: &Part,
        line: u64,
        key: &SealingKey,
    ) -> sqlx::Result<Option<Chunk>> {
        if line > part.line_count {
            return Ok(None);
        }
        let row = sqlx::query!(
            "SELECT first_line, content FROM chunks WHERE report_id = $1 AND part = $2 AND first_line <= $3
             ORDER BY first_line DESC LIMIT 1",
            report.0,
            part.number.0,
            line.cast_signed(),
        )
        .fetch_optional(&self.pool)
        .await?;
        let Some(row) = row else { return Ok(None) };
        let compressed =
            if part.readers == Readers::Anyone { row.content } else { key.unseal(&row.content)? };
        let text = io::read_to_string(zstd::Decoder::new(&compressed[..])?)?;
        Ok(Some(Chunk { first_line: row.first_line.cast_unsigned(), text }))
    }
}

impl Chunk {
    pub fn next_line(&self) -> u64 {
        self.first_line + self.text.lines().count().max(1) as u64
    }
}
