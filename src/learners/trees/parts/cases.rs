//! A node's weighted rows, and how a test deals them out to its branches.

use super::test::Test;
use crate::data::{Column, View};
use std::sync::Arc;

/// A training row, or the fraction of one that reaches a node.
#[derive(Clone, Copy, Default)]
pub struct Case {
    pub weight: f64,
    pub row: u32,
    pub class: u32,
}

/// The rows in their order. Under a numeric class all count as class 0.
pub fn in_order(data: &View) -> Vec<Case> {
    let classes: &[u32] = if data.class().is_nominal() { &data.class().codes().of_row } else { &[] };
    let case =
        |(&row, &weight): (&u32, &f64)| Case { weight, row, class: classes.get(row as usize).copied().unwrap_or(0) };
    data.ids().iter().zip(data.weights()).map(case).collect()
}

/// Each branch's cases in their present order, with its share of each case that lacks the value.
pub fn deal_in_order(test: &Test, shares: &[f64], columns: &[Arc<Column>], cases: &[Case]) -> Vec<Vec<Case>> {
    let codes = columns[test.attribute].codes();
    let room =
        |share: f64| if share > 0.0 { cases.len().min(8 + (1.3 * share * cases.len() as f64) as usize) } else { 0 };
    let mut branches: Vec<Vec<Case>> = shares.iter().map(|&share| Vec::with_capacity(room(share))).collect();
    for case in cases {
        if let Some(branch) = test.branch_of_code(codes.of_row[case.row as usize], codes.levels) {
            branches[branch].push(*case);
            continue;
        }
        let sharing = branches.iter_mut().zip(shares).filter(|(_, share)| **share > 0.0);
        sharing.for_each(|(own, share)| own.push(Case { weight: share * case.weight, ..*case }));
    }
    branches
}
