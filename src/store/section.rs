//! The unit of storage: some folds of one classifier.
//!
//! A section is `TFLD`, the version, the header's length and the body's length (each 8 bytes, little-endian), a
//! JSON header, a Zstandard body with each fold's numbers or reason for failing, and a checksum of all that.

use super::{Key, KeyBuilder, VERSION};
use crate::evaluation::design::FoldId;
use crate::learner::Predictions;
use serde::{Deserialize, Serialize};
use std::io::{self, Read};

const MAGIC: &[u8] = b"TFLD";
const PREFIX: usize = 28;
const CHECKSUM: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Predicted(Predictions),
    Failed(String),
    TimedOut(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finished {
    pub id: FoldId,
    pub seconds: f64,
    pub outcome: Outcome,
}

/// Folds of one classifier, on their way to a shelf.
pub struct Batch<'a> {
    pub classifier: Key,
    /// The scheme and the data set's name, only to tell people what a cache holds.
    pub scheme: &'a str,
    pub dataset: &'a str,
    pub folds: Vec<Finished>,
}

#[derive(Deserialize, Serialize)]
pub struct Header {
    pub(super) classifier: [u8; 16],
    pub scheme: String,
    pub dataset: String,
    pub(super) entries: Vec<Entry>,
}

/// Run, fold, microseconds, what the body holds, and how many bytes of it.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) struct Entry(u32, u32, u64, Content, usize);

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Content {
    Width(usize),
    Failure,
    Timeout,
}

impl Entry {
    pub fn id(self) -> FoldId {
        FoldId { run: self.0, fold: self.1 }
    }

    pub fn seconds(self) -> f64 {
        self.2 as f64 / 1e6
    }

    pub fn is_ok(self) -> bool {
        matches!(self.3, Content::Width(_))
    }

    pub fn length(self) -> usize {
        self.4
    }

    /// Takes the body from where this fold starts.
    pub fn decode(self, body: &[u8]) -> Option<Finished> {
        let bytes = body.get(..self.length())?;
        let reason = || String::from_utf8_lossy(bytes).into_owned();
        let outcome = match self.3 {
            Content::Width(width) => {
                let values = bytes.as_chunks().0.iter().map(|&number| f64::from_le_bytes(number));
                Outcome::Predicted(Predictions::new(width, values.collect()))
            }
            Content::Failure => Outcome::Failed(reason()),
            Content::Timeout => Outcome::TimedOut(reason()),
        };
        Some(Finished { id: self.id(), seconds: self.seconds(), outcome })
    }
}

impl Batch<'_> {
    pub(super) fn encode(&self, shelf: Key) -> io::Result<Vec<u8>> {
        let (mut body, mut entries) = (Vec::new(), Vec::new());
        for Finished { id, seconds, outcome } in &self.folds {
            let start = body.len();
            let content = match outcome {
                Outcome::Predicted(predictions) => {
                    body.extend(predictions.values().iter().flat_map(|value| value.to_le_bytes()));
                    Content::Width(predictions.width())
                }
                Outcome::Failed(reason) | Outcome::TimedOut(reason) => {
                    body.extend(reason.as_bytes());
                    if matches!(outcome, Outcome::Failed(_)) { Content::Failure } else { Content::Timeout }
                }
            };
            entries.push(Entry(id.run, id.fold, (seconds * 1e6).ceil() as u64, content, body.len() - start));
        }
        let (scheme, dataset) = (self.scheme.to_owned(), self.dataset.to_owned());
        let header = serde_json::to_vec(&Header { classifier: self.classifier.0, scheme, dataset, entries })?;
        let body = zstd::bulk::compress(&body, 1)?;
        let numbers = [VERSION.into(), header.len() as u64, body.len() as u64].map(u64::to_le_bytes);
        let mut bytes = [MAGIC, numbers.as_flattened(), &header, &body].concat();
        bytes.extend(checksum(shelf, &bytes));
        Ok(bytes)
    }
}

/// It covers the shelf's key too, so that a file in the wrong folder is not trusted.
fn checksum(shelf: Key, bytes: &[u8]) -> [u8; CHECKSUM] {
    KeyBuilder::default().key(shelf).bytes(bytes).finish().0
}

/// A section as it is stored.
pub(super) struct Raw {
    pub bytes: Vec<u8>,
    body_start: usize,
}

impl Raw {
    /// The next section, unless it does not start like one or is longer than the `available` bytes.
    pub fn read(file: &mut impl Read, available: u64) -> io::Result<Option<Self>> {
        let mut bytes = vec![0; PREFIX];
        let Some(room) = available.checked_sub((PREFIX + CHECKSUM) as u64) else { return Ok(None) };
        file.read_exact(&mut bytes)?;
        let [version, header, body] = [0, 1, 2].map(|at| u64::from_le_bytes(bytes[MAGIC.len()..].as_chunks().0[at]));
        if !bytes.starts_with(MAGIC) || version != u64::from(VERSION) || header.saturating_add(body) > room {
            return Ok(None);
        }
        bytes.resize(PREFIX + (header + body) as usize + CHECKSUM, 0);
        file.read_exact(&mut bytes[PREFIX..])?;
        Ok(Some(Self { bytes, body_start: PREFIX + header as usize }))
    }

    pub fn is_intact(&self, shelf: Key) -> bool {
        let (content, stored) = self.bytes.split_at(self.bytes.len() - CHECKSUM);
        checksum(shelf, content) == stored
    }

    pub fn header(&self) -> Option<Header> {
        serde_json::from_slice(&self.bytes[PREFIX..self.body_start]).ok()
    }

    pub fn body(&self, header: &Header) -> io::Result<Vec<u8>> {
        let length = header.entries.iter().map(|entry| entry.length()).sum();
        zstd::bulk::decompress(&self.bytes[self.body_start..self.bytes.len() - CHECKSUM], length)
    }
}

impl Header {
    pub fn classifier(&self) -> Key {
        Key(self.classifier)
    }

    /// The folds that have predictions.
    pub fn predicted(&self) -> impl Iterator<Item = FoldId> {
        self.entries.iter().filter(|entry| entry.is_ok()).map(|entry| entry.id())
    }
}
