//! Whether any confusion matrix could give the printed figures.
//!
//! Every metric used here rises with the right answers and falls with the wrong ones. So a box of matrices has its
//! extremes at two corners, and most boxes can be ruled out whole.

use super::{Claim, Quantity};
use crate::analysis::{DatasetInfo, Settings, distinct};
use crate::evaluation::{Counts, Metric};

/// A search that opens more boxes than this accuses no one.
const MAX_BOXES: usize = 3_000_000;

/// For a data set whose every row is tested once: each classifier's claims, by position, that cannot all be true,
/// and the reason.
pub fn impossible_claims(settings: &Settings, dataset: usize, info: &DatasetInfo) -> Vec<(Vec<usize>, String)> {
    let rows = info.labelled_rows() as u64;
    // With more classes, only accuracy is bound by so few counts.
    let positives = info.positive.filter(|_| info.classes.len() == 2).map(|class| info.classes[class].1 as u64);
    let is_bound = |claim: &Claim| match claim.quantity {
        Quantity::Figure(metric) if claim.dataset == dataset && settings.is_pooled(metric) && !info.is_weighted => {
            metric == Metric::Accuracy || (positives.is_some() && value(metric, [0; 4], rows).is_some())
        }
        _ => false,
    };
    let bound: Vec<(usize, &Claim)> = settings.claims.iter().enumerate().filter(|(_, claim)| is_bound(claim)).collect();
    let judge = |classifier: usize| {
        let own = bound.iter().copied().filter(|(_, claim)| claim.classifier == classifier);
        let (positions, claims): (Vec<usize>, Vec<&Claim>) = own.unzip();
        let sizes = [positives.unwrap_or(0), rows - positives.unwrap_or(0)];
        let figures: Vec<String> = claims.iter().map(|c| format!("{} {}", c.quantity_name(), c.printed)).collect();
        let shape = positives
            .map_or(format!("{rows} rows"), |_| format!("{} positive and {} negative rows", sizes[0], sizes[1]));
        let reason = format!("no confusion matrix of {shape} gives {}", figures.join(" with "));
        (rows > 0 && !is_feasible(&claims, sizes)).then_some((positions, reason))
    };
    distinct(bound.iter().map(|(_, claim)| claim.classifier)).into_iter().filter_map(judge).collect()
}

/// Hits, misses, rejections and false alarms. Rows in none of them are unclassified.
type Matrix = [u64; 4];

fn value(metric: Metric, matrix: Matrix, rows: u64) -> Option<f64> {
    let [hits, misses, rejections, false_alarms] = matrix.map(|count| count as f64);
    match metric {
        Metric::Accuracy => Some((hits + rejections) / rows as f64),
        _ => Counts { hits, misses, false_alarms, rejections }.score(metric).map(|score| score.value),
    }
}

/// `sizes` are the numbers of positive and negative rows.
fn is_feasible(claims: &[&Claim], sizes: [u64; 2]) -> bool {
    let mut boxes: Vec<(Matrix, Matrix)> = vec![([0; 4], [sizes[0], sizes[0], sizes[1], sizes[1]])];
    for _ in 0..MAX_BOXES {
        let Some((low, mut high)) = boxes.pop() else { return false };
        if low[0] + low[1] > sizes[0] || low[2] + low[3] > sizes[1] {
            continue;
        }
        (0..4).for_each(|at| high[at] = high[at].min(sizes[at / 2] - low[at ^ 1]));
        let (worst, best) = ([low[0], high[1], low[2], high[3]], [high[0], low[1], high[2], low[3]]);
        let is_open = |claim: &&Claim| {
            let at = |corner| claim.metric().and_then(|metric| value(metric, corner, sizes[0] + sizes[1]));
            at(worst).zip(at(best)).is_none_or(|(lowest, highest)| claim.is_met_within(lowest, highest))
        };
        if !claims.iter().all(is_open) {
            continue;
        }
        if low == high {
            return true;
        }
        // A count matters in proportion to its size, so the side that is widest for its size is halved.
        let width = |at: usize| (high[at] - low[at]) as f64 / (high[at] + 1) as f64;
        let side = (0..4).max_by(|&a, &b| width(a).total_cmp(&width(b))).unwrap_or(0);
        let (mut upper_low, mut lower_high) = (low, high);
        lower_high[side] = low[side].midpoint(high[side]);
        upper_low[side] = lower_high[side] + 1;
        boxes.extend([(low, lower_high), (upper_low, high)]);
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const METRICS: [Metric; 4] = [Metric::Accuracy, Metric::Recall, Metric::Mcc, Metric::F1];

    fn claims(values: [f64; 4], decimals: usize) -> [Claim; 4] {
        [0, 1, 2, 3].map(|at| {
            let (printed, quantity) = (format!("{:.decimals$}", values[at]), Quantity::Figure(METRICS[at]));
            Claim { dataset: 0, classifier: 0, quantity, value: printed.parse().unwrap(), printed, decimals }
        })
    }

    fn values(matrix: Matrix, rows: u64) -> [f64; 4] {
        METRICS.map(|metric| value(metric, matrix, rows).unwrap())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn figures_from_a_real_matrix_are_never_accused(
            matrix in (0..60_u64, 0..20_u64, 1..3000_u64, 0..40_u64),
            unclassified in (0..3_u64, 0..3_u64),
            decimals in 1..7_usize,
        ) {
            let sizes = [matrix.0 + matrix.1 + unclassified.0, matrix.2 + matrix.3 + unclassified.1];
            let claims = claims(values(matrix.into(), sizes[0] + sizes[1]), decimals);
            prop_assert!(is_feasible(&claims.each_ref(), sizes));
        }

        #[test]
        fn the_search_agrees_with_trying_every_matrix(
            matrix in (0..4_u64, 0..4_u64, 1..7_u64, 0..6_u64),
            altered in 0..4_usize,
            by in -0.1..0.1,
        ) {
            let sizes = [matrix.0 + matrix.1, matrix.2 + matrix.3];
            let mut printed = values(matrix.into(), sizes[0] + sizes[1]);
            printed[altered] += by;
            let claims = claims(printed, 1);
            let parts = |size: u64| (0..=size).flat_map(move |right| (0..=size - right).map(move |wrong| (right, wrong)));
            let mut all = parts(sizes[0]).flat_map(|p| parts(sizes[1]).map(move |n| [p.0, p.1, n.0, n.1]));
            let fits = |matrix| claims.iter().zip(values(matrix, sizes[0] + sizes[1])).all(|(c, v)| c.is_met_within(v, v));
            prop_assert_eq!(is_feasible(&claims.each_ref(), sizes), all.any(fits));
        }
    }
}
