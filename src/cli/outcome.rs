//! How a command ends, and how it writes its results.

use crate::manifest::Invalid;
use std::io::{self, Write};

/// The process's exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    /// Done, but a fold failed or a verification differs.
    Incomplete = 1,
    BadInput = 2,
    /// Stopped by a signal, with the finished folds kept.
    Interrupted = 130,
}

/// Why a command stopped. `?` turns any error into one.
#[derive(Debug)]
pub enum Error {
    /// A sentence, which is printed after `error: `.
    Message(String),
    /// Finished text, such as an annotated manifest line.
    Rendered(String),
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self::Message(message.into())
    }

    pub(super) fn text(&self) -> String {
        match self {
            Self::Message(message) => format!("error: {message}"),
            Self::Rendered(text) => text.trim_end().to_owned(),
        }
    }
}

impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        Self::new(error.to_string())
    }
}

impl From<Invalid> for Error {
    fn from(Invalid(text): Invalid) -> Self {
        Self::Rendered(text)
    }
}

pub type Result<T = Status> = std::result::Result<T, Error>;

/// Writes to standard output. A reader that has left early, as `head` does, is no error.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error. A terminal that has closed must not end an overnight run, as `eprintln!` would.
pub fn notify(line: impl std::fmt::Display) {
    let _ = writeln!(io::stderr().lock(), "{line}");
}
