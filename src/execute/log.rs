//! Where failures and the messages of users' own programs go.

use super::lock;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

/// A file that is created by its first line and only ever added to, or else standard error.
#[derive(Default)]
pub struct Log {
    path: Option<PathBuf>,
    file: Mutex<Option<File>>,
}

impl Log {
    pub fn at(path: PathBuf) -> Self {
        Self { path: Some(path), file: Mutex::default() }
    }

    /// The file, if this run has written to it.
    pub fn used_path(&self) -> Option<&Path> {
        self.path.as_deref().filter(|_| lock(&self.file).is_some())
    }

    pub(super) fn line(&self, text: &str) {
        if self.append(text).is_err() {
            drop(writeln!(io::stderr().lock(), "{text}"));
        }
    }

    fn append(&self, text: &str) -> io::Result<()> {
        let path = self.path.as_ref().ok_or(io::ErrorKind::NotFound)?;
        let mut open = lock(&self.file);
        let file = match &mut *open {
            Some(file) => file,
            None => {
                path.parent().map(fs::create_dir_all).transpose()?;
                open.insert(File::options().create(true).append(true).open(path)?)
            }
        };
        file.write_all(format!("{} {text}\n", humantime::format_rfc3339_seconds(SystemTime::now())).as_bytes())
    }
}
