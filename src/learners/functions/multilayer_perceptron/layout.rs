//! The sizes of the hidden layers, as `-H` writes them.

use crate::learner::{LearnError, Result};
use crate::options::Value;

/// A network of this many weights takes one or two gigabytes while it trains.
const MAX_WEIGHTS: usize = 1 << 24;

#[derive(Clone)]
pub struct Layout(Vec<Size>);

#[derive(Clone, Copy, PartialEq)]
enum Size {
    Units(usize),
    Average,
    Inputs,
    Outputs,
    Total,
}

const LETTERS: [(&str, Size); 4] =
    [("a", Size::Average), ("i", Size::Inputs), ("o", Size::Outputs), ("t", Size::Total)];

impl Default for Layout {
    fn default() -> Self {
        Self(vec![Size::Average])
    }
}

impl Layout {
    /// The number of units in each layer, from the inputs to the outputs.
    pub fn sizes(&self, inputs: usize, outputs: usize) -> Result<Vec<usize>> {
        let hidden = self.0.iter().map(|size| match size {
            Size::Units(units) => *units,
            Size::Average => (inputs + outputs) / 2,
            Size::Inputs => inputs,
            Size::Outputs => outputs,
            Size::Total => inputs + outputs,
        });
        let sizes: Vec<usize> = [inputs].into_iter().chain(hidden).chain([outputs]).collect();
        let weights =
            sizes.windows(2).fold(0, |sum: usize, pair| sum.saturating_add((pair[0] + 1).saturating_mul(pair[1])));
        if weights > MAX_WEIGHTS {
            return Err(LearnError::Failed(format!(
                "the network would have {weights} weights, and the limit is {MAX_WEIGHTS}"
            )));
        }
        Ok(sizes)
    }
}

impl Value for Layout {
    const KIND: &'static str = "a list of sizes up to 100000 or the letters a, i, o and t, such as 10,a";

    fn read(word: &str) -> Option<Self> {
        if word.trim() == "0" {
            return Some(Self(Vec::new()));
        }
        let size = |text: &str| {
            let letter = LETTERS.iter().find(|(letter, _)| *letter == text).map(|&(_, size)| size);
            letter.or_else(|| usize::read(text).filter(|units| (1..=100_000).contains(units)).map(Size::Units))
        };
        word.split(',').map(str::trim).map(size).collect::<Option<_>>().map(Self)
    }

    fn spell(&self) -> String {
        let size = |size: &Size| match size {
            Size::Units(units) => units.to_string(),
            _ => LETTERS.iter().filter(|(_, named)| named == size).map(|&(letter, _)| letter).collect(),
        };
        if self.0.is_empty() { "0".to_owned() } else { self.0.iter().map(size).collect::<Vec<_>>().join(",") }
    }
}
