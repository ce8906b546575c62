//! `tenfold import`: Weka's setups become manifests, and its results become reports.

use super::{Error, Result, Status, folder, notify, print};
use crate::analysis::{Adjust, Settings, Study, Test};
use crate::evaluation::Metric;
use crate::formats::experimenter::{Resampling, ResultTable, Setup};
use crate::formats::{self, ReadError, ReadSettings};
use crate::learner::Learner;
use crate::options::{Registry, join_words, nearest};
use crate::report;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// An Experimenter setup (.xml), whose manifest is printed; or a result file (.arff or .csv), which is analysed
    file: PathBuf,
    /// The results folder [default: results/<the file's name>]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// A metric to analyse; the first one ranks
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = parse_metric)]
    metric: Vec<Metric>,
    /// The classifier that the others are marked against [default: the first]
    #[arg(long, value_name = "NAME")]
    baseline: Option<String>,
    /// The test for each pair [default: corrected-t]
    #[arg(long)]
    test: Option<Test>,
    /// The correction for multiple comparisons [default: none]
    #[arg(long)]
    adjust: Option<Adjust>,
    /// The significance level [default: 0.05]
    #[arg(long)]
    alpha: Option<f64>,
}

fn parse_metric(name: &str) -> std::result::Result<Metric, String> {
    let near = || nearest(name, Metric::ALL.map(Metric::name)).unwrap_or_default();
    Metric::parse(name).ok_or_else(|| format!("there is no such metric; did you mean `{}`?", near()))
}

pub fn run(args: Args, registry: &Registry) -> Result {
    let Args { file, out, metric, baseline, test, adjust, alpha } = &args;
    let analyses = out.is_some() || baseline.is_some() || test.is_some() || adjust.is_some() || alpha.is_some();
    match file.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "exp" => Err(ReadError::new(file, "this is a Java object").with_hint("save the setup as XML in Weka").into()),
        "xml" if analyses || !metric.is_empty() => {
            Err(Error::new("a setup takes no options: its manifest is printed, so redirect that to a file"))
        }
        "xml" => print(manifest(&Setup::read(file)?, file, registry)?).map(|()| Status::Done),
        _ => analyse(args),
    }
}

fn analyse(args: Args) -> Result {
    let (name, default) = (formats::dataset_name(&args.file), Settings::default());
    let (test, adjust) = (args.test.unwrap_or_default(), args.adjust.unwrap_or_default());
    let settings =
        Settings { metrics: args.metric, test, adjust, alpha: args.alpha.unwrap_or(default.alpha), ..default };
    if !(settings.alpha > 0.0 && settings.alpha < 1.0) {
        return Err(Error::new("--alpha must lie between 0 and 1"));
    }
    let mut study = Study::imported(format!("Weka's results in {name}"), &ResultTable::read(&args.file)?, settings)
        .map_err(|problem| {
            ReadError::new(&args.file, format!("this cannot be analysed as Weka's results: {problem}"))
        })?;
    if let Some(baseline) = &args.baseline {
        let names = || study.classifiers.iter().map(|classifier| classifier.name.as_str());
        let unknown = || ReadError::new(&args.file, format!("no classifier is called `{baseline}`"));
        let position = names().position(|name| name == baseline);
        study.settings.baseline = position.ok_or_else(|| unknown().with_nearest(baseline, names()))?;
    }
    let (rendered, out) = (report::render(&study), args.out.unwrap_or_else(|| Path::new("results").join(name)));
    folder::publish(&out, &rendered.files)?;
    print(rendered.terminal)?;
    study.warnings.iter().chain(&rendered.notices).for_each(|notice| notify(format!("note: {notice}")));
    notify(format!("results are in {}", out.display()));
    Ok(Status::Done)
}

fn manifest(setup: &Setup, file: &Path, registry: &Registry) -> Result<String> {
    let line = |key: &str, text: &str| format!("{key} = {}\n", toml::Value::from(text));
    let name = formats::dataset_name(&file.with_extension(""));
    let mut text = line("title", setup.notes.lines().next().unwrap_or(&name)) + "\n[evaluation]\n";
    text += &match setup.resampling {
        Resampling::CrossValidation { folds } => format!("method = \"cross-validation\"\nfolds = {folds}\n"),
        Resampling::Split { train_percent } => format!("method = \"split\"\ntrain_percent = {train_percent:?}\n"),
    };
    text += &format!("first_run = {}\nruns = {}\n", setup.first_run, setup.runs);
    for path in &setup.datasets {
        text += &format!("\n[[datasets]]\n{}", line("path", &path.replace('\\', "/")));
        text.extend(setup.is_regression.then(|| line("task", "regression")));
        // Weka gives these two by position, and a manifest by name. Its default, the first class, is not carried over.
        if setup.is_class_first || setup.positive > 0 {
            let beside = file.with_file_name(path);
            let data = formats::read(&[if beside.exists() { beside } else { path.into() }], &ReadSettings::default())?;
            let class = &data.columns[if setup.is_class_first { 0 } else { data.class }];
            text.extend(setup.is_class_first.then(|| line("class", class.name())));
            let positive = class.labels().get(setup.positive).filter(|_| setup.positive > 0);
            text.extend(positive.map(|label| line("positive", label)));
        }
    }
    for scheme in setup.schemes.iter().map(|words| join_words(words)) {
        for error in registry.parse::<dyn Learner>(&scheme).err().unwrap_or_default() {
            notify(format!("warning: the manifest will not run as it is: {error}"));
        }
        text += &format!("\n[[classifiers]]\n{}", line("scheme", &scheme));
    }
    Ok(text)
}
