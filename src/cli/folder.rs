//! Writing a results folder, so that no reader sees half a file or a mix of two runs.

use super::lock::{self, Lock};
use super::{Error, Result, notify};
use crate::store::{is_temporary, list, temporary_in};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

fn unwritable(folder: &Path, error: &io::Error) -> Error {
    Error::new(format!("cannot write the results to {}: {error}; choose another folder with --out", folder.display()))
}

pub fn check_writable(folder: &Path) -> Result<()> {
    let existing = folder.ancestors().find(|path| path.exists()).unwrap_or(Path::new("."));
    temporary_in(existing).map(drop).map_err(|error| unwritable(folder, &error))
}

/// Replaces the files of an earlier run by these. Other files stay, if need be under another name.
pub fn publish(folder: &Path, files: &[(String, Vec<u8>)]) -> Result<()> {
    replace(folder, files).map_err(|error| unwritable(folder, &error))
}

fn replace(folder: &Path, files: &[(String, Vec<u8>)]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    // Where a folder can be locked, two runs take turns, and any temporary file is that of a killed run.
    let turn = File::open(folder).and_then(|handle| handle.lock().map(|()| handle));
    if turn.is_ok() {
        list(folder)?.iter().filter(|path| is_temporary(path)).for_each(|path| drop(fs::remove_file(path)));
    }
    let mut staged = Vec::new();
    for (name, bytes) in files {
        let path = folder.join(name);
        if content(&path).as_ref() != Some(bytes) {
            let mut file = temporary_in(folder)?;
            file.write_all(bytes).and_then(|()| file.as_file().sync_data())?;
            staged.push((path, file));
        }
    }
    // Every old file goes before the first new one comes. The lock, which lists them, goes last and comes first.
    staged.sort_by_key(|(path, _)| !path.ends_with(lock::NAME));
    let has_lock = files.iter().any(|(name, _)| name == lock::NAME);
    let is_lock_kept = has_lock && staged.first().is_none_or(|(path, _)| !path.ends_with(lock::NAME));
    if has_lock && !folder.join(lock::NAME).exists() {
        // No run has written here, so a file that is in the way is someone's own.
        staged.iter().filter(|(path, _)| path.exists()).try_for_each(|(path, _)| set_aside(path))?;
    }
    let mut outdated = if is_lock_kept { Vec::new() } else { left_over(folder) };
    outdated.retain(|name| !files.iter().any(|(new, _)| new == name));
    for path in outdated.iter().map(|name| folder.join(name)).chain(staged.iter().rev().map(|(path, _)| path.clone())) {
        match fs::remove_file(path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    staged.into_iter().try_for_each(|(path, file)| file.persist(path).map(drop).map_err(|failure| failure.error))
}

fn set_aside(path: &Path) -> io::Result<()> {
    let mut spares = (1..=u32::MAX).map(|number| path.with_added_extension(format!("kept-{number}")));
    let spare = spares.find(|spare| !spare.exists()).ok_or(io::ErrorKind::AlreadyExists)?;
    fs::rename(path, &spare)?;
    notify(format!("note: {} was in the way, and is now {}", path.display(), spare.display()));
    Ok(())
}

/// The files that an earlier run wrote and that no one has edited since.
fn left_over(folder: &Path) -> Vec<String> {
    let Ok(lock) = Lock::read(folder) else { return Vec::new() };
    let is_untouched =
        |(name, hash): &(String, String)| content(&folder.join(name)).is_some_and(|bytes| lock::hash(bytes) == *hash);
    lock.files.into_iter().filter(is_untouched).map(|(name, _)| name).chain([lock::NAME.to_owned()]).collect()
}

/// The bytes of an ordinary file.
pub fn content(path: &Path) -> Option<Vec<u8>> {
    path.is_file().then(|| fs::read(path))?.ok()
}
