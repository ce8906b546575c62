//! Predictions against Weka's, as `scripts/parity.py --record` wrote them down.

use super::{files_in, folds, load, parse, predict, repository};
use rayon::prelude::*;

/// What is wrong with our predictions for one recorded line, if anything.
fn difference(line: &str) -> Option<String> {
    let [path, scheme, squares, expected] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
    let (data, learner) = (load(repository(path)), parse(scheme));
    let (mut predicted, mut our_squares) = (Vec::new(), 0.0);
    for split in folds(&data).take(2) {
        let predictions = match predict(&learner, &data, &split) {
            Ok(predictions) => predictions,
            Err(error) => return Some(format!("{path}, {scheme}: {error}")),
        };
        let mut positions: Vec<usize> = (0..split.test.len()).collect();
        positions.sort_by_key(|&at| split.test[at]);
        let class = |at: usize| predictions.class(at).map_or(-1.0, |class| class as f64);
        predicted.extend(
            positions.into_iter().map(|at| if predictions.width() == 1 { predictions.row(at)[0] } else { class(at) }),
        );
        our_squares +=
            predictions.values().iter().filter(|value| !value.is_nan()).map(|value| value * value).sum::<f64>();
    }
    let expected: Vec<f64> = expected.split(' ').map(|number| number.parse().unwrap()).collect();
    let is_close = |a: f64, b: f64, share: f64| (a - b).abs() <= share * b.abs().max(1.0) || (a.is_nan() && b.is_nan());
    let wrong = predicted.iter().zip(&expected).filter(|&(&ours, &theirs)| !is_close(ours, theirs, 1e-6)).count();
    // In these a last bit moves probabilities: where an optimiser stops, which of two equal stumps a long run of
    // boosting takes, or how many distinct values a stack's naive Bayes counts.
    let is_sensitive =
        ["Logistic", "SMO", "MultiClassClassifier", "-I 100", "-M NaiveBayes"].iter().any(|name| scheme.contains(name));
    let agrees = predicted.len() == expected.len()
        && wrong == 0
        && is_close(our_squares, squares.parse().unwrap(), if is_sensitive { 1e-3 } else { 1e-7 });
    (!agrees).then(|| format!("{path}, {scheme}: {wrong} predictions differ; squares {our_squares}, Weka {squares}"))
}

#[test]
fn predictions_equal_wekas() {
    let files: Vec<String> =
        files_in("tests/weka/answers").iter().map(|file| std::fs::read_to_string(file).unwrap()).collect();
    let lines: Vec<&str> = files.iter().flat_map(|file| file.lines().skip(1)).collect();
    assert!(lines.len() > 500, "only {} recorded answers", lines.len());
    let differences: Vec<String> = lines.par_iter().filter_map(|line| difference(line)).collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
