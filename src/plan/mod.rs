//! From a manifest to data sets, folds and classifiers, with every error found before any fold runs.

mod contender;
mod download;
mod flaws;
mod locate;
mod prepare;
mod relabel;
mod set;

pub use contender::Contender;
pub use locate::Surroundings;
pub use prepare::Prepared;
pub use set::Set;

use crate::manifest::{Invalid, Manifest, Place, Source};
use crate::options::Registry;
use std::collections::HashSet;
use std::path::PathBuf;

const MAX_FOLDS: usize = 20_000_000;

/// A valid experiment.
pub struct Plan {
    /// The folder that the manifest's paths start from.
    pub folder: PathBuf,
    /// The manifest with globs, lists and grids expanded and defaults spelled out.
    pub resolved: Manifest,
    pub sets: Vec<Set>,
    pub contenders: Vec<Contender>,
    /// Flaws in the design, each with what to do about it.
    pub warnings: Vec<String>,
}

/// How much of a manifest to plan.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    Everything,
    /// Every data set, with no search for flaws.
    Folds,
    /// Only the data set of this name.
    Dataset(&'a str),
}

impl Plan {
    /// Reads every data set once, to check it.
    pub fn new(source: &Source, registry: &Registry, around: &Surroundings, scope: Scope) -> Result<Self, Invalid> {
        let mut problems = Vec::new();
        let manifest = source.parse(&mut problems)?;
        let classifiers = manifest.expand_classifiers(registry, &mut problems);
        let contenders: Vec<_> = classifiers.into_iter().map(|one| Contender::new(one, &source.folder)).collect();

        let mut entries = locate::expand(&manifest, &source.folder, around, &mut problems);
        if let Scope::Dataset(name) = scope {
            let names: Vec<_> = entries.iter().map(|entry| entry.name.clone()).collect();
            entries.retain(|entry| entry.name == name || name.rsplit_once('@').is_some_and(|(n, _)| n == entry.name));
            if entries.is_empty() && problems.is_empty() {
                let hint = crate::manifest::did_you_mean(name, names.iter().map(String::as_str)).unwrap_or_default();
                return Err(Invalid(format!("error: the manifest has no data set `{name}`; {hint}")));
            }
        }
        let mut survey = set::Survey::new(&contenders, matches!(scope, Scope::Everything));
        for entry in &entries {
            let procedure = manifest.procedure(&entry.written, &entry.place, &mut problems);
            let files = locate::files(entry, &source.folder, around);
            let surveyed = files.and_then(|files| survey.add(entry, files, &procedure));
            problems.extend(surveyed.err().into_iter().flatten());
        }
        let (sets, mut warnings) = survey.finish();
        warnings.extend(flaws::of_classifiers(&contenders, &sets));

        let mut names = HashSet::new();
        for set in sets.iter().filter(|set| !names.insert(&set.name)) {
            let problem = set.place.at("name").problem(format!("two data sets are called `{}`", set.name));
            problems.push(problem.hint("give each its own `name`".to_owned()));
        }
        let folds = sets.iter().map(|set| set.design.fold_count()).sum::<usize>().saturating_mul(contenders.len());
        if folds > MAX_FOLDS {
            let message = format!("the experiment has {folds} folds, and the limit is {MAX_FOLDS}");
            problems.push(Place::top("evaluation").problem(message).hint("split it into several manifests".to_owned()));
        }
        if !problems.is_empty() {
            return Err(source.explain(&problems));
        }
        let resolved = Manifest {
            datasets: entries.into_iter().map(|entry| entry.written).collect(),
            classifiers: contenders.iter().map(|contender| contender.classifier.resolved()).collect(),
            ..manifest
        };
        Ok(Self { folder: source.folder.clone(), resolved, sets, contenders, warnings })
    }
}
