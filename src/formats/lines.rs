//! A text file's lines, as bytes.

use super::limits::MAX_LINE_BYTES;
use super::{ReadError, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

const CHUNK_BYTES: u64 = 64 << 10;

/// Lines end in LF, CRLF or CR.
pub struct Lines<'a> {
    path: &'a Path,
    source: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    current: Range<usize>,
    next: usize,
    number: u64,
    is_drained: bool,
    bytes_read: u64,
    /// Known for a plain file only.
    size: Option<u64>,
}

impl<'a> Lines<'a> {
    /// Opens a file, plain or `.gz`.
    pub fn open(path: &'a Path) -> Result<Self> {
        let file = File::open(path).map_err(|error| ReadError::unreadable(path, error))?;
        let is_gzip = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
        let size = file.metadata().ok().map(|metadata| metadata.len());
        Ok(if is_gzip { Self::new(path, MultiGzDecoder::new(file)) } else { Self { size, ..Self::new(path, file) } })
    }

    pub fn new(path: &'a Path, bytes: impl Read + 'a) -> Self {
        let source = Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes));
        Self {
            path,
            source,
            buffer: Vec::new(),
            current: 0..0,
            next: 0,
            number: 0,
            is_drained: false,
            bytes_read: 0,
            size: None,
        }
    }

    pub fn path(&self) -> &'a Path {
        self.path
    }

    /// The current line, without its ending.
    pub fn line(&self) -> &[u8] {
        &self.buffer[self.current.clone()]
    }

    /// The current line's number, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// How many more lines there would be if they were as long as those so far; 0 if that is unknown.
    pub fn likely_to_come(&self) -> usize {
        let passed = self.bytes_read - (self.buffer.len() - self.next) as u64;
        let left = self.size.unwrap_or(0).saturating_sub(passed);
        (self.number as f64 * left as f64 / passed.max(1) as f64) as usize
    }

    pub fn error(&self, message: impl std::fmt::Display) -> ReadError {
        ReadError::at(self.path, self.number, message)
    }

    /// The first bytes of a file that is not yet read.
    pub fn head(&mut self) -> Result<&[u8]> {
        self.fill()?;
        reject_other_content(self.path, &self.buffer)?;
        Ok(&self.buffer)
    }

    /// Moves to the next line. Returns false at the end of the file.
    pub fn advance(&mut self) -> Result<bool> {
        let mut searched = 0;
        loop {
            let rest = &self.buffer[self.next..];
            let end = memchr::memchr2(b'\n', b'\r', &rest[searched..]).map_or(rest.len(), |at| searched + at);
            // One more byte is needed to tell CR from CRLF.
            if end + 1 < rest.len() || self.is_drained {
                let ending = if rest[end..].starts_with(b"\r\n") { 2 } else { usize::from(end < rest.len()) };
                self.current = self.next..self.next + end;
                self.next += end + ending;
                self.number += u64::from(end + ending > 0);
                return Ok(end + ending > 0);
            }
            if end > MAX_LINE_BYTES {
                let message = format!("the line is longer than {} MB", MAX_LINE_BYTES >> 20);
                return Err(ReadError::at(self.path, self.number + 1, message));
            }
            searched = end;
            self.fill()?;
        }
    }

    fn fill(&mut self) -> Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.next));
        self.buffer.reserve(CHUNK_BYTES as usize);
        let read = self.source.by_ref().take(CHUNK_BYTES).read_to_end(&mut self.buffer);
        let read = read.map_err(|error| ReadError::unreadable(self.path, error))?;
        (self.is_drained, self.bytes_read) = (read == 0, self.bytes_read + read as u64);
        Ok(())
    }
}

/// Names what people download or copy in place of their data.
fn reject_other_content(path: &Path, head: &[u8]) -> Result<()> {
    let start = head.trim_ascii_start();
    let begins = |prefix: &[u8]| start.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
    let (message, hint) = if start.is_empty() {
        ("the file is empty", "check the download or the export")
    } else if begins(b"<!doctype") || begins(b"<html") || begins(b"<?xml") {
        ("this is a web page or XML, not a table", "download the raw file")
    } else if begins(b"version https://git-lfs") {
        ("this is a Git LFS pointer, not the data", "run `git lfs pull`")
    } else if begins(b"{\"") || begins(b"[{") {
        ("this is JSON, not a table", "save the data as CSV")
    } else if begins(b"\x1f\x8b") {
        ("the file is compressed with gzip", "end its name in `.gz`")
    } else if begins(b"PK\x03\x04") {
        ("this is a zip archive or a workbook", "unpack an archive; end a workbook's name in `.xlsx`")
    } else if start.iter().take(64).filter(|&&byte| byte == 0).count() > 2 {
        ("the file is binary, or UTF-16 with no byte-order mark", "save it as UTF-8 text")
    } else {
        return Ok(());
    };
    Err(ReadError::new(path, message).with_hint(hint))
}
