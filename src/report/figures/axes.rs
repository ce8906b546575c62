//! Scales with round ticks.

use super::drawing::{Anchor, Drawing, Point};
use crate::report::wording::fixed;

/// Maps values to a stretch of the drawing.
pub struct Axis {
    /// The ends, in steps.
    first: i64,
    last: i64,
    step: f64,
    decimals: usize,
    stretch: (f64, f64),
}

impl Axis {
    /// Covers the values with five or so round steps.
    pub fn new(values: impl Iterator<Item = f64>, stretch: (f64, f64)) -> Self {
        let ends = values.filter(|value| value.abs() < 1e150).map(|value| (value, value));
        let (low, high) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
        let size = low.abs().max(high.abs());
        let rough = if high - low > size * 1e-9 { (high - low) / 5.5 } else { size.max(0.1) / 100.0 };
        let (mut power, mut decimals) = (1.0, 0);
        while power * 10.0 < rough {
            power *= 10.0;
        }
        while power > rough && decimals < 12 {
            (power, decimals) = (power / 10.0, decimals + 1);
        }
        let factor = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= rough).unwrap_or(10.0);
        let step = factor * power;
        // A value a hair past a tick is drawn on it, and does not add a step.
        let last = (high / step - 0.01).ceil() as i64;
        let first = ((low / step + 0.01).floor() as i64).min(last - 1);
        Self { first, last, step, decimals: decimals - usize::from(factor == 10.0 && decimals > 0), stretch }
    }

    pub fn place(&self, value: f64) -> f64 {
        let share = (value / self.step - self.first as f64) / (self.last - self.first) as f64;
        self.stretch.0 + share.clamp(0.0, 1.0) * (self.stretch.1 - self.stretch.0)
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        (self.first..=self.last)
            .map(|at| at as f64 * self.step)
            .map(|value| (self.place(value), fixed(value, self.decimals)))
    }

    /// Draws it below a plot that reaches from `top` to `bottom`.
    pub fn draw_below(&self, drawing: &mut Drawing, (top, bottom): (f64, f64), title: &str) {
        for (x, text) in self.ticks() {
            drawing.grid_line((x, top), (x, bottom));
            drawing.text((x, bottom + 12.0), Anchor::Middle, &text);
        }
        drawing.text((f64::midpoint(self.stretch.0, self.stretch.1), bottom + 30.0), Anchor::Middle, title);
    }
}

/// Two axes, in a drawing of fixed width.
pub struct Plot {
    pub drawing: Drawing,
    x: Axis,
    y: Axis,
}

impl Plot {
    pub const WIDTH: f64 = 440.0;
    /// Where the room for a legend begins.
    pub const HEIGHT: f64 = 300.0;
    /// Where the axes meet.
    pub const LEFT: f64 = 66.0;
    pub const BOTTOM: f64 = Self::HEIGHT - 42.0;

    pub fn new(points: &[Point], titles: [&str; 2], legend_height: f64) -> Self {
        let (left, right, top, bottom) = (Self::LEFT, Self::WIDTH - 22.0, 14.0, Self::BOTTOM);
        let x = Axis::new(points.iter().map(|point| point.0), (left, right));
        let y = Axis::new(points.iter().map(|point| point.1), (bottom, top));
        let mut drawing = Drawing::new(Self::WIDTH, Self::HEIGHT + legend_height);
        x.draw_below(&mut drawing, (top, bottom), titles[0]);
        for (at, text) in y.ticks() {
            drawing.grid_line((left, at), (right, at));
            drawing.text((left - 6.0, at), Anchor::End, &text);
        }
        drawing.upright_text((10.0, f64::midpoint(top, bottom)), Anchor::Middle, titles[1]);
        Self { drawing, x, y }
    }

    pub fn place(&self, (x, y): Point) -> Point {
        (self.x.place(x), self.y.place(y))
    }
}
