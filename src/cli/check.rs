//! `tenfold check`: finds errors and flaws, and trains nothing.

use super::resources::{Caching, Resources};
use super::{Result, Status, overview, print};
use crate::manifest::Source;
use crate::options::Registry;
use crate::plan::Scope;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    manifest: PathBuf,
    #[command(flatten)]
    caching: Caching,
    #[command(flatten)]
    resources: Resources,
}

pub fn run(args: &Args, registry: &Registry) -> Result {
    let plan =
        args.resources.plan(&Source::read(&args.manifest)?, registry, &args.caching.store()?, Scope::Everything)?;
    let applicable = |set: &crate::plan::Set| set.obstacles.iter().filter(|obstacle| obstacle.is_none()).count();
    let folds: usize = plan.sets.iter().map(|set| set.design.fold_count() * applicable(set)).sum();
    let mut lines = overview::lines(&plan);
    lines.push(format!("{} is valid: {folds} folds\n", args.manifest.display()));
    print(lines.join("\n"))?;
    Ok(Status::Done)
}
