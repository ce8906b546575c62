//! `tenfold cache`: shows, checks and prunes the folder of finished folds.

use super::resources::Resources;
use super::{Error, Result, Status, print};
use crate::manifest::Source;
use crate::options::Registry;
use crate::plan::Scope;
use crate::store::{Index, Key, Shelf, Store};
use std::collections::HashSet;
use std::io;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    folder: super::resources::CacheFolder,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List what the cache holds (the default)
    Show,
    /// Check every file; the exit status is 1 if one is damaged
    Check,
    /// Drop what is damaged and merge small files
    Prune {
        /// Also drop the data sets and classifiers that none of these manifests uses
        #[arg(long, value_name = "MANIFEST", num_args = 1..)]
        keep: Vec<PathBuf>,
        /// Drop every fold
        #[arg(long, conflicts_with = "keep")]
        all: bool,
        #[command(flatten)]
        resources: Resources,
    },
}

/// A shelf's key and a classifier's.
type Wanted = HashSet<(Key, Key)>;

#[derive(Default)]
struct Totals {
    folds: usize,
    files: usize,
    bytes: u64,
}

impl Totals {
    fn add(&mut self, index: &Index) {
        let folds = index.headers().flat_map(|header| header.predicted().map(|id| (header.classifier(), id)));
        self.folds += folds.collect::<HashSet<_>>().len();
        self.files += index.files.len();
        self.bytes += index.files.iter().filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum::<u64>();
    }
}

impl std::fmt::Display for Totals {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} folds in {} files, {}", self.folds, self.files, indicatif::DecimalBytes(self.bytes))
    }
}

pub fn run(args: &Args, registry: &Registry) -> Result {
    let store = Store::at(&args.folder.cache);
    let failure = |error: io::Error| Error::new(format!("the cache {}: {error}", store.root().display()));
    let shelves = store.shelves().map_err(failure)?;
    if let Some(Action::Prune { keep, all, resources }) = &args.action {
        let wanted = (*all || !keep.is_empty()).then(|| wanted(keep, registry, &store, resources)).transpose()?;
        let mut before = Totals::default();
        shelves.iter().try_for_each(|shelf| prune(shelf, wanted.as_ref(), &mut before)).map_err(failure)?;
        print(format!("before: {before}\n"))?;
    }
    let (mut totals, mut is_damaged) = (Totals::default(), false);
    for shelf in &shelves {
        let index = shelf.index().map_err(failure)?;
        totals.add(&index);
        is_damaged |= !index.damaged.is_empty();
        index.damaged.iter().try_for_each(|path| print(format!("damaged: {}\n", path.display())))?;
        if let (None | Some(Action::Show), Some(header)) = (&args.action, index.headers().min_by_key(|h| &h.dataset)) {
            let mut own = Totals::default();
            own.add(&index);
            let classifiers = index.headers().map(|header| header.classifier()).collect::<HashSet<_>>().len();
            print(format!("{:.8}  {}: {classifiers} classifiers, {own}\n", shelf.key().to_string(), header.dataset))?;
        }
    }
    let verdict = match (&args.action, is_damaged) {
        (_, true) => "; the next run recomputes what is damaged",
        (Some(Action::Check), false) => "; all intact",
        _ => "",
    };
    print(format!("{}: {totals}{verdict}\n", store.root().display()))?;
    Ok(if is_damaged && matches!(args.action, Some(Action::Check)) { Status::Incomplete } else { Status::Done })
}

fn wanted(manifests: &[PathBuf], registry: &Registry, store: &Store, resources: &Resources) -> Result<Wanted> {
    let mut wanted = Wanted::new();
    for manifest in manifests {
        let plan = resources.plan(&Source::read(manifest)?, registry, store, Scope::Folds)?;
        wanted.extend(plan.pairs().map(|(set, contender)| (set.key, contender.key)));
    }
    Ok(wanted)
}

fn prune(shelf: &Shelf, wanted: Option<&Wanted>, before: &mut Totals) -> io::Result<()> {
    let index = shelf.index()?;
    before.add(&index);
    shelf.merge(&index.files, |classifier| wanted.is_none_or(|wanted| wanted.contains(&(shelf.key(), classifier))))?;
    shelf.sweep()
}
