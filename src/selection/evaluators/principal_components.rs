//! PrincipalComponents: the uncorrelated combinations of the attributes that vary most.
//!
//! Hotelling, "Analysis of a complex of statistical variables into principal components", 1933.

use crate::data::{Column, Table, View};
use crate::filters::{Filtered, Transform, nominal_to_binary, remove, replace_missing, scale};
use crate::learner::{Capabilities, Context, LearnError, Result};
use crate::numeric::lanes::{add_scaled, vectorized};
use crate::numeric::products::Bands;
use crate::numeric::{first_max, sum};
use crate::options::Entry;
use crate::selection::{AttributeEvaluator, Evaluator};
use nalgebra::{DMatrix, SymmetricEigen};
use std::sync::Arc;

pub static ENTRY: Entry<Evaluator> = Entry {
    class: "weka.attributeSelection.PrincipalComponents",
    summary: "Replaces the attributes by their principal components, ranked by variance.",
    revision: 1,
    configure: |options| {
        Arc::new(Evaluator::Attributes(Box::new(PrincipalComponents {
            covered: options.number("-R", 0.95, 0.0..=1.0, "share of the variance to keep"),
            named_terms: options.number("-A", 5, -1.., "terms in a component's name; -1 for all").try_into().ok(),
            standardizes: !options.switch("-C", "uses covariances, not correlations"),
        })))
    },
};

/// The decomposition cannot be interrupted, and takes about a minute at this size.
const MAX_COLUMNS: usize = 3000;

struct PrincipalComponents {
    covered: f64,
    named_terms: Option<usize>,
    standardizes: bool,
}

impl AttributeEvaluator for PrincipalComponents {
    fn capabilities(&self) -> Capabilities {
        Capabilities::EITHER_CLASS
    }

    fn merits(&self, data: &View, context: &Context) -> Result<(Vec<f64>, Option<Filtered>)> {
        nominal_to_binary::check_size(data)?;
        let scaling = if self.standardizes { scale::standardize } else { scale::center };
        let scaled =
            Filtered::through(data, &[replace_missing::fit, nominal_to_binary::unsupervised, remove::useless, scaling]);
        let (variances, axes): (Vec<f64>, Vec<Vec<f64>>) = decompose(&scaled.data, context)?.into_iter().unzip();

        let (total, mut explained) = (sum(&variances), 0.0);
        let (mut merits, mut components) = (Vec::new(), Vec::new());
        for (variance, axis) in variances.into_iter().zip(axes) {
            explained += variance;
            merits.push(1.0 - explained / total);
            components.push((self.name(&axis, scaled.data.columns()), axis));
            if explained / total >= self.covered {
                break;
            }
        }
        let project = move |table: &Table| {
            let axes: Vec<&[f64]> = components.iter().map(|(_, axis)| &axis[..]).collect();
            let values = vectorized(
                #[inline(always)]
                || along(&axes, table),
            );
            let columns =
                components.iter().zip(values).map(|((name, _), values)| Arc::new(Column::numeric(name, values)));
            Table::new(columns.collect(), table.row_count())
        };
        let projected = Filtered::by(&scaled.data, Transform::computing(project));
        Ok((merits, Some(scaled.followed_by(projected))))
    }
}

/// Variances and unit axes of centred data, largest variance first. An axis has its largest coefficient positive.
fn decompose(data: &View, context: &Context) -> Result<Vec<(f64, Vec<f64>)>> {
    let count = data.columns().len();
    match count {
        0 => return Ok(Vec::new()),
        1..=MAX_COLUMNS => {}
        _ => {
            return Err(LearnError::Failed(format!(
                "principal components can have at most {MAX_COLUMNS} numeric columns"
            )));
        }
    }
    let bands =
        Bands::new(data.len(), data.columns().iter().map(|column| data.ids().iter().map(|&row| column.value(row))));
    let products = context.map(bands.count(), |band| Ok(bands.products(band)))?.concat();
    let matrix = DMatrix::from_fn(count, count, |a, b| products[a.min(b)][a.max(b)] / (data.len() - 1) as f64);
    let eigen = Some(matrix).filter(|matrix| matrix.iter().all(|cell| cell.is_finite()));
    let eigen = eigen.and_then(|matrix| SymmetricEigen::try_new(matrix, f64::EPSILON, 100 * count));
    let eigen = eigen.ok_or_else(|| LearnError::failed("the numbers are too large for principal components"))?;
    let component = |at: usize| {
        let axis = eigen.eigenvectors.column(at);
        let sign = axis[first_max(&axis.iter().map(|cell| cell.abs()).collect::<Vec<_>>())].signum();
        (eigen.eigenvalues[at].max(0.0), axis.iter().map(|cell| sign * cell).collect())
    };
    let mut components: Vec<(f64, Vec<f64>)> = (0..count).map(component).collect();
    components.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(components)
}

/// Each row's position on each axis. A few rows at a time stay in the cache for all axes.
#[inline(always)]
fn along(axes: &[&[f64]], table: &Table) -> Vec<Vec<f64>> {
    const ROWS: usize = 32;
    let mut positions: Vec<Vec<f64>> = axes.iter().map(|_| Vec::with_capacity(table.row_count() + ROWS)).collect();
    let mut block = vec![[0.0; ROWS]; table.columns().len()];
    for from in (0..table.row_count()).step_by(ROWS) {
        let count = ROWS.min(table.row_count() - from);
        for (values, column) in block.iter_mut().zip(table.columns()) {
            values[..count].copy_from_slice(&column.numbers()[from..][..count]);
        }
        for (axis, positions) in axes.iter().zip(&mut positions) {
            let mut sums = [0.0; ROWS];
            for (&coefficient, values) in axis.iter().zip(&block) {
                add_scaled(&mut sums, coefficient, values);
            }
            positions.extend_from_slice(&sums);
        }
    }
    positions.iter_mut().for_each(|positions| positions.truncate(table.row_count()));
    positions
}

impl PrincipalComponents {
    fn name(&self, axis: &[f64], columns: &[Arc<Column>]) -> String {
        let mut terms: Vec<_> = axis.iter().zip(columns).collect();
        terms.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
        let shown = terms.iter().take(self.named_terms.unwrap_or(usize::MAX));
        let shown: Vec<String> =
            shown.map(|(coefficient, column)| format!("{coefficient:+.3} {}", column.name())).collect();
        format!("{}{}", shown.join(" "), if shown.len() < terms.len() { " ..." } else { "" })
    }
}
