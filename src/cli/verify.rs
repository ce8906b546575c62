//! `tenfold verify`: computes a results folder again from its lock file, and compares.

use super::lock::{self, Lock};
use super::resources::{Resources, Trust, scratch_store};
use super::session::Session;
use super::{Error, Result, Status, folder, notify, print};
use crate::analysis::Study;
use crate::execute::{Gathered, Log, gather};
use crate::manifest::Source;
use crate::options::Registry;
use crate::plan::{Plan, Scope};
use crate::report;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

const MAX_DIFFERENCES: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    results_dir: PathBuf,
    /// Recompute only this many folds, picked at random
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    sample: Option<u32>,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    trust: Trust,
}

/// The positions of a data set and a classifier, and a fold's number.
type Task = (usize, usize, usize);

pub fn run(args: &Args, registry: &Registry) -> Result {
    let folder = &args.results_dir;
    let claimed = Lock::read(folder).map_err(Error::new)?;
    if claimed.tenfold != env!("CARGO_PKG_VERSION") {
        let version = claimed.tenfold.escape_debug();
        notify(format!(
            "note: these results are from tenfold {version}. If they differ here, verify them with that version"
        ));
    }
    let session =
        Session::open(&source(&claimed, folder)?, registry, scratch_store()?, &args.resources, Scope::Everything)?;
    let plan = &session.plan;
    args.trust.check(plan)?;
    let differences = changed_inputs(&claimed, &Lock::new(plan, &[], &[]));
    if !differences.is_empty() {
        return conclude(&differences, "");
    }
    let sample = args.sample.map(|size| sample(plan, size as usize));
    let is_chosen =
        |set, classifier, number| sample.as_ref().is_none_or(|tasks| tasks.contains(&(set, classifier, number)));
    let computed = session.compute(&session.agenda(&is_chosen)?, Log::default())?;
    if computed.halt.is_some() {
        return Ok(session.close(computed));
    }
    let Gathered { study, receipts } = gather(plan, &session.store).map_err(Error::new)?;
    let study = Study { version: claimed.tenfold.clone(), ..study };
    let files = if sample.is_some() { Vec::new() } else { report::render(&study).files };
    let mut differences = changed_folds(plan, &claimed, &Lock::new(plan, &receipts, &[]), is_chosen);
    differences.extend(files.iter().filter_map(|(name, bytes)| changed_file(folder, name, bytes)));
    for (name, hash) in claimed.files.iter().filter(|(name, _)| !files.iter().any(|(made, _)| made == *name)) {
        if folder::content(&folder.join(name)).is_none_or(|bytes| lock::hash(bytes) != *hash) {
            differences.push(format!("{name} is missing, or was changed after the run"));
        }
    }
    let folds = computed.tally.total;
    let confirmed = match sample {
        Some(_) => format!("{folds} random folds were recomputed, and every file has the hash that the lock records"),
        None => format!("all {folds} folds and {} files were recomputed, and are the same", files.len()),
    };
    let status = conclude(&differences, &confirmed)?;
    session.close(computed);
    Ok(status)
}

/// The lock's manifest. Its data are looked for from the folders above the results, then from the working directory.
fn source(lock: &Lock, results: &Path) -> Result<Source> {
    let mut source = Source::new(
        format!("the manifest in {}", results.join(lock::NAME).display()),
        toml::to_string(&lock.manifest)?,
    );
    let first =
        lock.manifest.datasets.iter().flat_map(|entry| entry.path.iter().chain(entry.paths.iter().flatten())).next();
    let above = std::path::absolute(results)?;
    let mut folders = above.ancestors().map(|base| base.join(&lock.folder));
    let found = first.and_then(|path| folders.find(|folder| folder.join(path).is_file()));
    source.folder = found.unwrap_or_else(|| lock.folder.clone().into());
    source.claims = Some(lock.claims.clone().unwrap_or_default());
    Ok(source)
}

fn sample(plan: &Plan, size: usize) -> HashSet<Task> {
    let mut tasks = Vec::new();
    for (position, set) in plan.sets.iter().enumerate() {
        for classifier in (0..plan.contenders.len()).filter(|&classifier| set.obstacles[classifier].is_none()) {
            tasks.extend((0..set.design.fold_count()).map(|number| (position, classifier, number)));
        }
    }
    // An author must not be able to know which folds a reviewer will get.
    let unforeseeable = RandomState::new();
    tasks.sort_by_cached_key(|task| unforeseeable.hash_one(task));
    tasks.into_iter().take(size).collect()
}

fn changed_inputs(claimed: &Lock, actual: &Lock) -> Vec<String> {
    fn changed<'a>(
        a: &'a BTreeMap<String, String>,
        b: &'a BTreeMap<String, String>,
    ) -> impl Iterator<Item = &'a String> {
        let only_in_b = b.keys().filter(|name| !a.contains_key(*name));
        a.keys().filter(|name| a.get(*name) != b.get(*name)).chain(only_in_b)
    }
    let data = changed(&claimed.data, &actual.data).map(|name| format!("data set `{name}`: its data"));
    let options =
        changed(&claimed.classifiers, &actual.classifiers).map(|name| format!("classifier `{name}`: its options"));
    data.chain(options).map(|what| format!("{what} are not those that the results were computed with")).collect()
}

/// The first fold of each pair whose predictions differ.
fn changed_folds(
    plan: &Plan,
    claimed: &Lock,
    actual: &Lock,
    is_chosen: impl Fn(usize, usize, usize) -> bool,
) -> Vec<String> {
    fn by_pair(lock: &Lock) -> HashMap<(&str, &str), &str> {
        lock.predictions.iter().map(|pair| ((&pair.dataset[..], &pair.classifier[..]), &pair.folds[..])).collect()
    }
    let (pairs, width) = ([by_pair(claimed), by_pair(actual)], plan.contenders.len());
    let differences = plan.pairs().enumerate().filter_map(|(at, (set, contender))| {
        let [claimed, actual] = pairs.each_ref().map(|pairs| {
            pairs.get(&(&set.name[..], contender.name())).map_or(Vec::new(), |folds| folds.split(' ').collect())
        });
        let pair = format!("data set `{}`, classifier `{}`", set.name, contender.name());
        if claimed.len() != actual.len() {
            return Some(format!(
                "{pair}: the lock has {} folds, and its manifest asks for {}",
                claimed.len(),
                actual.len()
            ));
        }
        let differs = |&number: &usize| is_chosen(at / width, at % width, number) && claimed[number] != actual[number];
        let number = (0..actual.len()).find(differs)?;
        let how = match (claimed[number], actual[number]) {
            (lock::NO_DIGEST, _) => "the results lack this fold, which can be computed",
            (_, lock::NO_DIGEST) => "the fold failed here",
            _ => "the predictions differ",
        };
        Some(format!("{pair}, {}: {how}", set.design.id(number)))
    });
    differences.collect()
}

/// The first line that differs and, in a CSV file, the cell.
fn changed_file(folder: &Path, name: &str, right: &[u8]) -> Option<String> {
    let Some(found) = folder::content(&folder.join(name)) else { return Some(format!("{name} is missing")) };
    if found == right {
        return None;
    }
    let common = found.iter().zip(right).take_while(|(a, b)| a == b).count();
    let line = right[..common].split(|&byte| byte == b'\n').count();
    let cell = name.ends_with(".csv").then(|| changed_cell(&found, right)).flatten();
    Some(format!("{name}, line {line}{}", cell.unwrap_or_else(|| ": it is not what the folds give".to_owned())))
}

fn changed_cell(found: &[u8], right: &[u8]) -> Option<String> {
    let [mut found, mut right] = [found, right].map(csv::Reader::from_reader);
    let header = right.headers().ok()?.clone();
    let mut rows = found.records().map_while(|row| row.ok()).zip(right.records().map_while(|row| row.ok()));
    let (found, right) = rows.find(|(found, right)| found != right)?;
    let (column, (given, computed)) = header.iter().zip(found.iter().zip(&right)).find(|(_, (a, b))| a != b)?;
    let row: Vec<_> =
        right.iter().take(4).take_while(|cell| !cell.contains('.') || cell.parse::<f64>().is_err()).collect();
    Some(format!(" ({}), column {column}: the file has {given:?}, and the folds give {computed:?}", row.join(", ")))
}

fn conclude(differences: &[String], confirmed: &str) -> Result {
    if differences.is_empty() {
        print(format!("verified: {confirmed}\n"))?;
        return Ok(Status::Done);
    }
    differences.iter().take(MAX_DIFFERENCES).try_for_each(|difference| print(format!("differs: {difference}\n")))?;
    if differences.len() > MAX_DIFFERENCES {
        print(format!("and {} more\n", differences.len() - MAX_DIFFERENCES))?;
    }
    Ok(Status::Incomplete)
}
