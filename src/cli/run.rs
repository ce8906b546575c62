//! `tenfold run`: computes the missing folds and reports.

use super::resources::{Caching, Resources, Trust};
use super::session::Session;
use super::{Result, Status, notify, overview, print, progress, results, slurm};
use crate::execute::{Agenda, Log, Pace, Shard};
use crate::manifest::Source;
use crate::options::Registry;
use crate::plan::{Plan, Scope};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    pub manifest: PathBuf,
    /// The results folder [default: results/<the manifest's name>]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    pub caching: Caching,
    #[command(flatten)]
    pub resources: Resources,
    #[command(flatten)]
    pub trust: Trust,
    /// Only say what would be computed, and why
    #[arg(long)]
    pub dry_run: bool,
    /// Compute share I of N into the cache, and write no results
    #[arg(long, value_name = "I/N", conflicts_with = "no_cache")]
    shard: Option<Shard>,
    #[command(flatten)]
    pub slurm: slurm::Options,
}

impl Args {
    pub fn out(&self) -> PathBuf {
        self.out.clone().unwrap_or_else(|| results::default_folder(&self.manifest))
    }

    /// Logs differ from run to run, so they lie beside the results folder and not in it.
    pub fn beside_results(&self, suffix: &str) -> PathBuf {
        let out = self.out();
        let name = out.file_name().map(|name| (out.with_file_name(""), name.to_owned()));
        let (folder, mut name) = name.unwrap_or_else(|| (out.clone(), "tenfold".into()));
        name.push(suffix);
        folder.join(name)
    }
}

pub fn run(args: &Args, registry: &Registry) -> Result {
    let scope = if args.shard.is_some() { Scope::Folds } else { Scope::Everything };
    let session =
        Session::open(&Source::read(&args.manifest)?, registry, args.caching.store()?, &args.resources, scope)?;
    let plan = &session.plan;
    if !args.dry_run {
        args.trust.check(plan)?;
    }
    overview::lines(plan).iter().for_each(notify);
    let agenda = match args.shard {
        Some(shard) => session.agenda(&shard.selection(plan))?,
        None => session.agenda(&|_, _, _| true)?,
    };
    if args.dry_run {
        print(forecast(plan, &agenda))?;
    } else if args.shard.is_none() {
        results::check_folder(plan, &args.out())?;
    }
    if args.slurm.slurm {
        return slurm::submit(args, &session, agenda.tally());
    } else if args.dry_run {
        return Ok(Status::Done);
    }
    let suffix = args.shard.map_or(".log".to_owned(), |shard| format!(".shard-{}.log", shard.position));
    let mut computed = session.compute(&agenda, Log::at(args.beside_results(&suffix)))?;
    if computed.halt.is_none() && args.shard.is_none() {
        match results::present(&session, Some(&args.out())) {
            Ok(receipts) if receipts.iter().all(|receipt| receipt.missing == 0) => {}
            Ok(_) => computed.halt = Some(Status::Incomplete),
            Err(error) => {
                notify(error.text());
                computed.halt = Some(Status::Incomplete);
            }
        }
    }
    Ok(session.close(computed))
}

/// A line for each pair with folds to compute, and their total.
fn forecast(plan: &Plan, agenda: &Agenda) -> String {
    let (pace, tally) = (Pace::new(plan, agenda), agenda.tally());
    let estimates = (0..plan.sets.len()).flat_map(|set| pace.fold_seconds(set));
    let (mut text, mut seconds, mut untimed) = (String::new(), 0.0, 0);
    for (((set, contender), chores), estimate) in plan.pairs().zip(agenda.pairs.iter().flatten()).zip(estimates) {
        let (due, all, reason) = (chores.due, chores.due + chores.cached, chores.reason);
        if due > 0 {
            let estimate = estimate.map(|each| each * due as f64);
            let time = estimate.map(|seconds| format!(", about {}", progress::wall_time(seconds))).unwrap_or_default();
            text += &format!("{} on {}: {due} of {all} folds ({reason}){time}\n", contender.name(), set.name);
            estimate.map_or_else(|| untimed += due, |estimate| seconds += estimate);
        }
    }
    let time = match untimed {
        _ if tally.left() == 0 => String::new(),
        0 => format!("; about {}", progress::wall_time(seconds)),
        _ if untimed == tally.left() => "; no earlier timings to estimate from".to_owned(),
        _ => format!("; about {}, plus {untimed} folds with no earlier timings", progress::wall_time(seconds)),
    };
    text + &format!("{} folds: {} to compute, {} cached{time}\n", tally.total, tally.left(), tally.cached)
}
