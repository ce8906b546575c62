//! One named dot for each classifier.

use super::axes::Plot;
use super::drawing::{Anchor, COLOURS, Drawing, Point, label, label_width};

/// Names as many dots as there is room for, the earlier first. Dots in one place share a name.
pub fn scatter(dots: &[(&str, Point)], titles: [&str; 2]) -> Drawing {
    let mut plot = Plot::new(&dots.iter().map(|dot| dot.1).collect::<Vec<_>>(), titles, 0.0);
    let places: Vec<Point> = dots.iter().map(|dot| plot.place(dot.1)).collect();
    // Each stretch of a line of text that is taken: left, right and height.
    let mut taken: Vec<(f64, f64, f64)> = places.iter().map(|&(x, y)| (x - 3.0, x + 3.0, y)).collect();
    for (at, (&(name, value), &(x, y))) in dots.iter().zip(&places).enumerate() {
        if dots[..at].iter().any(|dot| dot.1 == value) {
            continue;
        }
        let names: Vec<&str> = dots.iter().filter(|dot| dot.1 == value).map(|dot| dot.0).collect();
        plot.drawing.dot((x, y), COLOURS[0], &names.join(", "));
        let text = if names.len() > 1 { format!("{} +{}", label(name), names.len() - 1) } else { label(name) };
        let width = label_width([text.as_str()]) - 12.0;
        let is_free = |&(left, y, _): &(f64, f64, Anchor)| {
            let right = left + width;
            let is_apart = |other: &(f64, f64, f64)| other.1 < left || other.0 > right || (other.2 - y).abs() > 12.0;
            left > Plot::LEFT && right < Plot::WIDTH && (6.0..=Plot::BOTTOM).contains(&y) && taken.iter().all(is_apart)
        };
        let spots = [
            (x - 7.0 - width, y, Anchor::End),
            (x + 7.0, y, Anchor::Start),
            (x + 3.0 - width, y - 13.0, Anchor::End),
            (x + 3.0 - width, y + 13.0, Anchor::End),
        ];
        if let Some((left, y, anchor)) = spots.into_iter().find(is_free) {
            plot.drawing.text((if left < x { left + width } else { left }, y), anchor, &text);
            taken.push((left, left + width, y));
        }
    }
    plot.drawing
}
