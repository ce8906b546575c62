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
    let shares: Vec<f64> = weights[..count].iter().map(sharing(count, known, &missing)).collect();
    let taken: Vec<f64> = shares.iter().map(|&share| if tolerant::gt(share, 0.0) { share } else { 0.0 }).collect();
    (shares, parts::deal_in_order(test, &taken, columns, cases))
}

/// A case, or a share of one, and its place in some list.
#[derive(Clone, Copy)]
pub struct Piece {
    pub weight: f64,
    pub row: u32,
    pub place: u32,
}

impl Piece {
    pub fn all_of(cases: &[Case]) -> Vec<Self> {
        cases
            .iter()
            .enumerate()
            .map(|(place, case)| Self { weight: case.weight, row: case.row, place: place as u32 })
            .collect()
    }
}

/// As [`share_out`] for one branch. Its cases replace the others. Those with a negligible share stay, with no weight.
pub fn keep_branch(test: &Test, branch: usize, columns: &[Arc<Column>], cases: &mut Vec<Piece>) -> f64 {
    let Codes { of_row, levels, .. } = columns[test.attribute].codes();
    let (mut own, mut known, mut kept, all) = (0.0, 0.0, 0, &mut cases[..]);
    for at in 0..all.len() {
        let (case, code) = (all[at], of_row[all[at].row as usize]);
        let (is_known, is_own) = (code != *levels, test.branch_of_code(code, *levels) == Some(branch));
        own += case.weight * f64::from(u8::from(is_own));
        known += case.weight * f64::from(u8::from(is_known));
        (all[kept], kept) = (case, kept + usize::from(is_own | !is_known));
    }
    cases.truncate(kept);
    let lacks = |case: &Piece| of_row[case.row as usize] == *levels;
    let lacking = if columns[test.attribute].has_missing() { &mut cases[..] } else { &mut [] };
    let missing: Vec<f64> = lacking.iter().filter(|case| lacks(case)).map(|case| case.weight).collect();
    let share = sharing(test.branch_count(), known, &missing)(&own);
    let taken = if tolerant::gt(share, 0.0) { share } else { 0.0 };
    lacking.iter_mut().filter(|case| lacks(case)).for_each(|case| case.weight *= taken);
    share
}

/// A branch's share from the weight of its known cases. Weka takes the shares afresh once the missing cases are shared
/// out, which can move their last bits.
fn sharing(branches: usize, known: f64, missing: &[f64]) -> impl Fn(&f64) -> f64 {
    let share =
        move |weight: f64, total: f64| if tolerant::eq(total, 0.0) { 1.0 / branches as f64 } else { weight / total };
    let total = missing.iter().fold(known, |total, weight| total + weight);
    move |&weight| share(missing.iter().fold(weight, |sum, missing| sum + share(weight, known) * missing), total)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learners::trees::parts::Form;
    use crate::numeric::Random;

    #[test]
    fn one_branch_is_dealt_what_it_would_be_among_all() {
        let (mut random, test) = (Random::new(1), Test { attribute: 0, form: Form::Labels(3) });
        let bits = |cases: Vec<Piece>| {
            cases
                .iter()
                .filter(|case| case.weight > 0.0)
                .map(|case| (case.row, case.weight.to_bits()))
                .collect::<Vec<_>>()
        };
        for _ in 0..1000 {
            let codes = (0..8).map(|_| random.below(4) as u32).collect();
            let columns = [Arc::new(Column::nominal("x", ["a", "b", "c"].map(String::from), codes))];
            let case = |row| Case { row, class: 0, weight: [0.0, 1e-8, 1.0][random.below(3)] * random.double() };
            let cases: Vec<Case> = (0..8).map(case).collect();
            let (shares, branches) = share_out(&test, &columns, &cases);
            for branch in 0..3 {
                let mut own = Piece::all_of(&cases);
                assert_eq!(keep_branch(&test, branch, &columns, &mut own), shares[branch]);
                assert_eq!(bits(own), bits(Piece::all_of(&branches[branch])));
            }
        }
    }
}
