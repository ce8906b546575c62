//! A methods paragraph to paste into a paper, and what exactly was run.

use crate::analysis::{Adjust, Analysis, Test, distinct};
use crate::report::document::{Depth, Document, Table};
use crate::report::wording::{counted, listed};

pub fn add(document: &mut Document, analysis: &Analysis) {
    let study = analysis.study;
    document.section(Depth::Text, "Methods");
    document.paragraph(Depth::Text, paragraph(analysis));
    let rows =
        study.classifiers.iter().map(|classifier| vec![(&classifier.name).into(), (&classifier.canonical).into()]);
    document.table(Depth::Text, Table::new("Classifiers", ["Classifier", "Scheme and options"]).with_rows(rows));
    let rows = study.datasets.iter().filter(|info| !info.hash.is_empty());
    let rows = rows.map(|info| vec![(&info.name).into(), (&info.hash).into()]);
    document.table(Depth::Text, Table::new("Data", ["Data set", "Hash of the prepared data"]).with_rows(rows));
}

fn paragraph(analysis: &Analysis) -> String {
    let (study, settings) = (analysis.study, &analysis.study.settings);
    let sets = (0..study.datasets.len()).filter(|&dataset| study.counts_overall(dataset)).count();
    let protocols = listed(distinct(study.datasets.iter().map(|info| &info.protocol.description)));
    let metrics = |is_pooled: bool| {
        listed(analysis.metrics().iter().filter(|&&metric| settings.is_pooled(metric) == is_pooled).map(|m| m.label()))
    };
    let (averaged, pooled) = (metrics(false), metrics(true));
    let test = match settings.test {
        Test::CorrectedT => "corrected resampled t-test (Nadeau and Bengio 2003)",
        Test::PairedT => "paired t-test, uncorrected for the overlap of training sets,",
    };
    let adjustment = match settings.adjust {
        Adjust::Holm => "with Holm's correction over all pairs of that set",
        Adjust::None => "with no correction for multiple comparisons",
    };
    let has_t_test = study.cells.iter().any(|cell| cell.folds.len() > 1) && study.classifiers.len() > 1;
    let sentences = [
        Some(format!(
            "We compared {} on {} by {protocols}, and analysed the results with tenfold {}.",
            counted(study.classifiers.len(), "classifier"),
            counted(sets, "data set"),
            study.version
        )),
        (!averaged.is_empty()).then(|| format!("We report the mean over folds of {averaged}.")),
        (!pooled.is_empty()).then(|| format!("We computed {pooled} over all of a run's predictions, and averaged over runs.")),
        has_t_test.then(|| {
            format!(
                "On each data set, every pair was compared fold by fold with the two-sided {test} at α = {}, \
                 {adjustment}. Practical equivalence was judged by the Bayesian correlated t-test (Benavoli et al. 2017).",
                settings.alpha
            )
        }),
        study.datasets.iter().any(|info| info.protocol.single_test_set).then(|| {
            "On a single test set, accuracy was compared by McNemar's exact test.".to_owned()
        }),
        analysis.across.iter().any(|across| across.friedman_can_reject()).then(|| {
            "Across data sets we used Friedman's test with the Iman–Davenport correction, Nemenyi's critical \
             difference (Demšar 2006), and Wilcoxon's signed-rank test with Holm's correction (Benavoli et al. 2016)."
                .to_owned()
        }),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
