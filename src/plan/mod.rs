//! From a manifest to data sets, folds and classifiers, with every error found before any fold runs.

mod claims;
mod contender;
mod download;
mod flaws;
mod groups;
mod locate;
pub mod memory;
mod prepare;
mod relabel;
mod set;

pub use contender::Contender;
pub use flaws::is_heavily_imbalanced;
pub use locate::Surroundings;
pub use prepare::Prepared;
pub use set::Set;

use crate::analysis::Settings;
use crate::evaluation::Metric;
use crate::manifest::{Invalid, Manifest, Place, Problem, Source, did_you_mean};
use crate::options::Registry;
use locate::Entry;
use std::collections::HashSet;
use std::path::PathBuf;

const MAX_FOLDS: usize = 20_000_000;

/// A valid experiment.
pub struct Plan {
    /// The folder that the manifest's paths start from.
    pub folder: PathBuf,
    /// The manifest with its globs expanded.
    resolved: Manifest,
    pub settings: Settings,
    /// The text of the claims file.
    pub claims: Option<String>,
    pub sets: Vec<Set>,
    pub contenders: Vec<Contender>,
    flaws: Vec<String>,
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
        let mut manifest = source.parse(&mut problems)?;
        let (classifiers, names) = manifest.expand_classifiers(registry, &mut problems);
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let settings = manifest.settings(&names, &mut problems);
        let contenders: Vec<_> = classifiers.into_iter().map(|one| Contender::new(one, &source.folder)).collect();

        let mut entries = locate::expand(&manifest, &source.folder, around, &mut problems);
        if let (Scope::Dataset(name), true) = (scope, problems.is_empty()) {
            entries = only(entries, name)?;
        }
        let mut survey = set::Survey::new(&contenders, matches!(scope, Scope::Everything));
        for entry in &entries {
            let procedure = manifest.procedure(&entry.written, &entry.place, &mut problems);
            let files = locate::files(entry, &source.folder, around);
            problems.extend(files.and_then(|files| survey.add(entry, files, &procedure)).err().into_iter().flatten());
        }
        let (sets, mut flaws) = survey.finish();
        flaws.extend(flaws::of_classifiers(&contenders, &sets));
        let has_all_sets =
            sets.chunk_by(|a, b| a.base_name == b.base_name).count() == manifest.datasets.len().max(entries.len());

        manifest.title.get_or_insert_with(|| source.path.file_stem().unwrap_or_default().to_string_lossy().into());
        manifest.datasets = entries.into_iter().map(|entry| entry.written).collect();
        let folder = source.folder.clone();
        let mut plan = Self { folder, resolved: manifest, settings, claims: None, sets, contenders, flaws };
        problems.extend(plan.clashes());
        if matches!(scope, Scope::Everything) && has_all_sets {
            let misfits =
                plan.settings.metrics.iter().filter_map(|&metric| Some((metric.name(), plan.misfit(metric)?)));
            problems.extend(misfits.map(|(name, why)| Place::top("analysis").at("metrics").problem(why).item(name)));
            if plan.contenders.len() == names.len() {
                problems.extend(plan.read_claims(source).err());
            }
        }
        if problems.is_empty() { Ok(plan) } else { Err(source.explain(&problems)) }
    }

    pub fn title(&self) -> &str {
        self.resolved.title.as_deref().unwrap_or_default()
    }

    /// Every data set with every classifier, by data set.
    pub fn pairs(&self) -> impl Iterator<Item = (&Set, &Contender)> {
        self.sets.iter().flat_map(|set| self.contenders.iter().map(move |contender| (set, contender)))
    }

    /// Flaws in the design, each with what to do about it.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let ranking = self.settings.metrics.iter().find(|metric| metric.suits(false));
        let is_by_accuracy = ranking.is_none_or(|&metric| metric == Metric::Accuracy);
        let sets = self.sets.chunk_by(|a, b| a.base_name == b.base_name).filter(move |_| is_by_accuracy);
        sets.filter_map(|sizes| flaws::of_ranking_by_accuracy(&sizes[0])).chain(self.flaws.iter().cloned())
    }

    /// Why a metric is of no use here, if it suits no data set.
    pub fn misfit(&self, metric: Metric) -> Option<String> {
        let task = if self.sets.first()?.is_regression() { "regression" } else { "classification" };
        let suits = self.sets.iter().any(|set| metric.suits(set.is_regression()));
        (!suits).then(|| format!("`{}` is not a metric for {task}", metric.name()))
    }

    /// The manifest with globs, lists and grids expanded and defaults spelled out.
    pub fn manifest(&self) -> Manifest {
        let classifiers = self.contenders.iter().map(|contender| contender.classifier.resolved()).collect();
        let baseline = self.contenders[self.settings.baseline].name();
        Manifest { classifiers, ..self.resolved.clone() }.with_run_defaults().with_settings(&self.settings, baseline)
    }

    /// What is wrong only with the data sets taken together.
    fn clashes(&self) -> Vec<Problem> {
        let (mut problems, mut names) = (Vec::new(), HashSet::new());
        for set in self.sets.iter().filter(|set| !names.insert(&set.name)) {
            let problem = set.place.at("name").problem(format!("two data sets are called `{}`", set.name));
            problems.push(problem.hint("give each its own `name`".to_owned()));
        }
        let folds =
            self.sets.iter().map(|set| set.design.fold_count()).sum::<usize>().saturating_mul(self.contenders.len());
        if folds > MAX_FOLDS {
            let message = format!("the experiment has {folds} folds, and the limit is {MAX_FOLDS}");
            problems.push(Place::top("evaluation").problem(message).hint("split it into several manifests".to_owned()));
        }
        problems
    }
}

/// The entry of this name, which may end in a learning curve's size.
fn only(mut entries: Vec<Entry>, name: &str) -> Result<Vec<Entry>, Invalid> {
    let hint = did_you_mean(name, entries.iter().map(|entry| entry.name.as_str())).unwrap_or_default();
    entries.retain(|entry| entry.name == name || name.rsplit_once('@').is_some_and(|(base, _)| base == entry.name));
    if entries.is_empty() {
        Err(Invalid(format!("error: the manifest has no data set `{name}`; {hint}")))
    } else {
        Ok(entries)
    }
}
