//! A report's parts and their redacted text, in chunks of whole lines.

use std::io::{self, Read, Seek, Write};

use sqlx::types::Json;
use tempfile::SpooledTempFile;
use tftriage_engine::redact::{Redacted, RedactedBlock};
use tftriage_intake::SealingKey;
use uuid::Uuid;

use crate::domain::reports::{Audience, Authorship, Part};
use crate::domain::{PartNumber, ReportId};
use crate::store::{Database, Transaction};

const IN_MEMORY_BYTES: usize = 4 << 20;
const STATEMENT_BYTES: usize = 256 << 10;

/// Some whole lines of a part's redacted text.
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

    /// Adds a part, and returns the writer for its text.
    pub fn add(
        &mut self,
        number: PartNumber,
        name: Option<&Redacted>,
        readers: Audience,
        authorship: Authorship,
    ) -> PartWriter<'_> {
        let part =
            Part { number, name: name.map(Redacted::to_string), readers, authorship, line_count: 0, size: 0 };
        let Self { key, parts, chunks, contents } = self;
        PartWriter { key, part: parts.push_mut(part), chunks, contents }
    }

    pub(super) fn into_list(self) -> Vec<Part> {
        self.parts
    }
}

/// Writes the text of one of the [`NewParts`].
pub struct PartWriter<'p> {
    key: &'p SealingKey,
    part: &'p mut Part,
    chunks: &'p mut Vec<(PartNumber, u64, usize)>,
    contents: &'p mut SpooledTempFile,
}

impl PartWriter<'_> {
    /// Appends a block, which is sealed unless the part was sent in clear.
    pub fn push(&mut self, block: &RedactedBlock) -> io::Result<()> {
        let mut content = zstd::bulk::compress(block.original.as_str().as_bytes(), 1)?;
        if self.part.readers != Audience::Anyone {
            content = self.key.seal(&content)?;
        }
        self.part.line_count += block.line_count;
        self.part.size += block.original.as_str().len() as u64;
        self.chunks.push((self.part.number, block.first_line, content.len()));
        self.contents.write_all(&content)
    }
}

/// The parts and chunks that go into one statement.
#[derive(Default)]
struct Rows<'p> {
    parts: Vec<(Uuid, &'p Part)>,
    /// Each chunk's report, part, first line and content.
    chunks: (Vec<Uuid>, Vec<i32>, Vec<i64>, Vec<Vec<u8>>),
    bytes: usize,
}

pub(super) async fn insert(
    transaction: &mut Transaction,
    reports: Vec<(ReportId, &mut NewParts)>,
) -> sqlx::Result<()> {
    let mut rows = Rows::default();
    for (report, NewParts { parts, chunks, contents, .. }) in reports {
        rows.parts.extend(parts.iter().map(|part| (report.0, part)));
        contents.rewind()?;
        for &(part, first_line, length) in &*chunks {
            let mut content = vec![0; length];
            contents.read_exact(&mut content)?;
            rows.chunks.extend([(report.0, part.0, first_line.cast_signed(), content)]);
            rows.bytes += length;
            if rows.bytes > STATEMENT_BYTES {
                std::mem::take(&mut rows).insert(transaction).await?;
            }
        }
    }
    rows.insert(transaction).await
}

impl Rows<'_> {
    async fn insert(self, transaction: &mut Transaction) -> sqlx::Result<()> {
        let (owners, parts): (Vec<_>, Vec<_>) = self.parts.into_iter().unzip();
        let (reports, numbers, first_lines, contents) = self.chunks;
        sqlx::query!(
            "WITH listed AS (
                 INSERT INTO parts SELECT report, number, name, readers, line_count, size, authorship
                 FROM ROWS FROM (unnest($1::uuid[]), jsonb_populate_recordset(NULL::parts, $2)) AS new (report)
             )
             INSERT INTO chunks SELECT * FROM unnest($3::uuid[], $4::integer[], $5::bigint[], $6::bytea[])",
            &owners,
            Json(parts) as _,
            &reports,
            &numbers,
            &first_lines,
            &contents,
        )
        .execute(&mut **transaction)
        .await
        .map(drop)
    }
}

pub async fn delete(transaction: &mut Transaction, report: ReportId) -> sqlx::Result<()> {
    sqlx::query!("DELETE FROM parts WHERE report_id = $1", report.0)
        .execute(&mut **transaction)
        .await
        .map(drop)
}

impl Database {
    /// Loads the chunk that holds a line, or returns `None` past the part's end.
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
            if part.readers == Audience::Anyone { Ok(row.content) } else { key.unseal(&row.content) };
        let text = compressed.and_then(|compressed| io::read_to_string(zstd::Decoder::new(&compressed[..])?));
        let text = text.map_err(|error| sqlx::Error::Decode(error.into()))?;
        Ok(Some(Chunk { first_line: row.first_line.cast_unsigned(), text }))
    }
}

impl Chunk {
    /// Returns the number of the first line after the chunk.
    pub fn next_line(&self) -> u64 {
        self.first_line + self.text.lines().count().max(1) as u64
    }
}
