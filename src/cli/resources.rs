//! The options that say where data and folds are kept and how many threads to use.

use super::{Error, Result, notify};
use crate::manifest::Source;
use crate::options::Registry;
use crate::plan::{Plan, Scope, Surroundings};
use crate::store::Store;
use std::path::PathBuf;

const STACK_BYTES: usize = 16 << 20;

#[derive(clap::Args)]
pub struct CacheFolder {
    /// The folder of finished folds
    #[arg(long, value_name = "DIR", env = "TENFOLD_CACHE", default_value = "results/.cache", global = true)]
    pub cache: PathBuf,
}

#[derive(clap::Args)]
pub struct Caching {
    #[command(flatten)]
    pub folder: CacheFolder,
    /// Neither read the cache nor add to it
    #[arg(long)]
    pub no_cache: bool,
}

impl Caching {
    pub fn store(&self) -> Result<Store> {
        if self.no_cache { scratch_store() } else { Ok(Store::at(&self.folder.cache)) }
    }
}

pub fn scratch_store() -> Result<Store> {
    Store::scratch().map_err(|error| Error::new(format!("cannot make a temporary folder: {error}")))
}

#[derive(clap::Args)]
pub struct Threads {
    /// The number of threads [default: one for each core]
    #[arg(long = "threads", value_name = "N", env = "SLURM_CPUS_PER_TASK")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub count: Option<u16>,
}

impl Threads {
    pub fn start(&self) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.count.map_or(0, usize::from));
        // An error with no cause only says that the threads were started before.
        match pool.stack_size(STACK_BYTES).build_global() {
            Err(error) if std::error::Error::source(&error).is_some() => {
                Err(Error::new(format!("cannot start the threads: {error}; try a lower --threads")))
            }
            _ => Ok(()),
        }
    }
}

#[derive(clap::Args)]
pub struct Resources {
    /// Search this folder, by file name, for data that are missing or have a URL
    #[arg(long, value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    #[command(flatten)]
    pub threads: Threads,
}

impl Resources {
    /// Starts the threads, and reads and checks the manifest's data.
    pub fn plan(&self, source: &Source, registry: &Registry, store: &Store, scope: Scope) -> Result<Plan> {
        self.threads.start()?;
        if let Some(folder) = self.data_dir.as_ref().filter(|folder| !folder.is_dir()) {
            return Err(Error::new(format!("--data-dir {} is not a folder", folder.display())));
        }
        let around = Surroundings { data_dir: self.data_dir.as_deref(), downloads: store.downloads(), notify: &notify };
        Ok(Plan::new(source, registry, &around, scope)?)
    }
}

#[derive(clap::Args)]
pub struct Trust {
    /// Let the manifest run the programs that its `command` classifiers name
    #[arg(long)]
    pub allow_commands: bool,
}

impl Trust {
    pub fn check(&self, plan: &Plan) -> Result<()> {
        let commands = plan.contenders.iter().filter(|contender| contender.is_command());
        let lines: Vec<_> = commands.map(|contender| format!("  {}\n", contender.canonical.escape_debug())).collect();
        if self.allow_commands || lines.is_empty() {
            return Ok(());
        }
        Err(Error::new(format!(
            "this experiment runs commands:\n{}If you trust them, add --allow-commands",
            lines.concat()
        )))
    }
}
