//! Finding the files that a manifest names.

use super::download;
use crate::formats::dataset_name;
use crate::manifest::{DatasetEntry, Manifest, Place, Problem};
use std::path::{Path, PathBuf};

/// Where data may be found besides the manifest's folder.
pub struct Surroundings<'a> {
    /// Searched by file name, with its subfolders.
    pub data_dir: Option<&'a Path>,
    pub downloads: PathBuf,
    /// Is told of each file that is found in `data_dir` or downloaded.
    pub notify: &'a dyn Fn(String),
}

/// One data set of the manifest, after globs are expanded.
#[derive(Clone)]
pub struct Entry {
    pub name: String,
    pub written: DatasetEntry,
    pub place: Place,
}

impl Entry {
    /// The place to blame for what is in the files.
    pub fn files_place(&self) -> Place {
        self.place.at([("path", self.written.path.is_some()), ("url", self.written.url.is_some())]
            .into_iter()
            .find_map(|(key, is_given)| is_given.then_some(key))
            .unwrap_or("paths"))
    }
}

pub fn expand(manifest: &Manifest, folder: &Path, around: &Surroundings, problems: &mut Vec<Problem>) -> Vec<Entry> {
    let list = Place::top("datasets");
    if manifest.datasets.is_empty() {
        let hint = "add a [[datasets]] table with `path = \"...\"`".to_owned();
        problems.push(list.problem("the manifest has no data sets").hint(hint));
    }
    let mut entries = Vec::new();
    for (position, written) in manifest.datasets.iter().enumerate() {
        let place = list.at(position);
        let mut add = |name: String, mut written: DatasetEntry| {
            written.name = Some(name.clone());
            entries.push(Entry { name, written, place: place.clone() });
        };
        let name_of = |file: &str| written.name.clone().unwrap_or_else(|| dataset_name(Path::new(file_name(file))));
        match (&written.path, &written.paths, &written.url) {
            _ if written.name.as_ref().is_some_and(|name| name.trim().is_empty()) => {
                problems.push(place.at("name").problem("a name cannot be empty"));
            }
            (Some(pattern), None, None) => match &matches(pattern, folder, around)[..] {
                [_, _, ..] if written.name.is_some() => {
                    let problem =
                        place.at("name").problem("one name cannot serve the several files that `path` matches");
                    problems.push(problem.hint("remove `name`, or join the files with `paths = [...]`".to_owned()));
                }
                paths => {
                    let with_path = |path: &String| DatasetEntry { path: Some(path.clone()), ..written.clone() };
                    paths.iter().for_each(|path| add(name_of(path), with_path(path)));
                }
            },
            (None, Some(patterns), None) if !patterns.is_empty() => {
                let paths: Vec<_> = patterns.iter().flat_map(|pattern| matches(pattern, folder, around)).collect();
                add(name_of(&paths[0]), DatasetEntry { paths: Some(paths), ..written.clone() });
            }
            (None, None, Some(url)) => add(name_of(url_path(url)), written.clone()),
            _ => problems.push(place.problem("a data set needs exactly one of `path`, `paths` and `url`")),
        }
    }
    entries
}

/// The last part of a path, which may have been written on Windows.
fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn url_path(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or(url)
}

fn glob_in(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(pattern);
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let paths = glob::glob_with(&pattern.to_string_lossy(), options).into_iter().flatten().flatten();
    paths.filter(|path| path.is_file()).collect()
}

/// The paths that a pattern stands for, written as the manifest would; the pattern itself if there is none.
fn matches(pattern: &str, folder: &Path, around: &Surroundings) -> Vec<String> {
    let pattern = if folder.join(pattern).exists() { pattern.to_owned() } else { pattern.replace('\\', "/") };
    if !pattern.contains(['*', '?', '[']) || folder.join(&pattern).exists() {
        return vec![pattern];
    }
    let base = std::path::absolute(folder.join(".")).unwrap_or_default();
    let mut paths = glob_in(&base, &pattern);
    if Path::new(&pattern).is_relative() {
        paths = paths.iter().map(|path| path.strip_prefix(&base).unwrap_or(path).to_owned()).collect();
    }
    if let (true, Some(data_dir)) = (paths.is_empty(), around.data_dir) {
        let found = glob_in(data_dir, &format!("**/{}", file_name(&pattern)));
        paths = found.iter().filter_map(|path| Some(Path::new(&pattern).with_file_name(path.file_name()?))).collect();
    }
    let mut paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy().replace('\\', "/")).collect();
    paths.sort();
    paths.dedup();
    if paths.is_empty() { vec![pattern] } else { paths }
}

/// The entry's files on this machine, with its test file last.
pub fn files(entry: &Entry, folder: &Path, around: &Surroundings) -> Result<Vec<PathBuf>, Vec<Problem>> {
    let Entry { written, place, .. } = entry;
    let is_hash = |text: &String| text.len() == 64 && text.bytes().all(|digit| digit.is_ascii_hexdigit());
    let complaint = match &written.sha256 {
        Some(hash) if !is_hash(hash) => Some("`sha256` must be 64 hexadecimal digits"),
        Some(_) if written.paths.is_some() => Some("`sha256` is for one file, not for `paths`"),
        None if written.url.is_some() => Some("a `url` needs the file's `sha256`"),
        _ => None,
    };
    if let Some(complaint) = complaint {
        return Err(vec![place.at("sha256").problem(complaint)]);
    }
    let local = |path: &String, place: Place| {
        let here = folder.join(path);
        let found = if here.is_file() { Some(here.clone()) } else { search(file_name(path), around, &place)? };
        let hint =
            written.source.clone().unwrap_or("paths start from the manifest's folder; see also --data-dir".into());
        found.ok_or_else(|| place.problem(format!("there is no file {}", here.display())).item(path).hint(hint))
    };
    let remote = |url: &String| {
        let (name, place) = (file_name(url_path(url)), place.at("url"));
        let fetch = || download::fetch(url, name, written.sha256.as_deref().unwrap_or_default(), around);
        let hint = format!("or put {name} in a folder and name that with --data-dir");
        search(name, around, &place)?.map_or_else(|| fetch().map_err(|cause| place.problem(cause).hint(hint)), Ok)
    };
    let paths = written.path.iter().chain(written.paths.iter().flatten());
    let mut found: Vec<_> = paths.map(|path| local(path, entry.files_place())).collect();
    found.extend(written.url.iter().map(remote));
    found.extend(written.test.iter().map(|path| local(path, place.at("test"))));
    if let (Some(expected), Ok(path)) = (&written.sha256, &found[0]) {
        let checked = download::check(path, &path.display().to_string(), expected);
        checked.map_err(|cause| vec![place.at("sha256").problem(cause)])?;
    }
    let problems: Vec<_> = found.iter().filter_map(|file| file.clone().err()).collect();
    if problems.is_empty() { Ok(found.into_iter().flatten().collect()) } else { Err(problems) }
}

fn search(name: &str, around: &Surroundings, place: &Place) -> Result<Option<PathBuf>, Problem> {
    let Some(data_dir) = around.data_dir else { return Ok(None) };
    match &glob_in(data_dir, &format!("**/{}", glob::Pattern::escape(name)))[..] {
        [] => Ok(None),
        [path] => {
            (around.notify)(format!("using {}", path.display()));
            Ok(Some(path.clone()))
        }
        [first, second, ..] => {
            let message = format!("`{name}` is ambiguous: it is both {} and {}", first.display(), second.display());
            Err(place.problem(message).hint("give a narrower --data-dir".to_owned()))
        }
    }
}
