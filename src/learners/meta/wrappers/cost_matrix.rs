//! A square matrix of costs: a row for each true class, and a column for each prediction.

use crate::numeric::tolerant;
use crate::options::Value;
use std::path::Path;

/// No matrix of costs is a larger file than this.
const MAX_BYTES: u64 = 16 << 20;

#[derive(Clone, Default)]
pub struct CostMatrix {
    pub rows: Vec<Vec<f64>>,
}

impl CostMatrix {
    /// Reads Weka's cost file: the numbers of rows and columns, then the rows. `%` starts a comment.
    pub fn from_file(path: &Path) -> Result<Self, String> {
        let problem =
            |problem: &dyn std::fmt::Display| format!("cannot read the costs in `{}`: {problem}", path.display());
        let metadata = path.metadata().map_err(|error| problem(&error))?;
        if !metadata.is_file() || metadata.len() > MAX_BYTES {
            return Err(problem(&"it is not a small text file"));
        }
        let text = std::fs::read_to_string(path).map_err(|error| problem(&error))?;
        let mut lines = text.lines().filter_map(|line| line.split('%').next()).filter(|line| !line.trim().is_empty());
        let shape = lines.next().and_then(numbers);
        let matrix = Self::square(lines).filter(|matrix| shape == Some(vec![matrix.rows.len() as f64; 2]));
        matrix.ok_or_else(|| problem(&"it must hold a line `K K`, and then K lines of K numbers"))
    }

    fn square<'a>(lines: impl Iterator<Item = &'a str>) -> Option<Self> {
        let rows: Vec<Vec<f64>> = lines.map(numbers).collect::<Option<_>>()?;
        rows.iter().all(|row| row.len() == rows.len()).then_some(Self { rows })
    }

    /// The cost of all mistakes on each class, once every column is shifted so that a right answer costs nothing.
    /// `None` if some mistake then has a negative cost.
    pub fn class_costs(&self) -> Option<Vec<f64>> {
        let diagonal: Vec<f64> = self.rows.iter().enumerate().map(|(class, row)| row[class]).collect();
        let is_shifted = !diagonal.iter().all(|&cost| tolerant::eq(cost, 0.0));
        let total = |row: &Vec<f64>| {
            let mut costs =
                row.iter().zip(&diagonal).map(|(&cost, shift)| if is_shifted { cost - shift } else { cost });
            costs.try_fold(0.0, |sum, cost| (!tolerant::lt(cost, 0.0)).then_some(sum + cost))
        };
        self.rows.iter().map(total).collect()
    }

    /// The first prediction of least expected cost.
    pub fn cheapest(&self, probabilities: &[f64]) -> usize {
        let saving =
            |predicted: usize| -self.rows.iter().zip(probabilities).fold(0.0, |sum, (row, p)| sum + p * row[predicted]);
        crate::numeric::first_max(&(0..self.rows.len()).map(saving).collect::<Vec<_>>())
    }
}

fn numbers(line: &str) -> Option<Vec<f64>> {
    line.split_whitespace().map(f64::read).collect()
}

impl Value for CostMatrix {
    const KIND: &'static str = "a square matrix such as \"[0 1; 5 0]\"";

    fn read(word: &str) -> Option<Self> {
        Self::square(word.trim().strip_prefix('[')?.strip_suffix(']')?.split(';'))
    }

    fn spell(&self) -> String {
        let rows: Vec<String> =
            self.rows.iter().map(|row| row.iter().map(f64::spell).collect::<Vec<_>>().join(" ")).collect();
        if rows.is_empty() { String::new() } else { format!("[{}]", rows.join("; ")) }
    }
}
