//! `tenfold check`: finds errors and flaws, and trains nothing.

use super::resources::{Caching, Resources};
use super::{Error, Result, Status, overview, print};
use crate::analysis::impossible_claims;
use crate::evaluation::design::Method;
use crate::execute::describe;
use crate::manifest::Source;
use crate::options::Registry;
use crate::plan::{Plan, Scope, Set};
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
    let applicable = |set: &Set| set.obstacles.iter().filter(|obstacle| obstacle.is_none()).count();
    let folds: usize = plan.sets.iter().map(|set| set.design.fold_count() * applicable(set)).sum();
    let mut lines = overview::lines(&plan);
    lines.extend(impossible(&plan)?);
    lines.push(format!("{} is valid: {folds} folds\n", args.manifest.display()));
    print(lines.join("\n"))?;
    Ok(Status::Done)
}

/// The claims that no confusion matrix gives, on the data sets whose every row is tested exactly once.
fn impossible(plan: &Plan) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for (position, set) in plan.sets.iter().enumerate() {
        let tests_all =
            matches!(set.design.method, Method::CrossValidation { .. } | Method::CrossValidationOf2001 { .. });
        if !tests_all || set.design.runs > 1 || set.is_regression() || plan.settings.claims.is_empty() {
            continue;
        }
        let info = describe(set, &*set.load().map_err(Error::new)?);
        for (claims, reason) in impossible_claims(&plan.settings, position, &info) {
            let classifier = &plan.contenders[plan.settings.claims[claims[0]].classifier];
            lines.push(format!("impossible claim: {} on {}: {reason}", classifier.name(), set.name));
        }
    }
    Ok(lines)
}
