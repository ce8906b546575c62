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

/// The delta of a layer's first unit. Learning starts from it, so it is spared the trip through memory.
#[derive(Clone, Copy)]
pub struct FirstDelta(f64);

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
    /// For the row before, which the next layer has yet to learn from.
    earlier_outputs: Vec<Group>,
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
    pub fn run<S: Simd>(&mut self, simd: S, inputs: &[f64], teacher: impl Teacher) -> FirstDelta {
        self.first.run(simd, inputs, teacher);
        let mut before = &self.first;
        for layer in &mut self.later {
            layer.run(simd, before.outputs.as_flattened(), teacher);
            before = layer;
        }
        FirstDelta(before.deltas[0][0])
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

    /// Learns from the last run, which had these `inputs` and gave this `delta`, and runs the next row.
    #[inline(always)]
    pub fn learn_and_run<S: Simd, T: Teacher>(
        &mut self,
        simd: S,
        (inputs, mut delta): (&[f64], FirstDelta),
        pace: Pace,
        next: (&[f64], T),
    ) -> FirstDelta {
        for at in (1..self.later.len()).rev() {
            let ([.., layer], [after, ..]) = self.later.split_at_mut(at) else { continue };
            for (group, (deltas, outputs)) in layer.deltas.iter_mut().zip(&layer.outputs).enumerate() {
                *deltas = after.deltas_of_inputs(group, f64x8::load_array_ref(simd, outputs), delta).to_array();
            }
            delta = FirstDelta(layer.deltas[0][0]);
        }
        delta = self.first.learn_and_run(simd, inputs, self.later.first().map(|after| (after, delta)), pace, next);
        let mut before = &self.first;
        for layer in &mut self.later {
            let (inputs, next) = (&before.earlier_outputs, (before.outputs.as_flattened(), next.1));
            layer.learn_backward(simd, inputs, pace);
            delta = layer.learn_and_run(simd, inputs.as_flattened(), None, pace, next);
            before = layer;
        }
        delta
    }
}

impl Layer {
    fn new(inputs: usize, units: usize) -> Self {
        let zeros = vec![[0.0; LANES]; units.div_ceil(LANES)];
        let (forward, backward) = (vec![Links::default(); zeros.len() * (inputs + 1)], Vec::new());
        let [outputs, earlier_outputs, errors, deltas] = std::array::from_fn(|_| zeros.clone());
        Self {
            inputs,
            units,
            is_last: false,
            is_linear: false,
            forward,
            backward,
            earlier_outputs,
            outputs,
            errors,
            deltas,
        }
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

    /// In the last layer it returns the group's first delta.
    #[inline(always)]
    fn fire<S: Simd>(&mut self, group: usize, sums: f64x8<S>, teacher: impl Teacher) -> f64 {
        let outputs = if self.is_linear { sums } else { sigmoid(sums) };
        self.outputs[group] = outputs.to_array();
        if !self.is_last {
            return 0.0;
        }
        let errors = teacher.errors(group * LANES, outputs);
        let deltas = if self.is_linear { errors } else { errors * slopes(outputs) };
        (self.errors[group], self.deltas[group]) = (errors.to_array(), deltas.to_array());
        deltas[0]
    }

    /// Changes the weights, and runs the `next` row in the same pass. Given the layer `after`, the deltas come from it.
    #[inline(always)]
    fn learn_and_run<S: Simd>(
        &mut self,
        simd: S,
        inputs: &[f64],
        after: Option<(&Self, FirstDelta)>,
        pace: Pace,
        (next_inputs, teacher): (&[f64], impl Teacher),
    ) -> FirstDelta {
        let mut first_delta = 0.0;
        for group in (0..self.outputs.len()).rev() {
            self.earlier_outputs[group] = self.outputs[group];
            let deltas = match after {
                Some((after, delta)) => {
                    after.deltas_of_inputs(group, f64x8::load_array_ref(simd, &self.outputs[group]), delta)
                }
                None => f64x8::load_array_ref(simd, &self.deltas[group]),
            };
            let (links, steps) = (&mut self.forward[group * (self.inputs + 1)..][..=self.inputs], deltas * pace.rate);
            let mut sums = links[0].nudge(steps, pace.momentum);
            for ((links, &input), &next) in links[1..].iter_mut().zip(inputs).zip(next_inputs) {
                sums += links.nudge(steps * input, pace.momentum) * next;
            }
            first_delta = self.fire(group, sums, teacher);
        }
        FirstDelta(first_delta)
    }

    /// Passes the blame back to a group of inputs.
    #[inline(always)]
    fn deltas_of_inputs<S: Simd>(&self, group: usize, inputs: f64x8<S>, first: FirstDelta) -> f64x8<S> {
        let links = &self.backward[group * self.units..][..self.units];
        let mut errors = links[0].weights(inputs.token()) * first.0;
        for (links, &delta) in links[1..].iter().zip(&self.deltas.as_flattened()[1..]) {
            errors += links.weights(inputs.token()) * delta;
        }
        errors * slopes(inputs)
    }

    /// Changes the weights that carried the blame.
    #[inline(always)]
    fn learn_backward<S: Simd>(&mut self, simd: S, inputs: &[Group], pace: Pace) {
        for (group, inputs) in inputs.iter().enumerate() {
            let links = &mut self.backward[group * self.units..][..self.units];
            for (links, &delta) in links.iter_mut().zip(self.deltas.as_flattened()) {
                links.nudge(f64x8::load_array_ref(simd, inputs) * (pace.rate * delta), pace.momentum);
            }
        }
    }
}

/// The sigmoid's derivative, from its value.
#[inline(always)]
fn slopes<S: Simd>(outputs: f64x8<S>) -> f64x8<S> {
    outputs * (-outputs + 1.0)
}
