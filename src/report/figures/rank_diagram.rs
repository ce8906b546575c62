//! The critical-difference diagram (Demšar 2006).

use super::drawing::{Anchor, COLOURS, Drawing, INK, LINE, label, label_width};

const AXIS_WIDTH: f64 = 320.0;
const BAR_SPACING: f64 = 7.0;

/// `ranks` are names with their mean ranks, best first. Bars join those within the critical difference, if any.
pub fn rank_diagram(ranks: &[(&str, f64)], critical_difference: Option<f64>) -> Drawing {
    let (count, half) = (ranks.len(), ranks.len().div_ceil(2));
    let margin = |side: &[(&str, f64)]| label_width(side.iter().map(|rank| rank.0)) + 52.0;
    let left = margin(&ranks[..half]);
    let place = |rank: f64| left + (rank - 1.0) / (count as f64 - 1.0) * AXIS_WIDTH;
    let bars = critical_difference.map(|needed| bars(ranks, needed)).unwrap_or_default();
    let axis = if critical_difference.is_some() { 62.0 } else { 28.0 };
    let first_name = axis + 22.0 + bars.len() as f64 * BAR_SPACING;
    let mut drawing = Drawing::new(left + AXIS_WIDTH + margin(&ranks[half..]), first_name + half as f64 * LINE);
    drawing.line((left, axis), (left + AXIS_WIDTH, axis), 1.2);
    for rank in (1..=count).step_by(count.div_ceil(15)) {
        let x = place(rank as f64);
        drawing.line((x, axis - 5.0), (x, axis), 1.0);
        drawing.text((x, axis - 14.0), Anchor::Middle, &rank.to_string());
    }
    if let Some(needed) = critical_difference {
        let end = place(1.0 + needed);
        drawing.path(&[(left, 30.0), (left, 24.0), (end, 24.0), (end, 30.0)], INK, 1.2, "");
        drawing.text((left, 12.0), Anchor::Start, &format!("critical difference {needed:.2}"));
    }
    for (at, &(name, rank)) in ranks.iter().enumerate() {
        let (line, edge, gap, anchor, text) = if at < half {
            (at, left - 8.0, -5.0, Anchor::End, format!("{}\u{2002}{rank:.2}", label(name)))
        } else {
            (count - 1 - at, left + AXIS_WIDTH + 8.0, 5.0, Anchor::Start, format!("{rank:.2}\u{2002}{}", label(name)))
        };
        let y = first_name + line as f64 * LINE;
        drawing.path(&[(place(rank), axis), (place(rank), y), (edge, y)], INK, 0.7, "");
        drawing.text((edge + gap, y), anchor, &text);
    }
    for (at, (from, to)) in bars.into_iter().enumerate() {
        let y = axis + 10.0 + at as f64 * BAR_SPACING;
        drawing.path(&[(place(from) - 3.0, y), (place(to) + 3.0, y)], COLOURS[0], 3.5, "");
    }
    drawing
}

/// The widest stretches of ranks that the test cannot tell apart.
fn bars(ranks: &[(&str, f64)], needed: f64) -> Vec<(f64, f64)> {
    let (mut bars, mut reached) = (Vec::new(), 0);
    for (first, &(_, from)) in ranks.iter().enumerate() {
        let last = ranks.partition_point(|rank| rank.1 - from < needed) - 1;
        if last > first && last > reached {
            bars.push((from, ranks[last].1));
            reached = last;
        }
    }
    bars
}
