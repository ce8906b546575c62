//! Stumps for numeric targets.

use super::criterion::SquaredError;
use super::exact::{Search, Split};
use super::model::Stumps;
use super::orders::Orders;
use super::screen_numbers::Screen;
use crate::data::Rows;
use crate::learner::{Context, Fitter, Models, Planes, Responses, Result};
use crate::numeric::simd::{self, LANES};
use fearless_simd::Simd;
use std::sync::Arc;

pub fn fitter(rows: &Rows) -> Box<dyn Fitter> {
    let (rows, orders, products) = (rows.clone(), Orders::of(rows), Planes::zeros(2, rows.len()));
    simd::with_simd!(simd => Box::new(StumpFitter { screen: Screen::new(simd), rows, orders, products }) as Box<dyn Fitter>)
}

struct StumpFitter<S: Simd> {
    rows: Rows,
    orders: Arc<Orders>,
    screen: Screen<S>,
    products: Planes,
}

impl<S: Simd> Fitter for StumpFitter<S> {
    fn fit_each(&mut self, responses: &Responses, context: &Context) -> Result<Box<dyn Models>> {
        let Self { rows, orders, screen, products } = self;
        let (mut search, mut stumps) =
            (Search::new(rows, orders, SquaredError::WIDTH), Vec::with_capacity(responses.count()));
        for first in (0..responses.count()).step_by(LANES) {
            let screened = screen.run(rows, responses, first, orders, context)?;
            for lane in 0..LANES.min(responses.count() - first) {
                let criterion = SquaredError::new(responses, first + lane, products);
                let split = search.best(&criterion, &screened.contenders[lane], context)?;
                let range = (screened.lows[lane], screened.highs[lane]);
                stumps.push((split.question, number_answers(rows, orders, &criterion, range, split)));
            }
        }
        Ok(Box::new(Stumps { table: rows.table().clone(), stumps }))
    }
}

/// Each group's mean. `low` and `high` are the least and greatest target.
fn number_answers(
    rows: &Rows,
    orders: &Orders,
    criterion: &SquaredError,
    (low, high): (f64, f64),
    split: &Split,
) -> [f64; 3] {
    let attribute = split.question.attribute;
    let is_reachable = |group: usize| group < 2 || rows.columns()[attribute].has_missing();
    [0, 1, 2].map(|group| match SquaredError::mean_of(&split.groups[group * SquaredError::WIDTH..]) {
        // Cancellation among tiny weights can give a "mean" far outside the responses, which wrecks a long run of
        // boosting in Weka.
        Some(mean) if (mean - mean.clamp(low, high)).abs() > 1e-3 * high.max(-low) => mean.clamp(low, high),
        Some(mean) => mean,
        None if is_reachable(group) => criterion.mean(orders.before(rows, attribute)),
        None => SquaredError::mean_of(&split.known).unwrap_or(0.0),
    })
}
