//! The types that an option's value can have, and the ranges it may lie in.

use std::ops::{Bound, RangeBounds};

/// A type that an option's word can be read as.
pub trait Value: Sized {
    /// What the word must be, for messages: "a whole number".
    const KIND: &'static str;
    fn read(word: &str) -> Option<Self>;
    /// One spelling for each value, which [`Value::read`] and Weka both accept.
    fn spell(&self) -> String;
}

macro_rules! whole_numbers {
    ($($type:ty as $java:ty),*) => {$(
        impl Value for $type {
            const KIND: &'static str = "a whole number";
            fn read(word: &str) -> Option<Self> {
                word.parse::<$java>().ok()?.try_into().ok()
            }
            fn spell(&self) -> String {
                self.to_string()
            }
        }
    )*};
}
whole_numbers!(i32 as i32, i64 as i64, u32 as i32, usize as i32);

macro_rules! real_numbers {
    ($($type:ty),*) => {$(
        impl Value for $type {
            const KIND: &'static str = "a number";
            fn read(word: &str) -> Option<Self> {
                // Java's notation allows a type suffix, as in `.1f`.
                let digits = word.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(word);
                digits.parse().ok().filter(|number: &Self| number.is_finite())
            }
            fn spell(&self) -> String {
                format!("{self:?}")
            }
        }
    )*};
}
real_numbers!(f32, f64);

impl Value for String {
    const KIND: &'static str = "text";
    fn read(word: &str) -> Option<Self> {
        Some(word.to_owned())
    }
    fn spell(&self) -> String {
        self.clone()
    }
}

/// The numbers strictly between two ends, which Rust's range syntax cannot write. `None` leaves the top open.
pub struct Between<T>(pub T, pub Option<T>);

impl<T> RangeBounds<T> for Between<T> {
    fn start_bound(&self) -> Bound<&T> {
        Bound::Excluded(&self.0)
    }
    fn end_bound(&self) -> Bound<&T> {
        self.1.as_ref().map_or(Bound::Unbounded, Bound::Excluded)
    }
}

/// The type and range in words: "a number above 0.0 and below 1.0".
pub fn describe<T: Value>(range: &impl RangeBounds<T>) -> String {
    let end = |bound: Bound<&T>, closed: &str, open: &str| match bound {
        Bound::Included(value) => Some(format!("{closed} {}", value.spell())),
        Bound::Excluded(value) => Some(format!("{open} {}", value.spell())),
        Bound::Unbounded => None,
    };
    let ends = [end(range.start_bound(), "at least", "above"), end(range.end_bound(), "at most", "below")];
    let ends = ends.into_iter().flatten().collect::<Vec<_>>().join(" and ");
    if ends.is_empty() { T::KIND.to_owned() } else { format!("{}, {ends}", T::KIND) }
}
