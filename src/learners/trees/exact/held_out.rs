//! Rows that go down a growing tree but have no say in its splits.

use super::Node;
use super::fields::Field;
use super::members::Members;
use super::route::Route;
use super::split::{Shape, Split, threshold};
use crate::data::{Codes, View};

/// Those that reach each node on the path, by depth.
pub struct HeldOut(Vec<Level>);

#[derive(Default)]
struct Level {
    members: Members,
    /// For each branch of the node's split that training rows take.
    routes: Vec<Route>,
}

impl HeldOut {
    pub fn new(data: &View) -> Self {
        let mut root = Level::default();
        root.members.set_all(data);
        Self(vec![root])
    }

    /// The class and weight of each row at a depth, in their first order.
    #[inline]
    pub fn rows(&self, depth: usize) -> impl ExactSizeIterator<Item = (f64, f64)> {
        let Members { len, targets, weights, .. } = &self.0[depth].members;
        targets[..*len].iter().copied().zip(weights[..*len].iter().copied())
    }

    /// Takes the split of the node at a depth. Returns the *strays*: the labels, in ascending order, that have weight
    /// here but no training row.
    pub fn split(&mut self, depth: usize, split: &Split, field: &Field, codes: &Codes) -> Vec<u32> {
        self.0.resize_with(self.0.len().max(depth + 2), Level::default);
        let Level { members, routes } = &mut self.0[depth];
        members.look_up(split.attribute, field);
        let own = members.codes()[..members.len].iter().map(|&code| code as u32);
        routes.clear();
        routes.extend((0..split.branches.len()).map(|place| Route::new(split, place, codes.levels)));
        let mut strays = Vec::new();
        if let Shape::Cut { low, high } = split.shape {
            for code in own.filter(|&code| low < code && code < high) {
                routes[usize::from(codes.numbers[code as usize] >= threshold(codes, low, high))].widen(code);
            }
        } else if split.has_empty_branch() {
            let weighty = own.zip(&members.weights).filter(|&(code, &weight)| code < codes.levels && weight > 0.0);
            strays.extend(weighty.map(|(label, _)| label).filter(|label| split.branches.binary_search(label).is_err()));
            strays.sort_unstable();
            strays.dedup();
        }
        strays
    }

    /// Deals a child its rows.
    pub fn enter(&mut self, child: Node) {
        self.deal(child.depth, self.0[child.depth - 1].routes[child.place]);
    }

    /// Deals the rows of a stray to the depth below its split.
    pub fn enter_stray(&mut self, depth: usize, label: u32) {
        self.deal(depth, Route::of_label(label));
    }

    fn deal(&mut self, depth: usize, route: Route) {
        let [above, own] = self.0.get_disjoint_mut([depth - 1, depth]).expect("the node above was split");
        own.members.deal(&mut above.members, route, above.routes.len(), false);
    }
}
