//! Weka's comparisons, which treat numbers within 1e-6 as equal. All are false for NaN.

pub const EPSILON: f64 = 1e-6;

#[inline]
pub fn eq(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() < EPSILON
}

#[inline]
pub fn gt(a: f64, b: f64) -> bool {
    a - b > EPSILON
}

#[inline]
pub fn lt(a: f64, b: f64) -> bool {
    gt(b, a)
}

#[inline]
pub fn ge(a: f64, b: f64) -> bool {
    b - a < EPSILON || a >= b
}

#[inline]
pub fn le(a: f64, b: f64) -> bool {
    ge(b, a)
}

/// Scans upwards from `floor`, moving only to a value that is tolerantly greater, so near-ties go to the earlier.
#[inline]
pub fn scan_max(values: &[f64], floor: f64) -> usize {
    let (mut at, mut best) = (0, floor);
    for (position, &value) in values.iter().enumerate() {
        if gt(value, best) {
            (at, best) = (position, value);
        }
    }
    at
}
