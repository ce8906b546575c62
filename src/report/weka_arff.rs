//! The fold scores as an Experimenter result file, for Weka's Analyse tab and testers.

use crate::analysis::{Analysis, ClassifierInfo, FoldRecord, distinct};
use crate::evaluation::Metric;
use crate::numeric::text::quoted;
use std::collections::BTreeSet;

pub fn results(analysis: &Analysis) -> String {
    let study = analysis.study;
    // Weka's Analyse tab starts on one of these two columns.
    let starts = analysis.groups.iter().map(|group| if group.is_regression { Metric::Rrse } else { Metric::Accuracy });
    let metrics = distinct(starts.chain(analysis.metrics()));
    let datasets: Vec<String> = study.datasets.iter().map(|dataset| quoted(&dataset.name)).collect();
    let keys: Vec<[String; 3]> = study.classifiers.iter().map(key).collect();
    let numbers = |of: fn(&FoldRecord) -> u32| {
        let all: BTreeSet<u32> = study.cells.iter().flat_map(|cell| &cell.folds).map(of).collect();
        all.iter().map(u32::to_string).collect()
    };
    let part = |at: usize| distinct(keys.iter().map(|key| key[at].clone()));
    let nominal: [(&str, Vec<String>); 6] = [
        ("Dataset", datasets.clone()),
        ("Run", numbers(|fold| fold.run)),
        ("Fold", numbers(|fold| fold.fold)),
        ("Scheme", part(0)),
        ("Scheme_options", part(1)),
        ("Scheme_version_ID", part(2)),
    ];
    let mut text = String::from("@relation InstanceResultListener\n\n");
    text.extend(nominal.iter().map(|(name, labels)| format!("@attribute Key_{name} {{{}}}\n", labels.join(","))));
    let sizes = ["Number_of_training_instances", "Number_of_testing_instances"].into_iter();
    text.extend(
        sizes.chain(metrics.iter().map(|m| m.weka_column())).map(|name| format!("@attribute {name} numeric\n")),
    );
    text += "\n@data\n";
    for (dataset, name) in datasets.iter().enumerate() {
        for (cell, key) in study.cells_of(dataset).iter().zip(keys.iter().map(|key| key.join(","))) {
            for (at, fold) in cell.folds.iter().enumerate() {
                text += &format!("{name},{},{},{key},{},{}", fold.run, fold.fold, fold.train_count, fold.test_count);
                for metric in &metrics {
                    let value = cell.series(*metric).map(|series| series.values[at] * metric.weka_scale());
                    text +=
                        &value.filter(|value| value.is_finite()).map_or(",?".to_owned(), |value| format!(",{value}"));
                }
                text.push('\n');
            }
        }
    }
    text
}

/// Scheme, options and version. Any word will do as the version, so it carries our name.
fn key(classifier: &ClassifierInfo) -> [String; 3] {
    let (scheme, options) = classifier.canonical.split_once(' ').unwrap_or((&classifier.canonical, ""));
    [scheme, options, &classifier.name].map(quoted)
}
