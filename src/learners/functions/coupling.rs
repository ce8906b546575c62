//! Class probabilities from those of pairs of classes.
//!
//! Hastie and Tibshirani, "Classification by pairwise coupling", 1998.

use crate::numeric::normalize;

/// What the model of two classes says of one row.
pub struct Contest {
    pub classes: [usize; 2],
    /// The weight of the model's training rows.
    pub weight: f64,
    pub probability_of_first: f64,
}

/// Every two classes, in the order (0, 1), (0, 2), ..., (1, 2), ...
pub fn pairs(classes: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..classes).flat_map(move |first| (first + 1..classes).map(move |second| [first, second]))
}

pub fn couple(contests: &[Contest], probabilities: &mut [f64]) {
    // Sums, for each class, the weighted share of it in its contests.
    let totals = |share_of_first: &dyn Fn(&Contest) -> f64, classes: usize| {
        let mut totals = vec![0.0; classes];
        for contest in contests {
            totals[contest.classes[0]] += contest.weight * share_of_first(contest);
            totals[contest.classes[1]] += contest.weight * (1.0 - share_of_first(contest));
        }
        totals
    };
    let observed = totals(&|contest| contest.probability_of_first, probabilities.len());
    probabilities.fill(1.0 / probabilities.len() as f64);
    loop {
        let implied = |contest: &Contest| match contest.classes.map(|class| probabilities[class]) {
            [0.0, 0.0] => 0.5,
            [first, second] => first / (first + second),
        };
        let expected = totals(&implied, probabilities.len());
        let mut has_moved = false;
        for ((probability, &observed), &expected) in probabilities.iter_mut().zip(&observed).zip(&expected) {
            let next = if observed == 0.0 || expected == 0.0 { 0.0 } else { *probability * (observed / expected) };
            has_moved |= (next - *probability).abs() > 1e-3 || (next == 0.0 && *probability > 0.0);
            *probability = next;
        }
        if !normalize(probabilities) || !has_moved {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn consistent_pairs_give_back_their_probabilities() {
        let truth = [0.5, 0.3, 0.2];
        let contest = |[a, b]: [usize; 2]| Contest {
            classes: [a, b],
            weight: 1.0,
            probability_of_first: truth[a] / (truth[a] + truth[b]),
        };
        let mut coupled = [0.0; 3];
        couple(&pairs(3).map(contest).collect::<Vec<_>>(), &mut coupled);
        assert!(coupled.iter().zip(truth).all(|(coupled, truth)| (coupled - truth).abs() < 5e-3), "{coupled:?}");
    }
}
