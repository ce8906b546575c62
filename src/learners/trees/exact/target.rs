//! What rows are summed into: class weights, or the moments of a numeric class.

use crate::data::View;
use crate::learners::trees::parts::Case;
use crate::numeric;

/// Σ y·w, Σ y²·w and Σ w.
pub type Moments = [f64; 3];

pub fn squared_error(moments: &[f64]) -> f64 {
    moments[1] - moments[0] * moments[0] / moments[2]
}

pub fn split_error(table: &[f64]) -> f64 {
    table.chunks_exact(3).filter(|moments| moments[2] > 0.0).fold(0.0, |sum, moments| sum + squared_error(moments))
}

/// What the rows of a table are summed into.
pub enum Target<'a> {
    /// The weights of the classes present at the node. The others would only add zeros to Weka's sums.
    Classes {
        present: Vec<u32>,
        /// Each class's place among those present.
        places: Vec<u32>,
    },
    /// The [`Moments`] of these numbers.
    Numbers(&'a [f64]),
}

impl<'a> Target<'a> {
    pub fn of(data: &'a View) -> Self {
        if data.class().is_numeric() {
            return Self::Numbers(data.class().numbers());
        }
        let all: Vec<u32> = (0..data.class_count() as u32).collect();
        Self::Classes { present: all.clone(), places: all }
    }

    #[inline]
    pub fn width(&self) -> usize {
        if let Self::Classes { present, .. } = self { present.len() } else { 3 }
    }

    #[inline]
    pub fn weight(&self, sums: &[f64]) -> f64 {
        if let Self::Numbers(_) = self { sums[2] } else { numeric::sum(sums) }
    }

    #[inline(always)]
    pub fn add(&self, sums: &mut [f64], case: &Case) {
        match self {
            Self::Classes { places, .. } => sums[places[case.class as usize] as usize] += case.weight,
            Self::Numbers(numbers) => {
                let (y, w) = (numbers[case.row as usize], case.weight);
                sums[..3].iter_mut().zip([y * w, y * y * w, w]).for_each(|(sum, term)| *sum += term);
            }
        }
    }

    pub fn moments(&self, cases: &[Case]) -> Moments {
        let mut moments = [0.0; 3];
        cases.iter().for_each(|case| self.add(&mut moments, case));
        moments
    }
}
