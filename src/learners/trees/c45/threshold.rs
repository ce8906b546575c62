//! The number at which a test cuts a numeric attribute.

use crate::data::{Codes, View};
use crate::learners::trees::parts::Form;

/// The cut between the code `below` and the next among the rows. It lies at their midpoint, or where `lower` moves that.
pub fn after(codes: &Codes, below: u32, rows: &[u32], lower: Option<impl Fn(f64, f64) -> f64>) -> Form {
    let gap = rows.iter().fold(u32::MAX, |gap, &row| gap.min(codes.of_row[row as usize].wrapping_sub(below + 1)));
    let between = &codes.numbers[below as usize..=(below + 1 + gap) as usize];
    let (low, high) = (between[0], between[between.len() - 1]);
    let middle = Some((low + high) / 2.0).filter(|&middle| middle < high).unwrap_or(low);
    let number = lower.map_or(middle, |lower| lower(low, middle.max(low)));
    Form::AtMost { number, rank: below + between[1..].partition_point(|&own| own <= number) as u32 }
}

/// Which of an attribute's codes occur in a training set.
struct Occurring(Vec<bool>);

/// The greatest training value up to `limit`, to which C4.5 lowers a threshold. `low` is one such value.
pub fn training_value(training: &View, attribute: usize, low: f64, limit: f64) -> f64 {
    let Codes { of_row, numbers, .. } = training.columns()[attribute].codes();
    let end = numbers.partition_point(|&number| number <= limit);
    if numbers[end - 1] == low {
        return low;
    }
    let occurring = training.rows().memo().get_by(attribute, || {
        let mut occurs = vec![false; numbers.len() + 1];
        of_row.iter().zip(training.rows().members()).for_each(|(&code, member)| occurs[code as usize] |= member);
        Occurring(occurs)
    });
    (0..end).rfind(|&code| occurring.0[code]).map_or(low, |code| numbers[code])
}
