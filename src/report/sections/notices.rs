//! Why a figure or a verdict is missing.

use crate::analysis::{Analysis, Contest, DatasetInfo};
use crate::report::wording::{classifier_names, counted, listed};

pub fn notices(analysis: &Analysis) -> Vec<String> {
    let (study, mut notices) = (analysis.study, Vec::new());
    for (dataset, info) in study.datasets.iter().enumerate() {
        let (group, cells) = (analysis.group_of(dataset), study.cells_of(dataset));
        let mut say = |notice: String| notices.push(format!("{}: {notice}.", info.name));
        let contests: Vec<&Contest> =
            group.metrics.iter().filter_map(|&m| group.findings(m)?.contest(dataset)).collect();
        let pooled_only: Vec<_> = contests.iter().filter(|c| c.is_pooled_only).map(|contest| contest.metric).collect();
        let series = pooled_only.iter().flat_map(|&metric| cells.iter().filter_map(move |cell| cell.series(metric)));
        if let Some(worst) = series.max_by_key(|series| series.unmeasurable) {
            let (folds, all) = (worst.unmeasurable, counted(worst.values.len(), "fold"));
            let metrics = listed(pooled_only.iter().map(|metric| metric.label()));
            let outcome = if worst.pooled.is_empty() { "no figure" } else { "a pooled figure only," };
            let remedy = remedy(info, cells.iter().filter_map(|cell| cell.runs().next()).map(|run| run.len()).max());
            say(format!("{folds} of {all} cannot measure {metrics}, so there is {outcome} and no verdict; {remedy}"));
        }
        let incomplete: Vec<usize> = (0..cells.len()).filter(|&at| cells[at].missing_folds() > 0).collect();
        if !incomplete.is_empty() {
            say(format!("folds are missing, so there is no rank for {}", classifier_names(study, incomplete)));
        }
        let is_single = cells.len() > 1 && cells.iter().any(|cell| cell.folds.len() == 1);
        let untested =
            contests.iter().filter(|contest| is_single && !contest.is_pooled_only && !contest.has_verdicts());
        let untested = listed(untested.map(|contest| contest.metric.label()));
        if !untested.is_empty() {
            say(format!("a single split gives no verdict on {untested}"));
        }
    }
    notices
}

fn remedy(info: &DatasetInfo, folds_in_a_run: Option<usize>) -> String {
    let Some(folds) = folds_in_a_run.filter(|&folds| folds > 1) else {
        return "the test rows need known and differing classes".to_owned();
    };
    let scarce = info.positive.map(|positive| {
        let (label, rows) = &info.classes[positive];
        let others = info.labelled_rows() - rows;
        if *rows <= others { (*rows, format!("`{label}` row")) } else { (others, "negative row".to_owned()) }
    });
    // With a row of each kind for every fold, the cause is groups, time order or rows with no class.
    match scarce.filter(|(rows, _)| *rows < folds) {
        Some((rows @ 2.., kind)) => format!("with {}, up to {rows} stratified folds would work", counted(rows, &kind)),
        Some((rows, kind)) => format!("with {}, no number of folds would work", counted(rows, &kind)),
        None => "fewer and larger folds may work".to_owned(),
    }
}
