//! The CSV files. Their numbers read back exactly.

use crate::analysis::{Analysis, Change, Contest, Study, Tally, pairs};
use crate::evaluation::Metric;
use crate::stats;
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let is_number = || text.parse::<f64>().is_ok_and(f64::is_finite);
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '@', '+', '-']);
    if is_formula && !matches!(text, "+" | "-") && !is_number() { format!("'{text}").into() } else { text.into() }
}

/// Writing to memory cannot fail.
struct Sheet(csv::Writer<Vec<u8>>);

impl Sheet {
    fn new(header: &str) -> Self {
        let mut sheet = Self(csv::Writer::from_writer(Vec::new()));
        sheet.texts(&header.split(',').collect::<Vec<_>>()).end();
        sheet
    }

    fn texts(&mut self, texts: &[&str]) -> &mut Self {
        texts.iter().for_each(|text| drop(self.0.write_field(spreadsheet_text(text).as_bytes())));
        self
    }

    /// NaN is an empty cell.
    fn numbers(&mut self, numbers: &[f64]) -> &mut Self {
        for &number in numbers {
            let text = match number.abs() {
                size if size.is_nan() => String::new(),
                0.0 | 1e-5..1e16 => (number + 0.0).to_string(),
                _ => format!("{number:e}"),
            };
            self.0.write_field(text).ok();
        }
        self
    }

    fn end(&mut self) {
        self.0.write_record(None::<&[u8]>).ok();
    }
}

pub fn all(analysis: &Analysis) -> Vec<(String, Vec<u8>)> {
    let mut sheets = vec![
        ("folds", folds(analysis)),
        ("summary", summary(analysis)),
        ("comparisons", comparisons(analysis)),
        ("ranking", ranking(analysis)),
        ("ranks", ranks(analysis)),
        ("friedman", friedman(analysis)),
        ("wilcoxon", wilcoxon(analysis)),
        ("fragility", fragility(analysis)),
        ("confusion", confusion(analysis.study)),
    ];
    sheets.extend((!analysis.claims.is_empty()).then(|| ("claims", claims(analysis))));
    sheets.into_iter().map(|(name, sheet)| (format!("{name}.csv"), sheet.0.into_inner().unwrap_or_default())).collect()
}

/// Each data set's contests for the chosen metrics, with the set's name.
fn contests<'a>(analysis: &'a Analysis) -> impl Iterator<Item = (&'a str, &'a Contest)> {
    analysis.study.datasets.iter().enumerate().flat_map(|(dataset, info)| {
        let group = analysis.group_of(dataset);
        let chosen = group.findings[..group.metrics.len()].iter();
        chosen.filter_map(move |findings| Some((info.name.as_str(), findings.contest(dataset)?)))
    })
}

fn folds(analysis: &Analysis) -> Sheet {
    let (study, metrics) = (analysis.study, analysis.metrics());
    let names: Vec<&str> = metrics.iter().map(|metric| metric.name()).collect();
    let mut sheet = Sheet::new(&format!("dataset,classifier,run,fold,status,n_train,n_test,{}", names.join(",")));
    for (dataset, info) in study.datasets.iter().enumerate() {
        for (cell, classifier) in study.cells_of(dataset).iter().zip(&study.classifiers) {
            for (at, fold) in cell.folds.iter().enumerate() {
                sheet.texts(&[&info.name, &classifier.name]).numbers(&[fold.run.into(), fold.fold.into()]);
                sheet.texts(&[fold.status.name()]).numbers(&[fold.train_count.into(), fold.test_count.into()]);
                for &metric in &metrics {
                    sheet.numbers(&[cell.series(metric).map_or(f64::NAN, |series| series.values[at])]);
                }
                sheet.end();
            }
        }
    }
    sheet
}

fn summary(analysis: &Analysis) -> Sheet {
    let (study, mut sheet) = (analysis.study, Sheet::new("dataset,classifier,metric,mean,sd,n,pooled,undefined"));
    for (dataset, contest) in contests(analysis) {
        for (cell, classifier) in study.cells_of(contest.dataset).iter().zip(&study.classifiers) {
            let Some(series) = cell.series(contest.metric) else { continue };
            let known = series.known_values();
            let values = if contest.is_pooled_only { &[] } else { &known[..] };
            sheet.texts(&[dataset, &classifier.name, contest.metric.name()]);
            sheet.numbers(&[stats::mean(values), stats::variance(values).sqrt(), known.len() as f64]);
            sheet.numbers(&[series.pooled_mean(), series.undefined as f64]).end();
        }
    }
    sheet
}

fn comparisons(analysis: &Analysis) -> Sheet {
    let Study { classifiers, settings, .. } = analysis.study;
    let mut sheet = Sheet::new(
        "dataset,metric,classifier,against,difference,t,df,p,p_holm,verdict,ci_low,ci_high,rope,p_better,p_rope,p_worse",
    );
    let mut quantiles = FxHashMap::default();
    for (dataset, contest) in contests(analysis) {
        let rope = contest.rope(settings);
        for (a, b) in (0..classifiers.len()).flat_map(|a| (0..classifiers.len()).map(move |b| (a, b))) {
            let Some(pair) = contest.compare(a, b) else { continue };
            let (t, df) = pair.t_test.map_or((f64::NAN, f64::NAN), |test| (test.t(), test.df()));
            let margin = pair.t_test.map_or(f64::NAN, |test| {
                test.standard_error()
                    * *quantiles.entry(df as u64).or_insert_with(|| stats::t_quantile(settings.alpha, df))
            });
            sheet.texts(&[dataset, contest.metric.name(), &classifiers[a].name, &classifiers[b].name]);
            sheet.numbers(&[pair.difference, t, df, pair.p, pair.p_holm]).texts(&[pair.verdict.name()]);
            sheet.numbers(&[pair.difference - margin, pair.difference + margin, rope]);
            sheet.numbers(&pair.chances(contest.metric, rope).unwrap_or([f64::NAN; 3])).end();
        }
    }
    sheet
}

fn ranking(analysis: &Analysis) -> Sheet {
    let (study, mut sheet) = (analysis.study, Sheet::new("dataset,metric,classifier,wins,losses,net"));
    let mut add = |dataset: &str, metric: Metric, mut tallies: Vec<(usize, Tally)>| {
        tallies.retain(|(_, tally)| tally.comparisons > 0);
        tallies.sort_by_key(|(_, tally)| -tally.net());
        for (classifier, tally) in tallies {
            sheet.texts(&[dataset, metric.name(), &study.classifiers[classifier].name]);
            sheet.numbers(&[tally.wins, tally.losses, tally.net()].map(|count| count as f64)).end();
        }
    };
    for (dataset, contest) in contests(analysis) {
        add(dataset, contest.metric, contest.order(true).into_iter().map(|at| (at, contest.tallies[at])).collect());
    }
    for metric in analysis.metrics() {
        let counted = || analysis.contests(metric).filter(|contest| study.counts_overall(contest.dataset));
        let total = |at: usize| (at, counted().map(|contest| contest.tallies[at]).sum());
        add("", metric, (0..study.classifiers.len()).map(total).collect());
    }
    sheet
}

fn ranks(analysis: &Analysis) -> Sheet {
    let mut sheet = Sheet::new("metric,classifier,mean_rank");
    for across in &analysis.across {
        for (at, classifier) in analysis.study.classifiers.iter().enumerate() {
            if let Some(rank) = across.block.mean_rank(at) {
                sheet.texts(&[across.metric.name(), &classifier.name]).numbers(&[rank]).end();
            }
        }
    }
    sheet
}

fn friedman(analysis: &Analysis) -> Sheet {
    let mut sheet =
        Sheet::new("metric,datasets,classifiers,chi_squared,p_chi_squared,f,df1,df2,p,critical_difference,can_reject");
    for across in &analysis.across {
        let Some((test, needed)) = across.friedman.zip(across.critical_difference) else { continue };
        let sizes = [across.block.datasets.len(), across.block.classifiers.len()].map(|size| size as f64);
        sheet.texts(&[across.metric.name()]).numbers(&sizes).numbers(&[test.chi_squared, test.chi_squared_p, test.f]);
        sheet
            .numbers(&test.f_df)
            .numbers(&[test.f_p, needed])
            .texts(&[&across.friedman_can_reject().to_string()])
            .end();
    }
    sheet
}

fn wilcoxon(analysis: &Analysis) -> Sheet {
    let mut sheet = Sheet::new("metric,classifier,against,ranks_better,ranks_worse,p,p_holm,verdict");
    for across in &analysis.across {
        let can_reject = across.wilcoxon_can_reject();
        for row in &across.signed_ranks {
            let [a, b] = [row.pair.0, row.pair.1].map(|at| analysis.study.classifiers[at].name.as_str());
            sheet.texts(&[across.metric.name(), a, b]).numbers(&row.test.sums).numbers(&[row.test.p, row.p_holm]);
            sheet.texts(&[if can_reject { row.verdict.name() } else { "too few data sets" }]).end();
        }
    }
    sheet
}

fn fragility(analysis: &Analysis) -> Sheet {
    let study = analysis.study;
    let mut sheet = Sheet::new("dataset,metric,classifier,against,verdict,changes_with,changes_in_runs");
    for group in &analysis.groups {
        for (contest, weaknesses) in group.lead().contests.iter().zip(&group.fragility.weaknesses) {
            for ((a, b), weakness) in pairs(study.classifiers.len()).zip(weaknesses) {
                let Some(verdict) = contest.verdict(a, b).filter(|_| weakness.is_any()) else { continue };
                let changes: Vec<&str> = weakness.changes.iter().map(Change::name).collect();
                let [a, b] = [a, b].map(|at| study.classifiers[at].name.as_str());
                sheet.texts(&[&study.datasets[contest.dataset].name, contest.metric.name(), a, b, verdict.name()]);
                sheet.texts(&[&changes.join(" ")]).numbers(&[weakness.runs as f64]).end();
            }
        }
    }
    sheet
}

fn confusion(study: &Study) -> Sheet {
    let mut sheet = Sheet::new("dataset,classifier,run,actual,predicted,count");
    for (dataset, info) in study.datasets.iter().enumerate() {
        let label = |class: usize| info.classes[class].0.as_str();
        for (cell, classifier) in study.cells_of(dataset).iter().zip(&study.classifiers) {
            for (at, &count) in cell.first_run.confusion.iter().enumerate().filter(|(_, count)| **count > 0.0) {
                sheet.texts(&[&info.name, &classifier.name]).numbers(&[cell.folds[0].run.into()]);
                sheet.texts(&[label(at / info.classes.len()), label(at % info.classes.len())]).numbers(&[count]).end();
            }
        }
    }
    sheet
}

fn claims(analysis: &Analysis) -> Sheet {
    let Study { datasets, classifiers, .. } = analysis.study;
    let mut sheet = Sheet::new("dataset,classifier,metric,claimed,computed,verdict,reason");
    for checked in &analysis.claims {
        let claim = checked.claim;
        sheet.texts(&[&datasets[claim.dataset].name, &classifiers[claim.classifier].name, &claim.quantity_name()]);
        sheet.numbers(&[claim.value, checked.computed]).texts(&[checked.verdict.name(), &checked.reason]).end();
    }
    sheet
}
