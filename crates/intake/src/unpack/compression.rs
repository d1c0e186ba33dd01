//! Decompression of files that hold one stream or several, with or without padding after them.

use std::io::{self, BufRead, BufReader, Read};

use bzip2::bufread::BzDecoder;
use flate2::bufread::GzDecoder;
use lzma_rust2::XzReader;

use super::format::Compression;

/// A 128 MiB window, which is what `zstd --long` and `--ultra` use by default.
const MAX_ZSTD_WINDOW_LOG: u32 = 27;
/// The same for xz, whose highest level takes 65 MiB.
const MAX_XZ_MEMORY_KIB: u32 = 129 << 10;
/// Each stream costs a new decoder. Parallel compressors write fewer than this for 2 GiB.
const MAX_STREAMS: usize = 100_000;
/// What tapes and block devices, text transfers and editors add to the end of a file.
const PADDING: &[u8] = b"\0\x1a \t\r\n";

type Input<'i> = BufReader<&'i mut dyn Read>;

pub fn decompress<'i>(compression: Compression, input: &'i mut dyn Read) -> io::Result<Box<dyn Read + 'i>> {
    let input = BufReader::with_capacity(64 << 10, input);
    match compression {
        Compression::Gzip => streams(input, |input| Ok(GzDecoder::new(input)), GzDecoder::into_inner),
        Compression::Bzip2 => streams(input, |input| Ok(BzDecoder::new(input)), BzDecoder::into_inner),
        Compression::Xz => streams(input, open_xz, XzReader::into_inner),
        Compression::Zstd => streams(input, open_zstd, zstd::Decoder::finish),
    }
}

fn open_xz(input: Input<'_>) -> io::Result<XzReader<Input<'_>>> {
    Ok(XzReader::new_mem_limit(input, false, MAX_XZ_MEMORY_KIB))
}

fn open_zstd(input: Input<'_>) -> io::Result<zstd::Decoder<'static, Input<'_>>> {
    let mut decoder = zstd::Decoder::with_buffer(input)?.single_frame();
    decoder.window_log_max(MAX_ZSTD_WINDOW_LOG)?;
    Ok(decoder)
}

fn streams<'i, D: Read + 'i>(
    input: Input<'i>,
    open: fn(Input<'i>) -> io::Result<D>,
    close: fn(D) -> Input<'i>,
) -> io::Result<Box<dyn Read + 'i>> {
    Ok(Box::new(Streams { decoder: Some(open(input)?), open, close, count: 1 }))
}

/// Reads one stream after another. Anything else after a stream is an error, since it would be lost.
struct Streams<'i, D> {
    /// `None` once the input has ended.
    decoder: Option<D>,
    open: fn(Input<'i>) -> io::Result<D>,
    close: fn(D) -> Input<'i>,
    count: usize,
}

impl<D> Streams<'_, D> {
    fn open_next(&mut self) -> io::Result<()> {
        let Some(mut input) = self.decoder.take().map(self.close) else { return Ok(()) };
        skip_padding(&mut input)?;
        if input.fill_buf()?.is_empty() {
            return Ok(());
        }
        self.count += 1;
        if self.count > MAX_STREAMS {
            return Err(io::ErrorKind::InvalidData.into());
        }
        self.decoder = Some((self.open)(input)?);
        Ok(())
    }
}

impl<D: Read> Read for Streams<'_, D> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let length = decoder.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            self.open_next()?;
        }
        Ok(0)
    }
}

fn skip_padding(input: &mut impl BufRead) -> io::Result<()> {
    loop {
        let padding = input.fill_buf()?.iter().take_while(|byte| PADDING.contains(byte)).count();
        if padding == 0 {
            return Ok(());
        }
        input.consume(padding);
    }
}
