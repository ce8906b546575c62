//! Schemes that fit the coefficients of a function.

pub mod coupling;
mod descent;
mod kernel;
pub mod linear;
pub mod linear_regression;
mod logistic;
mod matrix;
mod multilayer_perceptron;
mod sgd;
mod sgd_text;
mod smo;
mod voted_perceptron;

use crate::options::Registry;

pub fn register(registry: Registry) -> Registry {
    registry.with(&[&kernel::POLYNOMIAL, &kernel::RADIAL]).with(&[
        &linear_regression::ENTRY,
        &logistic::ENTRY,
        &multilayer_perceptron::ENTRY,
        &sgd::ENTRY,
        &sgd_text::ENTRY,
        &smo::ENTRY,
        &voted_perceptron::ENTRY,
    ])
}
