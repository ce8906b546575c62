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
    classifier: Classifier,
    details: String,
    place: Place,
}

impl Manifest {
    /// Every valid classifier, with lists and grids expanded.
    pub fn expand_classifiers(&self, registry: &Registry, problems: &mut Vec<Problem>) -> Vec<Classifier> {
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
                    return Vec::new();
                }
                let form = Form { entry, params, params_place: place.at("params").at(variant), place: &place };
                for point in points.unwrap_or_default() {
                    drafts.extend(form.draft(&point, registry).map_err(|found| problems.extend(found)));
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
    fn draft(&self, point: &Point, registry: &Registry) -> Result<Draft, Vec<Problem>> {
        let params = point.fill(self.params);
        let (mut classifier, mut details) = match (&self.entry.scheme, &self.entry.command) {
            (Some(scheme), None) => self.scheme(&point.fill(scheme), &params, registry)?,
            (None, Some(words)) => self.command(words.iter().map(|word| point.fill(word)).collect(), &params)?,
            _ => return Err(vec![self.place.problem("a classifier needs either `scheme` or `command`")]),
        };
        if self.entry.name.is_some() || self.entry.command.is_some() {
            let is_plain = self.entry.grid.is_none() || OneOrMany::items(&self.entry.params).len() > 1;
            let short = if is_plain && !params.is_empty() { params } else { point.describe() };
            if !short.is_empty() || self.entry.name.is_some() {
                details = short;
            }
        }
        classifier.name = self.entry.name.as_ref().map_or(classifier.name, |name| point.fill(name));
        classifier.family = self.entry.family.clone().unwrap_or(classifier.family);
        Ok(Draft { classifier, details, place: self.place.at("name") })
    }

    fn scheme(&self, scheme: &str, params: &str, registry: &Registry) -> Result<(Classifier, String), Vec<Problem>> {
        let text = format!("{scheme} {params}");
        let locate = |OptionError { message, hint, span }| {
            let problem = match span.start.checked_sub(scheme.len() + 1) {
                Some(start) => self.params_place.problem(message).within(params, start..start + span.len()),
                None => self.place.at("scheme").problem(message).within(scheme, span),
            };
            problem.hint(hint)
        };
        let built: Scheme = registry.parse(&text).map_err(|found| found.into_iter().map(locate).collect::<Vec<_>>())?;
        let name = built.entry().name().to_owned();
        let family = built.entry().class.rsplit('.').nth(1).unwrap_or("other").to_owned();
        let options = text.split_whitespace().skip(1).collect::<Vec<_>>().join(" ");
        Ok((Classifier { name, family, program: Program::Scheme(built) }, options))
    }

    fn command(&self, mut words: Vec<String>, params: &str) -> Result<(Classifier, String), Vec<Problem>> {
        if words.first().is_none_or(String::is_empty) {
            return Err(vec![self.place.at("command").problem("a command starts with a program")]);
        }
        words.extend(shlex::split(params).ok_or_else(|| vec![self.params_place.problem("a quote is never closed")])?);
        let is_file =
            |word: &String| Path::new(word).extension().is_some_and(|e| e.to_string_lossy().parse::<u8>().is_err());
        let script = words.iter().position(is_file).unwrap_or(0);
        let name = Path::new(&words[script]).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let arguments = words[script + 1..].join(" ");
        Ok((Classifier { name, family: "external".to_owned(), program: Program::Command(words) }, arguments))
    }
}

fn name_apart(drafts: Vec<Draft>, problems: &mut Vec<Problem>) -> Vec<Classifier> {
    let mut uses = HashMap::<String, usize>::new();
    drafts.iter().for_each(|draft| *uses.entry(draft.classifier.name.clone()).or_default() += 1);
    let mut taken = HashSet::new();
    let finish = |Draft { mut classifier, details, place }| {
        if uses[&classifier.name] > 1 {
            classifier.name = format!("{} {details}", classifier.name).trim_end().to_owned();
        }
        if classifier.name.trim().is_empty() {
            problems.push(place.problem("a name cannot be empty"));
        } else if !taken.insert(classifier.name.clone()) {
            let problem = place.problem(format!("two classifiers are called `{}`", classifier.name));
            problems.push(problem.hint("remove one, or give it another `name`".to_owned()));
        }
        classifier
    };
    drafts.into_iter().map(finish).collect()
}
