//! A test's shares of a missing value, to Weka's last bit.

use crate::data::{Codes, Column};
use crate::learners::trees::parts::{self, Case, Test};
use crate::numeric::{keyed, tolerant};
use std::sync::Arc;

/// Each branch's share, and its cases in their present order.
pub fn share_out(test: &Test, columns: &[Arc<Column>], cases: &[Case]) -> (Vec<f64>, Vec<Vec<Case>>) {
    let (count, Codes { of_row, levels, .. }) = (test.branch_count(), columns[test.attribute].codes());
    let branch = |case: &Case| test.branch_of_code(of_row[case.row as usize], *levels);
    let mut weights = vec![0.0; count + 1];
    keyed::add(&mut weights, cases.iter().map(|case| (branch(case).unwrap_or(count), case.weight)));
    let is_known = |case: &Case| of_row[case.row as usize] < *levels;
    let known = cases.iter().fold(0.0, |sum, case| sum + case.weight * f64::from(u8::from(is_known(case))));
    let lacking = if weights[count] > 0.0 { cases } else { &[] };
    let missing: Vec<f64> = lacking.iter().filter(|case| !is_known(case)).map(|case| case.weight).collect();
    // Weka takes the shares afresh once the missing cases are shared out, which can move their last bits.
    let share = |weight: f64, total: f64| if tolerant::eq(total, 0.0) { 1.0 / count as f64 } else { weight / total };
    let total = missing.iter().fold(known, |total, weight| total + weight);
    let afresh =
        |&weight: &f64| share(missing.iter().fold(weight, |sum, missing| sum + share(weight, known) * missing), total);
    let shares: Vec<f64> = weights[..count].iter().map(afresh).collect();
    let taken: Vec<f64> = shares.iter().map(|&share| if tolerant::gt(share, 0.0) { share } else { 0.0 }).collect();
    (shares, parts::deal_in_order(test, &taken, columns, cases))
}
