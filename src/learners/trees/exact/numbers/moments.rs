//! What rows with a numeric class are summed into.

use super::super::path::Member;

#[derive(Clone, Copy, Default)]
pub struct Moments {
    pub sum: f64,
    pub squares: f64,
    pub weight: f64,
}

impl Moments {
    #[inline]
    pub fn of<'a>(members: impl IntoIterator<Item = &'a Member>) -> Self {
        members.into_iter().fold(Self::default(), |moments, member| moments.with_share(1.0, member))
    }

    #[inline]
    pub fn with_share(self, share: f64, &Member { target: y, weight: w, .. }: &Member) -> Self {
        Self {
            sum: self.sum + share * y * w,
            squares: self.squares + share * y * y * w,
            weight: self.weight + share * w,
        }
    }

    #[inline]
    pub fn mean(self) -> f64 {
        self.sum / self.weight
    }

    #[inline]
    pub fn squared_error(self) -> f64 {
        self.squares - self.sum * self.sum / self.weight
    }
}
