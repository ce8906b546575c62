//! From `[[classifiers]]` entries to named classifiers.

use super::grid::{self, MAX_CLASSIFIERS, Point};
use super::{ClassifierEntry, Manifest, OneOrMany, Place, Problem};
use crate::learner::Scheme;
use crate::options::{OptionError, Registry};
use std::collections::{HashMap, HashSet};
use std::path::Path;

#[derive(Clone)]
pub struct Classifier {
    pub name: String,
    pub family: String,
    pub program: Program,
}

#[derive(Clone)]
pub enum Program {
    Scheme(Scheme),
    /// A program and its arguments.
    Command(Vec<String>),
}

impl Classifier {
    /// The scheme with its defaults spelled out, or the command line.
    pub fn canonical(&self) -> String {
        match &self.program {
            Program::Scheme(scheme) => scheme.canonical(),
            Program::Command(words) => shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default(),
        }
    }

    /// An entry that gives just this classifier, whatever the defaults become.
    pub fn resolved(&self) -> ClassifierEntry {
        let (scheme, command) = match &self.program {
            Program::Scheme(scheme) => (Some(scheme.canonical()), None),
            Program::Command(words) => (None, Some(words.clone())),
        };
        let (name, family) = (Some(self.name.clone()), Some(self.family.clone()));
        ClassifierEntry { name, scheme, command, family, ..ClassifierEntry::default() }
    }
}

/// A classifier whose name may still need its `details`, to tell it from another.
struct Draft {
    name: String,
    details: String,
    family: Option<String>,
    /// None if the entry has an error.
    program: Option<Program>,
    place: Place,
}

impl Manifest {
    /// Every valid classifier, with lists and grids expanded, and the names of all, valid or not.
    pub fn expand_classifiers(
        &self,
        registry: &Registry,
        problems: &mut Vec<Problem>,
    ) -> (Vec<Classifier>, Vec<String>) {
        let list = Place::top("classifiers");
        if self.classifiers.is_empty() {
            let hint = "add a [[classifiers]] table with `scheme = \"J48\"`".to_owned();
            problems.push(list.problem("the manifest has no classifiers").hint(hint));
        }
        let (mut drafts, mut count) = (Vec::new(), 0);
        for (position, entry) in self.classifiers.iter().enumerate() {
            let place = list.at(position);
            problems.extend(grid::unused_keys(entry, &place));
            if matches!(&entry.params, Some(OneOrMany::Many(list)) if list.is_empty()) {
                problems.push(place.at("params").problem("an empty list of `params` gives no classifier"));
            }
            let given = OneOrMany::items(&entry.params).iter().map(String::as_str);
            for (variant, params) in given.chain(entry.params.is_none().then_some("")).enumerate() {
                let points = grid::points(entry, params, &place).map_err(|problem| problems.push(problem));
                count += points.as_ref().map_or(0, Vec::len);
                if count > MAX_CLASSIFIERS {
                    problems.push(place.problem(format!("the limit is {MAX_CLASSIFIERS} classifiers")));
                    return name_apart(drafts, problems);
                }
                let form = Form { entry, params, params_place: place.at("params").at(variant), place: &place };
                for point in points.unwrap_or_default() {
                    drafts.extend(form.draft(&point, registry, problems));
                }
            }
        }
        name_apart(drafts, problems)
    }
}

/// An entry with one of its `params`.
struct Form<'a> {
    entry: &'a ClassifierEntry,
    params: &'a str,
    params_place: Place,
    place: &'a Place,
}

impl Form<'_> {
    fn draft(&self, point: &Point, registry: &Registry, problems: &mut Vec<Problem>) -> Option<Draft> {
        let (entry, params) = (self.entry, point.fill(self.params));
        let (default_name, mut details, program) = match (&entry.scheme, &entry.command) {
            (Some(scheme), None) => {
                let scheme = point.fill(scheme);
                let mut words = scheme.split_whitespace().chain(params.split_whitespace());
                let name = words.next().and_then(|class| class.rsplit('.').next()).unwrap_or("?").to_owned();
                (name, words.collect::<Vec<_>>().join(" "), self.scheme(&scheme, &params, registry))
            }
            (None, Some(words)) if words.first().is_some_and(|program| !program.is_empty()) => {
                let words: Vec<_> = words.iter().map(|word| point.fill(word)).collect();
                let script = words.iter().position(|word| is_file_name(word)).unwrap_or(0);
                let name = Path::new(&words[script]).file_stem().unwrap_or_default().to_string_lossy().into_owned();
                (name, format!("{} {params}", words[script + 1..].join(" ")), self.command(words, &params))
            }
            _ => {
                problems.push(self.place.problem("a classifier needs either a `scheme` or a `command`"));
                return None;
            }
        };
        if entry.name.is_some() {
            details = if params.is_empty() { point.describe() } else { params };
        }
        let program = program.map_err(|found| problems.extend(found)).ok();
        let name = match (&entry.name, &program) {
            (Some(name), _) => point.fill(name),
            (None, Some(Program::Scheme(scheme))) => scheme.entry().name().to_owned(),
            (None, _) => default_name,
        };
        Some(Draft { name, details, family: entry.family.clone(), program, place: self.place.at("name") })
    }

    fn scheme(&self, scheme: &str, params: &str, registry: &Registry) -> Result<Program, Vec<Problem>> {
        let locate = |OptionError { message, hint, span }| {
            let problem = match span.start.checked_sub(scheme.len() + 1) {
                Some(start) => self.params_place.problem(message).within(params, start..start + span.len()),
                None => self.place.at("scheme").problem(message).within(scheme, span),
            };
            problem.hint(hint)
        };
        let built = registry.parse(format!("{scheme} {params}").trim_end());
        built.map(Program::Scheme).map_err(|found| found.into_iter().map(locate).collect())
    }

    fn command(&self, mut words: Vec<String>, params: &str) -> Result<Program, Vec<Problem>> {
        words.extend(shlex::split(params).ok_or_else(|| vec![self.params_place.problem("a quote is never closed")])?);
        Ok(Program::Command(words))
    }
}

/// True for `model.py`, and not for `python3.12`.
fn is_file_name(word: &str) -> bool {
    Path::new(word).extension().is_some_and(|extension| extension.to_string_lossy().chars().all(char::is_alphabetic))
}

fn name_apart(drafts: Vec<Draft>, problems: &mut Vec<Problem>) -> (Vec<Classifier>, Vec<String>) {
    let mut uses = HashMap::<String, usize>::new();
    drafts.iter().for_each(|draft| *uses.entry(draft.name.clone()).or_default() += 1);
    let (mut classifiers, mut names, mut taken) = (Vec::new(), Vec::new(), HashSet::new());
    for Draft { name, details, family, program, place } in drafts {
        let name = if uses[&name] > 1 { format!("{name} {}", details.trim()).trim_end().to_owned() } else { name };
        if name.trim().is_empty() {
            problems.push(place.problem("a name cannot be empty"));
        } else if !taken.insert(name.clone()) {
            let problem = place.problem(format!("two classifiers are called `{name}`"));
            problems.push(problem.hint("remove one, or give it another `name`".to_owned()));
        }
        names.push(name.clone());
        let Some(program) = program else { continue };
        let package = match &program {
            Program::Scheme(scheme) => scheme.entry().class.rsplit('.').nth(1).unwrap_or("other"),
            Program::Command(_) => "external",
        };
        classifiers.push(Classifier { name, family: family.unwrap_or_else(|| package.to_owned()), program });
    }
    (classifiers, names)
}
