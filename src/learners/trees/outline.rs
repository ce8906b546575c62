//! Trees as indented text.

use crate::data::Column;
use crate::numeric;
use std::fmt::Write;

/// A tree whose root is node 0.
pub trait Outline {
    /// Each branch's condition and node; none for a leaf.
    fn branches(&self, node: usize) -> Vec<(String, usize)>;
    fn leaf(&self, node: usize, parent: usize) -> String;
}

pub fn write(tree: &impl Outline) -> String {
    let (mut text, mut nodes, mut leaves) = (String::new(), 0, 0);
    let mut waiting = vec![(String::new(), 0, 0, 0)];
    while let Some((condition, node, parent, depth)) = waiting.pop() {
        let (branches, indent) = (tree.branches(node), "|   ".repeat(depth.max(1) - 1));
        nodes += 1;
        if branches.is_empty() {
            leaves += 1;
            _ = writeln!(text, "{indent}{condition}: {}", tree.leaf(node, parent));
        } else if depth > 0 {
            _ = writeln!(text, "{indent}{condition}");
        }
        waiting.extend(branches.into_iter().rev().map(|(condition, child)| (condition, child, node, depth + 1)));
    }
    format!("{text}\nLeaves: {leaves}\nNodes: {nodes}\n")
}

/// A class with the training weight that reached it and, if any, the part that it gets wrong: `yes (12/1.5)`.
pub fn class_leaf(class: &Column, chosen: usize, weights: &[f64]) -> String {
    let (label, total) = (&class.labels()[chosen], numeric::sum(weights));
    let rounded = |weight: f64| (weight * 100.0).round() / 100.0;
    match rounded(total - weights[chosen]) {
        0.0 => format!("{label} ({})", rounded(total)),
        wrong => format!("{label} ({}/{wrong})", rounded(total)),
    }
}
