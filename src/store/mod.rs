//! The fold cache.
//!
//! A [`Shelf`] is a folder for one prepared data set and way of splitting it. Its files are sequences of
//! checksummed sections, each with some folds of one classifier. Files never change and arrive by rename, so
//! machines can share a cache with no lock.

mod key;
mod pair;
mod section;
mod shelf;

pub use key::{Key, KeyBuilder};
pub use pair::Pair;
pub use section::{Batch, Finished, Outcome};
pub use shelf::{Index, Shelf};

use std::path::{Path, PathBuf};
use std::{fs, io};
use tempfile::{NamedTempFile, TempDir};

/// Raise this when the layout of a file changes. Each version has its own folder.
const VERSION: u32 = 1;
const TEMPORARY_PREFIX: &str = ".tenfold-";

pub struct Store {
    root: PathBuf,
    scratch: Option<TempDir>,
}

impl Store {
    /// Nothing is created until there is something to store.
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), scratch: None }
    }

    /// An empty store that is removed when dropped.
    pub fn scratch() -> io::Result<Self> {
        let folder = TempDir::with_prefix("tenfold-")?;
        Ok(Self { root: folder.path().to_owned(), scratch: Some(folder) })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The message for an error met while reading.
    pub fn unreadable(&self, error: &io::Error) -> String {
        format!("cannot read the cache {}: {error}; choose another with --cache", self.root.display())
    }

    pub fn is_scratch(&self) -> bool {
        self.scratch.is_some()
    }

    pub fn downloads(&self) -> PathBuf {
        self.root.join("downloads")
    }

    pub fn shelf(&self, key: Key) -> Shelf {
        Shelf { folder: self.shelves_folder().join(key.to_string()), key, is_durable: !self.is_scratch() }
    }

    pub fn shelves(&self) -> io::Result<Vec<Shelf>> {
        let keys = list(&self.shelves_folder())?.into_iter().filter_map(|path| Key::parse(path.file_name()?.to_str()?));
        Ok(keys.map(|key| self.shelf(key)).collect())
    }

    /// Fails now if storing a fold would fail later.
    pub fn check_writable(&self) -> io::Result<()> {
        temporary_in(&self.shelves_folder()).map(drop)
    }

    fn shelves_folder(&self) -> PathBuf {
        self.root.join(format!("v{VERSION}"))
    }
}

/// A hidden file, to be renamed once complete. It has ordinary permissions, so that colleagues can read it.
pub fn temporary_in(folder: &Path) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    tempfile::Builder::new().prefix(TEMPORARY_PREFIX).rand_bytes(16).make_in(folder, |path| fs::File::create_new(path))
}

pub fn is_temporary(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(TEMPORARY_PREFIX))
}

/// A folder's entries by name; none if it does not exist.
pub fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        entries => entries?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?,
    };
    paths.sort();
    Ok(paths)
}

#[cfg(test)]
mod tests;
