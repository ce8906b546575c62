//! The sentences that a report opens with.

use super::scale_of;
use crate::analysis::{Group, Study, Verdict};
use crate::evaluation::Metric;
use crate::report::wording::{Scale, classifier_names, counted};

/// Above this share of one class, accuracy flatters a classifier that always names it.
const IMBALANCE: f64 = 0.9;

pub fn answer(study: &Study, group: &Group) -> String {
    let sentences = [Some(winner(study, group)), rivals(study, group), empty_accuracy(study, group)];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn winner(study: &Study, group: &Group) -> String {
    let (standings, metric) = (&group.lead().standings, group.lead().metric);
    let (leaders, label) = (standings.leaders(), metric.label());
    let Some(best) = leaders.first().map(|&first| standings.of(first)) else {
        return format!("No classifier has complete results for {label}, so none is ranked.");
    };
    let place = match standings.datasets[..] {
        [only] => format!("on {}", study.datasets[only].name),
        _ => format!("over {}", counted(standings.datasets.len(), "data set")),
    };
    let scale = Scale::new(metric, &[best.mean_figure], standings.datasets.iter().map(|&at| &study.datasets[at]));
    let figure = scale.phrase(best.mean_figure.unwrap_or(f64::NAN));
    let (wins, losses) = (counted(best.tally.wins, "significant win"), counted(best.tally.losses, "loss"));
    let evidence = match standings.datasets.len() {
        1 => figure,
        _ if standings.is_by_figure => format!("a mean of {figure}"),
        _ if best.tally.comparisons == 0 => format!("a mean rank of {:.2}", best.mean_rank.unwrap_or_default()),
        _ => format!("{wins} and {losses} in {}", counted(best.tally.comparisons, "comparison")),
    };
    let names = classifier_names(study, leaders.iter().copied());
    match leaders.len() {
        _ if study.classifiers.len() == 1 => format!("{names} was scored by {label} {place}, with {evidence}."),
        1 => format!("{names} ranks first by {label} {place}, with {evidence}."),
        _ => format!("{names} share first place by {label} {place}."),
    }
}

fn rivals(study: &Study, group: &Group) -> Option<String> {
    let findings = group.lead();
    let best = *findings.standings.leaders().first().filter(|_| study.classifiers.len() > 1)?;
    let mut contests: Vec<_> = findings.standings.datasets.iter().filter_map(|&at| findings.contest(at)).collect();
    contests.retain(|contest| contest.has_verdicts());
    if contests.is_empty() {
        return Some("No difference could be tested.".to_owned());
    }
    let name = &study.classifiers[best].name;
    let scope = match contests[..] {
        [_] if findings.standings.datasets.len() == 1 => String::new(),
        [only] => format!(" on {}", study.datasets[only.dataset].name),
        _ => " on any data set tested".to_owned(),
    };
    let is_unbeaten = |&other: &usize| {
        let verdicts: Vec<Verdict> = contests.iter().filter_map(|contest| contest.verdict(best, other)).collect();
        !verdicts.is_empty() && !verdicts.contains(&Verdict::Win)
    };
    let unbeaten: Vec<usize> = findings.standings.rows.iter().map(|row| row.classifier).filter(is_unbeaten).collect();
    let is_better = |&other: &usize| contests.iter().any(|contest| contest.verdict(other, best) == Some(Verdict::Win));
    let betters: Vec<usize> = findings.standings.rows.iter().map(|row| row.classifier).filter(is_better).collect();
    Some(match contests.len() {
        _ if !unbeaten.is_empty() => {
            format!("The test does not show {name} to be better than {}{scope}.", classifier_names(study, unbeaten))
        }
        1 => format!("It is significantly better than each of the others{scope}."),
        _ if betters.is_empty() => "It beats each of the others on some data set, and loses to none.".to_owned(),
        _ => format!("It does not win everywhere: on some data set it loses to {}.", classifier_names(study, betters)),
    })
}

/// The most striking case of high accuracy with no skill.
fn empty_accuracy(study: &Study, group: &Group) -> Option<String> {
    let case = |&dataset: &usize| {
        let (info, contest) = (&study.datasets[dataset], group.findings(Metric::Accuracy)?.contest(dataset)?);
        let cells = study.cells_of(dataset).iter().zip(&contest.figures);
        let blind = cells.filter(|(cell, _)| cell.finds_no_positive && cell.predicts_one_class);
        let accuracies: Vec<f64> = blind.filter_map(|(_, accuracy)| *accuracy).collect();
        let accuracy = accuracies.iter().copied().reduce(f64::min).filter(|&accuracy| accuracy > IMBALANCE)?;
        let sentence = format!(
            "Accuracy misleads on {}: {} scored {} with an MCC of 0, and found no {} row.",
            info.name,
            counted(accuracies.len(), "classifier"),
            scale_of(study, contest).phrase(accuracy),
            info.classes[info.positive?].0
        );
        Some((accuracy, sentence))
    };
    group.datasets.iter().filter_map(case).max_by(|a, b| a.0.total_cmp(&b.0)).map(|case| case.1)
}
