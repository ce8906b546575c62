//! Fully connected layers. Units are computed in groups, one to a vector lane, so each sum keeps its order.
//!
//! A small network waits on one long chain of operations for each row, so a result goes straight into its next use.

use crate::numeric::Random;
use crate::numeric::simd::{LANES, sigmoid};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// One number for each unit of a group.
type Group = [f64; LANES];

#[derive(Clone, Copy)]
pub struct Pace {
    pub rate: f64,
    pub momentum: f64,
}

/// What the outputs should be for one row.
pub trait Teacher: Copy {
    /// The errors of the group that begins at `first_unit`.
    fn errors<S: Simd>(self, first_unit: usize, outputs: f64x8<S>) -> f64x8<S>;
}

/// The weights between one unit and a group.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Links {
    weights: Group,
    last_changes: Group,
}

impl Links {
    #[inline(always)]
    fn weights<S: Simd>(&self, simd: S) -> f64x8<S> {
        f64x8::load_array_ref(simd, &self.weights)
    }

    /// Returns the new weights.
    #[inline(always)]
    fn nudge<S: Simd>(&mut self, steps: f64x8<S>, momentum: f64) -> f64x8<S> {
        let changes = steps + f64x8::load_array_ref(steps.token(), &self.last_changes) * momentum;
        let weights = self.weights(steps.token()) + changes;
        (self.weights, self.last_changes) = (weights.to_array(), changes.to_array());
        weights
    }
}

#[derive(Clone)]
pub struct Network {
    first: Layer,
    later: Vec<Layer>,
}

#[derive(Clone)]
struct Layer {
    inputs: usize,
    units: usize,
    is_last: bool,
    is_linear: bool,
    /// Group after group: the biases, then the weights from each input.
    forward: Vec<Links>,
    /// The same weights for passing blame back: for each group of inputs, those to each unit. A first layer has none.
    backward: Vec<Links>,
    outputs: Vec<Group>,
    /// Of the last layer only.
    errors: Vec<Group>,
    /// The negative derivative of the error by each unit's sum.
    deltas: Vec<Group>,
}

impl Network {
    /// `sizes` runs from the inputs to the outputs. Weights are drawn in the order in which Weka wires the units.
    pub fn new(sizes: &[usize], has_linear_output: bool, random: &mut Random) -> Self {
        let mut layers: Vec<Layer> = sizes.windows(2).map(|pair| Layer::new(pair[0], pair[1])).collect();
        let last = layers.len() - 1;
        (layers[last].is_last, layers[last].is_linear) = (true, has_linear_output);
        let mut draw = |layer: usize, unit: usize, slot: usize| {
            layers[layer].forward[unit / LANES * (sizes[layer] + 1) + slot].weights[unit % LANES] =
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
        let first = layers.remove(0);
        layers.iter_mut().for_each(Layer::mirror);
        Self { first, later: layers }
    }

    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, inputs: &[f64], teacher: impl Teacher) {
        self.first.run(simd, inputs, teacher);
        self.run_later_layers(simd, teacher);
    }

    #[inline(always)]
    fn run_later_layers<S: Simd>(&mut self, simd: S, teacher: impl Teacher) {
        let mut inputs = self.first.outputs.as_flattened();
        for layer in &mut self.later {
            layer.run(simd, inputs, teacher);
            inputs = layer.outputs.as_flattened();
        }
    }

    /// Of the last run.
    pub fn outputs(&self) -> &[f64] {
        let last = self.later.last().unwrap_or(&self.first);
        &last.outputs.as_flattened()[..last.units]
    }

    /// Of the last run.
    #[inline(always)]
    pub fn mean_squared_error(&self) -> f64 {
        let last = self.later.last().unwrap_or(&self.first);
        last.errors.as_flattened()[..last.units].iter().fold(0.0, |sum, error| sum + error * error) / last.units as f64
    }

    /// Learns from the last run, which had these `inputs`, and runs the next row.
    #[inline(always)]
    pub fn learn_and_run<S: Simd, T: Teacher>(&mut self, simd: S, inputs: &[f64], pace: Pace, next: (&[f64], T)) {
        for at in (0..self.later.len()).rev() {
            let (earlier, [layer, later @ ..]) = self.later.split_at_mut(at) else { continue };
            let inputs = earlier.last().unwrap_or(&self.first).outputs.as_flattened();
            layer.learn(simd, inputs, later.first_mut(), pace, None::<(&[f64], T)>);
        }
        self.first.learn(simd, inputs, self.later.first_mut(), pace, Some(next));
        self.run_later_layers(simd, next.1);
    }
}

impl Layer {
    fn new(inputs: usize, units: usize) -> Self {
        let zeros = vec![[0.0; LANES]; units.div_ceil(LANES)];
        let (forward, backward) = (vec![Links::default(); zeros.len() * (inputs + 1)], Vec::new());
        let (outputs, errors, deltas) = (zeros.clone(), zeros.clone(), zeros);
        Self { inputs, units, is_last: false, is_linear: false, forward, backward, outputs, errors, deltas }
    }

    fn mirror(&mut self) {
        self.backward = vec![Links::default(); self.inputs.div_ceil(LANES) * self.units];
        for (input, unit) in (0..self.inputs).flat_map(|input| (0..self.units).map(move |unit| (input, unit))) {
            self.backward[input / LANES * self.units + unit].weights[input % LANES] =
                self.forward[unit / LANES * (self.inputs + 1) + input + 1].weights[unit % LANES];
        }
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, inputs: &[f64], teacher: impl Teacher) {
        for group in 0..self.outputs.len() {
            let links = &self.forward[group * (self.inputs + 1)..][..=self.inputs];
            let mut sums = links[0].weights(simd);
            for (links, &input) in links[1..].iter().zip(inputs) {
                sums += links.weights(simd) * input;
            }
            self.fire(group, sums, teacher);
        }
    }

    #[inline(always)]
    fn fire<S: Simd>(&mut self, group: usize, sums: f64x8<S>, teacher: impl Teacher) {
        let outputs = if self.is_linear { sums } else { sigmoid(sums) };
        self.outputs[group] = outputs.to_array();
        if self.is_last {
            let errors = teacher.errors(group * LANES, outputs);
            self.deltas[group] = if self.is_linear { errors } else { errors * slopes(outputs) }.to_array();
            self.errors[group] = errors.to_array();
        }
    }

    /// Takes the blame from the layer `after`, and changes the weights. The `next` row is run in the same pass.
    #[inline(always)]
    fn learn<S: Simd>(
        &mut self,
        simd: S,
        inputs: &[f64],
        mut after: Option<&mut Self>,
        pace: Pace,
        next: Option<(&[f64], impl Teacher)>,
    ) {
        let next_inputs = next.map_or(inputs, |next| next.0);
        for group in 0..self.outputs.len() {
            let deltas = match &mut after {
                Some(after) => after.deltas_of_inputs(group, f64x8::load_array_ref(simd, &self.outputs[group]), pace),
                None => f64x8::load_array_ref(simd, &self.deltas[group]),
            };
            self.deltas[group] = deltas.to_array();
            let (links, steps) = (&mut self.forward[group * (self.inputs + 1)..][..=self.inputs], deltas * pace.rate);
            let mut sums = links[0].nudge(steps, pace.momentum);
            for ((links, &input), &next) in links[1..].iter_mut().zip(inputs).zip(next_inputs) {
                sums += links.nudge(steps * input, pace.momentum) * next;
            }
            if let Some((_, teacher)) = next {
                self.fire(group, sums, teacher);
            }
        }
    }

    /// Passes the blame back to a group of inputs, and then changes the weights that carried it.
    #[inline(always)]
    fn deltas_of_inputs<S: Simd>(&mut self, group: usize, inputs: f64x8<S>, pace: Pace) -> f64x8<S> {
        let mut errors = f64x8::splat(inputs.token(), 0.0);
        for (links, &delta) in
            self.backward[group * self.units..][..self.units].iter_mut().zip(self.deltas.as_flattened())
        {
            errors += links.weights(inputs.token()) * delta;
            links.nudge(inputs * (pace.rate * delta), pace.momentum);
        }
        errors * slopes(inputs)
    }
}

/// The sigmoid's derivative, from its value.
#[inline(always)]
fn slopes<S: Simd>(outputs: f64x8<S>) -> f64x8<S> {
    outputs * (-outputs + 1.0)
}
