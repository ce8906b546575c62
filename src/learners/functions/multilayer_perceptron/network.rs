//! Fully connected layers. Units are computed in groups, one to a vector lane, so each sum keeps its order.

use crate::numeric::Random;
use crate::numeric::lanes;
use crate::numeric::simd::{LANES, exp, load, store};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// One number for each unit of a group.
type Group = [f64; LANES];

#[derive(Clone)]
pub struct Network {
    layers: Vec<Layer>,
}

#[derive(Clone)]
struct Layer {
    inputs: usize,
    units: usize,
    is_linear: bool,
    /// Group after group: the biases, then the weights from each input.
    weights: Vec<Group>,
    last_changes: Vec<Group>,
    outputs: Vec<Group>,
    /// The negative derivative of the error by each unit's sum.
    deltas: Vec<Group>,
}

impl Network {
    /// `sizes` runs from the inputs to the outputs. Weights are drawn in the order in which Weka wires the units.
    pub fn new(sizes: &[usize], has_linear_output: bool, random: &mut Random) -> Self {
        let mut layers: Vec<Layer> = sizes.windows(2).map(|pair| Layer::new(pair[0], pair[1])).collect();
        let last = layers.len() - 1;
        layers[last].is_linear = has_linear_output;
        let mut draw = |layer: usize, unit: usize, slot: usize| {
            layers[layer].weights[unit / LANES * (sizes[layer] + 1) + slot][unit % LANES] =
                random.double() * 0.1 - 0.05;
        };
        (0..sizes[last + 1]).for_each(|unit| draw(last, unit, 0));
        for layer in 0..last {
            for unit in 0..sizes[layer + 1] {
                (0..=if layer == 0 { 0 } else { sizes[layer] }).for_each(|slot| draw(layer, unit, slot));
            }
        }
        for layer in (0..=last).filter(|&layer| layer == 0 || layer == last) {
            for slot in 1..=sizes[layer] {
                (0..sizes[layer + 1]).for_each(|unit| draw(layer, unit, slot));
            }
        }
        Self { layers }
    }

    /// The outputs for these inputs.
    #[inline(always)]
    pub fn run<'a, S: Simd>(&'a mut self, simd: S, mut inputs: &'a [f64]) -> &'a [f64] {
        for layer in &mut self.layers {
            layer.run(simd, inputs);
            inputs = &layer.outputs.as_flattened()[..layer.units];
        }
        inputs
    }

    /// Takes the error of each output of the last run, and returns their mean square.
    #[inline(always)]
    pub fn blame(&mut self, error_of: impl Fn(usize, f64) -> f64) -> f64 {
        let Some(last) = self.layers.last_mut() else { return 0.0 };
        let mut squares = 0.0;
        for (unit, &output) in last.outputs.as_flattened()[..last.units].iter().enumerate() {
            let error = error_of(unit, output);
            last.deltas.as_flattened_mut()[unit] =
                if last.is_linear { error } else { error * (output * (1.0 - output)) };
            squares += error * error;
        }
        squares / last.units as f64
    }

    /// Passes the blame back, and then changes every weight.
    #[inline(always)]
    pub fn learn<'a, S: Simd>(&'a mut self, simd: S, mut inputs: &'a [f64], rate: f64, momentum: f64) {
        for next in (1..self.layers.len()).rev() {
            let (earlier, later) = self.layers.split_at_mut(next);
            earlier[next - 1].take_blame_from(simd, &later[0]);
        }
        for layer in &mut self.layers {
            layer.learn(simd, inputs, rate, momentum);
            inputs = layer.outputs.as_flattened();
        }
    }
}

impl Layer {
    fn new(inputs: usize, units: usize) -> Self {
        let zeros = |per_unit: usize| vec![[0.0; LANES]; units.div_ceil(LANES) * per_unit];
        let (weights, last_changes) = (zeros(inputs + 1), zeros(inputs + 1));
        Self { inputs, units, is_linear: false, weights, last_changes, outputs: zeros(1), deltas: zeros(1) }
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, inputs: &[f64]) {
        for (weights, outputs) in self.weights.chunks_exact(self.inputs + 1).zip(&mut self.outputs) {
            let mut sums = load(simd, &weights[0], 0);
            for (weights, &input) in weights[1..].iter().zip(inputs) {
                sums += load(simd, weights, 0) * input;
            }
            store(if self.is_linear { sums } else { sigmoid(sums) }, outputs, 0);
        }
    }

    #[inline(always)]
    fn take_blame_from<S: Simd>(&mut self, simd: S, next: &Self) {
        for (group, (deltas, outputs)) in self.deltas.iter_mut().zip(&self.outputs).enumerate() {
            let mut errors = [0.0; LANES];
            for (error, unit) in errors.iter_mut().zip(group * LANES..self.units) {
                let mut sums = f64x8::splat(simd, 0.0);
                for (at, next_deltas) in next.deltas.iter().enumerate() {
                    sums +=
                        load(simd, &next.weights[at * (next.inputs + 1) + unit + 1], 0) * load(simd, next_deltas, 0);
                }
                *error = lanes::total(sums.to_array());
            }
            let outputs = load(simd, outputs, 0);
            store(load(simd, &errors, 0) * (outputs * (-outputs + 1.0)), deltas, 0);
        }
    }

    #[inline(always)]
    fn learn<S: Simd>(&mut self, simd: S, inputs: &[f64], rate: f64, momentum: f64) {
        let groups =
            self.weights.chunks_exact_mut(self.inputs + 1).zip(self.last_changes.chunks_exact_mut(self.inputs + 1));
        for ((weights, changes), deltas) in groups.zip(&self.deltas) {
            let steps = load(simd, deltas, 0) * rate;
            nudge(&mut weights[0], &mut changes[0], steps, momentum);
            for ((weights, changes), &input) in weights[1..].iter_mut().zip(&mut changes[1..]).zip(inputs) {
                nudge(weights, changes, steps * input, momentum);
            }
        }
    }
}

#[inline(always)]
fn nudge<S: Simd>(weights: &mut Group, last_changes: &mut Group, steps: f64x8<S>, momentum: f64) {
    let changes = steps + load(steps.token(), last_changes, 0) * momentum;
    store(changes, last_changes, 0);
    store(load(steps.token(), weights, 0) + changes, weights, 0);
}

/// As in Weka, it is exactly 0 below -45.
#[inline(always)]
fn sigmoid<S: Simd>(sums: f64x8<S>) -> f64x8<S> {
    let (zero, one) = (f64x8::splat(sums.token(), 0.0), f64x8::splat(sums.token(), 1.0));
    let odds = exp(sums.abs().simd_gt(50.0).select(one * -50.0, -sums.abs()));
    sums.simd_lt(-45.0).select(zero, sums.simd_lt(0.0).select(odds, one) / (odds + 1.0))
}
