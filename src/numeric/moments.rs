//! Weighted variance by West's running update (1979), in Weka's order of operations.

#[derive(Clone, Copy, Debug, Default)]
pub struct RunningVariance {
    started: bool,
    weight: f64,
    mean: f64,
    squares: f64,
}

impl RunningVariance {
    #[inline]
    pub fn add(&mut self, value: f64, weight: f64) {
        if self.started {
            let step = weight * (value - self.mean);
            self.weight += weight;
            self.mean += step / self.weight;
            self.squares += step * (value - self.mean);
        } else {
            *self = Self { started: true, weight, mean: value, squares: 0.0 };
        }
    }

    /// The sample variance; NaN unless the weights sum to more than 1.
    pub fn variance(&self) -> f64 {
        if self.weight <= 1.0 {
            return f64::NAN;
        }
        let variance = self.squares / (self.weight - 1.0);
        if variance < 0.0 { 0.0 } else { variance }
    }
}
