//! A study from the fold scores that Weka's Experimenter recorded.

use super::{
    Aggregate, Cell, ClassifierInfo, CurvePoint, DatasetInfo, FoldRecord, Protocol, Series, Settings, Status, Study,
};
use crate::evaluation::{Metric, Score};
use crate::formats::experimenter::ResultTable;
use crate::numeric::text::unescape;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// A result file of more cells than this is mostly gaps, or not one at all.
const MAX_CELLS: usize = 1_000_000;

/// The distinct keys in order of first appearance, and each row's position among them.
fn number_keys<K: Copy + Eq + std::hash::Hash>(keys: impl Iterator<Item = K>) -> (Vec<K>, Vec<usize>) {
    let (mut known, mut distinct) = (FxHashMap::default(), Vec::new());
    let position = |key: K| {
        *known.entry(key).or_insert_with(|| {
            distinct.push(key);
            distinct.len() - 1
        })
    };
    let positions = keys.map(position).collect();
    (distinct, positions)
}

/// The columns that are read, one value a row.
struct Lines {
    keys: Vec<(u32, u32)>,
    sizes: [Vec<f64>; 2],
    scores: Vec<(Metric, Vec<f64>)>,
    /// Whether the fold has no positive row, and whether it has no negative one.
    lacks: [Vec<bool>; 2],
}

impl Study {
    /// The error says what the table lacks. The baseline is left for the caller to set.
    pub fn imported(title: String, table: &ResultTable, settings: Settings) -> Result<Self, String> {
        let rows = 0..table.row_count();
        let texts = |name: &str| table.texts(name).ok_or_else(|| absent(name));
        let optional = |name: &str| table.texts(name).unwrap_or_else(|| vec![""; rows.len()]);
        let (names, classes, options) = (texts("Key_Dataset")?, texts("Key_Scheme")?, optional("Key_Scheme_options"));
        let (versions, sizes) = (optional("Key_Scheme_version_ID"), optional("Key_Total_instances"));
        let (datasets, dataset_of) = number_keys(rows.clone().map(|row| (names[row], sizes[row])));
        let (schemes, scheme_of) = number_keys(rows.clone().map(|row| [classes[row], options[row], versions[row]]));
        if !(1..=MAX_CELLS).contains(&(datasets.len() * schemes.len())) {
            return Err(format!("it holds {} data sets and {} schemes", datasets.len(), schemes.len()));
        }
        let is_regression = table.numbers(Metric::Accuracy.weka_column()).is_none();
        let settings = Settings { aggregate: Some(Aggregate::Mean), ..settings };
        let lines = Lines::new(table, &settings, is_regression)?;
        let mut folds = vec![BTreeSet::new(); datasets.len()];
        let mut lines_of = vec![BTreeMap::new(); datasets.len() * schemes.len()];
        for row in rows {
            let key @ (run, fold) = lines.keys[row];
            folds[dataset_of[row]].insert(key);
            if lines_of[dataset_of[row] * schemes.len() + scheme_of[row]].insert(key, row).is_some() {
                let (scheme, dataset) = (classes[row], names[row]);
                return Err(format!("run {run}, fold {fold} of {scheme} on `{dataset}` is there twice"));
            }
        }
        let cells = lines_of.iter().enumerate().map(|(at, own)| lines.cell(&folds[at / schemes.len()], own)).collect();
        let info = |(&(name, size), folds): (&(&str, &str), &BTreeSet<(u32, u32)>)| DatasetInfo {
            name: if size.is_empty() { unescape(name) } else { format!("{}@{size}", unescape(name)) },
            protocol: Protocol { description: describe(folds), single_test_set: false },
            curve: size.parse().ok().map(|size| CurvePoint { dataset: unescape(name), size }),
            has_numeric_class: is_regression,
            ..DatasetInfo::default()
        };
        let datasets = datasets.iter().zip(&folds).map(info).collect();
        let mut warnings = Vec::new();
        if table.numbers("Num_Fold").is_some() {
            warnings.push("Each line is an average over folds, so the tests find too many differences.".to_owned());
        }
        let is_about_one_class = |metric: &Metric| needs_classes(*metric) != [false; 2];
        if settings.metrics.iter().any(is_about_one_class) {
            warnings.push("The positive class is the one that Weka was given: the first, by default.".to_owned());
        }
        let classifiers = schemes.iter().map(|scheme| classifier(scheme, &schemes)).collect();
        Ok(Self {
            title,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            settings,
            datasets,
            classifiers,
            cells,
            warnings,
        })
    }
}

fn absent(column: &str) -> String {
    format!("it has no column `{column}`")
}

/// Whether a metric needs positive rows, and whether it needs negative ones.
fn needs_classes(metric: Metric) -> [bool; 2] {
    match metric {
        Metric::Precision | Metric::Recall | Metric::F1 | Metric::PrAuc => [true, false],
        Metric::Specificity => [false, true],
        Metric::Mcc | Metric::RocAuc => [true, true],
        _ => [false, false],
    }
}

impl Lines {
    fn new(table: &ResultTable, settings: &Settings, is_regression: bool) -> Result<Self, String> {
        let numbers = |name: &str| table.numbers(name).ok_or_else(|| absent(name));
        let (runs, folds) = (numbers("Key_Run")?, table.numbers("Key_Fold").unwrap_or(vec![1.0; table.row_count()]));
        if let Some(row) = runs.iter().zip(&folds).position(|(run, fold)| (run + fold).is_nan()) {
            return Err(format!("row {} has no run or fold number", row + 1));
        }
        for metric in settings.metrics.iter().chain(&settings.metrics_for(is_regression)) {
            numbers(metric.weka_column())?;
        }
        let scores = settings.scored_metrics(is_regression).into_iter();
        let is_undefined = |name: &str| table.numbers(name).iter().flatten().map(|rate| rate.is_nan()).collect();
        Ok(Self {
            keys: runs.iter().zip(folds).map(|(&run, fold)| (run as u32, fold as u32)).collect(),
            sizes: [numbers("Number_of_training_instances")?, numbers("Number_of_testing_instances")?],
            scores: scores.filter_map(|metric| Some((metric, table.numbers(metric.weka_column())?))).collect(),
            lacks: ["True_positive_rate", "True_negative_rate"].map(is_undefined),
        })
    }

    /// `own` has the row of each of the data set's `folds` that this scheme has.
    fn cell(&self, folds: &BTreeSet<(u32, u32)>, own: &BTreeMap<(u32, u32), usize>) -> Cell {
        if own.is_empty() {
            return Cell::not_applicable("not in the file");
        }
        let mut series: Vec<Series> = self.scores.iter().map(|&(metric, _)| Series::new(metric)).collect();
        let record = |key @ &(run, fold): &(u32, u32)| {
            let row = own.get(key).copied().filter(|&row| self.scores.iter().any(|score| !score.1[row].is_nan()));
            for (series, (metric, values)) in series.iter_mut().zip(&self.scores) {
                series.push(row.map_or(Score::of(f64::NAN), |row| self.score(*metric, values[row], row)));
            }
            let [train_count, test_count] = [0, 1].map(|at| row.map_or(0, |row| self.sizes[at][row].round() as u32));
            FoldRecord { run, fold, status: row.map_or(Status::Failed, |_| Status::Ok), train_count, test_count }
        };
        let records = folds.iter().map(record).collect();
        Cell::from_scores(records, series)
    }

    fn score(&self, metric: Metric, value: f64, row: usize) -> Score {
        let is_lacking = |at: usize| needs_classes(metric)[at] && self.lacks[at].get(row) != Some(&false);
        match metric {
            _ if !value.is_nan() => Score::of(value / metric.weka_scale()),
            Metric::Mcc | Metric::F1 | Metric::Precision if !is_lacking(0) && !is_lacking(1) => Score::NO_SKILL,
            _ => Score::UNMEASURABLE,
        }
    }
}

fn describe(folds: &BTreeSet<(u32, u32)>) -> String {
    let runs = folds.iter().map(|key| key.0).collect::<BTreeSet<_>>().len();
    match folds.len().div_ceil(runs) {
        1 => format!("{runs} × one split in Weka"),
        folds => format!("{runs} × {folds}-fold cross-validation in Weka"),
    }
}

/// Named by its scheme, with as much of the key as tells it from `all` the others.
fn classifier(&[class, options, version]: &[&str; 3], all: &[[&str; 3]]) -> ClassifierInfo {
    let short = |class: &str| class.rsplit('.').next().unwrap_or_default().to_owned();
    let namesakes: Vec<_> = all.iter().filter(|other| short(other[0]) == short(class)).collect();
    let name = match namesakes.iter().filter(|other| other[1] == options).count() {
        // Weka's version is a number. Anything else is the name that our own export put there.
        _ if !version.is_empty() && version.parse::<f64>().is_err() => version.to_owned(),
        _ if namesakes.len() == 1 => short(class),
        1 => format!("{} {options}", short(class)),
        _ => format!("{class} {options} {version}"),
    };
    let family = class.rsplit('.').nth(1).unwrap_or_default().to_owned();
    ClassifierInfo { name: name.trim().to_owned(), canonical: format!("{class} {options}").trim().to_owned(), family }
}
