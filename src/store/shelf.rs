//! One folder of the cache: listing, adding and merging its files.

use super::section::{Batch, Header, Raw};
use super::{Key, TEMPORARY_PREFIX, is_temporary, list, temporary_in};
use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

const EXTENSION: &str = "folds";
/// Merging rewrites the whole shelf, which is not worth it for every added classifier.
const TIDY_FILES: usize = 4;
/// How often to look again when another run has just merged the files.
pub(super) const ATTEMPTS: usize = 20;

#[derive(Clone)]
pub struct Shelf {
    pub(super) folder: PathBuf,
    pub(super) key: Key,
    pub(super) is_durable: bool,
}

/// What a shelf held when it was read.
#[derive(Default)]
pub struct Index {
    pub files: Vec<PathBuf>,
    /// Files that are cut off or fail a checksum. Their intact sections still count.
    pub damaged: Vec<PathBuf>,
    pub(super) sections: HashMap<Key, Vec<Located>>,
}

pub(super) struct Located {
    pub header: Header,
    pub file: usize,
    pub offset: u64,
}

impl Index {
    pub fn headers(&self) -> impl Iterator<Item = &Header> {
        self.sections.values().flatten().map(|section| &section.header)
    }
}

fn has_vanished(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle)
}

impl Shelf {
    pub fn key(&self) -> Key {
        self.key
    }

    /// Reads and checks every file.
    pub fn index(&self) -> io::Result<Index> {
        let settled = |index: &io::Result<Index>| !index.as_ref().is_err_and(has_vanished);
        (1..ATTEMPTS).map(|_| self.try_index()).find(settled).unwrap_or_else(|| self.try_index())
    }

    fn try_index(&self) -> io::Result<Index> {
        let mut index = Index { files: self.files()?, ..Index::default() };
        for (file, path) in index.files.iter().enumerate() {
            let is_whole = self.read(path, |header, _, offset| {
                index.sections.entry(header.classifier()).or_default().push(Located { header, file, offset });
                Ok(())
            })?;
            index.damaged.extend((!is_whole).then(|| path.clone()));
        }
        Ok(index)
    }

    /// The newest first, so that the latest of several failures is the one that counts.
    pub fn files(&self) -> io::Result<Vec<PathBuf>> {
        let mut files = list(&self.folder)?;
        files.retain(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
        files.sort_by_cached_key(|path| std::cmp::Reverse(fs::metadata(path).and_then(|file| file.modified()).ok()));
        Ok(files)
    }

    /// Visits each intact section with its offset, and says whether the whole file is intact.
    fn read(&self, path: &Path, mut visit: impl FnMut(Header, &Raw, u64) -> io::Result<()>) -> io::Result<bool> {
        let file = File::open(path)?;
        let (length, mut offset) = (file.metadata()?.len(), 0);
        let (mut file, mut is_whole) = (BufReader::new(file), length > 0);
        while let Some(raw) = Raw::read(&mut file, length - offset)? {
            match raw.is_intact(self.key).then(|| raw.header()).flatten() {
                Some(header) => visit(header, &raw, offset)?,
                None => is_whole = false,
            }
            offset += raw.bytes.len() as u64;
        }
        Ok(is_whole && offset == length)
    }

    /// Stores the batches as one new file.
    pub fn add(&self, batches: &[Batch]) -> io::Result<Option<PathBuf>> {
        self.create(|file| batches.iter().try_for_each(|batch| file.write_all(&batch.encode(self.key)?)))
    }

    /// Replaces files by one that has their intact sections, less those of unwanted classifiers and those that add
    /// no fold. Runs may do this at the same time: each removes only what it has copied.
    pub fn merge(&self, files: &[PathBuf], is_wanted: impl Fn(Key) -> bool) -> io::Result<Option<PathBuf>> {
        let mut seen = HashSet::new();
        let merged = self.create(|output| {
            let mut copy = |header: Header, raw: &Raw, _| {
                let folds = header.entries.iter().map(|entry| (header.classifier, entry.id(), entry.is_ok()));
                let adds = folds.filter(|&fold| seen.insert(fold)).count() > 0;
                if adds && is_wanted(header.classifier()) { output.write_all(&raw.bytes) } else { Ok(()) }
            };
            files.iter().try_for_each(|path| match self.read(path, &mut copy) {
                Err(error) if has_vanished(&error) => Ok(()),
                read => read.map(drop),
            })
        })?;
        // A file that cannot be removed is only a spare copy.
        files.iter().for_each(|path| drop(fs::remove_file(path)));
        Ok(merged)
    }

    /// Merges the shelf's files if there are many.
    pub fn tidy(&self) -> io::Result<()> {
        let files = self.files()?;
        if self.is_durable && files.len() > TIDY_FILES { self.merge(&files, |_| true).map(drop) } else { Ok(()) }
    }

    /// Removes the half-written files of runs that were killed over an hour ago, and then the folder if it is empty.
    pub fn sweep(&self) -> io::Result<()> {
        for path in list(&self.folder)?.into_iter().filter(|path| is_temporary(path)) {
            if fs::metadata(&path)?.modified()?.elapsed().is_ok_and(|age| age > Duration::from_secs(3600)) {
                fs::remove_file(path)?;
            }
        }
        if list(&self.folder)?.is_empty() && self.folder.exists() { fs::remove_dir(&self.folder) } else { Ok(()) }
    }

    /// Writes a file under a name of its own; none if nothing was written.
    fn create(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<Option<PathBuf>> {
        let file = temporary_in(&self.folder)?;
        let mut output = BufWriter::new(file.as_file());
        fill(&mut output).and_then(|()| output.flush())?;
        drop(output);
        if file.as_file().metadata()?.len() == 0 {
            return Ok(None);
        }
        let unique = file.path().file_name().unwrap_or_default().to_string_lossy().replace(TEMPORARY_PREFIX, "");
        let path = self.folder.join(unique).with_extension(EXTENSION);
        if self.is_durable {
            file.as_file().sync_data()?;
        }
        file.persist(&path)?;
        if self.is_durable {
            // Not every system can sync a folder.
            drop(File::open(&self.folder).and_then(|folder| folder.sync_all()));
        }
        Ok(Some(path))
    }
}
