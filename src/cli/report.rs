//! `tenfold report`: the tables, from the cache alone.

use super::resources::{CacheFolder, Resources};
use super::session::{Computed, Session};
use super::{Error, Result, Status, notify, overview, pick, results};
use crate::analysis::Test;
use crate::execute::{Receipt, Tally};
use crate::manifest::{self, Source};
use crate::options::Registry;
use crate::plan::{Plan, Scope};
use crate::store::Store;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    manifest: PathBuf,
    /// The results folder [default: results/<the manifest's name>, or with an override none]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    folder: CacheFolder,
    #[command(flatten)]
    resources: Resources,
}

#[derive(clap::Args, Default, PartialEq)]
struct Overrides {
    /// A metric in place of the manifest's; the first one ranks
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    metric: Vec<String>,
    /// The classifier to mark the others against
    #[arg(long, value_name = "NAME")]
    baseline: Option<String>,
    /// The significance test
    #[arg(long)]
    test: Option<Test>,
    /// The significance level
    #[arg(long)]
    alpha: Option<f64>,
}

impl Overrides {
    fn apply(&self, plan: &mut Plan) -> Result<()> {
        let mut metrics = Vec::new();
        for name in &self.metric {
            let refuse = |(message, hint): (String, Option<_>)| format!("{message}; {}", hint.unwrap_or(String::new()));
            let metric = manifest::metric(name).map_err(refuse).map_err(Error::new)?;
            plan.misfit(metric).map_or(Ok(()), |message| Err(Error::new(message)))?;
            metrics.extend((!metrics.contains(&metric)).then_some(metric));
        }
        if !metrics.is_empty() {
            plan.settings.metrics = metrics;
        }
        if self.baseline.is_some() {
            plan.settings.baseline = pick::classifier(plan, "--baseline", self.baseline.as_deref())?;
        }
        plan.settings.test = self.test.unwrap_or(plan.settings.test);
        plan.settings.alpha = self.alpha.unwrap_or(plan.settings.alpha);
        let is_level = plan.settings.alpha > 0.0 && plan.settings.alpha < 1.0;
        if is_level { Ok(()) } else { Err(Error::new("--alpha must be between 0 and 1")) }
    }
}

pub fn run(args: &Args, registry: &Registry) -> Result {
    let (source, store) = (Source::read(&args.manifest)?, Store::at(&args.folder.cache));
    let mut session = Session::open(&source, registry, store, &args.resources, Scope::Everything)?;
    args.overrides.apply(&mut session.plan)?;
    overview::lines(&session.plan).iter().for_each(notify);
    let agenda = session.agenda(&|_, _, _| true)?;
    let tally = agenda.tally();
    if tally.cached == 0 && tally.total > 0 && !agenda.pairs.iter().flatten().any(|pair| pair.has_failed) {
        let cache = args.folder.cache.display();
        notify(format!("error: all {} folds are missing from the cache {cache}; use `tenfold run`", tally.total));
        return Ok(Status::Incomplete);
    }
    let is_plain = args.overrides == Overrides::default();
    let out = args.out.clone().or_else(|| is_plain.then(|| results::default_folder(&args.manifest)));
    out.as_deref().map_or(Ok(()), |out| results::check_folder(&session.plan, out))?;
    let receipts = results::present(&session, out.as_deref())?;
    let sum = |count: fn(&Receipt) -> usize| receipts.iter().map(count).sum::<usize>();
    let (failed, missing) = (sum(|receipt| receipt.failed), sum(|receipt| receipt.missing));
    if missing > 0 {
        notify(format!("{missing} folds are missing from the cache; `tenfold run` computes them"));
    }
    let tally = Tally { failed, cached: tally.total - failed - missing, ..tally };
    Ok(session.close(Computed { tally, halt: (missing > 0).then_some(Status::Incomplete) }))
}
