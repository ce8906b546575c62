//! The report's figures, as SVG. None relies on colour alone.

mod axes;
mod boxes;
mod drawing;
mod heat_map;
mod lines;
mod rank_diagram;
mod scatter;

pub use boxes::boxes;
pub use drawing::Drawing;
pub use heat_map::heat_map;
pub use lines::{Line, lines};
pub use rank_diagram::rank_diagram;
pub use scatter::scatter;
