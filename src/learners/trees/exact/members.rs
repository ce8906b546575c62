//! A node's rows with their exact weights.

use super::fields::Field;
use super::lanes::{LANES, halves};
use super::route::{Route, by_label};
use crate::data::{Groups, View};
use crate::learners::trees::parts::Case;
use crate::numeric::masks::{steps, store_picked};
use crate::numeric::simd::{self, with_simd};
use fearless_simd::prelude::*;
use fearless_simd::u32x16;

/// The training rows, or fractions of them, that reach a node. They are in training order, and a *place* is a number
/// among them. Each list has a vector of slack at its end.
#[derive(Default)]
pub struct Members {
    pub len: usize,
    pub rows: Vec<u32>,
    /// The class as a number.
    pub targets: Vec<f64>,
    pub weights: Vec<f64>,
    /// Places in the node that hands down the order: the parent, or the root if each attribute has its own.
    pub origins: Vec<u32>,
    /// Whether the weights are known to be whole.
    pub is_whole: bool,
    /// The attribute whose codes are at hand, its levels, those codes, and the places by label once needed.
    coded: Option<usize>,
    levels: u32,
    codes: Vec<i32>,
    by_label: Option<Groups>,
}

impl Members {
    pub fn set_all(&mut self, data: &View) {
        self.clear(data.len());
        (self.len, self.is_whole) = (data.len(), data.has_whole_weights());
        self.rows[..data.len()].copy_from_slice(data.ids());
        self.weights[..data.len()].copy_from_slice(data.weights());
        self.targets.iter_mut().zip(data.targets()).for_each(|(own, target)| *own = target);
        self.origins.iter_mut().zip(0..data.len() as u32).for_each(|(own, place)| *own = place);
    }

    #[inline(always)]
    fn clear(&mut self, room: usize) {
        (self.len, self.coded, self.by_label) = (0, None, None);
        if self.rows.len() < room + LANES {
            self.rows.resize(room + LANES, 0);
            self.targets.resize(room + LANES, 0.0);
            self.weights.resize(room + LANES, 0.0);
            self.origins.resize(room + LANES, 0);
            self.codes.resize(room + LANES, 0);
        }
    }

    /// From a place to its code.
    #[inline(always)]
    pub fn coder(&self, field: &Field) -> impl Fn(u32) -> u32 + Copy {
        let (rows, code) = (&self.rows[..], field.coder());
        move |place| code(rows[place as usize])
    }

    #[inline(always)]
    pub fn case(&self, place: u32) -> Case {
        let place = place as usize;
        Case { weight: self.weights[place], row: self.rows[place], class: self.targets[place] as u32 }
    }

    /// Brings an attribute's codes to hand.
    #[inline(always)]
    pub fn look_up(&mut self, attribute: usize, field: &Field) {
        if self.coded.replace(attribute) != Some(attribute) {
            field.look_up(&self.rows, self.len, &mut self.codes);
            (self.levels, self.by_label) = (field.levels, None);
        }
    }

    /// Those that were looked up last.
    #[inline(always)]
    pub fn codes(&self) -> &[i32] {
        &self.codes[..self.len + LANES]
    }

    /// Becomes one of so many branches of the parent, which has the tested attribute's codes at hand.
    pub fn deal(&mut self, parent: &mut Self, route: Route, branches: usize, keeps_origins: bool) {
        if !Route::are_many(branches) {
            return with_simd!(simd => self.extract(simd, parent, route, keeps_origins));
        }
        let groups = parent.by_label.get_or_insert_with(|| by_label(&parent.codes[..parent.len], parent.levels));
        let places = route.places(groups);
        self.clear(places.len());
        (self.len, self.is_whole) = (places.len(), parent.is_whole);
        for (own, place) in places.into_iter().map(|place| place as usize).enumerate() {
            let is_shared = parent.codes[place] == parent.levels as i32;
            (self.rows[own], self.targets[own]) = (parent.rows[place], parent.targets[place]);
            self.weights[own] = parent.weights[place] * if is_shared { route.share } else { 1.0 };
            self.origins[own] = if keeps_origins { parent.origins[place] } else { place as u32 };
            self.is_whole &= !is_shared;
        }
    }

    /// Becomes the rows of a node with their repeats merged. By origin, `copies` has how often a row comes, or 0 for
    /// all but its first. Copies must weigh the same.
    pub fn merge(&mut self, node: &Self, copies: &[f64]) {
        self.clear(node.len);
        let (rows, targets, weights, mut len) = (&mut self.rows[..], &mut self.targets[..], &mut self.weights[..], 0);
        for (place, &origin) in node.origins[..node.len].iter().enumerate() {
            let copies = copies[origin as usize];
            (rows[len], targets[len], weights[len]) =
                (node.rows[place], node.targets[place], node.weights[place] * copies);
            len += usize::from(copies > 0.0);
        }
        self.len = len;
    }

    #[inline(always)]
    fn extract<S: Simd>(&mut self, simd: S, parent: &Self, route: Route, keeps_origins: bool) {
        self.clear(parent.len);
        let (mut end, mut shared) = (0, 0);
        for at in (0..parent.len).step_by(LANES) {
            let (is_taken, is_shared) = route.takes(simd, &parent.codes[at..], parent.len - at);
            let origins = match keeps_origins {
                true => u32x16::from_slice(simd, &parent.origins[at..][..LANES]),
                false => steps(simd).cast_unsigned() + at as u32,
            };
            store_picked(origins, is_taken, &mut self.origins[end..]);
            store_picked(u32x16::from_slice(simd, &parent.rows[at..][..LANES]), is_taken, &mut self.rows[end..]);
            shared |= (is_taken & is_shared).to_bitmask();
            let (is_taken, is_shared) = (halves(is_taken), halves(is_shared));
            for (half, at) in [at, at + simd::LANES].into_iter().enumerate() {
                let weights = simd::load(simd, &parent.weights, at);
                let weights = is_shared[half].select(weights * route.share, weights);
                store_picked(weights, is_taken[half], &mut self.weights[end..]);
                end += store_picked(simd::load(simd, &parent.targets, at), is_taken[half], &mut self.targets[end..]);
            }
        }
        (self.len, self.is_whole) = (end, parent.is_whole && shared == 0);
    }
}
