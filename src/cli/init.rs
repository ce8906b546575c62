//! `tenfold init`: writes a first manifest.

use super::{Error, Result, Status, describe, lock, notify};
use crate::data::{Dataset, Kind};
use crate::formats::{self, ReadSettings};
use crate::learner::Scheme;
use crate::manifest::{DatasetEntry, OneOrMany};
use crate::options::Registry;
use crate::plan::is_heavily_imbalanced;
use std::fs;
use std::path::{Path, PathBuf};

const CANDIDATES: [&str; 6] =
    ["J48", "NaiveBayes", "LinearRegression", "IBk", "RandomForest", "NaiveBayesMultinomialText"];
const SCHEMA: &str = "tenfold.schema.json";

macro_rules! embedded {
    ($($path:literal),*) => {
        [$(($path, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $path)).as_slice())),*]
    };
}

const UCI: [(&str, &[u8]); 8] = embedded![
    "experiments/uci.toml",
    "experiments/data/README.md",
    "experiments/data/anneal.arff",
    "experiments/data/audiology.arff",
    "experiments/data/breast-cancer.arff",
    "experiments/data/credit-g.arff",
    "experiments/data/mushroom.arff",
    "experiments/data/primary-tumor.arff"
];

#[derive(clap::Args)]
pub struct Args {
    /// Your data files
    #[arg(required_unless_present = "example")]
    files: Vec<PathBuf>,
    /// Write a complete experiment instead, with its data
    #[arg(long, conflicts_with_all = ["files", "ReadSettings"])]
    example: Option<Example>,
    /// The manifest to write [default: experiment.toml], or the example's folder [default: this one]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    #[command(flatten)]
    settings: ReadSettings,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Example {
    /// Eleven classifiers on six UCI data sets
    Uci,
}

pub fn run(args: &Args, registry: &Registry) -> Result {
    let files: Vec<(PathBuf, Vec<u8>)> = if let Some(Example::Uci) = args.example {
        let folder = args.out.clone().unwrap_or_default();
        UCI.iter().map(|(name, bytes)| (folder.join(name), bytes.to_vec())).collect()
    } else {
        let path = args.out.clone().unwrap_or_else(|| "experiment.toml".into());
        let schema = Some(path.with_file_name(SCHEMA)).filter(|schema| !schema.exists());
        let schema = schema.map(|schema| (schema, describe::schema().into_bytes()));
        [(path.clone(), manifest(args, &path, registry)?.into_bytes())].into_iter().chain(schema).collect()
    };
    if let Some((path, _)) = files.iter().find(|(path, new)| fs::read(path).is_ok_and(|old| old != *new)) {
        return Err(Error::new(format!(
            "{} exists already; remove it, or choose another place with --out",
            path.display()
        )));
    }
    for (path, bytes) in &files {
        let written = fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, bytes));
        written.map_err(|error| Error::new(format!("cannot write {}: {error}", path.display())))?;
    }
    let path = files[0].0.to_string_lossy();
    notify(format!("wrote {path}; run it with: tenfold run {}", shlex::try_quote(&path)?));
    Ok(Status::Done)
}

fn manifest(args: &Args, path: &Path, registry: &Registry) -> Result<String> {
    let (mut entries, mut names, mut profiles) = (String::new(), Vec::new(), Vec::new());
    for file in &args.files {
        let mut contents = formats::read(std::slice::from_ref(file), &args.settings)?;
        if let Some(problem) = contents.class_problem.take() {
            return Err(Error::new(format!("{}: {problem}", file.display())));
        }
        let (data, name) = (contents.into_dataset(), formats::dataset_name(file));
        let mut entry = entry(&args.settings, &data);
        entry.path = Some(lock::portable(file, &path.with_file_name("")));
        entry.name = names.contains(&name).then(|| format!("{name}-{}", names.len() + 1));
        entries += &format!("[[datasets]]\n{}", toml::to_string(&entry)?);
        entries += "# ignore = [\"id\"]            # columns that a classifier must not see\n";
        entries += "# group = \"patient\"          # rows with one value stay in one fold\n\n";
        names.push(name);
        profiles.push(Profile::of(&data, registry));
    }
    let any = |test: fn(&Profile) -> bool| profiles.iter().any(test);
    let metrics = match (any(|set| !set.is_regression), any(|set| set.is_imbalanced), any(|set| set.is_regression)) {
        (true, true, false) => r#"["mcc", "balanced_accuracy", "accuracy"]"#,
        (true, false, false) => r#"["accuracy", "mcc"]"#,
        (false, ..) => r#"["rmse", "mae"]"#,
        (true, _, true) => r#"["accuracy", "rmse"]"#,
    };
    let chosen = CANDIDATES.iter().filter(|scheme| profiles.iter().any(|set| set.schemes.contains(scheme)));
    let chosen = chosen.chain(&["ZeroR"]);
    let classifiers: String = chosen.map(|scheme| format!("\n[[classifiers]]\nscheme = \"{scheme}\"\n")).collect();
    let folds = profiles.iter().map(|set| set.rows).fold(10, usize::min).max(2);
    let title = toml::Value::from(names.join(", "));
    Ok(format!(
        r#"#:schema ./{SCHEMA}
# `tenfold check` looks this file over, and `tenfold run` runs it.
title = {title}

[evaluation]
runs = 10
folds = {folds}

[analysis]
metrics = {metrics}   # the first one ranks

{entries}# The first classifier is the baseline. `tenfold schemes` lists the others and their options.
# Add `params = ["-C 0.1", "-U"]` to try several Weka option strings.{classifiers}"#
    ))
}

/// What decides the choice of metrics and schemes.
struct Profile {
    rows: usize,
    is_regression: bool,
    is_imbalanced: bool,
    /// The candidates that can learn from the data.
    schemes: Vec<&'static str>,
}

impl Profile {
    fn of(data: &Dataset, registry: &Registry) -> Self {
        let (all, unused) = (data.view_all(), unused_texts(data));
        let seen = all.project(&(0..all.columns().len()).filter(|at| !unused.contains(at)).collect::<Vec<_>>());
        let suits =
            |scheme: Scheme| scheme.capabilities().check(&seen).is_ok() && !scheme.ignores_attributes(seen.rows());
        let schemes = CANDIDATES.into_iter().filter(|name| registry.parse(name).is_ok_and(suits)).collect();
        let (is_regression, is_imbalanced) = (data.class().is_numeric(), is_heavily_imbalanced(data));
        Self { rows: data.row_count(), is_regression, is_imbalanced, schemes }
    }
}

/// The usual schemes cannot use free text, so it is left out unless there is nothing else.
fn unused_texts(data: &Dataset) -> Vec<usize> {
    let columns = data.table().columns();
    let texts: Vec<_> = (0..columns.len()).filter(|&at| columns[at].kind() == Kind::Text).collect();
    if texts.len() < columns.len() { texts } else { Vec::new() }
}

fn entry(settings: &ReadSettings, data: &Dataset) -> DatasetEntry {
    let list = |items: &[String]| (!items.is_empty()).then(|| OneOrMany::Many(items.to_vec()));
    let texts = unused_texts(data).into_iter().map(|at| data.table().columns()[at].name().to_owned());
    let ignored: Vec<_> = settings.ignore.iter().cloned().chain(texts).collect();
    DatasetEntry {
        class: Some(data.class().name().to_owned()),
        task: settings.task,
        ignore: list(&ignored),
        nominal: list(&settings.nominal),
        text: list(&settings.text),
        missing: list(&settings.missing),
        header: settings.header,
        sheet: settings.sheet.clone(),
        decimal: settings.decimal,
        date_format: settings.date_format.clone(),
        ..DatasetEntry::default()
    }
}
