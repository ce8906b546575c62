//! Fully connected layers. Units are computed in groups, one to a vector lane, so each sum keeps its order.

use crate::numeric::Random;
use crate::numeric::lanes::{self, LANES};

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
    pub fn run<'a>(&'a mut self, mut inputs: &'a [f64]) -> &'a [f64] {
        for layer in &mut self.layers {
            layer.run(inputs);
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
    pub fn learn<'a>(&'a mut self, mut inputs: &'a [f64], rate: f64, momentum: f64) {
        for next in (1..self.layers.len()).rev() {
            let (earlier, later) = self.layers.split_at_mut(next);
            earlier[next - 1].take_blame_from(&later[0]);
        }
        for layer in &mut self.layers {
            layer.learn(inputs, rate, momentum);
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
    fn run(&mut self, inputs: &[f64]) {
        for (weights, outputs) in self.weights.chunks_exact(self.inputs + 1).zip(&mut self.outputs) {
            let mut sums = weights[0];
            for (weights, input) in weights[1..].iter().zip(inputs) {
                for lane in 0..LANES {
                    sums[lane] += input * weights[lane];
                }
            }
            *outputs = sums;
        }
        if !self.is_linear {
            for sum in self.outputs.as_flattened_mut() {
                *sum = sigmoid(*sum);
            }
        }
    }

    #[inline(always)]
    fn take_blame_from(&mut self, next: &Self) {
        let deltas = &mut self.deltas.as_flattened_mut()[..self.units];
        deltas.fill(0.0);
        for (weights, next_deltas) in next.weights.chunks_exact(next.inputs + 1).zip(&next.deltas) {
            for (delta, weights) in deltas.iter_mut().zip(&weights[1..]) {
                *delta += lanes::dot(weights, next_deltas);
            }
        }
        for (delta, output) in deltas.iter_mut().zip(self.outputs.as_flattened()) {
            *delta *= output * (1.0 - output);
        }
    }

    #[inline(always)]
    fn learn(&mut self, inputs: &[f64], rate: f64, momentum: f64) {
        let groups =
            self.weights.chunks_exact_mut(self.inputs + 1).zip(self.last_changes.chunks_exact_mut(self.inputs + 1));
        for ((weights, changes), deltas) in groups.zip(&self.deltas) {
            let steps = deltas.map(|delta| rate * delta);
            nudge(&mut weights[0], &mut changes[0], steps, 1.0, momentum);
            for ((weights, changes), &input) in weights[1..].iter_mut().zip(&mut changes[1..]).zip(inputs) {
                nudge(weights, changes, steps, input, momentum);
            }
        }
    }
}

#[inline(always)]
fn nudge(weights: &mut Group, changes: &mut Group, steps: Group, input: f64, momentum: f64) {
    for lane in 0..LANES {
        changes[lane] = steps[lane] * input + momentum * changes[lane];
        weights[lane] += changes[lane];
    }
}

/// As in Weka, it is exactly 0 below -45.
#[inline(always)]
fn sigmoid(sum: f64) -> f64 {
    let value = 1.0 / (1.0 + lanes::exp(-sum));
    if sum < -45.0 { 0.0 } else { value }
}
